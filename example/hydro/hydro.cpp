// The Euler equations for an ideal gas, with the standard test problems.
#include <meshpack/meshpack.hpp>

#include "euler.hpp"
#include "problems.hpp"

namespace hydro {

struct Pressure {
  using State = hydro::State;
  IdealGas gas;

  MESHPACK_INLINE Real operator()(const State& u) const { return gas.to_primitive(u)[pressure]; }
};

/// The norm of the halved central differences, over the value.
struct RelativeGradient {
  MESHPACK_INLINE Real operator()(const mp::Neighbors& p) const {
    const mp::Vec<3> difference = p.upper - p.lower;
    const Real squared = mp::max(mp::dot(difference, difference), 1e-100 * p.center * p.center);
    return mp::fast_sqrt_ratio(squared, 4 * p.center * p.center);
  }
};

void add_outputs(mp::Simulation& sim, const mp::Field& cons, const IdealGas& gas) {
  sim.set_parameter("Hydro/AdiabaticIndex", gas.gamma);
  sim.derive<State>(
      "prim", {"density", "velocity_1", "velocity_2", "velocity_3", "pressure"}, cons,
      KOKKOS_LAMBDA(const State& u) { return gas.to_primitive(u); });
  sim.add_history<State>(
      {"mass", "1-mom", "2-mom", "3-mom", "KE", "tot-E"}, cons, KOKKOS_LAMBDA(const State& u) {
        return mp::Vec<6>{u[density], u[1], u[2], u[3], kinetic_energy(u), u[energy]};
      });
}

void add_refinement(mp::Simulation& sim, const mp::Field& cons, const IdealGas& gas) {
  mp::Deck& deck = sim.deck();
  if (deck.choose_name("refinement/type", {"none", "pressure_gradient"}, "none",
                       "a criterion for an adaptive mesh") == "none")
    return;
  const std::string key = "refinement/threshold_pressure_gradient";
  const auto threshold =
      deck.get<Real>(key, "refine above this, and coarsen below a quarter of it");
  deck.require(key, threshold > 0, "must be positive");
  sim.add_criterion(
      {cons, Pressure{gas}, RelativeGradient{}, {.refine = threshold, .coarsen = threshold / 4}});
}

void set_up(mp::Simulation& sim) {
  mp::Deck& deck = sim.deck();
  deck.choose_name("hydro/fluid", {"euler"}, "euler", "the equations");
  deck.choose_name("hydro/eos", {"adiabatic"}, "adiabatic", "the equation of state");
  const auto gamma = deck.get<Real>("hydro/gamma", "the adiabatic index");
  deck.require("hydro/gamma", gamma > 1, "must be above 1");
  const IdealGas gas{gamma};
  const Floors floors{
      deck.get_or<Real>("hydro/dfloor", -1, "the least density; negative for none"),
      deck.get_or<Real>("hydro/pfloor", -1, "the least pressure; negative for none")};

  const mp::Field cons = sim.add_field(
      "cons", {.components = State::size,
               .component_names = {"density", "momentum_density_1", "momentum_density_2",
                                   "momentum_density_3", "total_energy_density"},
               .vectors = {momentum},
               .conserved = true});
  if (deck.choose_name("hydro/riemann", {"hlle", "hllc"}, "hllc", "the Riemann solver") == "hllc") {
    sim.evolve(cons, Euler<Hllc>{gas, floors}, sim.read_scheme("hydro"));
  } else {
    sim.evolve(cons, Euler<Hlle>{gas, floors}, sim.read_scheme("hydro"));
  }
  add_outputs(sim, cons, gas);
  add_refinement(sim, cons, gas);

  const auto set_up_problem =
      deck.choose<decltype(&set_up_sod)>("job/problem_id",
                                         {{"sod", set_up_sod},
                                          {"linear_wave", set_up_linear_wave},
                                          {"blast", set_up_blast},
                                          {"kh", set_up_kh},
                                          {"lw_implode", set_up_lw_implode}},
                                         {}, "the problem, and the stem of file names");
  set_up_problem(sim, cons, gas);
}

}  // namespace hydro

int main(int argc, char** argv) { return meshpack::run(argc, argv, hydro::set_up); }
