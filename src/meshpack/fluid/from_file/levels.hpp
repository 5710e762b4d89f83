#pragma once

#include <span>

#include <meshpack/fluid/from_file/patch.hpp>

// How conserved variables pass between levels. Both ways keep every total and the divergence. The
// magnetic energy changes with the level, and the internal energy makes up for it; but it never
// gives more than half of itself, and only there is energy not conserved.

namespace meshpack::fluid::detail::from_file {

/// The patch must be made of whole coarser cells.
Patch restricted(const Grid& grid, const Patch& fine);

/// The children of a region of `coarse`, which must hold `grid.grown(parents)`. They take the faces
/// that they share with the `known` patches, which are on their level.
Patch prolonged(const Grid& grid, const Patch& coarse, const Region& parents,
                std::span<const Patch> known);

}  // namespace meshpack::fluid::detail::from_file
