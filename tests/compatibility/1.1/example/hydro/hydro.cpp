// The Euler equations, with the standard test problems.
#include "problems.hpp"
#include "tracers.hpp"

namespace hydro {

void set_up(mp::Simulation& sim) {
  const Gas gas(sim, mp::fluid::Magnetism::never);
  add_tracers(gas);
  const auto problem = sim.deck().choose<Problem>("job/problem_id",
                                                  {{"sod", set_up_sod},
                                                   {"linear_wave", set_up_linear_wave},
                                                   {"blast", set_up_blast},
                                                   {"kh", set_up_kh},
                                                   {"lw_implode", set_up_lw_implode},
                                                   {"rayleigh_taylor", set_up_rayleigh_taylor},
                                                   {"cloud", set_up_cloud},
                                                   {"turbulence", set_up_turbulence},
                                                   {"diffusion", set_up_diffusion},
                                                   {"disk", set_up_disk},
                                                   {"bondi", set_up_bondi},
                                                   {"torus", set_up_torus},
                                                   {"jeans", set_up_jeans},
                                                   {"collapse", set_up_collapse},
                                                   {"from_file", leave_to_the_file}},
                                                  {}, "the problem, and the stem of file names");
  set_up_problem(gas, problem);
}

}  // namespace hydro

int main(int argc, char** argv) { return meshpack::run(argc, argv, hydro::set_up); }
