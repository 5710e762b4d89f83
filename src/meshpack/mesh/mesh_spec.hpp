#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include <meshpack/core/error.hpp>
#include <meshpack/mesh/block_shape.hpp>
#include <meshpack/mesh/coordinates.hpp>

namespace meshpack {

/// A part of the domain that is always refined to at least `level`; the root is level 0.
struct RefinedRegion {
  Vec<3> lower;
  Vec<3> upper;
  int level;
};

/// What a mesh covers and how it is cut into blocks. An axis of one cell is inactive.
struct MeshSpec {
  /// The conditions at the lower and upper end of an axis: "periodic", "outflow", "reflecting",
  /// "extrapolate_1" to "extrapolate_5", "polar", or a name given to `GhostExchange::add_boundary`.
  using Ends = std::array<std::string, 2>;

  Index3 cells{1, 1, 1};  ///< across the whole domain, at the root level
  Index3 block_cells{};   ///< 0 means the whole axis
  Vec<3> lower{0, 0, 0};
  Vec<3> upper{1, 1, 1};
  std::array<Ends, 3> boundaries{
      {{"outflow", "outflow"}, {"outflow", "outflow"}, {"outflow", "outflow"}}};
  int ghosts = 2;
  int max_level = 0;  ///< the finest level allowed; each halves the cells along the active axes
  std::vector<RefinedRegion> regions{};
  Coordinates coordinates = Coordinates::cartesian;
  Vec<3> ratios{1, 1, 1};  ///< of each root cell's width to that of the one before
  /// In place of a ratio: from a share of an axis's cells to the share of its length that they
  /// cover. It runs on the host, must rise from 0 to 1, and should be smooth.
  // With empty braces here, g++ 12 crashes on a MeshSpec that a template initialises.
  std::array<std::function<double(double)>, 3> spacings{{nullptr, nullptr, nullptr}};

  bool active(int axis) const { return cells[axis] > 1; }
  bool periodic(int axis) const { return boundaries[axis][0] == "periodic"; }
  bool stretched(int axis) const;
  /// Whether it is Cartesian, and no axis is stretched.
  bool uniform() const;
  /// The coordinate below which lies a share of an axis's cells, on any level; and the inverse.
  double position(int axis, double share) const;
  double share_below(int axis, double x) const;
  BlockShape block_shape() const;
  Index3 root_blocks() const;

  /// Throws an InputError if no mesh can be built to this description.
  void validate() const;
};

namespace detail {

/// Tables index their (block, direction) entries with an int.
inline constexpr int most_blocks = 1 << 26;

/// A lower bound on a mesh's blocks that needs no tree, which may be too large to build.
double fewest_blocks(const MeshSpec& spec);

/// The part of `MeshSpec::validate` that is about curved and stretched axes.
void validate_coordinates(const MeshSpec& spec);

/// What `MeshSpec::validate` throws. It names the member at fault, so a deck can name its key.
class MeshSpecError : public InputError {
 public:
  enum class Member {
    cells,
    block_cells,
    bounds,
    lower_bound,
    boundaries,
    lower_boundary,
    ratio,
    ghosts,
    max_level,
    region
  };

  MeshSpecError(Member faulty_member, int faulty_index, const std::string& cause)
      : InputError(cause), member(faulty_member), index(faulty_index) {}

  Member member;
  int index;  ///< of the axis or the region
};

}  // namespace detail
}  // namespace meshpack
