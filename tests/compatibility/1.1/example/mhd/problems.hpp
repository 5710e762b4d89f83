#pragma once

#include "../hydro/problems.hpp"

// The problems that need a magnetic field.

namespace mhd {

namespace mp = meshpack;
using mp::Real;
using mp::fluid::Gas;
using mp::fluid::Primitive;

void set_up_brio_wu(const Gas& gas);
void set_up_cpaw(const Gas& gas);
void set_up_field_loop(const Gas& gas);
void set_up_linear_wave(const Gas& gas);
void set_up_orszag_tang(const Gas& gas);

}  // namespace mhd
