#pragma once

#include <numbers>

#include "meshes.hpp"

namespace meshpack::test {

/// A small curved or stretched mesh with walls, which may reach the axis, the origin or a pole.
inline MeshSpec random_curved_spec(std::mt19937& random, int max_level) {
  constexpr Real pi = std::numbers::pi_v<Real>;
  MeshSpec spec{.ghosts = pick(random, 2, 3),
                .max_level = max_level,
                .coordinates = static_cast<Coordinates>(pick(random, 0, 2))};
  const int azimuth = static_cast<int>(spec.coordinates);
  const int active = 1 + 2 * pick(random, 0, 3);
  for (int axis = 0; axis < 3; ++axis) {
    spec.lower[axis] = 0.4 * pick(random, 0, 1);
    spec.upper[axis] = pick(random, 0, 1) == 0 ? 2 : pi;
    if ((active >> axis & 1) == 0) continue;
    spec.block_cells[axis] = 2 * spec.ghosts;
    spec.cells[axis] = spec.block_cells[axis] * pick(random, axis == 0 ? 2 : 1, 2);
    spec.ratios[axis] = axis == 0 ? 1.1 : 0.9 + 0.1 * pick(random, 0, 1);
    const bool wraps = axis > 0 && axis >= azimuth && pick(random, 0, 1) == 0;
    spec.boundaries[axis].fill(wraps ? "periodic" : "reflecting");
  }
  for (int level = 1; level <= max_level; ++level) {
    RefinedRegion spot{.level = level};
    for (int axis = 0; axis < 3; ++axis) {
      spot.lower[axis] = spec.position(axis, pick(random, 0, 96) / 97.0);
      spot.upper[axis] = spot.lower[axis] + 1e-3;
    }
    spec.regions.push_back(spot);
  }
  return spec;
}

/// A small mesh with cells round one pole or two, in any count of root blocks. Its other ends are
/// named "far". With levels, a spot at the first pole and one anywhere are refined.
inline MeshSpec random_polar_spec(std::mt19937& random, int max_level) {
  constexpr Real pi = std::numbers::pi_v<Real>;
  const int azimuth = pick(random, 1, 2);
  MeshSpec spec{.ghosts = pick(random, 1, 3 - max_level / 2),
                .max_level = max_level,
                .coordinates = static_cast<Coordinates>(azimuth)};
  spec.boundaries.fill({"far", "far"});
  for (int axis = 0; axis < (azimuth == 1 ? pick(random, 2, 3) : 3); ++axis) {
    spec.block_cells[axis] = max_level > 0 ? 2 * max(spec.ghosts, 2) : pick(random, 3, 4);
    spec.cells[axis] = spec.block_cells[axis] * pick(random, 1, axis == azimuth ? 3 : 2);
    if (axis == azimuth && spec.cells[axis] % 2 != 0) spec.cells[axis] *= 2;
    if (axis != azimuth) spec.ratios[axis] = 1 + 0.1 * pick(random, 0, 1);
  }
  spec.upper[azimuth] = 2 * pi;
  spec.boundaries[azimuth].fill("periodic");
  spec.boundaries[azimuth - 1][0] = "polar";
  if (azimuth == 2 && pick(random, 0, 1) == 0) {
    spec.upper[1] = pi;
    spec.boundaries[1][1] = "polar";
  }
  for (int level = 1; level <= max_level; ++level) {
    RefinedRegion spot{.level = level};
    for (int axis = 0; axis < 3; ++axis) {
      const bool at_pole = level == 1 && axis == azimuth - 1;
      spot.lower[axis] = spec.position(axis, at_pole ? 0 : pick(random, 0, 96) / 97.0);
      spot.upper[axis] = spot.lower[axis] + 1e-3;
    }
    spec.regions.push_back(spot);
  }
  return spec;
}

}  // namespace meshpack::test
