#pragma once

#include <meshpack/field/staggered.hpp>
#include <meshpack/solver/edge_field.hpp>
#include <meshpack/solver/new_state.hpp>
#include <meshpack/solver/weighted_reconstruction.hpp>

namespace meshpack::detail {

template <class Method>
concept Bounded = Method::bounded;

template <class Law>
constexpr int magnetic_field_of() {
  if constexpr (MagnetizedLaw<Law>) {
    return Law::magnetic_field;
  } else {
    return Law::State::size;
  }
}

/// The numerics of a stage: face states, face flux, edge field and cell update. It is a sweep; see
/// exchange/sweep.hpp. For the kernels that take one face at a time, `Method` is a set to choose
/// from.
template <class Law, class Method, class Metric = CartesianMetric>
struct Discretization : NewState<Law, Metric> {
  using Base = NewState<Law, Metric>;
  using Base::law;
  using Base::metric_of;
  using Base::stage;
  using State = typename Law::State;
  using Cached = State;  // the primitives

  static constexpr bool curved = Metric::curved;
  static constexpr bool magnetized = MagnetizedLaw<Law>;
  /// Where the magnetic field starts; past the end if there is none.
  static constexpr int field = magnetic_field_of<Law>();
  /// An edge treats the diffusive induction in a way of its own, so that follows the state's flux.
  static constexpr int inductions = Diffuses<Law> ? 6 : 3;
  using Flux = Vec<State::size + (magnetized ? inductions - 3 : 0)>;

  /// Tuned on an H200. A narrow tile does not repay the spills of a wide stencil.
  static constexpr bool heavy = magnetized || ReadsBeside<Law> || State::size > 6;
  static constexpr SweepForm form{
      .depth = Method::radius + 1,
      .reconstructs = true,
      .reads_beside = ReadsBeside<Law>,
      .reads_faces = magnetized,
      .sets_edges = magnetized,
      .registers = heavy ? 168 : 128,
      .narrow_registers = heavy || Method::radius > 1 ? 168 : 128,
      .weighs_cells = Metric::curved && Method::radius > 0,
      .columns = Metric::curved ? columns_of_stage(Method::radius) : Columns{}};

  Method method;

  MESHPACK_INLINE const Pack& out() const { return stage.out; }
  MESHPACK_INLINE Context before(const Cell& cell, int face = -1) const {
    return {Internal{}, stage.auxiliary, &stage.control->before[stage.number], cell,
            face,       Metric::curved};
  }
  MESHPACK_INLINE static constexpr bool is_fluid(int n) {
    return n < State::size && (n < field || n >= field + 3);
  }

  // Cells.

  MESHPACK_INLINE const Real* locate(const Cell& cell) const { return stage.in.address(cell); }
  MESHPACK_INLINE State load(const Real* address) const {
    return stage.in.template load<State::size>(address);
  }
  MESHPACK_INLINE void prefetch(const Real* address) const {
    prefetch_state<State>(address, this->stride());
  }
  MESHPACK_INLINE State cache(const State& conserved, const Cell& cell) const {
    return to_primitive(law, conserved, before(cell));
  }

  template <class... Given>
  MESHPACK_INLINE FaceValues<State> face_values(int axis, const State* cells, const Cell& cell,
                                                const Given&... given) const {
    FaceValues<State> values = reconstruct(method, cells, cell, axis, given...);
    if constexpr (magnetized) {  // a face has its own normal field, so none need be found
      set_normal(values.lower, axis, 0);
      set_normal(values.upper, axis, 0);
    }
    return values;
  }

  template <class Its, class... Given>
  MESHPACK_INLINE auto in_cell(const Its& its, [[maybe_unused]] const Cell& cell,
                               [[maybe_unused]] int axis,
                               [[maybe_unused]] const Given&... given) const {
    if constexpr (Metric::curved) {
      return weighted(its, metric_of(out(), cell, given...), axis, index_along(cell.index, axis));
    } else {
      return its;
    }
  }

  /// A cell stays flat if either of its face states would not be admissible.
  template <class Its, class... Given>
  MESHPACK_INLINE FaceValues<State> reconstruct(const Its& its, const State* cells,
                                                const Cell& cell, int axis,
                                                const Given&... given) const {
    const auto placed = in_cell(its, cell, axis, given...);
    FaceValues<State> result;
    MESHPACK_UNROLL
    for (int n = 0; n < State::size; ++n) {
      Vec<2 * Its::radius + 1> values;
      MESHPACK_UNROLL
      for (int place = 0; place < values.size; ++place) values[place] = cells[place][n];
      const FaceValues<Real> own = placed(values);
      result.lower[n] = own.lower;
      result.upper[n] = own.upper;
    }
    if constexpr (!Bounded<Its> && Judges<Law>) {
      const bool lower_is_fine = admissible(law, result.lower, before(cell));
      const bool upper_is_fine = admissible(law, result.upper, before(cell));
      const bool fine = lower_is_fine && upper_is_fine;
      result.lower = select(fine, result.lower, cells[Its::radius]);
      result.upper = select(fine, result.upper, cells[Its::radius]);
    }
    return result;
  }

  // Faces.

  /// The normal field. A block has its own copy of the faces on its upper sides.
  MESHPACK_INLINE const Real* face_input(const Cell& cell, int axis) const {
    const FaceStage& faces = stage.faces;
    const bool own = out().shape().interior().contains(cell.index - 1 * static_cast<Axis>(axis)) ||
                     out().shape().interior().contains(cell.index);
    return &faces.in(own ? cell : faces.inner.owner(cell, out().shape()), axis);
  }
  MESHPACK_INLINE const Index3& face_strides() const { return stage.faces.in.strides(); }

  template <class Line, class Beside>
  MESHPACK_INLINE Flux flux(int axis, const Cell& cell, FaceValues<State> sides,
                            [[maybe_unused]] Real normal_field, const Line&,
                            [[maybe_unused]] const Beside& beside) const {
    const Context at = before(cell, axis);
    if constexpr (magnetized) {
      set_normal(sides.lower, axis, normal_field);
      set_normal(sides.upper, axis, normal_field);
    }
    State ideal;
    if constexpr (FluxReadsCells<Law>) {
      ideal = law.flux(axis, sides.lower, sides.upper, cells_around(axis, cell, beside));
    } else {
      ideal = flux_of(law, axis, sides.lower, sides.upper, at);
    }
    if constexpr (magnetized) {
      const auto fast_flow = [&](const State& w) {
        return Kokkos::abs(w[0] * max_speed(law, axis, w, at));
      };
      set_normal(ideal, axis,
                 upwind_weight(ideal[0], min(fast_flow(sides.lower), fast_flow(sides.upper))));
    }
    if constexpr (Diffuses<Law>) {
      const State diffusive = diffusive_flux(law, axis, cells_around(axis, cell, beside), at);
      Flux total;
      MESHPACK_UNROLL
      for (int n = 0; n < State::size; ++n) {
        total[n] = is_fluid(n) ? ideal[n] + diffusive[n] : ideal[n];
        if (!is_fluid(n)) total[induction(3 + n - field)] = diffusive[n];
      }
      return total;
    } else {
      return ideal;
    }
  }

  template <class Beside>
  MESHPACK_INLINE FaceGradients<State> cells_around(int axis, const Cell& cell,
                                                    const Beside& beside) const {
    return {Internal{}, axis, Metric(out(), cell.block).inverse_distances(cell.index, axis), beside,
            beside};
  }

  MESHPACK_INLINE static void set_normal(State& state, int axis, Real value) {
    MESHPACK_UNROLL
    for (int n = 0; n < 3; ++n) state[field + n] = n == axis ? value : state[field + n];
  }

  /// The flux through one face, straight from memory. Beside a marked cell it is of first order, if
  /// the marks are `heeded`.
  MESHPACK_INLINE Flux flux_by_itself(const Cell& cell, int axis, bool heeded) const {
    const Cell below = cell - static_cast<Axis>(axis);
    const bool marked = heeded && stage.marks(cell) + stage.marks(below) > 0;
    const CellsAround<Discretization> around{*this, cell, axis};
    FaceValues<State> sides{};
    method.visit(marked ? Reconstruction::dc : stage.reconstruction,
                 SidesOfFace{*this, around, sides});
    Real normal_field = 0;
    if constexpr (magnetized) normal_field = *face_input(cell, axis);
    return flux(axis, cell, sides, normal_field, around, around);
  }

  struct SidesOfFace {
    const Discretization& numerics;
    const CellsAround<Discretization>& around;
    FaceValues<State>& sides;

    template <class Its>
    MESHPACK_INLINE void operator()(const Its& its) const {
      constexpr int depth = Its::radius + 1;
      State cells[2 * depth];
      MESHPACK_UNROLL
      for (int n = 0; n < 2 * depth; ++n) cells[n] = around(n - depth);
      const auto axis = static_cast<Axis>(around.axis);
      sides = {numerics.reconstruct(its, cells, around.above - axis, axis).upper,
               numerics.reconstruct(its, cells + 1, around.above, axis).lower};
    }
  };

  /// Edges need the induction as it is, and nothing needs the fluid's flux beside the block.
  MESHPACK_INLINE Flux corrected(const Cell& cell, int axis, Flux own) const {
    if (!meets_finer(out(), cell, axis)) return own;
    const Box interior = out().shape().interior();
    if (magnetized && !interior.contains(cell.index) &&
        !interior.contains(cell.index - 1 * static_cast<Axis>(axis)))
      return own;
    const Real* const finer = &out()(finer_flux_holder(out(), cell, axis));
    MESHPACK_UNROLL
    for (int n = 0; n < State::size; ++n) {
      if (is_fluid(n)) own[n] = finer[n * this->stride()];
    }
    return own;
  }

  // Edges.

  MESHPACK_INLINE static constexpr int induction(int n) {
    return n < 3 ? field + n : State::size + n - 3;
  }
  MESHPACK_INLINE Vec<3> cell_field(const State& primitive, const Cell& cell) const {
    return electric_field(law, primitive, before(cell));
  }
  MESHPACK_INLINE bool sets_upper_edges(int block) const {
    return !stage.faces.inner.contains(block);
  }

  MESHPACK_INLINE Real* edges(const Cell& cell) const { return &stage.faces.edges(cell); }
  MESHPACK_INLINE int edge_stride() const { return stage.faces.edges.elements().size(); }

  template <class Induction, class CellField>
  MESHPACK_INLINE static Real edge_value(int along, const Index3& active, const Induction& on_faces,
                                         const CellField& in_cells) {
    const Real ideal = edge_field(active, along, on_faces, in_cells);
    if constexpr (Diffuses<Law>) {
      return ideal + diffusive_edge_field(active, along, on_faces);
    } else {
      return ideal;
    }
  }

  // The update.

  template <class Fluxes>
  MESHPACK_INLINE static MassFluxes mass_fluxes(const Fluxes& fluxes) {
    return {{fluxes(0, 0)[0], fluxes(1, 0)[0], fluxes(2, 0)[0]},
            {fluxes(0, 1)[0], fluxes(1, 1)[0], fluxes(2, 1)[0]}};
  }

  /// Where these take `sources`, it is `has_source(law)`, which a CPU's loops need as a constant.
  template <class Fluxes>
  MESHPACK_INLINE State source_in([[maybe_unused]] bool sources, [[maybe_unused]] const Cell& cell,
                                  [[maybe_unused]] const State& in,
                                  [[maybe_unused]] const Fluxes& fluxes) const {
    if constexpr (Sources<Law>) {
      if (sources) return source(law, cache(in, cell), mass_fluxes(fluxes), before(cell));
    }
    return {};
  }

  /// Makes the divergence of three numbers that of a momentum, which conserves the angular one.
  template <class Fluxes, class Sizes>
  MESHPACK_INLINE void turn_momentum(Flux& divergence, const Cell& cell, const State& in,
                                     const Fluxes& fluxes, const Sizes& metric) const {
    constexpr int first = Law::momentum;
    const Real cylindrical = metric.entry(0, column::is_cylindrical, cell.index[0]);
    const auto chosen = [&](Real if_cylindrical, Real otherwise) {
      return mul_add(cylindrical, if_cylindrical, (1 - cylindrical) * otherwise);
    };
    const Vec<2> torques = metric.divergence(
        cell.index,
        [&](int axis, int side) {
          return Vec<2>{fluxes(axis, side)[first + 1], fluxes(axis, side)[first + 2]};
        },
        column::angular);
    const State primitive = cache(in, cell);
    const Vec<2> force =
        metric.turning_force(cell.index, [&](int a, int b) { return law.stress(a, b, primitive); });
    divergence[first] -= force[0];
    divergence[first + 1] = chosen(torques[0], divergence[first + 1] - force[1]);
    divergence[first + 2] = chosen(divergence[first + 2], torques[1]);
  }

  /// Stores all of the new state but its magnetic field, and returns it.
  template <class Fluxes, class Sizes>
  MESHPACK_INLINE State advance(bool sources, const Cell& cell, const State& in, const State& base,
                                const Fluxes& fluxes, const Sizes& metric, Real step,
                                Real* to) const {
    Flux divergence = metric.divergence(cell.index, fluxes);
    if constexpr (Metric::curved && HasMomentum<Law>)
      turn_momentum(divergence, cell, in, fluxes, metric);
    if (sources) {
      const State gain = source_in(sources, cell, in, fluxes);
      MESHPACK_UNROLL
      for (int n = 0; n < State::size; ++n) divergence[n] -= gain[n];
    }
    State state{};
    MESHPACK_UNROLL
    for (int n = 0; n < State::size; ++n) {
      if (!is_fluid(n)) continue;
      state[n] = stage.advanced(in[n], base[n], -divergence[n], step);
      to[n * this->stride()] = state[n];
    }
    return state;
  }

  /// Where a cell's share of the Flow goes.
  struct FlowPlaces {
    Real* mass_flux;
    int stride;
    Real* leeway;
    Real* mass_source;  ///< without a source it is `leeway` again, and is not written

    MESHPACK_INLINE FlowPlaces operator+(int n) const {
      return {mass_flux + n, stride, leeway + n, mass_source + n};
    }
  };

  MESHPACK_INLINE FlowPlaces flow_places(const Cell& cell) const {
    const Flow& flow = stage.flow;
    Real* const leeway = &flow.leeway.pack()(cell);
    return {&flow.mass_flux(cell), flow.mass_flux.elements().size(), leeway,
            has_source(law) ? &flow.mass_source(cell) : leeway};
  }

  /// Leaves the mass fluxes through a cell's lower faces, and what else its scalars need.
  template <class Fluxes, class Sizes>
  MESHPACK_INLINE void note_flow(bool sources, const Cell& cell, const State& in, Real base_density,
                                 const Fluxes& fluxes, const Sizes& metric, Real dt,
                                 const FlowPlaces& to) const {
    const MassFluxes mass = mass_fluxes(fluxes);
    store_state(to.mass_flux, to.stride, mass.lower);
    const Real share = base_density * (1 / (1 + Flow::lead));
    Real kept = stage.flow.step == Flow::Step::whole ? share : in[0];
    if (sources) {
      const Real gain = source_in(sources, cell, in, fluxes)[0];
      *to.mass_source = gain;
      kept += dt * min<Real>(gain, 0);
    }
    // The bounds rest on a step over all of dt. These are twice the outflows.
    const Real lost = Real(0.5) * dt * metric.divergence(cell.index, [&](int axis, int side) {
      return side == 0 ? mass.lower[axis] - Kokkos::abs(mass.lower[axis])
                       : mass.upper[axis] + Kokkos::abs(mass.upper[axis]);
    });
    constexpr Real most = 2;
    const Real ratio = fast_divide(kept - lost, lost);
    *to.leeway = kept >= (1 + most) * lost ? most : kept > lost ? ratio : 0;
  }

  /// And the one through its upper face, if no other cell of the block has that.
  template <class Fluxes>
  MESHPACK_INLINE void note_last_face(const Cell& cell, int axis, const Fluxes& fluxes,
                                      const FlowPlaces& to) const {
    const BlockShape& shape = out().shape();
    if (shape.active(axis) && cell.index[axis] + 1 == shape.interior().upper[axis])
      to.mass_flux[axis * to.stride + stage.flow.mass_flux.strides()[axis]] = fluxes(axis, 1)[0];
  }

  MESHPACK_INLINE void expect(const Cell& cell) const {
    if (!magnetized && !stage.base_is_input) prefetch(&stage.base(cell));
    if (has_source(law) && stage.auxiliary.variables > 0) {  // for a gradient, a plane ahead
      const Cell ahead = cell + next_along(out().shape(), 2);
      MESHPACK_UNROLL
      for (int row = -1; row <= 1; ++row)
        detail::prefetch(&stage.auxiliary.pack(ahead + row * next_along(out().shape(), 1)));
    }
  }
  MESHPACK_INLINE bool has_peak() const { return !magnetized && (stage.measures || stage.care); }
  MESHPACK_INLINE void report(int block, Peak peak) const { stage.report(block, peak); }

  template <class Fluxes, class... Given>
  MESHPACK_INLINE Peak update(const Cell& cell, const Fluxes& fluxes, const Given&... given) const {
    const State in = load(&stage.in.pack()(cell));
    const State base = load_state<State>(&stage.base(cell), this->stride());
    const auto metric = metric_of(out(), cell, given...);
    Real* const to = &out()(cell);
    if (is_there(stage.backup)) store_state(&stage.backup(cell), this->stride(), base);
    if (stage.flow.scalars > 0) {
      const FlowPlaces places = flow_places(cell);
      note_flow(has_source(law), cell, in, base[0], fluxes, metric, before(cell).dt(), places);
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis) note_last_face(cell, axis, fluxes, places);
    }
    const State state = advance(has_source(law), cell, in, base, fluxes, metric, stage.step(), to);
    // A magnetized state is whole only once its faces have advanced.
    if constexpr (magnetized) {
      return 0;
    } else {
      return this->template conclude<Scalars::later>(cell, to, state, true, {}, given...);
    }
  }

  /// The same in loops that vectorise, which choices within one would prevent.
  template <class RowFluxes>
  Peak update_row(const Cell& first, int length, const RowFluxes& row_fluxes) const {
    if (has_source(law)) {
      advance_row<true>(first, length, row_fluxes);
    } else {
      advance_row<false>(first, length, row_fluxes);
    }
    if constexpr (magnetized) {
      return 0;
    } else {
      return this->template conclude_row<Scalars::later>(first, length, &out()(first));
    }
  }

  template <bool WithSource, class RowFluxes>
  void advance_row(const Cell& first, int length, const RowFluxes& row_fluxes) const {
    const auto fluxes = [&](int i) {
      return [&row_fluxes, i](int axis, int side) { return row_fluxes(i, axis, side); };
    };
    const Real* const in = &stage.in.pack()(first);
    const Real* const base = &stage.base(first);
    Real* const to = &out()(first);
    const Metric metric(out(), first.block);
    if (is_there(stage.backup)) {
      Real* const backup = &stage.backup(first);
      MESHPACK_VECTORIZE
      for (int i = 0; i < length; ++i) store_state(backup + i, this->stride(), load(base + i));
    }

    if (stage.flow.scalars > 0) {
      const Real dt = before(first).dt();
      const FlowPlaces places = flow_places(first);
      MESHPACK_VECTORIZE
      for (int i = 0; i < length; ++i)
        note_flow(WithSource, first + i * x1, load(in + i), base[i], fluxes(i), metric, dt,
                  places + i);
      note_last_face(first + (length - 1) * x1, 0, fluxes(length - 1), places + (length - 1));
      for (int axis = 1; axis < 3; ++axis) {
        if (first.index[axis] + 1 < out().shape().interior().upper[axis]) continue;
        for (int i = 0; i < length; ++i)
          note_last_face(first + i * x1, axis, fluxes(i), places + i);
      }
    }
    const Real step = stage.step();
    MESHPACK_VECTORIZE
    for (int i = 0; i < length; ++i)
      advance(WithSource, first + i * x1, load(in + i), load(base + i), fluxes(i), metric, step,
              to + i);
  }
};

}  // namespace meshpack::detail
