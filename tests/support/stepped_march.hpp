#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include <meshpack/exchange/tile_thread.hpp>

namespace meshpack::test {

/// Runs a GPU's march on the host. From one barrier to the next, each thread runs to the end before
/// the next one starts, in turn upwards and downwards, so a missing barrier shows.
template <int Width, int Height, class Sweep>
void step_march(const Sweep& sweep, const detail::BlockList& blocks) {
  using Part = typename detail::SweepWork<Sweep>::Part;
  using Thread = detail::TileThread<Part, Width, Height>;
  const detail::SweepWork<Sweep> work{
      sweep, blocks, detail::BoxPieces::tiles(sweep.out().shape().interior(), {Width, Height, 5})};
  const int size = blocks.are_inner ? Thread::fewest_threads : Thread::threads;
  for (int team = 0; team < work.teams(); ++team) {
    work.run(team, [&](const Part& part, int block, const Box& tile) {
      const detail::MarchPlan<Part> plan(part, block, tile);
      std::vector<Real> scratch(Thread::scratch_bytes / sizeof(Real), std::nan(""));
      std::vector<Thread> threads;
      threads.reserve(size);
      for (int rank = 0; rank < size; ++rank)
        threads.emplace_back(part, plan, block, rank, size, scratch.data());
      std::vector<std::function<void(Thread&)>> tasks;
      const auto barrier = [&] {
        for (int n = 0; n < size; ++n) {
          for (const auto& task : tasks) task(threads[team % 2 == 0 ? n : size - 1 - n]);
        }
        tasks.clear();
      };
      Thread::march(plan, [&](const auto& task) { tasks.emplace_back(task); }, barrier);
      barrier();
      for (const Thread& thread : threads) {
        if (part.has_peak()) part.report(block, thread.peak());
      }
    });
  }
}

}  // namespace meshpack::test
