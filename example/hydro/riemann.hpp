#pragma once

#include "ideal_gas.hpp"

// Riemann solvers for a face whose normal is the first velocity. They take primitive states, have
// no branch, and give mirrored bits for mirrored states.

namespace hydro {

/// Two waves, with the speeds of Einfeldt (1988). It serves any gas.
struct Hlle {
  template <class Gas, class State>
  MESHPACK_INLINE static State flux(const Gas& gas, const State& left, const State& right) {
    const Real sound_left = gas.fastest_wave(left);
    const Real sound_right = gas.fastest_wave(right);
    const Real root_left = mp::fast_sqrt_ratio(left[density], 1);
    const Real root_right = mp::fast_sqrt_ratio(right[density], 1);
    const Real scale = mp::fast_reciprocal(root_left + root_right);
    const Real weight_left = root_left * scale;
    const Real weight_right = root_right * scale;
    const Real jump = right[1] - left[1];
    const Real mean_velocity = weight_left * left[1] + weight_right * right[1];
    const Real mean_sound = mp::fast_sqrt_ratio(
        (weight_left * (sound_left * sound_left) + weight_right * (sound_right * sound_right)) +
            0.5 * (weight_left * weight_right) * (jump * jump),
        1);

    const Real slowest = mp::min(0.0, mp::min(left[1] - sound_left, mean_velocity - mean_sound));
    const Real fastest = mp::max(0.0, mp::max(right[1] + sound_right, mean_velocity + mean_sound));
    return mp::fast_reciprocal(fastest - slowest) *
           (fastest * gas.flux_across(left, slowest) - slowest * gas.flux_across(right, fastest));
  }
};

/// Three waves (Toro, Spruce and Speares 1994), with the outer speeds of Davis (1988).
struct Hllc {
  MESHPACK_INLINE static State flux(const IdealGas& gas, const State& left, const State& right) {
    const Real sound_left = gas.sound_speed(left);
    const Real sound_right = gas.sound_speed(right);
    const Real slowest = mp::min(right[1] - sound_right, left[1] - sound_left);
    const Real fastest = mp::max(left[1] + sound_left, right[1] + sound_right);
    const Real swept_left = left[density] * (slowest - left[1]);
    const Real swept_right = right[density] * (fastest - right[1]);

    // Across either outer wave, the pressure behind it is `offset + swept * contact`.
    const Real offset_left = mp::mul_add(-swept_left, left[1], left[pressure]);
    const Real offset_right = mp::mul_add(-swept_right, right[1], right[pressure]);
    const Real contact = mp::fast_divide(offset_right - offset_left, swept_left - swept_right);
    const Real star_pressure =
        0.5 * mp::mul_add(swept_left + swept_right, contact, offset_left + offset_right);

    // Only the side of the contact on which the face lies matters. A wave that has passed the face
    // counts as standing on it, which turns the formula into the upwind flux.
    const bool from_left = contact >= 0;
    const State w = mp::select(from_left, left, right);
    const Real wave = from_left ? mp::min(0.0, slowest) : mp::max(0.0, fastest);
    const Real carried = mp::fast_divide(contact, wave - contact);
    const Real pushed = mp::mul_add(carried, star_pressure, star_pressure);
    const Real approach = wave - w[1];
    const Real mass = carried * (w[density] * approach);
    return {mass, mp::mul_add(mass, w[1], mp::mul_add(-carried, w[pressure], pushed)), mass * w[2],
            mass * w[3],
            mp::mul_add(carried, mp::mul_add(gas.total_energy(w), approach, -w[pressure] * w[1]),
                        pushed * contact)};
  }
};

}  // namespace hydro
