// Where a MeshSpec puts its faces, and which curved and stretched domains exist.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include <fmt/core.h>

#include <meshpack/mesh/mesh_spec.hpp>

namespace meshpack {
namespace detail {
namespace {

using CoordinatesFault = MeshSpecError::Member;

void require_along(int axis, bool condition, CoordinatesFault member, const std::string& cause) {
  if (!condition) throw MeshSpecError(member, axis, fmt::format("along x{}, {}", axis + 1, cause));
}

void validate_spacing(const MeshSpec& spec, int axis) {
  const Real ratio = spec.ratios[axis];
  require_along(axis, ratio > 0 && std::isfinite(ratio), CoordinatesFault::ratio,
                "the ratio of widths must be positive");
  if (!spec.stretched(axis)) return;
  const auto& spacing = spec.spacings[axis];
  require_along(axis, !spacing || ratio == 1, CoordinatesFault::ratio,
                "the cells are spaced by a function, and so cannot have a ratio too");
  require_along(axis, !spacing || (std::abs(spacing(0)) < 1e-6 && std::abs(spacing(1) - 1) < 1e-6),
                CoordinatesFault::ratio, "the spacing function must go from 0 to 1");
  const double finest = std::ldexp(1.0, -spec.max_level);
  for (int n = 0; n < spec.cells[axis]; ++n) {
    const auto at = [&](double cells) { return spec.position(axis, cells / spec.cells[axis]); };
    for (const double from : {1.0 * n, n + 1 - finest}) {
      const double lower = at(from);
      const double upper = at(from + finest);
      const double resolution = 4 * std::numeric_limits<Real>::epsilon() * max(-lower, upper);
      if (upper - lower > max<double>(resolution, std::numeric_limits<Real>::min())) continue;
      require_along(axis, false, CoordinatesFault::ratio,
                    fmt::format("the faces must rise, and far enough to tell them apart, but in "
                                "root cell {} they go from {} to {}",
                                n, lower, upper));
    }
  }
}

void validate_pole(const MeshSpec& spec, int axis, int side) {
  if (!spec.active(axis) || spec.boundaries[axis][side] != "polar") return;
  const auto require = [&](bool condition, const char* cause) {
    require_along(axis, condition,
                  side == 0 ? CoordinatesFault::lower_boundary : CoordinatesFault::boundaries,
                  cause);
  };
  const int azimuth = azimuth_of(spec.coordinates);
  require(
      axis + 1 == azimuth && (side == 0 ? spec.lower[axis] == 0
                                        : axis == 1 && spec.upper[1] == std::numbers::pi_v<Real>),
      "the boundary 'polar' belongs at R = 0 of a cylindrical mesh, and at θ = 0 and π of a "
      "spherical one");
  if (!spec.active(azimuth)) return;
  const auto require_of_azimuth = [&](bool condition, CoordinatesFault member, const char* need) {
    require_along(azimuth, condition, member,
                  fmt::format("φ must {}, so that the boundary 'polar' finds a cell across the "
                              "axis; or take 'reflecting' there",
                              need));
  };
  const double turns = (spec.upper[azimuth] - spec.lower[azimuth]) / (2 * std::numbers::pi);
  require_of_azimuth(std::abs(turns - 1) < 1e-6, CoordinatesFault::bounds, "span 2π");
  require_of_azimuth(spec.periodic(azimuth), CoordinatesFault::lower_boundary, "be periodic");
  require_of_azimuth(spec.cells[azimuth] % 2 == 0, CoordinatesFault::cells,
                     "have an even count of cells");
  require_of_azimuth(!spec.stretched(azimuth), CoordinatesFault::ratio, "have equal cells");
}

}  // namespace

void validate_coordinates(const MeshSpec& spec) {
  for (int axis = 0; axis < 3; ++axis) {
    validate_spacing(spec, axis);
    for (int side = 0; side < 2 && spec.coordinates != Coordinates::cartesian; ++side)
      validate_pole(spec, axis, side);
  }
  if (spec.coordinates == Coordinates::cartesian) return;
  constexpr Real pi = std::numbers::pi_v<Real>;
  require_along(0, spec.lower[0] >= 0, CoordinatesFault::lower_bound,
                "a radius cannot be negative");
  require_along(0, std::isfinite(std::pow(spec.upper[0], Real(2 + azimuth_of(spec.coordinates)))),
                CoordinatesFault::bounds,
                "the radius is too large for the precision of volumes; choose other units");
  require_along(0, spec.active(0), CoordinatesFault::cells,
                "a curved mesh needs more than one cell, to hold its pressure");
  require_along(0, !spec.periodic(0), CoordinatesFault::lower_boundary,
                "a radius cannot be periodic");
  const int azimuth = azimuth_of(spec.coordinates);
  require_along(azimuth, spec.upper[azimuth] - spec.lower[azimuth] <= 2 * pi * Real(1 + 1e-6),
                CoordinatesFault::bounds, "φ cannot span more than 2π, which is 6.283185307179586");
  if (spec.coordinates == Coordinates::cylindrical) return;
  require_along(1, spec.lower[1] >= 0, CoordinatesFault::lower_bound, "θ cannot be negative");
  require_along(1, spec.upper[1] <= pi, CoordinatesFault::bounds,
                "θ cannot go beyond π, which is 3.141592653589793");
  require_along(1,
                !spec.active(1) || !spec.periodic(1) ||
                    (spec.lower[1] > 0 && std::abs(spec.lower[1] + spec.upper[1] - pi) < 1e-6),
                CoordinatesFault::lower_boundary,
                "θ can be periodic only in a wedge that is symmetric about the equator");
}

}  // namespace detail

bool MeshSpec::stretched(int axis) const {
  return active(axis) && (ratios[axis] != 1 || spacings[axis]);
}

bool MeshSpec::uniform() const {
  return coordinates == Coordinates::cartesian && !stretched(0) && !stretched(1) && !stretched(2);
}

double MeshSpec::position(int axis, double share) const {
  if (stretched(axis) && share > 0 && share < 1) {
    const double growth = cells[axis] * std::log(double{ratios[axis]});
    share =
        spacings[axis] ? spacings[axis](share) : std::expm1(share * growth) / std::expm1(growth);
  }
  return std::lerp(double{lower[axis]}, double{upper[axis]}, share);
}

double MeshSpec::share_below(int axis, double x) const {
  const double part = (x - lower[axis]) / (double{upper[axis]} - lower[axis]);
  if (!stretched(axis) || !(part > 0 && part < 1)) return part;
  double below = 0;
  double above = 1;
  for (int halving = 0; halving < 52; ++halving) {
    const double middle = (below + above) / 2;
    (position(axis, middle) <= x ? below : above) = middle;
  }
  return below;
}

}  // namespace meshpack
