#include <algorithm>
#include <cmath>
#include <limits>

#include <meshpack/analysis/mesh_point.hpp>

namespace meshpack::detail {
namespace {

/// How many root cells lie below a coordinate on an active axis.
std::optional<double> root_cells_below(const MeshSpec& spec, int axis, double x) {
  const double lower = spec.lower[axis];
  const double upper = spec.upper[axis];
  const double length = upper - lower;
  double distance = x - lower;
  if (spec.periodic(axis)) {
    distance = std::fmod(distance, length);
    if (distance < 0) distance += length;
  } else {
    // The ends, as a block's geometry gives them, must be inside.
    const double slack = 4 * std::numeric_limits<Real>::epsilon() * max(-lower, upper);
    if (distance < -slack || distance > length + slack) return {};
  }
  if (spec.stretched(axis)) distance = length * spec.share_below(axis, lower + distance);
  return std::clamp(distance * spec.cells[axis] / length, 0.0, 1.0 * spec.cells[axis]);
}

}  // namespace

std::optional<MeshPoint> locate_point(const Mesh& mesh, const Vec<3>& x) {
  const MeshSpec& spec = mesh.spec();
  const BlockShape& shape = mesh.block_shape();
  // All steps after this one are exact, so the levels agree on which side of a face it lies.
  Vec<3, double> place{};
  for (const Axis axis : shape.active_axes()) {
    const std::optional<double> cells = root_cells_below(spec, axis, x[axis]);
    if (!cells) return {};
    place[axis] = *cells;
  }
  const auto cell_on = [&](int level, int axis) {
    return min(static_cast<std::int64_t>(std::ldexp(place[axis], level)),
               (std::int64_t{spec.cells[axis]} << level) - 1);
  };

  BlockKey finest{.level = mesh.finest_level()};
  for (const Axis axis : shape.active_axes())
    finest.position[axis] = cell_on(finest.level, axis) / shape.cells[axis];
  const BlockTree::Node block = mesh.tree(internal).find(finest);
  MeshPoint point{.index = shape.ghosts, .id = block.id};
  for (const Axis axis : shape.active_axes()) {
    const std::int64_t cell = cell_on(block.level, axis);
    point.index[axis] += static_cast<int>(cell % shape.cells[axis]);
    point.fraction[axis] =
        static_cast<Real>(std::ldexp(place[axis], block.level) - static_cast<double>(cell));
  }
  return point;
}

}  // namespace meshpack::detail
