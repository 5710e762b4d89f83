// Ideal magnetohydrodynamics with constrained transport, and the standard test problems.
#include <cstdio>

#include <meshpack/meshpack.hpp>

#include "../hydro/set_up.hpp"
#include "hlld.hpp"
#include "problems.hpp"

namespace mhd {

/// The largest dx |div B| over the largest |B|, with the least width of each cell.
Real relative_divergence(mp::Simulation& sim, const mp::Field& field) {
  const mp::Pack faces = sim.fields().pack(sim.stream(), field);
  const mp::Vec<2> largest = mp::max_over_cells(
      sim.stream(), "largest div B", faces, KOKKOS_LAMBDA(mp::Cell cell) {
        Real width = INFINITY;
        for (int axis = 0; axis < 3; ++axis) {
          if (faces.shape().active(axis))
            width = mp::min(width, faces.geometry(cell.block).spacing[axis]);
        }
        const mp::Vec<3> b = mp::cell_mean(faces, cell);
        return mp::Vec<2>{width * Kokkos::abs(mp::divergence(faces, cell)),
                          Kokkos::sqrt(mp::dot(b, b))};
      });
  return largest[1] == 0 ? 0 : largest[0] / largest[1];
}

void add_outputs(const Problem& problem) {
  mp::Simulation& sim = problem.sim;
  const Plasma plasma = problem.plasma;
  sim.derive<State>(
      "prim",
      {"density", "velocity_1", "velocity_2", "velocity_3", "pressure", "magnetic_field_1",
       "magnetic_field_2", "magnetic_field_3"},
      problem.cons, KOKKOS_LAMBDA(const State& u) { return plasma.to_primitive(u); },
      /*fractions=*/true);
  sim.compute(
      "divb", {}, problem.faces, KOKKOS_LAMBDA(const mp::Pack& faces, const mp::Cell& cell) {
        return mp::divergence(faces, cell);
      });
  sim.add_history<State>(
      {"mass", "1-mom", "2-mom", "3-mom", "KE", "tot-E", "ME"}, problem.cons,
      KOKKOS_LAMBDA(const State& u) {
        return mp::Vec<7>{
            u[density],        u[1], u[2], u[3], hydro::kinetic_energy(gas_of(u)), u[energy],
            magnetic_energy(u)};
      });
  sim.add_history("relDivB",
                  [&sim, faces = problem.faces] { return relative_divergence(sim, faces); });
  hydro::add_scalar_history(sim, problem.cons);
}

void set_up(mp::Simulation& sim) {
  mp::Deck& deck = sim.deck();
  if (deck.choose_name("hydro/fluid", {"mhd", "glmmhd"}, "mhd", "the equations") == "glmmhd" &&
      sim.communicator().rank() == 0) {
    std::puts("fluid = glmmhd: running constrained transport, which needs no divergence cleaning");
  }
  const Problem problem{
      sim,
      sim.add_field(
          "cons", {.components = State::size,
                   .component_names = {"density", "momentum_density_1", "momentum_density_2",
                                       "momentum_density_3", "total_energy_density",
                                       "magnetic_field_1", "magnetic_field_2", "magnetic_field_3"},
                   .vectors = {hydro::momentum, magnetic},
                   .conserved = true,
                   .scalars = hydro::read_scalars(deck)}),
      sim.add_field("face_field", {.centering = mp::Centering::face, .vectors = {0}}),
      {hydro::read_gas(sim)}};
  const hydro::Floors floors = hydro::read_floors(deck);
  if (deck.choose_name("hydro/riemann", {"hlle", "hlld"}, "hlld", "the Riemann solver") == "hlld") {
    sim.evolve(problem.cons, problem.faces, IdealMhd<Hlld>{{problem.plasma, floors}},
               sim.read_scheme("hydro"));
  } else {
    sim.evolve(problem.cons, problem.faces, IdealMhd<hydro::Hlle>{{problem.plasma, floors}},
               sim.read_scheme("hydro"));
  }
  add_outputs(problem);
  hydro::add_refinement(sim, problem.cons, problem.plasma);

  deck.choose<decltype(&set_up_blast)>("job/problem_id",
                                       {{"linear_wave_mhd", set_up_linear_wave},
                                        {"cpaw", set_up_cpaw},
                                        {"field_loop", set_up_field_loop},
                                        {"orszag_tang", set_up_orszag_tang},
                                        {"blast", set_up_blast},
                                        {"brio_wu", set_up_brio_wu}},
                                       {}, "the problem, and the stem of file names")(problem);
}

}  // namespace mhd

int main(int argc, char** argv) { return meshpack::run(argc, argv, mhd::set_up); }
