#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <meshpack/picture/samples.hpp>

namespace meshpack::detail {

/// "x1" to "x3" on a Cartesian mesh, and otherwise such as "r" and "theta".
std::string axis_label(const MeshSpec& spec, int axis);

/// How a plane of a mesh lies on the page. A radius and an angle make a wedge or a disc.
class PlaneView {
 public:
  /// What runs to the right, or upwards.
  struct Side {
    std::string name;
    double lower;
    double upper;
    bool reversed = false;
  };

  PlaneView(const MeshSpec& spec, const SlicePlane& plane);

  const Side& side(int n) const { return sides_[n]; }

  /// From fractions of the page's sides, to the shares of the cells that lie below that point along
  /// the plane's `across` and `up`. None outside the mesh.
  std::optional<Vec<2, double>> shares(const Vec<2, double>& fractions) const;

 private:
  enum class Shape { rectangle, globe, disc, meridional };

  void enclose_wedge();

  Shape shape_ = Shape::rectangle;
  std::array<Side, 2> sides_{};
  /// The coordinates at evenly spaced shares. `MeshSpec::share_below` is too slow for each pixel.
  std::array<std::vector<double>, 2> positions_;
};

}  // namespace meshpack::detail
