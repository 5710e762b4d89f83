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

/// The curl of an edge field, normal to the lower face of `cell` along `axis`; or that of a face
/// field, along the cell's edge, which reads one layer of ghosts.
MESHPACK_INLINE Real curl(const Pack& vector, const Cell& cell, int axis, int first = 0) {
  const int back = vector.centering() == Centering::face;
  const auto derivative = [&](int component, int along) {
    const Index3 step = detail::next_along(vector.shape(), along);
    const Cell lower = cell - back * step;
    return (vector(lower + step, first + component) - vector(lower, first + component)) *
           vector.geometry(cell.block).inverse_spacing[along];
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

/// A face or edge field at the centre of a cell: the means of opposite faces, or of parallel edges.
MESHPACK_INLINE Vec<3> cell_mean(const Pack& vector, const Cell& cell, int first = 0) {
  const bool on_edges = vector.centering() == Centering::edge;
  Vec<3> mean;
  MESHPACK_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const auto across = [&](const Cell& from, int along) {
      return Real(0.5) *
             (vector(from, first + axis) +
              vector(from + detail::next_along(vector.shape(), along % 3), first + axis));
    };
    mean[axis] =
        on_edges ? Real(0.5) *
                       (across(cell, axis + 1) +
                        across(cell + detail::next_along(vector.shape(), (axis + 2) % 3), axis + 1))
                 : across(cell, axis);
  }
  return mean;
}

}  // namespace meshpack
