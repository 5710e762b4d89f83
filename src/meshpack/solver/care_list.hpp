#pragma once

#include <cstdint>

#include <meshpack/exchange/sweep.hpp>
#include <meshpack/field/loops.hpp>

// With first-order flux correction or scalars, a cell's new state is not final when a march stores
// it. The march then leaves floors for later, and lists the blocks that *need care*: those where a
// floor would act, or a state is not admissible. Later kernels visit only these.

namespace meshpack::detail {

/// The Peak of a block that needs care. Any other is the bits of a rate, which are less.
inline constexpr Peak needs_care = INT64_MAX;

/// All zero between stages; null if stages need none.
struct CareList {
  Peak* peaks = nullptr;  ///< for each block
  int* blocks = nullptr;  ///< in no order
  int* count = nullptr;

  MESHPACK_INLINE explicit operator bool() const { return peaks != nullptr; }

  MESHPACK_INLINE void raise(int block, Peak peak) const {
    if (peak == 0) return;
    if (Kokkos::atomic_fetch_max(peaks + block, peak) != needs_care && peak == needs_care)
      blocks[Kokkos::atomic_fetch_add(count, 1)] = block;
  }
};

/// The work of a kernel over pieces of all blocks, or of those that need care. Only the device
/// knows how many those are, so a few teams then take them in turns.
class BlockWork {
 public:
  static constexpr int threads = 256;

  BlockWork(const Pack& pack, int cells_per_team, const CareList& only = {});

  int teams() const { return teams_; }
  bool has_whole_blocks() const { return pieces_.size() == 1; }

  /// Calls `body(block, piece)` for a team's share.
  template <class Body>
  MESHPACK_INLINE void share(const Team& team, const Body& body) const {
    const int count = (only_ ? *only_.count : blocks_) * pieces_.size();
    for (int n = team.league_rank(); n < count; n += teams_) {
      const int place = n / pieces_.size();
      body(only_ ? only_.blocks[place] : place, pieces_[n % pieces_.size()]);
    }
  }

 private:
  BoxPieces pieces_;
  CareList only_;
  int blocks_;
  int teams_;
};

/// Queues a kernel that lists the blocks which have a positive mark in their first ghost layer.
void list_blocks_near_marks(const Stream& stream, const CareList& list,
                            const NeighborhoodPack& marks);

/// Queues one that raises `fastest` to the peaks of the blocks that needed no care, and empties the
/// list.
void close_care_list(const Stream& stream, const CareList& list, int blocks, Peak* fastest);

MESHPACK_INLINE void raise_peak(Peak* peak, Peak value) {
  if (value > Kokkos::atomic_load(peak)) Kokkos::atomic_max(peak, value);
}

}  // namespace meshpack::detail
