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

/// The library reads the file.
inline void leave_to_the_file(const Gas&) {}

}  // namespace hydro
