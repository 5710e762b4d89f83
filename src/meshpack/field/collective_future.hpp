#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <meshpack/exec/event.hpp>
#include <meshpack/field/reduction_totals.hpp>

namespace meshpack {

/// The results of `reduce_over_cells`, on their way from the device. As for a Future, but the first
/// reading combines the ranks, and so is collective. All ranks may drop it unread.
class CollectiveFuture {
 public:
  CollectiveFuture(const detail::DeviceTotals& totals, MemoryPool& memory, Communicator ranks);

  /// Reached when this rank's part has arrived. For a task to `co_await`.
  const Event& event() const { return arrived_; }

  /// The results, valid while this object lives. The first call blocks for the ranks and for the
  /// event, but not for work that was queued after it. In a task, other tasks run meanwhile.
  std::span<const Real> values() &;

  /// The same for one result. Throws for any other count.
  Real get();

 private:
  Communicator ranks_;
  Reduction operation_;
  Buffer<std::int64_t, PinnedSpace> totals_;  // empty once they have been read
  Event arrived_;
  std::vector<Real> results_;
};

namespace detail {

/// Queues the writing of all ranks' results to memory that kernels can address. Collective. With
/// several ranks it blocks as `CollectiveFuture::values` does.
void store_results(const DeviceTotals& totals, MemoryPool& memory, const Communicator& ranks,
                   Real* results);

}  // namespace detail
}  // namespace meshpack
