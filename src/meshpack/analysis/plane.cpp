#include <cmath>
#include <limits>

#include <fmt/core.h>

#include <meshpack/analysis/plane.hpp>

namespace meshpack::detail {
namespace {

int normal_or_default(const MeshSpec& spec, std::optional<Axis> given) {
  if (given && (*given < x1 || *given > x3)) throw InputError("the axis must be x1, x2 or x3");
  if (given) return *given;
  for (int axis = 2; axis >= 0; --axis) {
    if (!spec.active(axis)) return axis;
  }
  return 2;
}

}  // namespace

CutPlane::CutPlane(const MeshSpec& spec, std::optional<Axis> axis, std::optional<Real> where)
    : normal(normal_or_default(spec, axis)),
      position(where.value_or((spec.lower[normal] + spec.upper[normal]) / 2)),
      across(normal == 0 ? 1 : 0),
      up(normal == 2 ? 1 : 2) {
  if (position >= spec.lower[normal] && position <= spec.upper[normal]) return;
  throw InputError(fmt::format("a slice at x{} = {} misses the mesh, which spans {} to {}",
                               normal + 1, position, spec.lower[normal], spec.upper[normal]));
}

std::optional<int> CutPlane::layer(const MeshSpec& spec, int cells, const BlockKey& key) const {
  constexpr double rounding = 4 * std::numeric_limits<Real>::epsilon();  // of a typed face
  const double depth = (spec.share_below(normal, position) + rounding) * spec.cells[normal];
  const auto on_level = [&](double count) {  // exact, so the levels agree on the cut
    return std::ldexp(count, spec.active(normal) ? key.level : 0);
  };
  const double cell = min(std::floor(on_level(depth)), on_level(spec.cells[normal]) - 1);
  const auto within = static_cast<std::int64_t>(cell) - key.position[normal] * cells;
  if (within < 0 || within >= cells) return {};
  return static_cast<int>(within);
}

}  // namespace meshpack::detail
