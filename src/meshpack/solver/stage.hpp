#pragma once

#include <cstdint>

#include <meshpack/exchange/flux_correction.hpp>
#include <meshpack/field/neighborhood_pack.hpp>
#include <meshpack/solver/law.hpp>
#include <meshpack/solver/options.hpp>
#include <meshpack/solver/repair_tally.hpp>

namespace meshpack::detail {

/// The bits of a number that is not negative. They sort like the number, with NaN on top, so an
/// integer maximum finds the fastest cell in any order and loses no NaN.
using RateBits = std::int64_t;

/// What changes from step to step. It is in device memory, so that a recorded step can be replayed.
struct StepControl {
  static constexpr int most_stages = 3;

  Real dt;
  Real times[most_stages];
  RateBits fastest;  ///< signal speed over cell width, after the step
};

/// The fields of constrained transport in a stage; empty for a law that is not magnetized.
struct FaceStage {
  Pack in;
  Pack base;
  Pack out;
  Pack edges;  ///< the electric field
};

/// One launch of `out = base + keep * (in - base) + weight * dt * L(in)`. In this form the
/// coefficients need not add up to one after rounding, so totals do not drift.
struct Stage {
  NeighborhoodPack in;
  Pack base;
  Pack out;  ///< may be `base`; its ghosts carry the fluxes of finer neighbours
  Real keep;
  Real weight;
  Reconstruction reconstruction;
  int number;
  bool repairs;
  bool measures;  ///< whether it raises `control->fastest`
  StepControl* control;
  RepairTally tally;
  FaceStage faces{};
};

/// Some of this rank's blocks, on the device.
struct BlockList {
  const int* blocks;
  int count;
};

/// The edges along an axis that a tile sets. Those on its upper sides are the next tile's, if any.
MESHPACK_INLINE Box edges_of_tile(const Stage& stage, Box tile, int along) {
  const BlockShape& shape = stage.out.shape();
  const Index3 between = stagger(shape, Centering::edge, along);
  MESHPACK_UNROLL
  for (int axis = 0; axis < 3; ++axis)
    tile.upper[axis] += tile.upper[axis] == shape.interior().upper[axis] ? between[axis] : 0;
  return tile;
}

template <class State>
MESHPACK_INLINE State load_state(const Real* first, std::ptrdiff_t stride) {
  State state;
  MESHPACK_UNROLL
  for (int n = 0; n < State::size; ++n) state[n] = first[n * stride];
  return state;
}

template <class State>
MESHPACK_INLINE void store_state(Real* first, std::ptrdiff_t stride, const State& state) {
  MESHPACK_UNROLL
  for (int n = 0; n < State::size; ++n) first[n * stride] = state[n];
}

/// Stores all of a state but its magnetic field.
template <class Law>
MESHPACK_INLINE void store_fluid(Real* first, std::ptrdiff_t stride,
                                 const typename Law::State& state) {
  MESHPACK_UNROLL
  for (int n = 0; n < Law::State::size; ++n) {
    if (n < Law::magnetic_field || n >= Law::magnetic_field + 3) first[n * stride] = state[n];
  }
}

/// Repairs the states of a row of cells on a CPU. Few need it, and a loop that only looks for those
/// vectorises.
template <class Law>
MESHPACK_INLINE void repair_row(const Law& law, const RepairTally& tally, const Pack& pack,
                                const Cell& first, int length, Real* row, std::ptrdiff_t stride) {
  using State = typename Law::State;
  if constexpr (HasRepair<Law>) {
    std::int64_t changes = 0;
    for (int i = 0; i < length; ++i) {
      const State state = load_state<State>(row + i, stride);
      changes += !same_bits(state, law.repair(state));
    }
    for (int i = 0; i < length && changes > 0; ++i) {
      const State state = load_state<State>(row + i, stride);
      const State repaired = law.repair(state);
      tally.note_repair(pack, first + i * x1, state, repaired);
      store_state(row + i, stride, repaired);
    }
  }
}

/// What flows into a cell through its two faces along an axis, per volume and time.
template <int N>
MESHPACK_INLINE Vec<N> inflow(const Vec<N>& lower_flux, const Vec<N>& upper_flux,
                              Real inverse_spacing) {
  return inverse_spacing * (lower_flux - upper_flux);
}

/// The arithmetic of a stage on one cell, which every kernel shares.
template <class Law>
struct CellUpdate {
  using State = typename Law::State;

  Real keep;
  Real step;
  Real time;

  MESHPACK_INLINE explicit CellUpdate(const Stage& stage)
      : keep(stage.keep),
        step(stage.weight * read_only(&stage.control->dt)),
        time(read_only(&stage.control->times[stage.number])) {}

  /// `rate` is the sum of the inflows, added as (x1 + x2) + x3.
  MESHPACK_INLINE State operator()(const Law& law, const State& in, const State& base, State rate,
                                   const BlockGeometry& geometry, const Index3& index) const {
    if constexpr (HasSource<Law>)
      rate += law.source(to_primitive(law, in), geometry.center(index), time);
    State out;
    MESHPACK_UNROLL
    for (int n = 0; n < State::size; ++n)
      out[n] = base[n] + mul_add(step, rate[n], keep * (in[n] - base[n]));
    return out;
  }
};

/// One over the cell width on active axes, and zero on the others.
MESHPACK_INLINE Vec<3> active_inverse_spacing(const Pack& pack, int block) {
  Vec<3> inverse = pack.geometry(block).inverse_spacing;
  MESHPACK_UNROLL
  for (int axis = 0; axis < 3; ++axis)
    inverse[axis] = pack.shape().active(axis) ? inverse[axis] : 0;
  return inverse;
}

/// The greatest signal speed over cell width; NaN unless the state and its speeds are finite.
template <class Law>
MESHPACK_INLINE Real crossing_rate(const Law& law, const typename Law::State& conserved,
                                   const Vec<3>& inverse_spacing) {
  const typename Law::State primitive = to_primitive(law, conserved);
  Real fastest = 0;
  Real probe = 0;
  MESHPACK_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const Real rate = Kokkos::abs(law.max_speed(axis, primitive) * inverse_spacing[axis]);
    fastest = max(fastest, rate);
    probe += rate;
  }
  MESHPACK_UNROLL
  for (int n = 0; n < conserved.size; ++n) probe += conserved[n];
  return Kokkos::abs(mul_add(0, probe, fastest));
}

MESHPACK_INLINE RateBits bits_of(double rate) {
#ifdef __CUDA_ARCH__
  return __double_as_longlong(rate) & INT64_MAX;  // a GPU's fabs may leave a NaN's sign
#else
  return __builtin_bit_cast(RateBits, rate);
#endif
}

MESHPACK_INLINE void raise_fastest(StepControl* control, RateBits rate) {
  if (rate > Kokkos::atomic_load(&control->fastest)) Kokkos::atomic_max(&control->fastest, rate);
}

/// The same for every thread of a team. They agree first, since all threads of a GPU reading one
/// address takes longer than the work that they report on.
MESHPACK_INLINE void raise_fastest(const Team& team, StepControl* control, RateBits rate) {
  team.team_reduce(Kokkos::Max<RateBits>(rate));
  if (team.team_rank() == 0) raise_fastest(control, rate);
}

}  // namespace meshpack::detail
