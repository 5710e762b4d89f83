#pragma once

#include <meshpack/exchange/metric.hpp>
#include <meshpack/field/fraction.hpp>
#include <meshpack/solver/stage.hpp>
#include <meshpack/solver/weighted_reconstruction.hpp>

// Passive scalars ride on the mass fluxes that the fluid's update has left. No law is involved, and
// a few light kernels serve any count of them.

namespace meshpack::detail {

/// The fraction on the face that a flow leaves a cell through. `q` runs with the flow, and has that
/// cell in the middle. The value lies between the two cells', and within the cell's leeway, so an
/// Euler step makes no new extremum.
template <int Depth>
MESHPACK_INLINE Real outflowing(const Vec<2 * Depth - 1>& q, [[maybe_unused]] Real leeway) {
  if constexpr (Depth == 1) {
    return q[0];
  } else if constexpr (Depth == 2) {  // van Leer's slope
    const Real behind = q[1] - q[0];
    const Real ahead = q[2] - q[1];
    const Real change = behind * min(fast_divide(ahead, behind + ahead), leeway);
    return q[1] + (behind * ahead > 0 ? change : 0);
  } else {  // the fifth-order value and the bounds of Suresh and Huynh (1997), equations 2.1
            // and 2.11
    const Real behind = q[2] - q[1];
    const Real ahead = q[3] - q[2];
    const Real change =
        mul_add(Real(24.0 / 60), ahead,
                mul_add(Real(11.0 / 60), behind,
                        mul_add(Real(3.0 / 60), q[3] - q[4], Real(2.0 / 60) * (q[0] - q[1]))));
    return q[2] + limited(change, 1, ahead, leeway * behind);
  }
}

/// The same with the weights of a curved or stretched mesh, for the lower face of cell `index`.
template <int Depth>
MESHPACK_INLINE Real outflowing(const Vec<2 * Depth - 1>& q, Real leeway, bool upwards,
                                const CurvedMetric& metric, int axis, int index) {
  const Real own = q[Depth - 1];
  const Real behind = own - q[Depth - 2];
  const Real ahead = q[Depth] - own;
  Real change;
  if constexpr (Depth == 2) {
    const FaceValues<Real> changes =
        WeightedLinear(metric, axis, index - int{upwards})
            .changes(upwards ? behind : -ahead, upwards ? ahead : -behind);
    change = upwards ? changes.upper : changes.lower;
  } else {
    const Vec<4> rising = select(upwards, Vec<4>{q[1], own, q[3], q[4]}, {q[4], q[3], own, q[1]});
    change = WeightedFace(metric, axis, index)(rising[0], rising[1], rising[2], rising[3]) +
             (rising[1] - own);
  }
  return own + limited(change, 1, ahead, leeway * behind);
}

/// The sweep of `Count` scalars, from component `first` of the state on.
template <int Depth, int Count, class Metric = CartesianMetric>
struct ScalarGroup {
  using Values = Vec<Count>;
  /// The piecewise constant sweep, which serves half steps, also passes on each fraction's rise.
  using Flux = Vec<Depth == 1 ? 2 * Count : Count>;
  using Cached = Vec<Count + 1>;  // the fractions, then the leeway
  using Loaded = Vec<Count + 2>;  // the scalars, the leeway and the density
  static constexpr SweepForm form{.depth = Depth,
                                  .reads_faces = true,
                                  .registers = Count == 1  ? 80
                                               : Depth < 3 ? 128
                                                           : 168};

  const Stage& stage;
  int first;

  struct Cursor {
    const Real* density;
    const Real* leeway;

    MESHPACK_INLINE Cursor operator+(int offset) const {
      return {density + offset, leeway + offset};
    }
  };

  MESHPACK_INLINE const Pack& out() const { return stage.out; }
  MESHPACK_INLINE std::ptrdiff_t stride() const { return stage.in.component_stride(); }
  MESHPACK_INLINE Cursor locate(const Cell& cell) const {
    return {stage.in.address(cell), stage.flow.leeway.address(cell)};
  }
  MESHPACK_INLINE Loaded load(const Cursor& cursor) const {
    Loaded loaded;
    store_state(loaded.values, 1, stage.in.load<Count>(cursor.density + first * stride()));
    loaded[Count] = Depth > 1 ? read_only(cursor.leeway) : 0;
    loaded[Count + 1] = read_only(cursor.density);
    return loaded;
  }
  MESHPACK_INLINE void prefetch(const Cursor& cursor) const {
    prefetch_state<Values>(cursor.density + first * stride(), stride());
    detail::prefetch(cursor.density);
    if (Depth > 1) detail::prefetch(cursor.leeway);
  }
  MESHPACK_INLINE Cached cache(const Loaded& loaded, const Cell&) const {
    const Real inverse = fast_reciprocal(loaded[Count + 1]);
    Cached cached = (loaded[Count + 1] > 0 ? inverse : 0) * load_state<Cached>(loaded.values, 1);
    cached[Count] = loaded[Count];
    return cached;
  }

  MESHPACK_INLINE const Real* face_input(const Cell& cell, int axis) const {
    return &stage.flow.mass_flux(cell, axis);
  }

  MESHPACK_INLINE const Index3& face_strides() const { return stage.flow.mass_flux.strides(); }

  template <class Line, class Beside>
  MESHPACK_INLINE Flux flux(int axis, [[maybe_unused]] const Cell& cell, const FaceValues<Cached>&,
                            Real mass_flux, const Line& line, const Beside&) const {
    Cached cells[2 * Depth - 1];
    MESHPACK_UNROLL
    for (int n = 0; n < 2 * Depth - 1; ++n) {
      // Where the line is in a GPU's scratch, to choose an address is cheaper than to choose
      // values.
      cells[n] = !device_is_host && axis < 2
                     ? line(mass_flux > 0 ? n - Depth : Depth - 1 - n)
                     : select(mass_flux > 0, line(n - Depth), line(Depth - 1 - n));
    }
    Flux fluxes;
    MESHPACK_UNROLL
    for (int scalar = 0; scalar < Count; ++scalar) {
      Vec<2 * Depth - 1> q;
      MESHPACK_UNROLL
      for (int n = 0; n < q.size; ++n) q[n] = cells[n][scalar];
      const Real leeway = cells[Depth - 1][Count];
      if constexpr (Metric::curved && Depth > 1) {
        fluxes[scalar] =
            mass_flux * outflowing<Depth>(q, leeway, mass_flux > 0, Metric(out(), cell.block), axis,
                                          index_along(cell.index, axis));
      } else {
        fluxes[scalar] = mass_flux * outflowing<Depth>(q, leeway);
      }
      if constexpr (Depth == 1) fluxes[Count + scalar] = line(0)[scalar] - line(-1)[scalar];
    }
    return fluxes;
  }

  MESHPACK_INLINE Flux corrected(const Cell& cell, int axis, const Flux& own) const {
    Flux fluxes = own;
    if (meets_finer(out(), cell, axis))
      store_state(fluxes.values, 1,
                  out().template load<Count>(finer_flux_holder(out(), cell, axis), first));
    return fluxes;
  }

  MESHPACK_INLINE bool has_peak() const { return stage.measures; }
  MESHPACK_INLINE void report(int block, Peak peak) const { stage.report(block, peak); }

  MESHPACK_INLINE void expect(const Cell& cell) const {
    if (stage.number > 0)
      prefetch_state<Values>(&stage.base(cell, first) + out().strides()[2], stride());
  }

  /// Holds back a scalar's half step; see Flow::lead.
  template <class Fluxes>
  MESHPACK_INLINE Real held_back(Real scalar, Real density, Real fraction, const Fluxes& fluxes,
                                 int n) const {
    Real above = 0;
    Real below = 0;
    MESHPACK_UNROLL
    for (int face = 0; face < 6; ++face) {
      const Real rise = (face % 2 == 0 ? -1 : 1) * fluxes(face / 2, face % 2)[Count + n];
      above = max(above, rise);
      below = max(below, -rise);
    }
    const Real held = min(max(scalar, density * (fraction - Flow::lead * above)),
                          density * (fraction + Flow::lead * below));
    const bool holds = (stage.flow.step == Flow::Step::half) & (density > 0);
    return holds ? held : scalar;
  }

  /// Mass that a source adds or takes has the cell's own fractions. A scalar that is not finite
  /// needs care, and so reaches the time step.
  template <class Fluxes>
  MESHPACK_INLINE Peak advance(const Cell& cell, const Fluxes& fluxes, const Metric& metric,
                               Real step, bool has_source) const {
    const Real* const density = &stage.in.pack()(cell);
    Real* const to = &out()(cell, first);
    const Values in = stage.in.load<Count>(density + first * stride());
    const Values base = load_state<Values>(&stage.base(cell, first), stride());
    const Real growth = has_source ? fraction_of(stage.flow.mass_source(cell), *density) : 0;
    const Flux divergence = metric.divergence(cell.index, fluxes);
    Values state;
    Real sum = 0;
    MESHPACK_UNROLL
    for (int n = 0; n < Count; ++n) {
      state[n] = stage.advanced(in[n], base[n], mul_add(growth, in[n], -divergence[n]), step);
      sum += state[n];
      if constexpr (Depth == 1)
        state[n] = held_back(state[n], out()(cell), fraction_of(in[n], *density), fluxes, n);
    }
    store_state(to, stride(), state);
    return 0 * sum == 0 ? 0 : needs_care;
  }

  template <class Fluxes>
  MESHPACK_INLINE Peak update(const Cell& cell, const Fluxes& fluxes) const {
    return advance(cell, fluxes, Metric(out(), cell.block), stage.step(),
                   is_there(stage.flow.mass_source));
  }

  template <class RowFluxes>
  Peak update_row(const Cell& start, int length, const RowFluxes& fluxes) const {
    const Metric metric(out(), start.block);
    const Real step = stage.step();
    const auto loop = [&](bool has_source) {
      Peak peak = 0;
      MESHPACK_VECTORIZE
      for (int i = 0; i < length; ++i) {
        peak |= advance(
            start + i * x1, [&](int axis, int side) { return fluxes(i, axis, side); }, metric, step,
            has_source);
      }
      return peak;
    };
    return is_there(stage.flow.mass_source) ? loop(true) : loop(false);
  }
};

}  // namespace meshpack::detail
