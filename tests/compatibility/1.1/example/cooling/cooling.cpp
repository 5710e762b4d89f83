// A blast that dissociates and ionises a cold gas, which then radiates the heat away.
#include <meshpack/meshpack.hpp>

#include "../hydro/blast.hpp"
#include "network.hpp"

namespace cooling {

using hydro::read_positive;

Gas read_gas(mp::Simulation& sim) {
  mp::Deck& deck = sim.deck();
  deck.choose_name("hydro/eos", {"adiabatic"}, "adiabatic", "the equation of state");
  const auto gamma = deck.get<Real>("hydro/gamma", "the adiabatic index");
  deck.require("hydro/gamma", gamma > 1, "must be above 1");
  sim.set_parameter("Hydro/AdiabaticIndex", gamma);
  return {{gamma}};
}

Chemistry read_chemistry(mp::Deck& deck) {
  const auto read = [&](const std::string& key, Real fallback, const char* help) {
    const Real value = deck.get_or("cooling/" + key, fallback, help);
    deck.require("cooling/" + key, value >= 0, "must not be negative");
    return value;
  };
  return {{read("dissociation_rate", 1e6, "of molecules into atoms"),
           read("formation_rate", 10, "of molecules from atoms"),
           read("dissociation_temperature", 0.5, "the threshold of dissociation")},
          {read("ionization_rate", 1e6, "of atoms into ions"),
           read("recombination_rate", 20, "of ions into atoms"),
           read("ionization_temperature", 2, "the threshold of ionisation")},
          read("cooling_rate", 20, "the loss per volume at unit density and temperature"),
          deck.get_or<Real>("cooling/cooling_exponent", 0.5, "its power of the temperature"),
          read("floor_temperature", 0.01, "where heating balances it")};
}

void add_reactions(mp::Simulation& sim, const mp::Field& cons, const Gas& gas) {
  mp::Deck& deck = sim.deck();
  const Reactions reactions{read_chemistry(deck), gas};
  const mp::StiffOptions options{
      read_positive(deck, "cooling/relative_tolerance", 1e-4, "of each substep"),
      read_positive(deck, "cooling/absolute_tolerance", 1e-8, "in fractions and temperature"),
      deck.get_or("cooling/most_substeps", mp::StiffOptions().most_substeps, "in a cell and step")};
  deck.require("cooling/relative_tolerance", options.relative_tolerance < 1, "must be below 1");
  deck.require("cooling/most_substeps", options.most_substeps > 0, "must be positive");

  sim.after_step([=, &sim, memory = mp::MemoryPool()](Real dt) mutable {
    const mp::Pack pack = sim.fields().pack(sim.stream(), cons);
    mp::advance_stiff(sim.stream(), memory, pack, reactions, dt, options).check();
  });
}

/// All the gas starts as molecules.
void set_up_blast(mp::Simulation& sim, const mp::Field& cons, const Gas& gas) {
  sim.deck().choose_name("job/problem_id", {"blast"}, {},
                         "the problem, and the stem of file names");
  const hydro::Blast blast(sim);
  sim.initialize(
      cons, KOKKOS_LAMBDA(mp::Vec<3> x) {
        const hydro::Primitive w = blast(x);
        const Gas::State u = gas.to_conserved({w.density, 0, 0, 0, w.pressure});
        return State{u[0], 0, 0, u[1], u[2], u[3], u[4]};
      });
}

void add_outputs(mp::Simulation& sim, const mp::Field& cons, const Gas& gas) {
  sim.derive<State>(
      "prim", {"density", "velocity_1", "velocity_2", "velocity_3", "pressure"}, cons,
      KOKKOS_LAMBDA(const State& u) { return gas.to_primitive(fluid_of(u)); });
  sim.derive<State>(
      "fraction", {"molecules", "atoms", "ions"}, cons,
      KOKKOS_LAMBDA(const State& u) { return species_of(u) / total(species_of(u)); });
  sim.add_history<State>(
      {"mass", "1-mom", "2-mom", "3-mom", "KE", "tot-E", "molecules", "atoms", "ions"}, cons,
      KOKKOS_LAMBDA(const State& u) {
        const Gas::State fluid = fluid_of(u);
        const Real kinetic = Gas::kinetic_energy(fluid);
        return mp::Vec<9>{fluid[0], u[3], u[4], u[5], kinetic, u[energy], u[0], u[1], u[2]};
      });
}

void set_up(mp::Simulation& sim) {
  const Gas gas = read_gas(sim);
  const mp::Field cons = sim.add_field(
      "cons",
      {.components = State::size,
       .component_names = {"molecules", "atoms", "ions", "momentum_density_1", "momentum_density_2",
                           "momentum_density_3", "total_energy_density"},
       .vectors = {Species::size},
       .conserved = true});
  const mp::fluid::Floors floors{
      .pressure = read_positive(sim.deck(), "hydro/pfloor", 1e-6, "the least pressure")};
  sim.evolve(cons, Mixture{{gas, floors}}, sim.read_scheme("hydro"));
  add_reactions(sim, cons, gas);
  set_up_blast(sim, cons, gas);
  add_outputs(sim, cons, gas);
}

}  // namespace cooling

int main(int argc, char** argv) { return meshpack::run(argc, argv, cooling::set_up); }
