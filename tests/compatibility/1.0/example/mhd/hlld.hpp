#pragma once

#include "plasma.hpp"

namespace mhd {

/// Five waves (Miyoshi and Kusano 2005), for a face whose normal is the first axis. Every state
/// within the fan obeys the jump conditions, so the flux is the plain one of the state that covers
/// the face. It has no branch.
struct Hlld {
  MESHPACK_INLINE static State flux(const Plasma& plasma, const State& left, const State& right) {
    const Real fast_left = plasma.fastest_wave(left);
    const Real fast_right = plasma.fastest_wave(right);
    const Side l(left, mp::min(right[1] - fast_right, left[1] - fast_left));
    const Side r(right, mp::max(left[1] + fast_left, right[1] + fast_right));
    const Real contact = mp::fast_divide(r.offset - l.offset, l.swept - r.swept);
    const Real star_pressure =
        Real(0.5) * mp::mul_add(l.swept + r.swept, contact, l.offset + r.offset);
    const Star star_left(left, l, contact, star_pressure);
    const Star star_right(right, r, contact, star_pressure);

    const bool from_left = contact >= 0;
    const State outer = mp::select(from_left, left, right);
    const State star = mp::select(from_left, star_left.w, star_right.w);
    const Real wave = from_left ? l.wave : r.wave;
    const Real outer_pressure = from_left ? l.total_pressure : r.total_pressure;
    const Real outer_energy = plasma.total_energy(outer);
    const Real normal = left[magnetic];
    const Real work = mp::mul_add(
        star_pressure, contact,
        mp::mul_add(-outer_pressure, outer[1], normal * (alignment(outer) - alignment(star))));
    const Real star_energy = mp::mul_add(wave - outer[1], outer_energy, work) *
                             (from_left ? star_left.inverse_gap : star_right.inverse_gap);

    // Between the two Alfvén waves.
    const Real sign = normal < 0 ? -1 : 1;
    const Real scale = mp::fast_reciprocal(star_left.root + star_right.root);
    State inner = star;
    MESHPACK_UNROLL
    for (int n = 2; n < 4; ++n) {
      const State& a = star_left.w;
      const State& b = star_right.w;
      inner[n] = scale * mp::mul_add(sign, b[n + 4] - a[n + 4],
                                     star_left.root * a[n] + star_right.root * b[n]);
      inner[n + 4] = scale * mp::mul_add(sign * (star_left.root * star_right.root), b[n] - a[n],
                                         star_left.root * b[n + 4] + star_right.root * a[n + 4]);
    }
    const Real root = from_left ? -star_left.root : star_right.root;
    const Real inner_energy =
        mp::mul_add(sign * root, alignment(star) - alignment(inner), star_energy);

    const bool in_fan = (from_left ? -wave : wave) > 0;
    const bool innermost = Kokkos::abs(root * contact) < Kokkos::abs(normal);
    const Real fan_energy = innermost ? inner_energy : star_energy;
    return Plasma::flux_across(mp::select(in_fan, mp::select(innermost, inner, star), outer),
                               in_fan ? star_pressure : outer_pressure,
                               in_fan ? fan_energy : outer_energy, 0);
  }

 private:
  static constexpr Real degenerate = MESHPACK_SINGLE_PRECISION ? 1e-4 : 1e-8;

  /// One of the fast waves. The total pressure behind it is `offset + swept * contact`.
  struct Side {
    Real wave;
    Real total_pressure;
    Real swept;
    Real offset;

    MESHPACK_INLINE Side(const State& w, Real speed)
        : wave(speed),
          total_pressure(w[pressure] + magnetic_energy(w)),
          swept(w[density] * (speed - w[1])),
          offset(mp::mul_add(-swept, w[1], total_pressure)) {}
  };

  /// The state behind it, but for its pressure.
  struct Star {
    State w;
    Real inverse_gap;
    Real root;  ///< of the density

    MESHPACK_INLINE Star(const State& outer, const Side& side, Real contact, Real star_pressure)
        : w(outer), inverse_gap(mp::fast_reciprocal(side.wave - contact)) {
      const Real normal = outer[magnetic];
      const Real divisor = mp::mul_add(side.swept, side.wave - contact, -normal * normal);
      // Where the fast wave is the Alfvén wave, nothing transverse changes across it.
      const Real quotient = mp::fast_divide(contact - outer[1], divisor);
      const Real response =
          Kokkos::abs(divisor) > degenerate * Kokkos::abs(star_pressure) ? quotient : 0;
      w[density] = side.swept * inverse_gap;
      w[1] = contact;
      MESHPACK_UNROLL
      for (int n = 2; n < 4; ++n) {
        w[n] = mp::mul_add(-normal * response, outer[n + 4], outer[n]);
        w[n + 4] = mp::mul_add(side.swept * response, outer[n + 4], outer[n + 4]);
      }
      root = mp::fast_sqrt_ratio(w[density], 1);
    }
  };
};

}  // namespace mhd
