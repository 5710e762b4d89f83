// Magnetohydrodynamics with constrained transport, and the standard test problems.
#include "problems.hpp"

namespace mhd {

void set_up(mp::Simulation& sim) {
  const Gas gas(sim, mp::fluid::Magnetism::always);
  const auto problem =
      sim.deck().choose<hydro::Problem>("job/problem_id",
                                        {{"linear_wave_mhd", set_up_linear_wave},
                                         {"cpaw", set_up_cpaw},
                                         {"field_loop", set_up_field_loop},
                                         {"orszag_tang", set_up_orszag_tang},
                                         {"blast", hydro::set_up_blast},
                                         {"brio_wu", set_up_brio_wu},
                                         {"kh", hydro::set_up_kh},
                                         {"rayleigh_taylor", hydro::set_up_rayleigh_taylor},
                                         {"cloud", hydro::set_up_cloud},
                                         {"turbulence", hydro::set_up_turbulence},
                                         {"diffusion", hydro::set_up_diffusion},
                                         {"disk", hydro::set_up_disk},
                                         {"bondi", hydro::set_up_bondi},
                                         {"torus", hydro::set_up_torus},
                                         {"jeans", hydro::set_up_jeans},
                                         {"collapse", hydro::set_up_collapse},
                                         {"from_file", hydro::leave_to_the_file}},
                                        {}, "the problem, and the stem of file names");
  hydro::set_up_problem(gas, problem);
}

}  // namespace mhd

int main(int argc, char** argv) { return meshpack::run(argc, argv, mhd::set_up); }
