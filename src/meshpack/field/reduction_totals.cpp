#include <climits>
#include <vector>

#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/exec/device_limits.hpp>
#include <meshpack/exec/memory.hpp>
#include <meshpack/field/reduction_totals.hpp>

namespace meshpack::detail {
namespace {

MESHPACK_INLINE Real result_of_total(Reduction operation, const std::int64_t* total) {
  if (operation == Reduction::sum) return reinterpret_cast<const SumTotal*>(total)->value<Real>();
  const Real greatest = MaxTotal{*total}.value<Real>();
  return operation == Reduction::min && greatest == greatest ? -greatest : greatest;
}

struct EmptyTotals {
  std::int64_t* words;
  std::int64_t empty;

  MESHPACK_INLINE void operator()(std::int64_t n) const { words[n] = empty; }
};

/// A team merges the copies of one total, with a thread for each word.
struct MergeTotals {
  static constexpr int threads = 128;

  Reduction operation;
  ReductionPlan plan;
  const std::int64_t* copies;
  std::int64_t* totals;  // either of these may be null
  Real* results;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int words = words_of(operation);
    const std::int64_t first = std::int64_t{team.league_rank()} * words;
    auto* const total = static_cast<std::int64_t*>(team.team_shmem().get_shmem(sizeof(SumTotal)));
    for (int word = team.team_rank(); word < words; word += team.team_size()) {
      const std::int64_t* const first_copy = copies + first + word;
      total[word] = operation == Reduction::sum ? sum(first_copy, word) : greatest(first_copy);
      if (totals) totals[first + word] = total[word];
    }
    team.team_barrier();
    if (results && team.team_rank() == 0)
      results[team.league_rank()] = result_of_total(operation, total);
  }

  /// Each digit hands its upper half to the next, so that neither this sum nor that over the ranks
  /// can overflow.
  MESHPACK_INLINE std::int64_t sum(const std::int64_t* first_copy, int word) const {
    const std::int64_t stride = std::int64_t{plan.results()} * words_of(Reduction::sum);
    const std::int64_t kept = word + 1 < ExactSum::size ? ExactSum::digit_mask : -1;
    const bool receives = word > 0 && word < ExactSum::size;
    std::int64_t merged = 0;
    for (int copy = 0; copy < plan.copies(); ++copy) {
      const std::int64_t* const digit = first_copy + copy * stride;
      merged += (*digit & kept) + (receives ? digit[-1] >> ExactSum::digit_bits : 0);
    }
    return merged;
  }

  MESHPACK_INLINE std::int64_t greatest(const std::int64_t* first_copy) const {
    std::int64_t merged = MaxTotal::lowest;
    for (std::int64_t copy = 0; copy < plan.copies(); ++copy)
      merged = max(merged, first_copy[copy * plan.results()]);
    return merged;
  }
};

}  // namespace

ReductionPlan::ReductionPlan(const Stream& stream, int pieces, int piece_cells, int groups,
                             int group_size)
    : groups_(groups), group_size_(group_size) {
  // A copy gets at most twice its part of the cells, and a cell makes about two additions at most.
  const int needed =
      static_cast<int>(std::int64_t{pieces} * piece_cells / (ExactSum::most_additions / 8)) + 1;
  // On a GPU, enough teams to fill it a few times, and few enough that their ends cost little.
  const int wanted =
      device_is_host ? stream.space().concurrency() : 16 * this_device().limits.multiprocessors;
  shares_ = min(pieces, max(wanted, needed));
  copies_ = device_is_host ? shares_ : min(shares_, max(32, needed));
  pieces_each_ = pieces / max(shares_, 1);
  pieces_left_over_ = pieces - pieces_each_ * shares_;
  if (groups < 0 || groups > INT_MAX / max(shares_, group_size))
    throw Error(fmt::format("a reduction cannot have a count of {}", groups));
}

DeviceTotals::DeviceTotals(const Stream& stream, MemoryPool& memory, Reduction operation,
                           const ReductionPlan& plan)
    : stream_(stream),
      operation_(operation),
      plan_(plan),
      words_(memory.device<std::int64_t>(stream, (plan.copies() + 1) * words())) {
  launch(stream, "meshpack: empty totals", plan.copies() * words(),
         EmptyTotals{copies(), operation == Reduction::sum ? 0 : MaxTotal::lowest});
}

void DeviceTotals::merge(std::int64_t* totals, Real* results) const {
  if (plan_.results() == 0) return;
  auto policy = teams<MergeTotals::threads>(stream_, plan_.results());
  policy.set_scratch_size(0, Kokkos::PerTeam(sizeof(SumTotal) + alignof(SumTotal)));
  Kokkos::parallel_for("meshpack: merge totals", policy,
                       MergeTotals{operation_, plan_, copies(), totals, results});
}

void DeviceTotals::merge_into(std::int64_t* totals) const { merge(totals, nullptr); }

void DeviceTotals::round_into(Real* results) const { merge(nullptr, results); }

void DeviceTotals::wait_for_results(const Communicator& ranks, std::span<Real> results) const {
  // Not in pinned memory, which is dear to allocate for one call.
  std::vector<std::int64_t> totals(words());
  std::int64_t* const merged = copies() + plan_.copies() * words();
  merge_into(merged);
  copy_bytes(stream_, totals.data(), merged, totals.size() * sizeof(std::int64_t));
  stream_.wait();
  results_over_ranks(ranks, operation_, totals, results);
}

void results_over_ranks(const Communicator& ranks, Reduction operation,
                        std::span<std::int64_t> totals, std::span<Real> results) {
  ranks.all_reduce(totals, operation == Reduction::sum ? operation : Reduction::max);
  for (std::size_t n = 0; n < results.size(); ++n)
    results[n] = result_of_total(operation, &totals[n * words_of(operation)]);
}

}  // namespace meshpack::detail
