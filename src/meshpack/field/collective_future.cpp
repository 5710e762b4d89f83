#include <algorithm>
#include <utility>

#include <meshpack/comm/task_context.hpp>
#include <meshpack/core/error.hpp>
#include <meshpack/exec/memory.hpp>
#include <meshpack/field/collective_future.hpp>

namespace meshpack {

CollectiveFuture::CollectiveFuture(const detail::DeviceTotals& totals, MemoryPool& memory,
                                   Communicator ranks)
    : ranks_(std::move(ranks)),
      operation_(totals.operation()),
      totals_(memory.pinned<std::int64_t>(totals.stream(), totals.words())),
      results_(totals.plan().results()) {
  totals.merge_into(totals_.data());
  arrived_.record(totals.stream());
}

std::span<const Real> CollectiveFuture::values() & {
  if (totals_.size() == 0) return results_;
  if (detail::TaskContext* task = detail::TaskContext::current()) {
    task->wait_until([this] { return arrived_.ready(); });
  } else {
    arrived_.wait();
  }
  detail::results_over_ranks(ranks_, operation_, {totals_.data(), totals_.size()}, results_);
  totals_ = {};
  return results_;
}

Real CollectiveFuture::get() {
  if (results_.size() != 1)
    throw Error("CollectiveFuture::get is for one result; use CollectiveFuture::values");
  return values().front();
}

void detail::store_results(const DeviceTotals& totals, MemoryPool& memory,
                           const Communicator& ranks, Real* results) {
  if (ranks.size() == 1) return totals.round_into(results);
  CollectiveFuture future(totals, memory, ranks);
  const std::span<const Real> values = future.values();
  // From pinned memory, the copy waits for nothing that other tasks have queued meanwhile.
  const Buffer<Real, PinnedSpace> staged = memory.pinned<Real>(totals.stream(), values.size());
  std::ranges::copy(values, staged.data());
  copy_bytes(totals.stream(), results, staged.data(), values.size_bytes());
}

}  // namespace meshpack
