#pragma once

#include <concepts>
#include <string>

#include <meshpack/core/vec.hpp>

namespace meshpack {

/// A system of conservation laws, written once for every backend. Its members run on the device.
///
///     using State = Vec<N>;
///     State flux(int axis, State left, State right) const;  // of two primitive states
///     Real max_speed(int axis, State primitive) const;      // fastest signal, for the time step
///
/// It may also have any of these:
///
///     State to_primitive(State conserved) const;  // what is reconstructed; else the state itself
///     State source(State primitive, Vec<3> x, Real time) const;  // added to the rate of change
///     State repair(State conserved) const;                       // floors, after every stage
///     bool admissible(State primitive) const;  // guards ppm, prolongation and flux correction
///
/// One more runs on the host, when a state has no finite signal speed. The error quotes it:
///
///     std::string diagnose(State conserved) const;  // what is wrong, and which keys help
template <class Law>
concept ConservationLaw =
    detail::is_real_vec<typename Law::State> && std::copy_constructible<Law> &&
    requires(const Law& law, int axis, const typename Law::State& state) {
      { law.flux(axis, state, state) } -> std::same_as<typename Law::State>;
      { law.max_speed(axis, state) } -> std::convertible_to<Real>;
    };

/// A law with a magnetic field, which lives on faces and advances by constrained transport. Three
/// components of the state, primitive and conserved alike, hold its mean over the cell. The two
/// states that `flux` gets have the face's own normal field, and the flux of the first component
/// says which way the fluid flows. `source` and `repair` must leave the field alone.
///
///     static constexpr int magnetic_field;           // where those three start
///     Vec<3> electric_field(State primitive) const;  // -v x B
template <class Law>
concept MagnetizedLaw =
    ConservationLaw<Law> && requires(const Law& law, const typename Law::State& state) {
      requires Law::magnetic_field > 0 && Law::magnetic_field + 3 <= Law::State::size;
      { law.electric_field(state) } -> std::same_as<Vec<3>>;
    };

namespace detail {

template <class Law>
concept HasPrimitives = requires(const Law& law, typename Law::State u) { law.to_primitive(u); };
template <class Law>
concept HasSource =
    requires(const Law& law, typename Law::State w) { law.source(w, Vec<3>{}, Real{}); };
template <class Law>
concept HasRepair = requires(const Law& law, typename Law::State u) { law.repair(u); };
template <class Law>
concept HasAdmissible = requires(const Law& law, typename Law::State w) { law.admissible(w); };
template <class Law>
concept HasDiagnosis = requires(const Law& law, typename Law::State u) {
  { law.diagnose(u) } -> std::convertible_to<std::string>;
};

/// Stops the build with advice, where a failed constraint would only list what it tried.
template <class Law>
constexpr void check_law() {
  static_assert(
      ConservationLaw<Law>,
      "a law needs `using State = meshpack::Vec<N>` and the const members "
      "`State flux(int axis, State left, State right)` and `Real max_speed(int axis, State)`");
  // A member that is there but cannot be called would otherwise be skipped in silence.
  static_assert(
      HasPrimitives<Law> || !requires { &Law::to_primitive; },
      "write `State to_primitive(State) const`");
  static_assert(
      HasSource<Law> || !requires { &Law::source; },
      "write `State source(State, Vec<3> x, Real time) const`");
  static_assert(HasRepair<Law> || !requires { &Law::repair; }, "write `State repair(State) const`");
  static_assert(
      HasAdmissible<Law> || !requires { &Law::admissible; },
      "write `bool admissible(State) const`");
  static_assert(
      MagnetizedLaw<Law> || !requires { &Law::electric_field; },
      "write `Vec<3> electric_field(State) const`, and `static constexpr int magnetic_field` for "
      "the "
      "first of three components after the density");
}

template <class Law>
MESHPACK_INLINE typename Law::State to_primitive(const Law& law,
                                                 const typename Law::State& conserved) {
  if constexpr (HasPrimitives<Law>) {
    return law.to_primitive(conserved);
  } else {
    return conserved;
  }
}

template <class Law>
MESHPACK_INLINE typename Law::State repair(const Law& law, const typename Law::State& conserved) {
  if constexpr (HasRepair<Law>) {
    return law.repair(conserved);
  } else {
    return conserved;
  }
}

}  // namespace detail
}  // namespace meshpack
