#pragma once

#include <meshpack/elliptic/level.hpp>

namespace meshpack::detail::mg {

/// Where in a cycle a level is smoothed. `from_zero` is `before` for a u that is not set.
enum class Smoothing { from_zero, before, after };

/// Red-black sweeps with over-relaxation, which solve a level of one cell. Collective.
void smooth(const Stream& stream, Level& level, Real* u, const Real* f, int sweeps, Smoothing when);

}  // namespace meshpack::detail::mg
