#pragma once

#include <functional>

#include <meshpack/exchange/boundary.hpp>
#include <meshpack/exchange/transfer.hpp>
#include <meshpack/field/neighborhood_pack.hpp>

// What all kernels that restrict or prolong have in common.

namespace meshpack::detail {

/// A run of a pack's variables.
struct VariableRange {
  int first;
  int count;
};

/// One field's share of the transfers between levels.
struct LevelArguments {
  NeighborhoodPack source;  ///< of a cell field
  Endpoints endpoints;
  int first_variable;  ///< of the field, in the endpoints' pack
  int variables;
  int scalars;
  BoundaryTime time;
  int angular = -1;  ///< the field's component that is a momentum along φ, if any

  /// Components of the field in or around a source block, for any centring.
  template <int N>
  MESHPACK_INLINE Vec<N> load(const Cell& cell, int first) const {
    return endpoints.pack.centering() == Centering::cell
               ? source.load<N>(cell, first)
               : endpoints.pack.load<N>(cell, first_variable + first);
  }
};

using LevelLauncher =
    std::function<void(const Stream&, const TransferRange&, const LevelArguments&)>;

inline constexpr const char* restriction_label = "meshpack: restrict";
inline constexpr const char* prolongation_label = "meshpack: prolong";

/// Where child number `child` is from the first, given the mesh's refinement.
MESHPACK_INLINE Index3 child_offset(int child, const Index3& refinement) {
  return {child & (refinement[0] - 1), (child >> 1) & (refinement[1] - 1),
          (child >> 2) & (refinement[2] - 1)};
}

/// The coarse elements whose children a prolongation wants.
MESHPACK_INLINE Box parents_of(const Transfer& transfer, const Index3& refinement) {
  Box parents;
  for (int axis = 0; axis < 3; ++axis) {
    parents.lower[axis] = transfer.from.corner[axis] / refinement[axis];
    parents.upper[axis] =
        divide_up(transfer.from.corner[axis] + transfer.extent[axis], refinement[axis]);
  }
  return parents;
}

/// Calls `visit(child, index in the transfer)` for the children that the transfer wants.
template <class Visit>
MESHPACK_INLINE void for_each_child(const Transfer& transfer, const Index3& refinement,
                                    const Index3& index, const Visit& visit) {
  MESHPACK_UNROLL
  for (int child = 0; child < 8; ++child) {
    const Index3 offset = child_offset(child, refinement);
    const Index3 at = times(refinement, index) + offset - transfer.from.corner;
    if (offset == child_offset(child, {2, 2, 2}) && Box{{}, transfer.extent}.contains(at))
      visit(child, at);
  }
}

/// How many cells at each end of a block may read its ghosts at that end when they are prolonged.
/// A fill prolongs before the ghosts from a still coarser level are there. By the 2:1 balance those
/// lie beyond the half of the block that is farther from the fine block, whose ghosts reach a
/// little into that half.
inline int cells_that_see_ghosts(const BlockShape& shape, int axis) {
  return shape.cells[axis] / 2 - divide_up(shape.ghosts[axis], 2);
}

}  // namespace meshpack::detail
