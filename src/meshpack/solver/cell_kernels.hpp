#pragma once

#include <meshpack/field/loops.hpp>
#include <meshpack/solver/edge_field.hpp>
#include <meshpack/solver/reconstruction.hpp>
#include <meshpack/solver/stage.hpp>

// The solver's work on the few faces and cells that the fused kernels leave: one thread to each,
// with the same arithmetic.

namespace meshpack::detail {

/// The flux through one face of a stage's input.
template <class Law>
struct FaceFlux {
  using State = typename Law::State;

  Law law;
  NeighborhoodPack in;
  Reconstruction reconstruction;
  bool checks_trouble;
  NeighborhoodPack troubled;  ///< positive in cells whose faces are to be of first order
  Pack faces;                 ///< of a magnetized law

  MESHPACK_INLINE State primitive(const Cell& cell) const {
    return to_primitive(law, in.load<State::size>(cell));
  }

  MESHPACK_INLINE State operator()(const Cell& cell, int axis) const {
    const bool first_order =
        reconstruction == Reconstruction::dc ||
        (checks_trouble && troubled(cell) + troubled(cell - static_cast<Axis>(axis)) > 0);
    return between(cell, axis,
                   first_order                             ? sides<PiecewiseConstant>(cell, axis)
                   : reconstruction == Reconstruction::plm ? sides<PiecewiseLinear>(cell, axis)
                                                           : sides<PiecewiseParabolic>(cell, axis));
  }

  /// The same for a method that is known when compiling.
  template <class Method>
  MESHPACK_INLINE State by(const Cell& cell, int axis) const {
    return between(cell, axis, sides<Method>(cell, axis));
  }

  template <class Method>
  MESHPACK_INLINE Edges<State> sides(const Cell& cell, int axis) const {
    return states_at_face<Method>(
        law, [&](int n) { return primitive(cell + n * static_cast<Axis>(axis)); });
  }

  MESHPACK_INLINE State between([[maybe_unused]] const Cell& cell, int axis,
                                Edges<State> states) const {
    if constexpr (MagnetizedLaw<Law>) {
      const Real normal = faces(cell, axis);
      MESHPACK_UNROLL
      for (int n = 0; n < 3; ++n) {
        Real& left = states.lower[Law::magnetic_field + n];
        Real& right = states.upper[Law::magnetic_field + n];
        left = n == axis ? normal : left;
        right = n == axis ? normal : right;
      }
    }
    return flux_with_drift(law, axis, states.lower, states.upper);
  }
};

/// Marks the cells that a trial stage has left in a state that is not admissible.
template <class Law>
struct MarkTrouble {
  Law law;
  Pack trial;
  Pack troubled;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    troubled(cell) =
        law.admissible(to_primitive(law, trial.load_or_zero<Law::State::size>(cell))) ? 0 : 1;
  }
};

/// Turns a trial stage into the real one, redoing the cells at and beside trouble.
template <class Law>
struct RedoTrouble {
  using State = typename Law::State;

  FaceFlux<Law> flux;
  Stage trial;
  Pack out;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    if (!out.allocated(cell.block)) return;
    Real trouble = flux.troubled(cell);
    for (int axis = 0; axis < 3; ++axis) {
      const Index3 normal = 1 * static_cast<Axis>(axis);
      if (out.shape().active(axis))
        trouble += flux.troubled(cell - normal) + flux.troubled(cell + normal);
    }
    const State state = trouble > 0 ? redo(cell) : trial.out.load<State::size>(cell);
    if (trouble > 0) trial.tally.note_redone(cell);
    // A magnetized state is whole only once its faces have advanced.
    const State repaired = MagnetizedLaw<Law> ? state : repair(flux.law, state);
    trial.tally.note_repair(out, cell, state, repaired);
    out.store(cell, repaired);
  }

  MESHPACK_INLINE State redo(const Cell& cell) const {
    State rate{};
    State lower{};
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      if (!out.shape().active(axis)) continue;
      const Cell above = cell + (face % 2) * static_cast<Axis>(axis);
      const State upper = corrected_flux(trial.out, above, axis, flux(above, axis));
      if (face % 2 == 1)
        rate += inflow(lower, upper, out.geometry(cell.block).inverse_spacing[axis]);
      lower = upper;
    }
    return CellUpdate<Law>(trial)(flux.law, trial.in.load<State::size>(cell),
                                  trial.base.load<State::size>(cell), rate,
                                  out.geometry(cell.block), cell.index);
  }
};

/// The crossing rate of a cell, where a sparse field has storage or not.
template <class Law>
struct CellRate {
  Law law;
  Pack state;

  MESHPACK_INLINE Real operator()(const Cell& cell) const {
    return crossing_rate(law, state.load_or_zero<Law::State::size>(cell),
                         active_inverse_spacing(state, cell.block));
  }
};

/// Raises `control->fastest` to the greatest crossing rate.
template <class Law>
struct MeasureRates {
  PackWork work;
  CellRate<Law> rate;
  StepControl* control;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int block = work.block(team.league_rank());
    RateBits fastest = 0;
    for_each_index<Iterations::ordered>(
        team, work.piece(team.league_rank()),
        [&](const Index3& index) { fastest = max(fastest, bits_of(rate(Cell{block, index}))); });
    raise_fastest(team, control, fastest);
  }
};

/// Numbers a cell along the curve: less than all others if its state is not finite, after those if
/// only its signal speed is not, and last if it is sound.
template <class Law>
struct RankFault {
  CellRate<Law> rate;
  Real total_cells;

  MESHPACK_INLINE Real operator()(const Cell& cell) const {
    const Pack& state = rate.state;
    const auto conserved = state.load_or_zero<Law::State::size>(cell);
    const int severity = !Kokkos::isfinite(dot(conserved, 0 * conserved)) ? 0
                         : !Kokkos::isfinite(rate(cell))                  ? 1
                                                                          : 2;
    const Index3 cells = state.shape().cells;
    const int within = dot(cell.index - state.shape().ghosts, {1, cells[0], cells[0] * cells[1]});
    return severity * total_cells +
           Real(state.geometry(cell.block).id) * state.shape().interior().size() + within;
  }
};

/// Minmod prolongation that keeps a coarse cell flat if any child would not be admissible.
template <class Law>
struct AdmissibleProlongation {
  using State = typename Law::State;
  Law law;

  MESHPACK_INLINE Children<State> operator()(const Cross<State>& coarse) const {
    Children<State> fine = MinmodProlongation{}(coarse);
    int bad = 0;
    MESHPACK_UNROLL
    for (int child = 0; child < 8; ++child) bad += !law.admissible(to_primitive(law, fine[child]));
    MESHPACK_UNROLL
    for (int child = 0; child < 8; ++child)
      fine[child] = select(bad == 0, fine[child], coarse.center);
    return fine;
  }
};

}  // namespace meshpack::detail
