#pragma once

#include <meshpack/fluid/evolve.hpp>
#include <meshpack/fluid/gas.hpp>
#include <meshpack/fluid/medium_kernels.hpp>

namespace meshpack::fluid {

/// A gas with an equation of state of your own, and with or without a magnetic field. It refuses
/// the physics that needs a temperature in K, and `lhllc` and `lhlld`.
template <bool Magnetized = false, EquationOfState Eos>
GasOf<Eos> gas_with(Simulation& sim, const Eos& eos) {
  const auto choose = [gas = Medium<Eos, Magnetized>{eos}](const detail::Options& options) {
    if (options.riemann == "hllc" || options.riemann == "hlld")
      return detail::kernels_for(gas, std::conditional_t<Magnetized, Hlld, Hllc>{});
    return detail::kernels_for(gas, detail::hlle_as(options.riemann));
  };
  return {detail::declare_gas(sim, Magnetized ? Magnetism::always : Magnetism::never, true, choose),
          eos};
}

}  // namespace meshpack::fluid
