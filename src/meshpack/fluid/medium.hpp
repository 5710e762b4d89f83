#pragma once

#include <limits>

#include <meshpack/fluid/states.hpp>

namespace meshpack::fluid {
namespace detail {

inline constexpr Real rounding = std::numeric_limits<Real>::epsilon();

/// It takes the place of an EquationOfState.
struct Isothermal {
  Real sound_speed;
  Real squared = sound_speed * sound_speed;
};

}  // namespace detail

/// The algebra of one kind of gas. A conserved State has the density, three momenta, the energy
/// and the magnetic field; a primitive one has velocities and the pressure in those places. Sums
/// over axes go (x1 + x2) + x3, so that swapping x1 and x2 changes no bit.
template <class Eos, bool Magnetized = false>
struct Medium {
  static constexpr bool magnetized = Magnetized;
  static constexpr bool has_energy = !std::same_as<Eos, detail::Isothermal>;
  /// Where the magnetic field starts.
  static constexpr int field = 4 + has_energy;
  using State = Vec<field + 3 * Magnetized>;

  Eos eos;

  MESHPACK_INLINE State to_primitive(const State& u) const {
    const Real volume = fast_reciprocal(u[0]);
    State w = u;
    MESHPACK_UNROLL
    for (int n = 1; n < 4; ++n) w[n] = u[n] * volume;
    if constexpr (has_energy) {
      const Real twice_kinetic = mul_add(u[3], w[3], u[1] * w[1] + u[2] * w[2]);
      const Real of_gas = Magnetized ? u[4] - magnetic_energy(u) : u[4];
      w[4] = eos.pressure(u[0], mul_add(-0.5, twice_kinetic, of_gas));
    }
    return w;
  }

  MESHPACK_INLINE State to_conserved(const State& w) const {
    State u = w;
    MESHPACK_UNROLL
    for (int n = 1; n < 4; ++n) u[n] = w[0] * w[n];
    if constexpr (has_energy) u[4] = total_energy(w);
    return u;
  }

  /// Of a conserved state.
  MESHPACK_INLINE static Real kinetic_energy(const State& u) {
    return Real(0.5) * ((u[1] * u[1] + u[2] * u[2]) + u[3] * u[3]) / u[0];
  }

  /// Of either.
  MESHPACK_INLINE static Real magnetic_energy([[maybe_unused]] const State& s) {
    if constexpr (Magnetized) {
      return Real(0.5) *
             mul_add(s[field + 2], s[field + 2], s[field] * s[field] + s[field + 1] * s[field + 1]);
    } else {
      return 0;
    }
  }

  // The rest take primitive states.

  MESHPACK_INLINE Real pressure(const State& w) const {
    if constexpr (has_energy) {
      return w[4];
    } else {
      return eos.squared * w[0];
    }
  }

  MESHPACK_INLINE Real total_pressure(const State& w) const {
    return Magnetized ? pressure(w) + magnetic_energy(w) : pressure(w);
  }

  /// Zero for an isothermal gas.
  MESHPACK_INLINE Real total_energy([[maybe_unused]] const State& w) const {
    if constexpr (has_energy) {
      const Real speed_squared = mul_add(w[3], w[3], w[1] * w[1] + w[2] * w[2]);
      const Real of_gas = mul_add(Real(0.5) * w[0], speed_squared, eos.energy(w[0], w[4]));
      return Magnetized ? of_gas + magnetic_energy(w) : of_gas;
    } else {
      return 0;
    }
  }

  /// The speed of sound or of the fast wave along the first axis, relative to the gas. NaN if the
  /// pressure is negative.
  MESHPACK_INLINE Real fastest_wave(const State& w) const {
    if constexpr (!has_energy && !Magnetized) return eos.sound_speed;
    Real modulus = pressure(w);
    if constexpr (has_energy) modulus *= eos.adiabatic_index(w[0], w[4]);
    if constexpr (Magnetized) {
      return magnetosonic_speed(w, modulus);
    } else {
      return fast_sqrt_ratio(modulus, w[0]);
    }
  }

  /// That of the fast wave, if the density times the square of the speed of sound were `modulus`.
  MESHPACK_INLINE static Real magnetosonic_speed(const State& w, Real modulus) {
    const Real across = mul_add(w[field + 1], w[field + 1], w[field + 2] * w[field + 2]);
    const Real alfven = mul_add(w[field], w[field], across);
    const Real sum = modulus + alfven;
    // The floor, far below rounding, keeps the root defined where the waves meet.
    const Real spread = max((detail::rounding * detail::rounding / 256) * sum * sum,
                            mul_add(alfven - modulus, alfven - modulus, 4 * modulus * across));
    const Real speed = fast_sqrt_ratio(sum + fast_sqrt_ratio(spread, 1), 2 * w[0]);
    return modulus >= 0 ? speed : NAN;
  }

  /// v . B
  MESHPACK_INLINE static Real alignment(const State& w) {
    return mul_add(w[1], w[field], mul_add(w[2], w[field + 1], w[3] * w[field + 2]));
  }

  /// The flux through a surface that moves at `speed` along the first axis.
  MESHPACK_INLINE State flux_across(const State& w, Real speed) const {
    return flux_across(w, total_pressure(w), total_energy(w), speed);
  }

  /// The same with another total pressure and energy.
  MESHPACK_INLINE static State flux_across(const State& w, Real push, [[maybe_unused]] Real energy,
                                           Real speed) {
    const Real approach = w[1] - speed;
    const Real mass = w[0] * approach;
    State flux{mass, mul_add(mass, w[1], push), mass * w[2], mass * w[3]};
    Real work = push * w[1];
    if constexpr (Magnetized) {
      const Real normal = w[field];
      flux[1] = mul_add(mass, w[1], mul_add(-normal, normal, push));
      MESHPACK_UNROLL
      for (int n = 1; n < 3; ++n) {
        flux[1 + n] = mul_add(mass, w[1 + n], -normal * w[field + n]);
        flux[field + n] = mul_add(w[field + n], approach, -normal * w[1 + n]);
      }
      work = mul_add(push, w[1], -normal * alignment(w));
    }
    if constexpr (has_energy) flux[4] = mul_add(energy, approach, work);
    return flux;
  }
};

}  // namespace meshpack::fluid
