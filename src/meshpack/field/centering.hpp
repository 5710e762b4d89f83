#pragma once

#include <meshpack/mesh/block_shape.hpp>

namespace meshpack {

/// Where a field's values sit. All but `cell` are *staggered*: the element with a cell's index is
/// that cell's lower face, edge or corner, and blocks share the elements on their surfaces.
/// Component n of a face field is on the faces normal to axis `n % 3`, and that of an edge field on
/// the edges along it.
enum class Centering { cell, face, edge, node };

namespace detail {

/// In how many different places a field's components sit; they take turns.
MESHPACK_INLINE constexpr int placements(Centering centering) {
  return centering == Centering::face || centering == Centering::edge ? 3 : 1;
}

/// 1 on each active axis along which a component's elements lie between cells.
MESHPACK_INLINE constexpr Index3 stagger(const BlockShape& shape, Centering centering,
                                         int component) {
  Index3 between{};
  MESHPACK_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const bool along = axis == component % 3;
    between[axis] =
        shape.active(axis) &&
        (centering == Centering::node || centering == (along ? Centering::face : Centering::edge));
  }
  return between;
}

/// A box of cells, widened to hold every component's elements on and in it.
MESHPACK_INLINE constexpr Box widened(const Box& cells, const BlockShape& shape,
                                      Centering centering) {
  return {
      cells.lower,
      cells.upper + stagger(shape, centering == Centering::cell ? centering : Centering::node, 0)};
}

}  // namespace detail
}  // namespace meshpack
