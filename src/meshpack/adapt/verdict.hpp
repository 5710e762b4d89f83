#pragma once

#include <cstdint>

#include <meshpack/mesh/block_shape.hpp>

namespace meshpack::detail {

/// What the criteria have found in a block. Cells, tiles and criteria combine by the maximum. Below
/// the finding come the exponent of the indicator and a *witness*: the cell where it was largest.
using Verdict = std::uint32_t;

enum class Finding : Verdict {
  may_coarsen,
  resists_coarsening,
  wants_refining,
  family_stays  ///< it cannot refine, and it or a sibling resists
};

inline constexpr int witness_bits = 22;  // a larger block may get a poor witness, which is harmless
inline constexpr int finding_shift = witness_bits + 8;
inline constexpr Verdict witness_mask = (Verdict{1} << witness_bits) - 1;

MESHPACK_INLINE Finding finding_in(Verdict verdict) { return Finding{verdict >> finding_shift}; }

MESHPACK_INLINE Index3 witness_in(Verdict verdict, const BlockShape& shape) {
  return shape.interior()[static_cast<int>(verdict & witness_mask)];
}

MESHPACK_INLINE Verdict verdict_of(Finding finding, Real indicator, const Index3& witness,
                                   const BlockShape& shape) {
  const Verdict exponent = Kokkos::bit_cast<Verdict>(static_cast<float>(indicator)) >> 23 & 0xff;
  const int cell =
      dot(witness - shape.ghosts, {1, shape.cells[0], shape.cells[0] * shape.cells[1]});
  return static_cast<Verdict>(finding) << finding_shift | exponent << witness_bits |
         (static_cast<Verdict>(cell) & witness_mask);
}

}  // namespace meshpack::detail
