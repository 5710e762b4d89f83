#pragma once

#include <string>
#include <type_traits>

#include <meshpack/field/loops.hpp>
#include <meshpack/field/reduction_totals.hpp>

namespace meshpack::detail {

/// What `body(cell, group)` gives, as a Vec.
template <class Body>
using GroupValues = AsVec<std::decay_t<std::invoke_result_t<Body, Cell, int>>>;

/// The pieces of a reduction over a kind of pack, with the members of PackWork.
template <class AnyPack>
class ReductionWork;

template <>
class ReductionWork<Pack> : public PackWork {
 public:
  ReductionWork(const Pack& pack, int piece_cells)
      : PackWork(pack, pack.shape().interior(), piece_cells) {}
};

struct PackRegion {
  const Pack& pack;
  Box region;

  const Mesh& mesh() const { return pack.mesh(); }
};

template <>
class ReductionWork<PackRegion> : public PackWork {
 public:
  ReductionWork(const PackRegion& part, int piece_cells)
      : PackWork(part.pack, part.region, piece_cells) {}
};

/// Adds `body(cell, group)` of each cell to the group's totals.
template <Reduction Operation, class Work, class Body>
struct CellReduction {
  using Total = TotalOf<Operation>;
  using Partial = typename Total::Partial;
  using Values = GroupValues<Body>;
  static constexpr int size = Values::size;

  /// On the host, the values of a piece stay in the first cache.
  static constexpr int piece_cells =
      device_is_host ? min(max(2048 / size, 64), largest_batch) : 4096;
  /// How many values a GPU's team merges at a time, which bounds its scratch.
  static constexpr int width = min(size, 4);
  static constexpr std::size_t scratch_bytes = PackWork::threads * width * sizeof(Partial);

  Work work;
  ReductionPlan plan;
  Body body;
  Total* copies;

  MESHPACK_FLATTEN KOKKOS_FUNCTION void operator()(const Team& team) const {
    const ReductionPlan::Job job = plan.job(team.league_rank());
    if constexpr (device_is_host) {
      add_in_batches(team, job, copies + job.first_total);
    } else {
      add_in_registers(team, job, copies + job.first_total);
    }
  }

  MESHPACK_INLINE Values values_of(const Cell& cell, int group) const {
    const Values values = as_vec(body(cell, group));
    return Operation == Reduction::min ? -values : values;
  }

  MESHPACK_INLINE void add_in_batches(const Team& team, const ReductionPlan::Job& job,
                                      Total* totals) const {
    // The padding keeps the rows out of each other's sets of the cache.
    alignas(64) double batches[size][piece_cells + 8];
    for (int piece = job.first_piece; piece < job.end_piece;) {
      std::size_t filled = 0;
      for (; piece < job.end_piece; ++piece) {
        const Box box = work.piece(piece);
        if (filled + box.size() > piece_cells) break;
        for_cells_of<Iterations::ordered>(team, work.block(piece), box, [&](const Cell& cell) {
          const Values values = values_of(cell, job.group);
          MESHPACK_UNROLL
          for (int n = 0; n < size; ++n) batches[n][filled] = values[n];
          ++filled;
        });
      }
      for (int n = 0; n < size; ++n) totals[n].add_batch({batches[n], filled});
    }
  }

  MESHPACK_INLINE void add_in_registers(const Team& team, const ReductionPlan::Job& job,
                                        Total* totals) const {
    Partial mine[size];
    const auto add = [&](const Values& values) {
      MESHPACK_UNROLL
      for (int n = 0; n < size; ++n) mine[n].add(values[n], totals[n]);
    };
    for (int piece = job.first_piece; piece < job.end_piece; ++piece)
      evaluate_piece(team, piece, job.group, add);

    auto* const shared =
        static_cast<Partial*>(team.team_shmem().get_shmem(std::size_t{scratch_bytes}));
    MESHPACK_UNROLL
    for (int first = 0; first < size; first += width) {
      const int count = min(size - first, int{width});
      MESHPACK_UNROLL
      for (int n = 0; n < width; ++n) {
        if (first + n < size) shared[team.team_rank() * count + n] = mine[first + n];
      }
      merge_team(team, shared, count, totals + first);
    }
  }

  /// No load can pass the branch in an addition. So for few values, which would leave memory idle,
  /// a thread reads a cell in each half of the piece before it adds either.
  template <class Add>
  MESHPACK_INLINE void evaluate_piece(const Team& team, int piece, int group,
                                      const Add& add) const {
    const Box box = work.piece(piece);
    const Index3 extent = box.extent();
    Index3 offset{};
    if constexpr (size <= 2) {
      if (extent[2] % 2 == 0)
        offset[2] = extent[2] / 2;
      else if (extent[1] % 2 == 0)
        offset[1] = extent[1] / 2;
      else if (extent[0] % 2 == 0)
        offset[0] = extent[0] / 2;
    }
    const bool in_pairs = offset != Index3{};
    const auto add_cells = [&](const Cell& cell) {
      const Values first = values_of(cell, group);
      const Values second = in_pairs ? values_of(cell + offset, group) : Values{};
      add(first);
      if (in_pairs) add(second);
    };
    for_cells_of<Iterations::ordered>(team, work.block(piece), {box.lower, box.upper - offset},
                                      add_cells);
  }

  /// Each thread has put `count` partials side by side. They meet in a tree, so that a team makes
  /// only a few atomic additions. Its size is a power of two.
  MESHPACK_INLINE static void merge_team(const Team& team, Partial* shared, int count,
                                         Total* totals) {
    MESHPACK_NO_UNROLL
    for (int half = team.team_size() / 2 * count; half >= count; half /= 2) {
      team.team_barrier();
      MESHPACK_NO_UNROLL
      for (int n = team.team_rank(); n < half; n += team.team_size()) {
        Partial merged = shared[n];
        merged.add(Partial{shared[n + half]}, totals[n % count]);
        shared[n] = merged;
      }
    }
    team.team_barrier();
    MESHPACK_NO_UNROLL
    for (int n = team.team_rank(); n < count; n += team.team_size()) shared[n].flush(totals[n]);
    team.team_barrier();
  }
};

/// Queues this rank's part of the reduction of `body(cell, group)`, for each group below `groups`.
template <Reduction Operation, class AnyPack, class Body>
DeviceTotals queue_reduction(const Stream& stream, MemoryPool& memory, const std::string& label,
                             const AnyPack& pack, int groups, const Body& body) {
  using Kernel = CellReduction<Operation, ReductionWork<AnyPack>, Body>;
  const ReductionWork<AnyPack> work(pack, Kernel::piece_cells);
  const ReductionPlan plan(stream, work.teams(), Kernel::piece_cells, groups, Kernel::size);
  DeviceTotals totals(stream, memory, Operation, plan);
  const Kernel kernel{work, plan, body, reinterpret_cast<TotalOf<Operation>*>(totals.copies())};
  if (plan.teams() > 0) {
    auto policy = teams<PackWork::threads>(stream, plan.teams());
    if (!device_is_host)
      policy.set_scratch_size(0, Kokkos::PerTeam(Kernel::scratch_bytes + alignof(double)));
    Kokkos::parallel_for(label, policy, kernel);
  }
  return totals;
}

}  // namespace meshpack::detail
