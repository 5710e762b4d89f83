#pragma once

#include <utility>

#include <meshpack/solver/face_update.hpp>
#include <meshpack/solver/new_state.hpp>

// The kernels that complete the new states which a march could not, and that only look at states.

namespace meshpack::detail {

/// Which cells get the law's `repair`. A second repair of one state may change it again, so only a
/// new state gets one.
enum class Repair {
  none,
  where_changed,  ///< those whose magnetic field was out of date, or that could not take a step
  everywhere
};

/// What one launch does to each block, in this order.
struct Completion {
  CareList only{};  ///< if there is one, just its blocks
  bool takes_edges = false;
  bool advances_faces = false;
  /// Gives each cell the mean field of its faces, if any, then applies floors and measures.
  bool concludes = true;
  Repair repairs = Repair::everywhere;
  bool clears_marks = false;
};

template <class Law, class Metric, bool Rescuing>
struct CompleteBlocks {
  using State = typename Law::State;

  BlockWork work;
  NewState<Law, Metric> cells;
  Completion what;

  /// A team reads what it has just written, so blocks of several pieces take a launch for each
  /// part.
  static void launch(const Stream& stream, const NewState<Law, Metric>& cells, Completion what) {
    const BlockWork work(cells.stage.out, device_is_host ? 32768 : 4096, what.only);
    if (work.teams() == 0) return;
    const int threads = cells.stage.out.shape().interior().size() > 1024 ? 128 : 64;
    const auto queue = [&](const Completion& part) {
      Kokkos::parallel_for("meshpack: complete blocks",
                           teams<128, 6>(stream, work.teams(), threads),
                           CompleteBlocks{work, cells, part});
    };
    if (!work.has_whole_blocks()) {
      if (std::exchange(what.takes_edges, false))
        queue({.only = what.only, .takes_edges = true, .concludes = false});
      if (std::exchange(what.advances_faces, false))
        queue({.only = what.only, .advances_faces = true, .concludes = false});
    }
    queue(what);
  }

  MESHPACK_FLATTEN KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Stage& stage = cells.stage;
    work.share(team, [&](int block, const Box& piece) {
      if (!stage.out.allocated(block)) return;
      if constexpr (MagnetizedLaw<Law>) {
        if (what.takes_edges) take_upper_edges(team, stage.faces, block, piece);
        team.team_barrier();
        if (what.advances_faces) FacesOfBlock<Metric::curved>(stage, block).advance(team, piece);
        team.team_barrier();
      }
      if (!what.concludes) return;
      if (what.clears_marks)
        for_each_index(team, piece,
                       [&](const Index3& index) { stage.marks.pack()({block, index}) = 0; });
      Peak peak = 0;
      if (device_is_host && !Rescuing && what.repairs != Repair::where_changed) {
        for (Index3 first = piece.lower; first[2] < piece.upper[2]; ++first[2]) {
          for (first[1] = piece.lower[1]; first[1] < piece.upper[1]; ++first[1])
            peak = max(peak, complete_row({block, first}, piece.extent()[0]));
        }
      } else {
        for_each_index<Iterations::ordered>(team, piece, [&](const Index3& index) {
          peak = max(peak, complete_cell({block, index}));
        });
      }
      if (!stage.measures && !stage.care) return;
      team.team_reduce(Kokkos::Max<Peak>(peak));
      if (team.team_rank() == 0) stage.report(block, peak);
    });
  }

  MESHPACK_INLINE Peak complete_cell(const Cell& cell) const {
    const Stage& stage = cells.stage;
    Real* const values = &stage.out(cell);
    State state = load_state<State>(values, cells.stride());
    // A stage that only looks has the state itself for its input, with its former magnetic field.
    const State earlier = Rescuing ? stage.in.pack().load<State::size>(cell) : State{};
    bool is_new = what.repairs == Repair::everywhere;
    if constexpr (MagnetizedLaw<Law>) {
      const Pack& faces = stage.faces.out;
      const Real* const lower = &faces(cell);
      Vec<3> mean;
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const Real* const face = lower + axis * faces.padded().size();
        mean[axis] =
            Real(0.5) * (*face + face[dot(next_along(faces.shape(), axis), faces.strides())]);
      }
      if (what.repairs == Repair::where_changed) {
        const State old = stage.out.load<State::size>(cell);
        is_new = !(mean == load_state<Vec<3>>(old.values + Law::magnetic_field, 1)) ||
                 !Kokkos::isfinite(cells.crossing_rate(old, cell, Metric(stage.out, cell.block)));
      }
      store_state(state.values + Law::magnetic_field, 1, mean);
      store_state(values + Law::magnetic_field * cells.stride(), cells.stride(), mean);
    }
    return cells.template conclude<Scalars::done, Rescuing>(cell, values, state, is_new, earlier);
  }

  /// The same in loops that vectorise.
  MESHPACK_INLINE Peak complete_row(const Cell& first, int length) const {
    Real* const row = &cells.stage.out(first);
    if constexpr (MagnetizedLaw<Law>) {
      const Pack& faces = cells.stage.faces.out;
      for (int axis = 0; axis < 3; ++axis) {
        const Real* const lower = &faces(first, axis);
        const Real* const upper = &faces(first + next_along(faces.shape(), axis), axis);
        Real* const mean = row + (Law::magnetic_field + axis) * cells.stride();
        MESHPACK_VECTORIZE
        for (int i = 0; i < length; ++i) mean[i] = Real(0.5) * (lower[i] + upper[i]);
      }
    }
    return cells.template conclude_row<Scalars::done>(first, length, row,
                                                      what.repairs == Repair::everywhere);
  }
};

/// The crossing rate of a cell, where a sparse field has storage or not.
template <class Law, class Metric>
MESHPACK_INLINE Real rate_in(const NewState<Law, Metric>& cells, const Cell& cell) {
  const Pack& state = cells.stage.out;
  return cells.crossing_rate(state.load_or_zero<Law::State::size>(cell), cell,
                             Metric(state, cell.block)) +
         cells.probe_scalars(cell);
}

/// Raises `control->fastest` to the greatest crossing rate.
template <class Law, class Metric>
struct MeasureRates {
  BlockWork work;
  NewState<Law, Metric> cells;

  MESHPACK_FLATTEN KOKKOS_FUNCTION void operator()(const Team& team) const {
    Peak peak = 0;
    work.share(team, [&](int block, const Box& piece) {
      if constexpr (device_is_host) {
        if (cells.stage.out.allocated(block)) {
          prefetch_small_box(&cells.stage.out(Cell{block, piece.lower}), piece.extent(),
                             cells.stage.out.strides(), Law::State::size, cells.stride());
          const Box rows{piece.lower, {piece.lower[0] + 1, piece.upper[1], piece.upper[2]}};
          return for_each_index<Iterations::ordered>(team, rows, [&](const Index3& index) {
            const Cell first{block, index};
            peak = max(peak, cells.measure_row(first, piece.extent()[0], &cells.stage.out(first),
                                               cells.stage.flow.scalars > 0));
          });
        }
      }
      for_each_index<Iterations::ordered>(team, piece, [&](const Index3& index) {
        peak = max(peak, bits_of(rate_in(cells, {block, index})));
      });
    });
    // They agree first, since all threads of a GPU reading one address takes longer than the work.
    team.team_reduce(Kokkos::Max<Peak>(peak));
    if (team.team_rank() == 0) raise_peak(&cells.stage.control->fastest, peak);
  }
};

/// Numbers a cell along the curve: less than all others if its state is not finite, after those if
/// only its rate is not, and last if it is sound.
template <class Law, class Metric>
struct OrderFaults {
  NewState<Law, Metric> cells;
  Real total_cells;

  MESHPACK_INLINE Real operator()(const Cell& cell) const {
    const Pack& state = cells.stage.out;
    const auto conserved = state.load_or_zero<Law::State::size>(cell);
    const int severity =
        !Kokkos::isfinite(dot(conserved, 0 * conserved) + cells.probe_scalars(cell)) ? 0
        : !Kokkos::isfinite(rate_in(cells, cell))                                    ? 1
                                                                                     : 2;
    const Index3 count = state.shape().cells;
    const int within = dot(cell.index - state.shape().ghosts, {1, count[0], count[0] * count[1]});
    return severity * total_cells +
           Real(state.geometry(cell.block).id) * state.shape().interior().size() + within;
  }
};

}  // namespace meshpack::detail
