#pragma once

#include <meshpack/exec/fast_math.hpp>
#include <meshpack/field/pack.hpp>

// The discrete operators between edges, faces and cells. The divergence of a curl is zero but for
// rounding. Each takes the variable at which a field's three components start.

namespace meshpack {
namespace detail {

/// The offset to a cell's upper face along an axis; none if the axis is inactive.
MESHPACK_INLINE Index3 next_along(const BlockShape& shape, int axis) {
  return times(shape.refinement() - Index3{1, 1, 1}, 1 * static_cast<Axis>(axis));
}

/// The curl on a face of a curved or stretched mesh, by Stokes's theorem; zero if it has no area.
/// `on_edge(component, offset)` is the field on the edge of a cell near the face's own.
template <class OnEdge>
MESHPACK_INLINE Real curl_on_face(const BlockGeometry& block, const BlockShape& shape,
                                  const Index3& index, int axis, const OnEdge& on_edge) {
  const auto rise = [&](int component, int along) {
    const Index3 step = next_along(shape, along);
    const auto piece = [&](const Index3& offset) {
      return on_edge(component, offset) *
             block.product(Internal{}, column::edge + component, index + offset);
    };
    return piece(step) - piece({});
  };
  const int a = (axis + 1) % 3;
  const int b = (axis + 2) % 3;
  const Real area = block.product(Internal{}, column::area + axis, index);
  const Real quotient = fast_divide(rise(b, a) - rise(a, b), area);
  return area > 0 ? quotient : 0;
}

/// The same on an edge, from the loop through the four centroids around it; zero on an axis.
MESHPACK_INLINE Real curl_on_edge(const Pack& faces, const Cell& cell, int axis, int first) {
  const BlockGeometry& block = faces.geometry(cell);
  const int on_edge = 7 ^ 1 << axis;
  const auto derivative = [&](int component, int along) {
    const auto piece = [&](const Cell& at) {
      const Real inverse = block.inverse_scale(Internal{}, component, at.index, 1 << component);
      return inverse > 0 ? faces(at, first + component) / inverse : 0;
    };
    return (piece(cell) - piece(cell - next_along(faces.shape(), along))) *
           block.entry(Internal{}, along, column::inverse_gap, cell.index[along]);
  };
  const int a = (axis + 1) % 3;
  const int b = (axis + 2) % 3;
  return (derivative(b, a) - derivative(a, b)) *
         block.inverse_scale(Internal{}, a, cell.index, on_edge) *
         block.inverse_scale(Internal{}, b, cell.index, on_edge);
}

}  // namespace detail

/// The curl of an edge field, normal to the lower face of `cell` along `axis`; or that of a face
/// field, along the cell's edge, which reads one layer of ghosts. It is zero on a face that has no
/// area, and on an edge that runs along the polar axis.
MESHPACK_INLINE Real curl(const Pack& vector, const Cell& cell, int axis, int first = 0) {
  const int back = vector.centering() == Centering::face;
  if (const BlockGeometry& block = vector.geometry(cell); !block.uniform()) {
    if (back != 0) return detail::curl_on_edge(vector, cell, axis, first);
    return detail::curl_on_face(block, vector.shape(), cell.index, axis,
                                [&](int component, const Index3& offset) {
                                  return vector(cell + offset, first + component);
                                });
  }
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
  const BlockGeometry& block = faces.geometry(cell);
  Real sum = 0;
  MESHPACK_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const Real lower = faces(cell, first + axis);
    const Real upper = faces(cell + detail::next_along(faces.shape(), axis), first + axis);
    const auto weight = [&](int side) {
      return block.area_per_volume(detail::Internal{}, axis, side, cell.index,
                                   detail::column::plain);
    };
    sum += block.uniform() ? (upper - lower) * block.inverse_spacing[axis]
                           : weight(1) * upper - weight(0) * lower;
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
