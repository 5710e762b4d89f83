#pragma once

#include <meshpack/driver.hpp>

#include "ideal_gas.hpp"

namespace hydro {

/// Reads the deck's block `tracers`. They move with the gas, record its state, and never change it.
void add_tracers(mp::Simulation& sim, const mp::Field& cons, const IdealGas& gas);

}  // namespace hydro
