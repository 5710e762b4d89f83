#pragma once

#include <meshpack/fluid/built_kernels.hpp>

namespace meshpack::fluid::detail {

template <Meshes On, class Gas, class Riemann>
void evolve(const GasState& state, const Gas& gas, const Riemann& riemann) {
  const Law<Gas, Riemann, On> law{gas, state.options.floors, riemann, state.gravity};
  if constexpr (Gas::magnetized) {
    state.sim.evolve(state.cons, *state.faces, law, state.options.scheme, state.coupling);
  } else {
    state.sim.evolve(state.cons, law, state.options.scheme, state.coupling);
  }
}

}  // namespace meshpack::fluid::detail
