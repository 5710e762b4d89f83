#pragma once

#include <meshpack/exec/launch.hpp>
#include <meshpack/stiff/integrator.hpp>
#include <meshpack/stiff/result.hpp>

namespace meshpack {

/// Gives each cell a StiffSystem of its own, whose unknowns need not be the pack's variables. The
/// members run on the device, and touch only the cell that they are given.
///
///     System system(const Pack&, const Cell&) const;  // with what stays fixed during the step
///     System::State load(const Pack&, const Cell&) const;
///     void store(const Pack&, const Cell&, System::State) const;
template <class Source>
concept StiffSource = requires(const Source& source, const Pack& pack, const Cell& cell) {
  { source.system(pack, cell) } -> StiffSystem;
  source.system(pack, cell).rate(source.load(pack, cell));
  source.store(pack, cell, source.load(pack, cell));
};

namespace detail {

template <class System>
struct SameSystemEverywhere {
  using State = typename System::State;
  System everywhere;

  MESHPACK_INLINE System system(const Pack&, const Cell&) const { return everywhere; }
  MESHPACK_INLINE State load(const Pack& pack, const Cell& cell) const {
    return pack.load<State::size>(cell);
  }
  MESHPACK_INLINE void store(const Pack& pack, const Cell& cell, const State& y) const {
    pack.store(cell, y);
  }
};

struct ClearStiffTally {
  StiffTally* tally;

  MESHPACK_INLINE void operator()(std::int64_t) const { *tally = {}; }
};

template <class Source>
struct StiffKernel {
  Pack pack;
  Source source;
  Real dt;
  StiffOptions options;
  StiffTally* tally;

  KOKKOS_FUNCTION void operator()(std::int64_t number) const {
    const Box interior = pack.shape().interior();
    const auto within = static_cast<int>(number % interior.size());
    const Cell cell{pack.block(static_cast<int>(number / interior.size())), interior[within]};
    auto y = source.load(pack, cell);
    const StiffStatus status = integrate_stiff(source.system(pack, cell), y, dt, options);
    if (status == StiffStatus::converged) {
      source.store(pack, cell, y);
    } else {
      Kokkos::atomic_add(&tally->failures, std::int64_t{1});
      const std::int64_t place = std::int64_t{cell.block} * interior.size() + within;
      Kokkos::atomic_min(&tally->first, place * StiffTally::statuses + static_cast<int>(status));
    }
  }
};

template <class Source>
StiffResult queue_stiff_step(const Stream& stream, MemoryPool& memory, const Pack& pack,
                             const Source& source, Real dt, const StiffOptions& options) {
  const auto tally = memory.device<StiffTally>(stream, 1);
  launch(stream, "meshpack: clear the stiff failures", 1, ClearStiffTally{tally.data()});

  // Cells differ in cost by orders of magnitude, so host threads take a few at a time.
  using Policy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>,
                                     Kokkos::Schedule<Kokkos::Dynamic>>;
  const std::int64_t cells = pack.shape().interior().size();
  const Policy policy(stream.space(), 0, pack.blocks() * cells);
  if (pack.blocks() > 0) {
    Kokkos::parallel_for("meshpack: stiff source", light_weight(policy),
                         StiffKernel<Source>{pack, source, dt, options, tally.data()});
  }

  auto on_host = memory.pinned<StiffTally>(stream, 1);
  copy_bytes(stream, on_host.data(), tally.data(), sizeof(StiffTally));
  return {pack.mesh(), {stream, std::move(on_host)}};
}

}  // namespace detail

/// Queues the integration of each interior cell of the pack's blocks over `dt`. A cell that fails
/// keeps its values, and shows in the result. Not collective; once `memory` is warm, does not
/// block.
template <StiffSource Source>
StiffResult advance_stiff(const Stream& stream, MemoryPool& memory, const Pack& pack,
                          const Source& source, Real dt, const StiffOptions& options = {}) {
  detail::check_stiff_step(pack, 0, dt, options);
  return detail::queue_stiff_step(stream, memory, pack, source, dt, options);
}

/// The same with one system for all cells, whose unknowns are the pack's variables.
template <StiffSystem System>
StiffResult advance_stiff(const Stream& stream, MemoryPool& memory, const Pack& pack,
                          const System& system, Real dt, const StiffOptions& options = {}) {
  detail::check_stiff_step(pack, System::State::size, dt, options);
  return detail::queue_stiff_step(stream, memory, pack,
                                  detail::SameSystemEverywhere<System>{system}, dt, options);
}

}  // namespace meshpack
