#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include <meshpack/comm/communicator.hpp>
#include <meshpack/core/totals.hpp>
#include <meshpack/exec/launch.hpp>
#include <meshpack/exec/memory_pool.hpp>

// The totals of a reduction over cells, on their way from teams to the rank, and on to all ranks.

namespace meshpack::detail {

/// A minimum is found as the maximum of the negated values.
template <Reduction Operation>
using TotalOf = std::conditional_t<Operation == Reduction::sum, SumTotal, MaxTotal>;

/// How many integers a total has.
MESHPACK_INLINE constexpr int words_of(Reduction operation) {
  return (operation == Reduction::sum ? sizeof(SumTotal) : sizeof(MaxTotal)) / sizeof(std::int64_t);
}

/// Deals out a reduction. The pieces of the pack are cut into shares, and the results into groups,
/// one for each call of the body on a cell. A team has one share for one group. Teams with the same
/// share are neighbours, so that the cache serves what they all read.
class ReductionPlan {
 public:
  /// No piece has more than `piece_cells`. Throws if the teams or the results are too many.
  ReductionPlan(const Stream& stream, int pieces, int piece_cells, int groups, int group_size);

  int teams() const { return shares_ * groups_; }
  MESHPACK_INLINE int results() const { return groups_ * group_size_; }
  /// Of each result's total. A host's share has its own; a GPU's spread over a few.
  MESHPACK_INLINE int copies() const { return copies_; }

  struct Job {
    int group;
    int first_piece;
    int end_piece;
    std::int64_t first_total;  ///< among all copies of all totals
  };

  MESHPACK_INLINE Job job(int team) const {
    const int share = team / groups_;
    const int group = team % groups_;
    const auto first_of = [&](int n) { return n * pieces_each_ + min(n, pieces_left_over_); };
    return {group, first_of(share), first_of(share + 1),
            std::int64_t{share % copies_} * results() + group * group_size_};
  }

 private:
  int groups_;
  int group_size_;
  int shares_;
  int copies_;
  int pieces_each_;
  int pieces_left_over_;
};

/// The copies of the totals on the device, for one reduction's kernel to add to. They start empty.
class DeviceTotals {
 public:
  DeviceTotals(const Stream& stream, MemoryPool& memory, Reduction operation,
               const ReductionPlan& plan);

  const Stream& stream() const { return stream_; }
  Reduction operation() const { return operation_; }
  const ReductionPlan& plan() const { return plan_; }
  std::int64_t* copies() const { return words_.data(); }
  /// Of one copy of all totals.
  std::size_t words() const { return std::size_t{1} * plan_.results() * words_of(operation_); }

  /// Queues the merging of the copies into this rank's totals, in memory that kernels can write.
  void merge_into(std::int64_t* totals) const;
  /// Queues the same, but keeps only the results, which are final if this is the only rank.
  void round_into(Real* results) const;
  /// The results of all ranks, on the host. Collective; waits for the stream.
  void wait_for_results(const Communicator& ranks, std::span<Real> results) const;

 private:
  void merge(std::int64_t* totals, Real* results) const;

  Stream stream_;
  Reduction operation_;
  ReductionPlan plan_;
  Buffer<std::int64_t> words_;  // the copies, and room for one more
};

/// Combines the totals of all ranks in one all-reduce, in place, and rounds them. Collective.
void results_over_ranks(const Communicator& ranks, Reduction operation,
                        std::span<std::int64_t> totals, std::span<Real> results);

}  // namespace meshpack::detail
