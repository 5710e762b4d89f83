#pragma once

#include <meshpack/fluid/medium.hpp>

// Riemann solvers for a face whose normal is the first axis. They take primitive states, have no
// branch, and give mirrored bits for mirrored states.

namespace meshpack::fluid {
namespace detail {

/// What lies between the two outer waves, which have the speeds of Davis (1988).
struct Fan {
  /// One of those waves. The total pressure behind it is `offset + swept * contact`.
  struct Side {
    Real wave;
    Real total_pressure;
    Real swept;
    Real offset;

    template <class Gas, class State>
    MESHPACK_INLINE Side(const Gas& gas, const State& w, Real speed)
        : wave(speed),
          total_pressure(gas.total_pressure(w)),
          swept(w[0] * (speed - w[1])),
          offset(mul_add(-swept, w[1], total_pressure)) {}
  };

  Real fast_left;
  Real fast_right;
  Side left;
  Side right;
  Real contact;
  Real pressure;  ///< the total one

  template <class Gas, class State>
  MESHPACK_INLINE Fan(const Gas& gas, const State& l, const State& r)
      : fast_left(gas.fastest_wave(l)),
        fast_right(gas.fastest_wave(r)),
        left(gas, l, min(r[1] - fast_right, l[1] - fast_left)),
        right(gas, r, max(l[1] + fast_left, r[1] + fast_right)) {
    if constexpr (Gas::has_energy) {
      contact = fast_divide(right.offset - left.offset, left.swept - right.swept);
      pressure = Real(0.5) * mul_add(left.swept + right.swept, contact, left.offset + right.offset);
    } else {
      // With no contact, mass and normal momentum are HLL's: Mignone (2007), equations 15 to 18.
      const Real mass = left.wave * right.swept - right.wave * left.swept;
      contact = fast_divide(mass, right.swept - left.swept);
      pressure = fast_divide((right.wave * left.offset - left.wave * right.offset) - mass * contact,
                             right.wave - left.wave);
    }
  }
};

}  // namespace detail

/// Two waves, with the speeds of Einfeldt (1988). It serves any Medium.
struct Hlle {
  /// The same kernels serve as other solvers. With `llf` the two waves have one speed. With `shear`
  /// the gas carries its transverse velocity upwind, which is HLLC for an isothermal gas with no
  /// field. With `none` nothing flows.
  enum class Form { plain, llf, shear, none } form = Form::plain;

  template <class Gas, class State>
  MESHPACK_INLINE State flux(const Gas& gas, const State& left, const State& right) const {
    const Real sound_left = gas.fastest_wave(left);
    const Real sound_right = gas.fastest_wave(right);
    const Real root_left = fast_sqrt_ratio(left[0], 1);
    const Real root_right = fast_sqrt_ratio(right[0], 1);
    const Real scale = fast_reciprocal(root_left + root_right);
    const Real weight_left = root_left * scale;
    const Real weight_right = root_right * scale;
    const Real jump = right[1] - left[1];
    const Real mean_velocity = weight_left * left[1] + weight_right * right[1];
    Real mean_sound = fast_sqrt_ratio(
        (weight_left * (sound_left * sound_left) + weight_right * (sound_right * sound_right)) +
            Real(0.5) * (weight_left * weight_right) * (jump * jump),
        1);
    if constexpr (!Gas::has_energy && !Gas::magnetized) mean_sound = sound_left;  // which is Roe's

    const Real greatest =
        max(Kokkos::abs(left[1]) + sound_left, Kokkos::abs(right[1]) + sound_right);
    const Real least = form == Form::llf ? greatest : 0;
    const Real slowest = min(-least, min(left[1] - sound_left, mean_velocity - mean_sound));
    const Real fastest = max(least, max(right[1] + sound_right, mean_velocity + mean_sound));
    State flux =
        (strength() * fast_reciprocal(fastest - slowest)) *
        (fastest * gas.flux_across(left, slowest) - slowest * gas.flux_across(right, fastest));
    if constexpr (!Gas::has_energy && !Gas::magnetized) {
      const State upwind = select(flux[0] >= 0, left, right);
      MESHPACK_UNROLL
      for (int n = 2; n < 4; ++n) flux[n] = form == Form::shear ? flux[0] * upwind[n] : flux[n];
    }
    return flux;
  }

  /// A factor on all fluxes and speeds.
  MESHPACK_INLINE Real strength() const { return form == Form::none ? 0 : 1; }
};

/// Three waves (Toro, Spruce and Speares 1994), for a Medium with an energy and no field.
struct Hllc {
  template <class Gas, class State>
  MESHPACK_INLINE static State flux(const Gas& gas, const State& left, const State& right) {
    return flux(gas, left, right, detail::Fan(gas, left, right));
  }

  /// Only the side of the contact on which the face lies matters. A wave that has passed the face
  /// counts as standing on it, which turns the formula into the upwind flux.
  template <class Gas, class State>
  MESHPACK_INLINE static State flux(const Gas& gas, const State& left, const State& right,
                                    const detail::Fan& fan) {
    static_assert(Gas::has_energy && !Gas::magnetized, "Hllc needs an energy, and no field");
    const Real contact = fan.contact;
    const bool from_left = contact >= 0;
    const State w = select(from_left, left, right);
    const Real wave = from_left ? min(0.0, fan.left.wave) : max(0.0, fan.right.wave);
    const Real carried = fast_divide(contact, wave - contact);
    const Real pushed = mul_add(carried, fan.pressure, fan.pressure);
    const Real approach = wave - w[1];
    const Real mass = carried * (w[0] * approach);
    return {
        mass, mul_add(mass, w[1], mul_add(-carried, w[4], pushed)), mass * w[2], mass * w[3],
        mul_add(carried, mul_add(gas.total_energy(w), approach, -w[4] * w[1]), pushed * contact)};
  }

  MESHPACK_INLINE static constexpr Real strength() { return 1; }
};

}  // namespace meshpack::fluid
