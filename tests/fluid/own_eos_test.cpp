#include <numbers>

#include <meshpack/fluid_laws.hpp>

#include "gas_run.hpp"
#include "support/messages.hpp"

namespace meshpack::test {

/// A stiffened gas, whose sound speed is 2 at a density and a pressure of 1.
struct Stiffened {
  KOKKOS_FUNCTION Real pressure(Real, Real energy) const { return energy - 2; }
  KOKKOS_FUNCTION Real energy(Real, Real pressure) const { return pressure + 2; }
  KOKKOS_FUNCTION Real adiabatic_index(Real, Real pressure) const { return 2 + 2 / pressure; }
};

struct StiffSound {
  Real time;

  KOKKOS_FUNCTION Primitive operator()(Vec<3> x) const {
    const Real wave = 1e-6 * Kokkos::sin(2 * std::numbers::pi * (x[0] - 2 * time));
    return {1 + wave, {2 * wave, 0, 0}, 1 + 4 * wave};
  }
};

Real stiff_sound_error(const std::vector<std::string>& overrides) {
  std::optional<fluid::GasOf<Stiffened>> gas;
  GasRun run(overrides, [&](Simulation& sim) {
    gas = fluid::gas_with(sim, Stiffened{});
    gas->initialize(StiffSound{0});
  });
  run.finish();
  return error_of(*gas, StiffSound{0.2});
}

TEST(OwnEos, SoundHasItsSpeedWithEitherSolver) {
  for (const std::string solver : {"hydro/riemann=hllc", "hydro/riemann=hlle"}) {
    const Real coarse = stiff_sound_error({solver, "mesh/nx1=32"});
    EXPECT_LT(coarse, 2e-7);
    EXPECT_GT(std::log2(coarse / stiff_sound_error({solver, "mesh/nx1=64"})), 1.7);
  }
}

TEST(OwnEos, WhatNeedsATemperatureIsRefusedByName) {
  EXPECT_THAT(input_error_of([] { stiff_sound_error({"hydro/Tfloor=10"}); }),
              mentions("hydro/tfloor", "equation of state"));
}

}  // namespace meshpack::test
