// The Euler equations for an ideal gas, with the standard test problems.
#include <meshpack/meshpack.hpp>

#include "problems.hpp"
#include "set_up.hpp"
#include "tracers.hpp"

namespace hydro {

void add_outputs(mp::Simulation& sim, const mp::Field& cons, const IdealGas& gas) {
  sim.derive<State>(
      "prim", {"density", "velocity_1", "velocity_2", "velocity_3", "pressure"}, cons,
      KOKKOS_LAMBDA(const State& u) { return gas.to_primitive(u); }, /*fractions=*/true);
  sim.add_history<State>(
      {"mass", "1-mom", "2-mom", "3-mom", "KE", "tot-E"}, cons, KOKKOS_LAMBDA(const State& u) {
        return mp::Vec<6>{u[density], u[1], u[2], u[3], kinetic_energy(u), u[energy]};
      });
  add_scalar_history(sim, cons);
}

void set_up(mp::Simulation& sim) {
  mp::Deck& deck = sim.deck();
  deck.choose_name("hydro/fluid", {"euler"}, "euler", "the equations");
  const IdealGas gas = read_gas(sim);
  const Floors floors = read_floors(deck);

  const mp::Field cons = sim.add_field(
      "cons", {.components = State::size,
               .component_names = {"density", "momentum_density_1", "momentum_density_2",
                                   "momentum_density_3", "total_energy_density"},
               .vectors = {momentum},
               .conserved = true,
               .scalars = read_scalars(deck)});
  if (deck.choose_name("hydro/riemann", {"hlle", "hllc"}, "hllc", "the Riemann solver") == "hllc") {
    sim.evolve(cons, Euler<Hllc>{gas, floors}, sim.read_scheme("hydro"));
  } else {
    sim.evolve(cons, Euler<Hlle>{gas, floors}, sim.read_scheme("hydro"));
  }
  add_outputs(sim, cons, gas);
  add_refinement(sim, cons, gas);
  add_tracers(sim, cons, gas);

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
