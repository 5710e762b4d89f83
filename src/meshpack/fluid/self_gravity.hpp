#pragma once

#include <meshpack/fluid/gas_state.hpp>

namespace meshpack::fluid::detail {

/// The sum of the other potentials. The gas feels it in its stages, but particles do not.
struct ExternalPotential {
  Field field;
  std::function<void(Real time)> set;
};

/// It declares `potential` and `pot-E`, which include the external part.
void add_self_gravity(GasState& gas, const std::optional<ExternalPotential>& external);

}  // namespace meshpack::fluid::detail
