#pragma once

#include <span>
#include <vector>

#include <meshpack/analysis/mesh_point.hpp>
#include <meshpack/field/pack.hpp>

namespace meshpack::detail {

/// Throws unless the order is one that `interpolate_points` has, and the ghosts are deep enough.
void check_interpolation_order(const Pack& pack, int order);

/// What `values_at` gives, for points on this rank's blocks. Not collective; waits for the stream.
std::vector<Real> interpolate_points(const Stream& stream, const Pack& pack,
                                     std::span<const MeshPoint> points, int order);

}  // namespace meshpack::detail
