#pragma once

#include <array>
#include <vector>

#include <meshpack/fluid/from_file/patch.hpp>

namespace meshpack::fluid::detail::from_file {

/// What a value is a mean over: 0 to 2 for the faces across that axis, or this.
inline constexpr int by_volume = 3;

/// The volumes and areas of a region's cells, on any level. Each is a product of one factor for
/// each axis. Those are in units of the level's mean spacing, so on a uniform mesh they are exactly
/// 1, and cause no rounding.
class Sizes {
 public:
  /// What one cell of one axis gives to a volume or an area.
  struct Factor {
    double size = 1;
    double below = 0.5;  ///< from the lower face to the centroid
    double above = 0.5;  ///< from there to the upper face
  };

  /// The region may count boxes of `cells`, such as blocks, each of which is then one cell here.
  Sizes(const Grid& grid, const Region& region, const Index3& cells = {1, 1, 1});

  double unit(int axis) const { return units_[axis]; }
  const Factor& factor(int axis, int index, int measure) const {
    return spans_[axis][index].factors[measure];
  }
  /// What a cell's lower or upper face across an axis has from its place along it. That is zero at
  /// the origin, on the axis of symmetry and at a pole.
  double face_scale(int axis, int index, int upper) const {
    return spans_[axis][index].face_scales[upper];
  }

  double volume(const Index3& cell) const;
  /// A cell's volume over the area of a face across an axis, if that had a scale of 1.
  double depth(int axis, const Index3& cell) const;
  /// Along an active axis, as a true length.
  double width(int axis, const Index3& cell) const;
  /// The true divergence of a field on the lower faces of cells.
  double divergence(const Values& faces, const Index3& cell) const;

 private:
  struct Span {
    std::array<Factor, 4> factors{};
    std::array<double, 2> face_scales{1, 1};
  };

  Index3 step_;
  Vec<3> units_;
  std::array<std::vector<Span>, 3> spans_;
};

}  // namespace meshpack::fluid::detail::from_file
