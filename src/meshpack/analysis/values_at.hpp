#pragma once

#include <span>
#include <vector>

#include <meshpack/exec/stream.hpp>
#include <meshpack/field/pack.hpp>

namespace meshpack {

/// A pack's variables at this rank's points, which may lie on any rank's blocks: entry
/// `n * pack.variables() + v` is variable v at point n. Each comes from the polynomial through the
/// `order` nearest values along each axis, from 1 to 6, on the point's block. That reads
/// `order / 2` layers of ghosts, which must be filled, edges and corners too. An integer field
/// gives its nearest value, and a sparse one zero where it has no storage.
///
/// Collective, and waits for the device. All ranks throw if any has a point that is not finite, or
/// that lies beyond an end of the domain that is not periodic. See docs/analysis.md.
std::vector<Real> values_at(const Stream& stream, const Pack& pack, std::span<const Vec<3>> points,
                            int order = 2);

}  // namespace meshpack
