#pragma once

#include <meshpack/field/pack.hpp>

// The discrete operators between edges, faces and cells. The divergence of a curl is zero but for
// rounding. Each takes the variable at which a field's three components start.

namespace meshpack {
namespace detail {

/// The offset to a cell's upper face along an axis; none if the axis is inactive.
MESHPACK_INLINE Index3 next_along(const BlockShape& shape, int axis) {
  return times(shape.refinement() - Index3{1, 1, 1}, 1 * static_cast<Axis>(axis));
}

}  // namespace detail

/// The curl of an edge field, normal to the lower face of `cell` along `axis`.
MESHPACK_INLINE Real curl(const Pack& edges, const Cell& cell, int axis, int first = 0) {
  const auto derivative = [&](int component, int along) {
    return (edges(cell + detail::next_along(edges.shape(), along), first + component) -
            edges(cell, first + component)) *
           edges.geometry(cell.block).inverse_spacing[along];
  };
  const int a = (axis + 1) % 3;
  const int b = (axis + 2) % 3;
  return derivative(b, a) - derivative(a, b);
}

/// The divergence of a face field in a cell.
MESHPACK_INLINE Real divergence(const Pack& faces, const Cell& cell, int first = 0) {
  Real sum = 0;
  MESHPACK_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    sum += (faces(cell + detail::next_along(faces.shape(), axis), first + axis) -
            faces(cell, first + axis)) *
           faces.geometry(cell.block).inverse_spacing[axis];
  }
  return sum;
}

/// A face field at the centre of a cell: the means of opposite faces.
MESHPACK_INLINE Vec<3> cell_mean(const Pack& faces, const Cell& cell, int first = 0) {
  Vec<3> mean;
  MESHPACK_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    mean[axis] = Real(0.5) * (faces(cell, first + axis) +
                              faces(cell + detail::next_along(faces.shape(), axis), first + axis));
  }
  return mean;
}

}  // namespace meshpack
