#pragma once

#include <meshpack/field.hpp>

namespace meshpack::fluid::detail {

/// The ends of the domain that are `conducting`.
class TiedWalls {
 public:
  explicit TiedWalls(const MeshSpec& domain);

  /// Whether the lower face of a cell lies in one.
  MESHPACK_INLINE bool hold(const BlockGeometry& block, const Cell& cell, int axis) const {
    if (ends_ == 0) return false;
    const Real place = block.face(axis, cell.index[axis]);
    const Real near =
        (block.uniform() ? 1 : Real(0.01)) * (block.center(axis, cell.index[axis]) - place);
    return (has(axis, 0) && place < lower_[axis] + near) ||
           (has(axis, 1) && place > upper_[axis] - near);
  }

  /// Queues kernels that set an electric field to zero on the edges in them.
  void ground(const Stream& stream, const Pack& edges) const;

 private:
  MESHPACK_INLINE bool has(int axis, int side) const {
    return (ends_ >> (2 * axis + side) & 1) != 0;
  }

  int ends_ = 0;
  Vec<3> lower_;
  Vec<3> upper_;
};

}  // namespace meshpack::fluid::detail
