#pragma once

#include <optional>
#include <string>

#include <meshpack/driver.hpp>

#include "euler.hpp"
#include "scalars.hpp"

// The keys that every fluid program reads alike.

namespace hydro {

inline Real read_positive(mp::Deck& deck, const std::string& key, std::optional<Real> fallback,
                          const char* help) {
  const Real value = fallback ? deck.get_or(key, *fallback, help) : deck.get<Real>(key, help);
  deck.require(key, value > 0, "must be positive");
  return value;
}

inline void require_a_plane(mp::Simulation& sim) {
  sim.deck().require("job/problem_id", sim.domain().active(0) && sim.domain().active(1),
                     "needs more than one cell along x1 and x2");
}

inline IdealGas read_gas(mp::Simulation& sim) {
  mp::Deck& deck = sim.deck();
  deck.choose_name("hydro/eos", {"adiabatic"}, "adiabatic", "the equation of state");
  const auto gamma = deck.get<Real>("hydro/gamma", "the adiabatic index");
  deck.require("hydro/gamma", gamma > 1, "must be above 1");
  sim.set_parameter("Hydro/AdiabaticIndex", gamma);
  return {gamma};
}

inline Floors read_floors(mp::Deck& deck) {
  return {deck.get_or<Real>("hydro/dfloor", -1, "the least density; negative for none"),
          deck.get_or<Real>("hydro/pfloor", -1, "the least pressure; negative for none")};
}

/// The primitive state on side "l" or "r" of a shock tube.
inline State read_side(mp::Deck& deck, const std::string& block, const std::string& side,
                       Real default_density, Real default_pressure) {
  return {read_positive(deck, block + "rho_" + side, default_density, "density"),
          deck.get_or<Real>(block + "u_" + side, 0, "velocity"), 0, 0,
          read_positive(deck, block + "pres_" + side, default_pressure, "pressure")};
}

inline Real read_discontinuity(mp::Simulation& sim, const std::string& block) {
  const Real middle = (sim.domain().lower[0] + sim.domain().upper[0]) / 2;
  return sim.deck().get_or(block + "x_discont", middle,
                           "where the states meet; by default the middle");
}

template <class Gas>
struct Pressure {
  using State = typename Gas::State;
  Gas gas;

  MESHPACK_INLINE Real operator()(const State& u) const { return gas.to_primitive(u)[pressure]; }
};

/// The norm of the halved central differences, over the value.
struct RelativeGradient {
  MESHPACK_INLINE Real operator()(const mp::Neighbors& p) const {
    const mp::Vec<3> difference = p.upper - p.lower;
    const Real squared =
        mp::max(mp::dot(difference, difference), (rounding * rounding) * p.center * p.center);
    return mp::fast_sqrt_ratio(squared, 4 * p.center * p.center);
  }
};

template <class Gas>
void add_refinement(mp::Simulation& sim, const mp::Field& cons, const Gas& gas) {
  mp::Deck& deck = sim.deck();
  if (deck.choose_name("refinement/type", {"none", "pressure_gradient"}, "none",
                       "a criterion for an adaptive mesh") == "none")
    return;
  const Real threshold = read_positive(deck, "refinement/threshold_pressure_gradient", {},
                                       "refine above this, and coarsen below a quarter of it");
  sim.add_criterion({cons,
                     Pressure<Gas>{gas},
                     RelativeGradient{},
                     {.refine = threshold, .coarsen = threshold / 4}});
}

}  // namespace hydro
