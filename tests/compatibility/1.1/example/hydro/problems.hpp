#pragma once

#include "set_up.hpp"

// Each problem reads its keys under `problem/ID`, and gives the gas its initial state.

namespace hydro {

using Problem = void (*)(const Gas&);

void set_up_sod(const Gas& gas);
void set_up_linear_wave(const Gas& gas);
void set_up_lw_implode(const Gas& gas);

// These take a magnetic field too.
void set_up_blast(const Gas& gas);
void set_up_kh(const Gas& gas);
void set_up_rayleigh_taylor(const Gas& gas);
void set_up_cloud(const Gas& gas);
void set_up_turbulence(const Gas& gas);
void set_up_diffusion(const Gas& gas);
void set_up_disk(const Gas& gas);
void set_up_bondi(const Gas& gas);
void set_up_torus(const Gas& gas);
void set_up_jeans(const Gas& gas);
void set_up_collapse(const Gas& gas);

/// The library reads the file.
inline void leave_to_the_file(const Gas&) {}

/// Most problems take x1, x2 and x3 for x, y and z.
inline void set_up_problem(const Gas& gas, Problem problem) {
  mp::Simulation& sim = gas.simulation();
  bool fits = sim.domain().coordinates == mp::Coordinates::cartesian;
  for (const Problem anywhere : {set_up_sod, set_up_blast, set_up_disk, set_up_bondi, set_up_torus,
                                 set_up_collapse, leave_to_the_file})
    fits = fits || problem == anywhere;
  sim.deck().require("job/problem_id", fits, "needs Cartesian coordinates");
  problem(gas);
}

}  // namespace hydro
