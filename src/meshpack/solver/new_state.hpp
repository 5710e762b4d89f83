#pragma once

#include <meshpack/exchange/metric.hpp>
#include <meshpack/field/fraction.hpp>
#include <meshpack/solver/law_members.hpp>
#include <meshpack/solver/stage.hpp>

namespace meshpack::detail {

/// The bits of a number that is not negative. They sort like the number, with NaN on top, so an
/// integer maximum finds the fastest cell in any order and loses no NaN.
MESHPACK_INLINE Peak bits_of(double rate) {
#ifdef __CUDA_ARCH__
  return __double_as_longlong(rate) & INT64_MAX;  // a GPU's fabs may leave a NaN's sign
#else
  return __builtin_bit_cast(Peak, rate);
#endif
}

/// Whether a kernel runs after the scalars have advanced, and so must look after them too.
enum class Scalars { later, done };

/// What becomes of a cell's new state once it is in `stage.out`: floors, and its rate for the time
/// step.
template <class Law, class Metric = CartesianMetric>
struct NewState {
  using State = typename Law::State;

  Law law;
  Stage stage;

  MESHPACK_INLINE std::ptrdiff_t stride() const { return stage.in.component_stride(); }
  MESHPACK_INLINE Context after(const Cell& cell) const {
    return {Internal{}, stage.auxiliary, &stage.control->after[stage.number], cell,
            -1,         Metric::curved};
  }
  /// That of a cell's block, unless a march has given one of its own.
  MESHPACK_INLINE static Metric metric_of(const Pack& pack, const Cell& cell) {
    return {pack, cell.block};
  }
  template <class Given>
  MESHPACK_INLINE static Given metric_of(const Pack&, const Cell&, const Given& given) {
    return given;
  }
  MESHPACK_INLINE bool is_admissible(const State& conserved, const Cell& cell) const {
    return admissible(law, to_primitive(law, conserved, after(cell)), after(cell));
  }

  /// The greatest signal speed over cell width, or what the law's own limit amounts to. NaN unless
  /// the state and its speeds are finite.
  template <class Sizes>
  MESHPACK_INLINE Real crossing_rate(const State& conserved, const Cell& cell,
                                     const Sizes& metric) const {
    const Context at = after(cell);
    const State primitive = to_primitive(law, conserved, at);
    const Vec<3> inverse = metric.inverse_widths(cell.index);
    Real fastest = 0;
    Real probe = 0;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Real rate = Kokkos::abs(max_speed(law, axis, primitive, at) * inverse[axis]);
      fastest = max(fastest, rate);
      probe += rate;
    }
    if constexpr (LimitsStep<Law>) {
      const Real limit = max_time_step(law, primitive, at);
      const Real rate = stage.control->cfl / max<Real>(0, limit);
      fastest = max(fastest, rate);
      probe += rate;
    }
    MESHPACK_UNROLL
    for (int n = 0; n < State::size; ++n) probe += conserved[n];
    return Kokkos::abs(mul_add(0, probe, fastest));
  }

  /// Zero, or NaN if one of a cell's scalars is not finite.
  MESHPACK_INLINE Real probe_scalars(const Cell& cell) const {
    Real probe = 0;
    for (int n = 0; n < stage.flow.scalars; ++n) probe += 0 * stage.out(cell, State::size + n);
    return Kokkos::abs(probe);
  }

  /// Applies floors to the state at `values`, if it `is_new`, and returns the cell's Peak. A rescue
  /// needs the `earlier` state.
  template <Scalars When, bool Rescuing = false, class... Given>
  MESHPACK_INLINE Peak conclude(const Cell& cell, Real* values, const State& state,
                                bool is_new = true, [[maybe_unused]] const State& earlier = {},
                                const Given&... given) const {
    State repaired = is_new ? repair(law, state, after(cell)) : state;
    if constexpr (Rescuing) {
      if (is_new && !is_admissible(repaired, cell)) repaired = law.rescue(repaired, earlier);
    }
    const bool changed = !same_bits(state, repaired);
    if (changed && !stage.care) store_repair<When>(cell, values, state, repaired);
    if (stage.care && (changed || (is_there(stage.marks.pack()) && !is_admissible(repaired, cell))))
      return needs_care;
    if (!stage.measures) return 0;
    const Real rate = crossing_rate(repaired, cell, metric_of(stage.out, cell, given...));
    return bits_of(When == Scalars::done && !stage.care ? rate + probe_scalars(cell) : rate);
  }

  /// The same for a row on a CPU. Few cells need a repair, and loops that only look for those
  /// vectorise.
  template <Scalars When>
  MESHPACK_INLINE Peak conclude_row(const Cell& first, int length, Real* row,
                                    bool is_new = true) const {
    const auto state = [row, step = stride()](int i) { return load_state<State>(row + i, step); };
    std::int64_t changes = 0;
    if (has_repair(law) && is_new) {
      for (int i = 0; i < length; ++i)
        changes += !same_bits(state(i), repair(law, state(i), after(first + i * x1)));
    }
    if (stage.care && is_there(stage.marks.pack())) {
      for (int i = 0; i < length; ++i) changes += !is_admissible(state(i), first + i * x1);
    }
    if (changes > 0 && stage.care) return needs_care;
    if (changes > 0) repair_row<When>(first, length, row);
    if (!stage.measures) return 0;
    return measure_row(first, length, row,
                       When == Scalars::done && !stage.care && stage.flow.scalars > 0);
  }

  MESHPACK_INLINE Peak measure_row(const Cell& first, int length, const Real* row,
                                   bool probes_scalars) const {
    const auto state = [row, step = stride()](int i) { return load_state<State>(row + i, step); };
    const Metric metric(stage.out, first.block);
    Peak peak = 0;
    for (int i = 0; i < length; ++i)
      peak = max(peak, bits_of(crossing_rate(state(i), first + i * x1, metric)));
    if (probes_scalars) {
      for (int i = 0; i < length; ++i) peak = max(peak, bits_of(probe_scalars(first + i * x1)));
    }
    return peak;
  }

  template <Scalars When>
  MESHPACK_INLINE void repair_row(const Cell& first, int length, Real* row) const {
    for (int i = 0; i < length; ++i) {
      const State state = load_state<State>(row + i, stride());
      const State repaired = repair(law, state, after(first + i * x1));
      if (!same_bits(state, repaired)) store_repair<When>(first + i * x1, row + i, state, repaired);
    }
  }

  /// Mass that a floor adds has the fractions that the cell had in the stage's input; and so has
  /// all of it, if none was left.
  template <Scalars When>
  MESHPACK_INLINE void store_repair(const Cell& cell, Real* values, const State& state,
                                    const State& repaired) const {
    if constexpr (When == Scalars::done) {
      const Pack& in = stage.in.pack();
      for (int n = State::size; n < State::size + stage.flow.scalars && repaired[0] != state[0];
           ++n) {
        Real& scalar = values[n * stride()];
        const Real fraction = fraction_of(in(cell, n), in(cell, 0));
        const Real floored = state[0] > 0 ? mul_add(fraction, repaired[0] - state[0], scalar)
                                          : fraction * repaired[0];
        stage.tally.note_change<Metric::curved>(stage.out, cell, n, scalar, floored);
        scalar = floored;
      }
    }
    store_state(values, stride(), repaired);
    stage.tally.note_repair<Metric::curved>(stage.out, cell, state, repaired);
  }
};

}  // namespace meshpack::detail
