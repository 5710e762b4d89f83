#pragma once

#include <meshpack/exec.hpp>

namespace hydro {

namespace mp = meshpack;
using mp::Real;

/// Conserved: density, three momenta, total energy. Primitive: density, three velocities, pressure.
using State = mp::Vec<5>;
inline constexpr int density = 0;
inline constexpr int momentum = 1;
inline constexpr int velocity = 1;
inline constexpr int energy = 4;
inline constexpr int pressure = 4;

MESHPACK_INLINE Real kinetic_energy(const State& u) {
  return 0.5 * ((u[1] * u[1] + u[2] * u[2]) + u[3] * u[3]) / u[density];
}

/// An adiabatic gas. Sums over axes go (x1 + x2) + x3, so that swapping x1 and x2 changes no bit.
struct IdealGas {
  using State = hydro::State;
  Real gamma;
  Real energy_per_pressure = 1 / (gamma - 1);

  MESHPACK_INLINE State to_primitive(const State& u) const {
    const Real volume = mp::fast_reciprocal(u[density]);
    State w{u[density], u[1] * volume, u[2] * volume, u[3] * volume, 0};
    const Real twice_kinetic = mp::mul_add(u[3], w[3], u[1] * w[1] + u[2] * w[2]);
    w[pressure] = (gamma - 1) * mp::mul_add(-0.5, twice_kinetic, u[energy]);
    return w;
  }

  MESHPACK_INLINE Real total_energy(const State& w) const {
    const Real speed_squared = mp::mul_add(w[3], w[3], w[1] * w[1] + w[2] * w[2]);
    return mp::mul_add(0.5 * w[density], speed_squared, energy_per_pressure * w[pressure]);
  }

  MESHPACK_INLINE State to_conserved(const State& w) const {
    return {w[density], w[density] * w[1], w[density] * w[2], w[density] * w[3], total_energy(w)};
  }

  MESHPACK_INLINE Real sound_speed(const State& w) const {
    return mp::fast_sqrt_ratio(gamma * w[pressure], w[density]);
  }
  /// Relative to the gas, along the first axis.
  MESHPACK_INLINE Real fastest_wave(const State& w) const { return sound_speed(w); }

  /// The total energy that gives a conserved state this pressure. It errs upwards, since in a very
  /// cold flow rounding could lose a pressure that is small beside the kinetic energy.
  MESHPACK_INLINE Real energy_at_pressure(const State& u, Real p) const {
    return mp::mul_add(1 + 1e-15, kinetic_energy(u), energy_per_pressure * p);
  }

  /// The flux through a surface that moves at `speed` along the first axis.
  MESHPACK_INLINE State flux_across(const State& w, Real speed) const {
    const Real approach = w[1] - speed;
    const Real mass = w[density] * approach;
    return {mass, mp::mul_add(mass, w[1], w[pressure]), mass * w[2], mass * w[3],
            mp::mul_add(total_energy(w), approach, w[pressure] * w[1])};
  }
};

}  // namespace hydro
