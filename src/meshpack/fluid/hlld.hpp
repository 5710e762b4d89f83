#pragma once

#include <meshpack/fluid/riemann.hpp>

namespace meshpack::fluid {

/// Five waves (Miyoshi and Kusano 2005), or four in an isothermal gas (Mignone 2007), for a Medium
/// with a field. Every state within the fan obeys the jump conditions, so the flux is the plain one
/// of the state that covers the face.
struct Hlld {
  template <class Gas, class State>
  MESHPACK_INLINE static State flux(const Gas& gas, const State& left, const State& right) {
    return flux(gas, left, right, detail::Fan(gas, left, right));
  }

  template <class Gas, class State>
  MESHPACK_INLINE static State flux(const Gas& gas, const State& left, const State& right,
                                    const detail::Fan& fan) {
    static_assert(Gas::magnetized, "Hlld needs a magnetic field");
    const Real contact = fan.contact;
    const Star<Gas> star_left(left, fan.left, fan);
    const Star<Gas> star_right(right, fan.right, fan);

    const bool from_left = contact >= 0;
    const State outer = select(from_left, left, right);
    const State star = select(from_left, star_left.w, star_right.w);
    const Real wave = from_left ? fan.left.wave : fan.right.wave;
    const Real outer_pressure = from_left ? fan.left.total_pressure : fan.right.total_pressure;
    const Real outer_energy = gas.total_energy(outer);
    const Real normal = left[Gas::field];
    const Real work = mul_add(fan.pressure, contact,
                              mul_add(-outer_pressure, outer[1],
                                      normal * (Gas::alignment(outer) - Gas::alignment(star))));
    const Real star_energy = mul_add(wave - outer[1], outer_energy, work) *
                             (from_left ? star_left.inverse_gap : star_right.inverse_gap);

    // Between the two Alfvén waves.
    const Real sign = normal < 0 ? -1 : 1;
    const Real scale = fast_reciprocal(star_left.root + star_right.root);
    State inner = star;
    MESHPACK_UNROLL
    for (int n = 2; n < 4; ++n) {
      const int m = Gas::field + n - 1;
      const State& a = star_left.w;
      const State& b = star_right.w;
      inner[n] = scale * mul_add(sign, b[m] - a[m], star_left.root * a[n] + star_right.root * b[n]);
      inner[m] = scale * mul_add(sign * (star_left.root * star_right.root), b[n] - a[n],
                                 star_left.root * b[m] + star_right.root * a[m]);
    }
    const Real root = from_left ? -star_left.root : star_right.root;
    const Real inner_energy =
        mul_add(sign * root, Gas::alignment(star) - Gas::alignment(inner), star_energy);

    const bool in_fan = (from_left ? -wave : wave) > 0;
    const bool innermost = Kokkos::abs(root * contact) < Kokkos::abs(normal);
    const Real fan_energy = innermost ? inner_energy : star_energy;
    return Gas::flux_across(select(in_fan, select(innermost, inner, star), outer),
                            in_fan ? fan.pressure : outer_pressure,
                            in_fan ? fan_energy : outer_energy, 0);
  }

  MESHPACK_INLINE static constexpr Real strength() { return 1; }

 private:
  static constexpr Real degenerate = MESHPACK_SINGLE_PRECISION ? 1e-4 : 1e-8;

  /// The state behind a fast wave, but for its pressure.
  template <class Gas>
  struct Star {
    typename Gas::State w;
    Real inverse_gap;
    Real root;  ///< of the density

    MESHPACK_INLINE Star(const typename Gas::State& outer, const detail::Fan::Side& side,
                         const detail::Fan& fan)
        : w(outer), inverse_gap(fast_reciprocal(side.wave - fan.contact)) {
      const Real normal = outer[Gas::field];
      const Real divisor = mul_add(side.swept, side.wave - fan.contact, -normal * normal);
      // Where the fast wave is the Alfvén wave, nothing transverse changes across it.
      const Real quotient = fast_divide(fan.contact - outer[1], divisor);
      const Real response =
          Kokkos::abs(divisor) > degenerate * Kokkos::abs(fan.pressure) ? quotient : 0;
      w[0] = side.swept * inverse_gap;
      w[1] = fan.contact;
      MESHPACK_UNROLL
      for (int n = 2; n < 4; ++n) {
        const int m = Gas::field + n - 1;
        w[n] = mul_add(-normal * response, outer[m], outer[n]);
        w[m] = mul_add(side.swept * response, outer[m], outer[m]);
      }
      root = fast_sqrt_ratio(w[0], 1);
    }
  };
};

}  // namespace meshpack::fluid
