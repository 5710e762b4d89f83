#pragma once

#include <string>

#include <meshpack/exchange/tile_thread.hpp>

// Chooses the tile for a sweep on a GPU, and launches its teams.

namespace meshpack::detail {

template <class Sweep, int Width, int Height>
struct DeviceMarch {
  using Part = typename SweepWork<Sweep>::Part;
  using Thread = TileThread<Part, Width, Height>;

  SweepWork<Sweep> work;

  static void launch(const Stream& stream, const std::string& label, const Sweep& sweep,
                     const BlockList& blocks) {
    const Box interior = sweep.out().shape().interior();
    const DeviceMarch march{
        {sweep, blocks,
         tiles_to_march(this_device().limits, Thread::shape, interior, blocks.count)}};
    auto policy = teams<Thread::threads, Thread::shape.resident>(
        stream, march.work.teams(), blocks.are_inner ? Thread::fewest_threads : Thread::threads);
    policy.set_scratch_size(0, Kokkos::PerTeam(Thread::scratch_bytes + 8));
    Kokkos::parallel_for(label, policy, march);
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    void* const scratch = team.team_shmem().get_shmem(std::size_t{Thread::scratch_bytes});
    work.run(team.league_rank(), [&](const Part& part, int block, const Box& tile) {
      const MarchPlan<Part> plan(part, block, tile);
      Thread thread(part, plan, block, team.team_rank(), team.team_size(),
                    static_cast<Real*>(scratch));
      Thread::march(plan, [&](const auto& task) { task(thread); }, [&] { team.team_barrier(); });
      if (!part.has_peak()) return;
      Peak peak = thread.peak();
      team.team_reduce(Kokkos::Max<Peak>(peak));
      if (team.team_rank() == 0) part.report(block, peak);
    });
  }
};

/// The two tiles that are compiled for a sweep: one for speed, and one that fits on every GPU.
template <class Sweep>
struct TilesOf {
  using Part = typename SweepWork<Sweep>::Part;
  template <int Width, int Height>
  static constexpr bool fits = TileThread<Part, Width, Height>::scratch_bytes <= scratch_limit;

  static constexpr int edge = fits<8, 8> ? 8 : fits<4, 4> ? 4 : 1;
  using Narrow = DeviceMarch<Sweep, edge, edge>;
  using Wide = std::conditional_t<fits<16, 8>, DeviceMarch<Sweep, 16, 8>, Narrow>;
};

template <class Sweep>
void march_on_device(const Stream& stream, const std::string& label, const Sweep& sweep,
                     const BlockList& blocks) {
  using Wide = typename TilesOf<Sweep>::Wide;
  using Narrow = typename TilesOf<Sweep>::Narrow;
  static_assert(Narrow::Thread::scratch_bytes <= scratch_limit,
                "these are too many components for a GPU's team scratch; use several fields");
  if (wide_tile_wins(this_device().limits, sweep.out().shape().cells, Wide::Thread::shape,
                     Narrow::Thread::shape))
    return Wide::launch(stream, label, sweep, blocks);
  Narrow::launch(stream, label, sweep, blocks);
}

}  // namespace meshpack::detail
