#pragma once

#include <meshpack/fluid/scale_factors.hpp>

namespace meshpack::fluid::detail {

/// The curl of a face field along a cell's edge, given the scale factors at the centres. Unlike
/// `curl`, it holds on an axis, and at an end beyond which the field goes on.
MESHPACK_INLINE Real current_on_edge(const Pack& faces, const Pack& scales, const Cell& cell,
                                     int edge) {
  const BlockGeometry& block = faces.geometry(cell);
  const auto behind = [&](int axis) { return cell - to_upper_face(faces, axis); };
  const auto scale = [&](const Cell& at, int axis) { return axis == 0 ? 1 : scales(at, axis - 1); };
  const int a = (edge + 1) % 3;
  const int b = (edge + 2) % 3;
  const int phi = azimuth_of(block);
  if (vanishes_between(scale(behind(b), a), scale(cell, a)) ||
      vanishes_between(scale(behind(a), b), scale(cell, b))) {
    // Along the axis, this is the ring's circulation over its area once the ring has taken its
    // mean.
    if (b != phi || block.edge_length(edge, cell.index) == 0) return 0;
    const bool is_lower_end = cell.index[a] == faces.shape().ghosts[a];
    const Cell inside = is_lower_end ? cell : behind(a);
    return (is_lower_end ? 2 : -2) * faces(inside, phi) / scale(inside, phi);
  }
  const auto slope = [&](int component, int axis) -> Real {
    if (!faces.shape().active(axis)) return 0;
    const auto piece = [&](const Cell& at) { return scale(at, component) * faces(at, component); };
    return (piece(cell) - piece(behind(axis))) /
           (block.center(axis, cell.index[axis]) - block.center(axis, cell.index[axis] - 1));
  };
  return 4 * (slope(b, a) - slope(a, b)) /
         ((scale(behind(b), a) + scale(cell, a)) * (scale(behind(a), b) + scale(cell, b)));
}

}  // namespace meshpack::fluid::detail
