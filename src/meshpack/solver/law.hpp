#pragma once

#include <concepts>
#include <string>

#include <meshpack/solver/context.hpp>

namespace meshpack {
namespace detail {

// Each member of a law has a form without a Context, and one with it as its last argument.

template <class Law>
using StateOf = const typename Law::State&;

template <class Law, class... At>
concept HasFlux = requires(const Law& law, int axis, StateOf<Law> w, const At&... at) {
  { law.flux(axis, w, w, at...) } -> std::same_as<typename Law::State>;
};
template <class Law>
concept FluxReadsCells = !HasFlux<Law, Context> && HasFlux<Law, FaceGradients<typename Law::State>>;
template <class Law, class... At>
concept HasSpeed = requires(const Law& law, int axis, StateOf<Law> w, const At&... at) {
  { law.max_speed(axis, w, at...) } -> std::convertible_to<Real>;
};
template <class Law, class... At>
concept HasElectricField = requires(const Law& law, StateOf<Law> w, const At&... at) {
  { law.electric_field(w, at...) } -> std::same_as<Vec<3>>;
};

}  // namespace detail

/// A system of conservation laws, written once for every backend. Its members run on the device.
///
///     using State = Vec<N>;
///     State flux(int axis, State left, State right) const;  // of two primitive states
///     Real max_speed(int axis, State primitive) const;      // fastest signal, for the time step
///
/// It may also have any of these:
///
///     State to_primitive(State conserved) const;  // what is reconstructed; else the state itself
///     State repair(State conserved) const;        // floors, after every stage
///     bool admissible(State primitive) const;     // guards reconstruction and prolongation
///     Real max_time_step(State primitive) const;  // a limit, which the CFL number does not scale
///     State diffusive_flux(int axis, const FaceGradients<State>& primitives) const;  // is added
///
/// Each of those may take a `const Context&` as its last argument. A source, which is added to the
/// rate of change, has one of three forms:
///
///     State source(State primitive, Vec<3> x, Real time) const;
///     State source(State primitive, const Context&) const;
///     State source(State primitive, const MassFluxes&, const Context&) const;
///
/// With `bool has_source() const`, which must not depend on the cell, a source that is switched off
/// is not called; `bool has_repair() const` likewise spares a CPU the search for cells to repair.
/// A source that trades with a potential conserves across levels too, given this, which
/// is what a unit of the first component has on a face, or in a cell, beside its state:
///
///     State potential(const Context&) const;
///
/// A flux that looks at the cells around its face takes `const FaceGradients<State>&` last. With
/// first-order flux correction, a cell that stays inadmissible is given to this, with its conserved
/// state at the start of the stage:
///
///     State rescue(State conserved, State earlier) const;
///
/// A law serves only uniform Cartesian meshes, unless it says which. One with a momentum must then
/// say where its three components start, and give the flux of component `a` along axis `b`:
///
///     static constexpr Meshes meshes = Meshes::any;
///     static constexpr int momentum;
///     Real stress(int a, int b, State primitive) const;
///
/// One more runs on the host, when a state has no finite signal speed. The error quotes it:
///
///     std::string diagnose(State conserved) const;  // what is wrong, and which keys help
template <class Law>
concept ConservationLaw =
    detail::is_real_vec<typename Law::State> && std::copy_constructible<Law> &&
    (detail::HasFlux<Law> || detail::HasFlux<Law, Context> || detail::FluxReadsCells<Law>) &&
    (detail::HasSpeed<Law> || detail::HasSpeed<Law, Context>);

/// A law with a magnetic field, which lives on faces and advances by constrained transport. Three
/// components of the state, primitive and conserved alike, hold its mean over the cell. The two
/// states that `flux` gets have the face's own normal field, and the flux of the first component
/// says which way the fluid flows. `source` and `repair` must leave the field alone.
///
///     static constexpr int magnetic_field;           // where those three start
///     Vec<3> electric_field(State primitive) const;  // -v x B; it too may take a Context
template <class Law>
concept MagnetizedLaw = ConservationLaw<Law> && (Law::magnetic_field > 0) &&
                        (Law::magnetic_field + 3 <= Law::State::size) &&
                        (detail::HasElectricField<Law> || detail::HasElectricField<Law, Context>);

}  // namespace meshpack
