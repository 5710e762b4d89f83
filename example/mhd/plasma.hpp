#pragma once

#include "../hydro/euler.hpp"

namespace mhd {

namespace mp = meshpack;
using hydro::density;
using hydro::energy;
using hydro::pressure;
using hydro::rounding;
using mp::Real;

/// The gas's five values, then the magnetic field, in units that make its pressure B^2 / 2.
using State = mp::Vec<8>;
inline constexpr int magnetic = 5;

MESHPACK_INLINE hydro::State gas_of(const State& s) { return {s[0], s[1], s[2], s[3], s[4]}; }
MESHPACK_INLINE mp::Vec<3> field_of(const State& s) { return {s[5], s[6], s[7]}; }
MESHPACK_INLINE State joined(const hydro::State& gas, const mp::Vec<3>& field) {
  return {gas[0], gas[1], gas[2], gas[3], gas[4], field[0], field[1], field[2]};
}

MESHPACK_INLINE Real magnetic_energy(const State& s) {
  return Real(0.5) * mp::mul_add(s[7], s[7], s[5] * s[5] + s[6] * s[6]);
}

/// v . B of a primitive state.
MESHPACK_INLINE Real alignment(const State& w) {
  return mp::mul_add(w[1], w[5], mp::mul_add(w[2], w[6], w[3] * w[7]));
}

/// A perfectly conducting adiabatic gas. It has the members of hydro::IdealGas that a law needs.
struct Plasma {
  using State = mhd::State;
  static constexpr int vectors = 2;
  MESHPACK_INLINE static constexpr int start_of(int vector) {
    return vector == 0 ? hydro::velocity : magnetic;
  }

  hydro::IdealGas gas;

  MESHPACK_INLINE State to_primitive(State u) const {
    u[energy] -= magnetic_energy(u);
    return joined(gas.to_primitive(gas_of(u)), field_of(u));
  }

  MESHPACK_INLINE Real total_energy(const State& w) const {
    return gas.total_energy(gas_of(w)) + magnetic_energy(w);
  }

  MESHPACK_INLINE State to_conserved(const State& w) const {
    State u = joined(gas.to_conserved(gas_of(w)), field_of(w));
    u[energy] += magnetic_energy(w);
    return u;
  }

  MESHPACK_INLINE Real energy_at_pressure(const State& u, Real p) const {
    return mp::mul_add(1 + 5 * rounding, magnetic_energy(u), gas.energy_at_pressure(gas_of(u), p));
  }

  /// The fast magnetosonic speed along the first axis; NaN if the pressure is negative.
  MESHPACK_INLINE Real fastest_wave(const State& w) const {
    const Real sound = gas.gamma * w[pressure];
    const Real across = mp::mul_add(w[6], w[6], w[7] * w[7]);
    const Real alfven = mp::mul_add(w[5], w[5], across);
    const Real sum = sound + alfven;
    // The floor, far below rounding, keeps the root defined where the waves meet.
    const Real spread = mp::max((rounding * rounding / 256) * sum * sum,
                                mp::mul_add(alfven - sound, alfven - sound, 4 * sound * across));
    const Real speed = mp::fast_sqrt_ratio(sum + mp::fast_sqrt_ratio(spread, 1), 2 * w[density]);
    return sound >= 0 ? speed : NAN;
  }

  /// The flux through a surface that moves at `speed` along the first axis.
  MESHPACK_INLINE State flux_across(const State& w, Real speed) const {
    return flux_across(w, w[pressure] + magnetic_energy(w), total_energy(w), speed);
  }

  MESHPACK_INLINE static State flux_across(const State& w, Real total_pressure, Real total_energy,
                                           Real speed) {
    const Real approach = w[1] - speed;
    const Real mass = w[density] * approach;
    const Real normal = w[magnetic];
    return {mass,
            mp::mul_add(mass, w[1], mp::mul_add(-normal, normal, total_pressure)),
            mp::mul_add(mass, w[2], -normal * w[6]),
            mp::mul_add(mass, w[3], -normal * w[7]),
            mp::mul_add(total_energy, approach,
                        mp::mul_add(total_pressure, w[1], -normal * alignment(w))),
            0,
            mp::mul_add(w[6], approach, -normal * w[2]),
            mp::mul_add(w[7], approach, -normal * w[3])};
  }
};

/// Ideal magnetohydrodynamics, as a meshpack::MagnetizedLaw.
template <class Riemann>
struct IdealMhd : hydro::Euler<Riemann, Plasma> {
  static constexpr int magnetic_field = magnetic;

  MESHPACK_INLINE mp::Vec<3> electric_field(const State& w) const {
    return {w[3] * w[6] - w[2] * w[7], w[1] * w[7] - w[3] * w[5], w[2] * w[5] - w[1] * w[6]};
  }
};

}  // namespace mhd
