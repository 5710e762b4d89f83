#pragma once

#include <array>
#include <string>

#include <meshpack/core/error.hpp>
#include <meshpack/mesh/block_shape.hpp>

namespace meshpack {

/// What a mesh covers and how it is cut into blocks. An axis of one cell is inactive.
struct MeshSpec {
  /// The conditions at the lower and upper end of an axis: "periodic", "outflow", "reflecting", or
  /// a name given to `GhostExchange::add_boundary`.
  using Ends = std::array<std::string, 2>;

  Index3 cells{1, 1, 1};  ///< across the whole domain
  Index3 block_cells{};   ///< 0 means the whole axis
  Vec<3> lower{0, 0, 0};
  Vec<3> upper{1, 1, 1};
  std::array<Ends, 3> boundaries{{{"outflow", "outflow"}, {"outflow", "outflow"}, {"outflow", "outflow"}}};
  int ghosts = 2;

  bool active(int axis) const { return cells[axis] > 1; }
  bool periodic(int axis) const { return boundaries[axis][0] == "periodic"; }
  BlockShape block_shape() const;
  Index3 root_blocks() const;

  /// Throws an InputError if no mesh can be built to this description.
  void validate() const;
};

namespace detail {

/// What `MeshSpec::validate` throws. It names the member at fault, so a deck can name its key.
class MeshSpecError : public InputError {
 public:
  enum class Member { cells, block_cells, bounds, boundaries, ghosts };

  MeshSpecError(Member faulty_member, int faulty_axis, const std::string& cause)
      : InputError(cause), member(faulty_member), axis(faulty_axis) {}

  Member member;
  int axis;
};

}  // namespace detail
}  // namespace meshpack
