#pragma once

#include <meshpack/driver.hpp>

#include "ideal_gas.hpp"

// Each problem reads its keys under `problem/ID`, and sets the initial state of the conserved
// field.

namespace hydro {

void set_up_sod(mp::Simulation& sim, const mp::Field& cons, const IdealGas& gas);
void set_up_linear_wave(mp::Simulation& sim, const mp::Field& cons, const IdealGas& gas);
void set_up_blast(mp::Simulation& sim, const mp::Field& cons, const IdealGas& gas);
void set_up_kh(mp::Simulation& sim, const mp::Field& cons, const IdealGas& gas);
void set_up_lw_implode(mp::Simulation& sim, const mp::Field& cons, const IdealGas& gas);

}  // namespace hydro
