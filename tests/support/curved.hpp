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

}  // namespace meshpack::test
