#pragma once

#include <meshpack/fluid/gas_state.hpp>
#include <meshpack/fluid/law.hpp>

// The library compiles these three for each kind of ideal gas, in media/ and laws/. Their
// definitions are in medium_kernels.hpp, diffusion_kernels.hpp and evolve.hpp.

namespace meshpack::fluid::detail {

template <class Gas>
std::shared_ptr<const MediumKernels> medium_kernels(const Gas& gas);

template <Meshes On, class Gas>
void diffuse(const Gas& gas, const Stream& stream, GhostExchange& ghosts,
             const DiffusionPass& pass);

template <Meshes On, class Gas, class Riemann>
void evolve(const GasState& state, const Gas& gas, const Riemann& riemann);

template <Meshes On = Meshes::uniform, class Gas, class Riemann>
ChosenKernels kernels_for(const Gas& gas, const Riemann& riemann) {
  return {medium_kernels(gas),
          [=](const Stream& stream, GhostExchange& ghosts, const DiffusionPass& pass) {
            diffuse<On>(gas, stream, ghosts, pass);
          },
          [=](const GasState& state) { evolve<On>(state, gas, riemann); }};
}

/// For a choice of `hydro/riemann` that Hlle serves.
inline Hlle hlle_as(const std::string& name) {
  using enum Hlle::Form;
  return {name == "llf" ? llf : name == "none" ? none : name == "hllc" ? shear : plain};
}

using Euler = Medium<IdealGas>;
using IsothermalEuler = Medium<Isothermal>;
using Mhd = Medium<IdealGas, true>;
using IsothermalMhd = Medium<Isothermal, true>;

}  // namespace meshpack::fluid::detail
