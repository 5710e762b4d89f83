#pragma once

#include <meshpack/solver/law.hpp>

// Calls each member of a law in the form that it has, and stands in for those that it lacks.

namespace meshpack::detail {

template <class Law, class... At>
concept HasPrimitives = requires(const Law& law, typename Law::State u, const At&... at) {
  law.to_primitive(u, at...);
};
template <class Law, class... At>
concept HasRepair =
    requires(const Law& law, typename Law::State u, const At&... at) { law.repair(u, at...); };
template <class Law, class... At>
concept HasAdmissible =
    requires(const Law& law, typename Law::State w, const At&... at) { law.admissible(w, at...); };
template <class Law, class... At>
concept HasStepLimit = requires(const Law& law, StateOf<Law> w, const At&... at) {
  { law.max_time_step(w, at...) } -> std::convertible_to<Real>;
};
template <class Law, class... At>
concept HasDiffusion = requires(const Law& law, int axis,
                                const FaceGradients<typename Law::State>& w, const At&... at) {
  { law.diffusive_flux(axis, w, at...) } -> std::same_as<typename Law::State>;
};
template <class Law, class... Arguments>
concept HasSource = requires(const Law& law, typename Law::State w, Arguments... arguments) {
  law.source(w, arguments...);
};
template <class Law>
concept HasDiagnosis = requires(const Law& law, typename Law::State u) {
  { law.diagnose(u) } -> std::convertible_to<std::string>;
};

template <class Law>
concept HasMomentum = requires(const Law& law, StateOf<Law> w) {
  requires std::same_as<decltype(&Law::momentum), const int*>;
  requires Law::momentum >= 0 && Law::momentum + 3 <= Law::State::size;
  { law.stress(0, 0, w) } -> std::convertible_to<Real>;
};

template <class Law>
concept NamesMeshes = std::same_as<decltype(&Law::meshes), const Meshes*>;

template <class Law>
constexpr Meshes meshes_of() {
  if constexpr (NamesMeshes<Law>) {
    return Law::meshes;
  } else {
    return Meshes::uniform;
  }
}

/// Where its momentum starts, or -1.
template <class Law>
constexpr int momentum_of() {
  if constexpr (HasMomentum<Law>) {
    return Law::momentum;
  } else {
    return -1;
  }
}

template <class Law>
concept Repairs = HasRepair<Law> || HasRepair<Law, Context>;
template <class Law>
concept Judges = HasAdmissible<Law> || HasAdmissible<Law, Context>;
template <class Law>
concept LimitsStep = HasStepLimit<Law> || HasStepLimit<Law, Context>;
template <class Law>
concept Diffuses = HasDiffusion<Law> || HasDiffusion<Law, Context>;
template <class Law>
concept Sources =
    HasSource<Law, Vec<3>, Real> || HasSource<Law, Context> || HasSource<Law, MassFluxes, Context>;
template <class Law>
concept HasPotential = requires(const Law& law, const Context& at) {
  { law.potential(at) } -> std::same_as<typename Law::State>;
};
template <class Law>
concept Rescues = Judges<Law> && requires(const Law& law, StateOf<Law> u) {
  { law.rescue(u, u) } -> std::same_as<typename Law::State>;
};
template <class Law>
concept ReadsBeside = Diffuses<Law> || FluxReadsCells<Law>;
/// Whether what the law makes of a state alone may depend on the auxiliary fields.
template <class Law>
concept ReadsContextInCells =
    HasPrimitives<Law, Context> || HasRepair<Law, Context> || HasAdmissible<Law, Context> ||
    HasSpeed<Law, Context> || HasStepLimit<Law, Context>;

/// Stops the build with advice, where a failed constraint would only list what it tried.
template <class Law>
constexpr void check_law() {
  static_assert(
      ConservationLaw<Law>,
      "a law needs `using State = meshpack::Vec<N>` and the const members "
      "`State flux(int axis, State left, State right)` and `Real max_speed(int axis, State)`");
  // A member that is there but cannot be called would otherwise be skipped in silence.
  static_assert(
      HasPrimitives<Law> || HasPrimitives<Law, Context> || !requires { &Law::to_primitive; },
      "write `State to_primitive(State) const`");
  static_assert(
      Sources<Law> || !requires { &Law::source; },
      "write `State source(State, Vec<3> x, Real time) const`, or one of its forms with a Context");
  static_assert(
      meshes_of<Law>() == Meshes::uniform || HasMomentum<Law> ||
          !(
              requires { &Law::stress; } || requires { &Law::momentum; }),
      "write both `static constexpr int momentum` and `Real stress(int, int, State) const`");
  static_assert(Repairs<Law> || !requires { &Law::repair; }, "write `State repair(State) const`");
  static_assert(
      Judges<Law> || !requires { &Law::admissible; }, "write `bool admissible(State) const`");
  static_assert(
      LimitsStep<Law> || !requires { &Law::max_time_step; },
      "write `Real max_time_step(State) const`");
  static_assert(
      Diffuses<Law> || !requires { &Law::diffusive_flux; },
      "write `State diffusive_flux(int axis, const FaceGradients<State>&) const`");
  static_assert(
      MagnetizedLaw<Law> || !requires { &Law::electric_field; },
      "write `Vec<3> electric_field(State) const`, and `static constexpr int magnetic_field` "
      "for the first of three components after the density");
}

template <class Law, class State>
MESHPACK_INLINE State flux_of(const Law& law, int axis, const State& left, const State& right,
                              [[maybe_unused]] const Context& at) {
  if constexpr (HasFlux<Law, Context>) {
    return law.flux(axis, left, right, at);
  } else {
    return law.flux(axis, left, right);
  }
}

template <class Law, class State>
MESHPACK_INLINE Real max_speed(const Law& law, int axis, const State& primitive,
                               [[maybe_unused]] const Context& at) {
  if constexpr (HasSpeed<Law, Context>) {
    return law.max_speed(axis, primitive, at);
  } else {
    return law.max_speed(axis, primitive);
  }
}

template <class Law, class State>
MESHPACK_INLINE Vec<3> electric_field(const Law& law, const State& primitive,
                                      [[maybe_unused]] const Context& at) {
  if constexpr (HasElectricField<Law, Context>) {
    return law.electric_field(primitive, at);
  } else {
    return law.electric_field(primitive);
  }
}

template <class Law, class State>
MESHPACK_INLINE State to_primitive([[maybe_unused]] const Law& law, const State& conserved,
                                   [[maybe_unused]] const Context& at) {
  if constexpr (HasPrimitives<Law, Context>) {
    return law.to_primitive(conserved, at);
  } else if constexpr (HasPrimitives<Law>) {
    return law.to_primitive(conserved);
  } else {
    return conserved;
  }
}

template <class Law, class State>
MESHPACK_INLINE State repair([[maybe_unused]] const Law& law, const State& conserved,
                             [[maybe_unused]] const Context& at) {
  if constexpr (HasRepair<Law, Context>) {
    return law.repair(conserved, at);
  } else if constexpr (HasRepair<Law>) {
    return law.repair(conserved);
  } else {
    return conserved;
  }
}

template <class Law, class State>
MESHPACK_INLINE bool admissible([[maybe_unused]] const Law& law,
                                [[maybe_unused]] const State& primitive,
                                [[maybe_unused]] const Context& at) {
  if constexpr (HasAdmissible<Law, Context>) {
    return law.admissible(primitive, at);
  } else if constexpr (HasAdmissible<Law>) {
    return law.admissible(primitive);
  } else {
    return true;
  }
}

template <LimitsStep Law, class State>
MESHPACK_INLINE Real max_time_step(const Law& law, const State& primitive,
                                   [[maybe_unused]] const Context& at) {
  if constexpr (HasStepLimit<Law, Context>) {
    return law.max_time_step(primitive, at);
  } else {
    return law.max_time_step(primitive);
  }
}

template <Diffuses Law, class State>
MESHPACK_INLINE State diffusive_flux(const Law& law, int axis,
                                     const FaceGradients<State>& primitives,
                                     [[maybe_unused]] const Context& at) {
  if constexpr (HasDiffusion<Law, Context>) {
    return law.diffusive_flux(axis, primitives, at);
  } else {
    return law.diffusive_flux(axis, primitives);
  }
}

template <class Law>
MESHPACK_INLINE bool has_repair([[maybe_unused]] const Law& law) {
  if constexpr (Repairs<Law> && requires {
                  { law.has_repair() } -> std::same_as<bool>;
                }) {
    return law.has_repair();
  } else {
    return Repairs<Law>;
  }
}

template <class Law>
concept SwitchesSource = Sources<Law> && requires(const Law& law) { law.has_source(); };

/// Such a law, once it is known which way.
template <class Law, bool IsOn>
struct Switched : Law {
  MESHPACK_INLINE static constexpr bool has_source() { return IsOn; }
};

template <class Law>
MESHPACK_INLINE bool has_source([[maybe_unused]] const Law& law) {
  if constexpr (SwitchesSource<Law>) {
    return law.has_source();
  } else {
    return Sources<Law>;
  }
}

template <Sources Law, class State>
MESHPACK_INLINE State source(const Law& law, const State& primitive,
                             [[maybe_unused]] const MassFluxes& mass, const Context& at) {
  if constexpr (HasSource<Law, Vec<3>, Real>) {
    return law.source(primitive, at.position(), at.time());
  } else if constexpr (HasSource<Law, MassFluxes, Context>) {
    return law.source(primitive, mass, at);
  } else {
    return law.source(primitive, at);
  }
}

}  // namespace meshpack::detail
