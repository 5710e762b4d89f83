#pragma once

#include "set_up.hpp"

namespace hydro {

/// Reads the deck's block `tracers`. They move with the gas, record its state, and never change it.
void add_tracers(const Gas& gas);

}  // namespace hydro
