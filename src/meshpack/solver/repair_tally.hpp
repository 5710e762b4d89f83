#pragma once

#include <cstdint>
#include <type_traits>

#include <meshpack/core/exact_sum.hpp>
#include <meshpack/field/pack.hpp>

namespace meshpack::detail {

/// Whether a `repair` has left a state exactly as it was. Comparing bits lets the compiler drop the
/// components that it never touches.
template <int N>
MESHPACK_INLINE bool same_bits(const Vec<N>& a, const Vec<N>& b) {
  using Bits = std::conditional_t<MESHPACK_SINGLE_PRECISION, std::uint32_t, std::uint64_t>;
  Bits difference = 0;
  MESHPACK_UNROLL
  for (int n = 0; n < N; ++n)
    difference |= Kokkos::bit_cast<Bits>(a[n]) ^ Kokkos::bit_cast<Bits>(b[n]);
  return difference == 0;
}

/// Where kernels note what floors and first-order flux correction do. A RepairLedger reads it.
struct RepairTally {
  /// Cells spread over so many copies, so that few threads contend for one.
  static constexpr int copies = 64;

  struct Counts {
    std::int64_t repaired;
    std::int64_t redone;
  };

  Counts* counts;
  ExactSum* added;  ///< for each copy, to each component's integral
  int components;
  /// How much of a change to this stage's state is left at the end of the step.
  Real share = 1;

  /// For two states that differ.
  template <bool Curved, int N>
  MESHPACK_INLINE void note_repair(const Pack& pack, const Cell& cell, const Vec<N>& before,
                                   const Vec<N>& after) const {
    Kokkos::atomic_inc(&counts[copy_for(cell)].repaired);
    MESHPACK_UNROLL
    for (int n = 0; n < N; ++n) note_change<Curved>(pack, cell, n, before[n], after[n]);
  }

  /// A branch to the tables, though never taken, would slow a uniform mesh's stage on a GPU.
  template <bool Curved>
  MESHPACK_INLINE void note_change(const Pack& pack, const Cell& cell, int component, Real before,
                                   Real after) const {
    if (same_bits(Vec<1>{before}, Vec<1>{after})) return;
    const BlockGeometry& block = pack.geometry(cell);
    const double weight =
        double{share} * (Curved ? block.cell_volume(cell.index) : block.cell_volume());
    added[copy_for(cell) * components + component].add(weight * (after - before));
  }

  MESHPACK_INLINE void note_redone(const Cell& cell) const {
    Kokkos::atomic_inc(&counts[copy_for(cell)].redone);
  }

 private:
  MESHPACK_INLINE static int copy_for(const Cell& cell) {
    return (cell.block + cell.index[1] + 8 * cell.index[2]) % copies;
  }
};

}  // namespace meshpack::detail
