#pragma once

#include "riemann.hpp"

namespace hydro {

/// The least density and pressure that a stage may leave; one that is not positive is off.
struct Floors {
  Real least_density;
  Real least_pressure;
};

/// The Euler equations, as a meshpack::ConservationLaw.
template <class Riemann>
struct Euler {
  using State = hydro::State;
  IdealGas gas;
  Floors floors;

  MESHPACK_INLINE State to_primitive(const State& u) const { return gas.to_primitive(u); }

  MESHPACK_INLINE State flux(int axis, const State& left, const State& right) const {
    return turned(axis, Riemann::flux(gas, turned(axis, left), turned(axis, right)));
  }

  MESHPACK_INLINE Real max_speed(int axis, const State& w) const {
    // With a negative pressure too, a negative density would pass for a sound one.
    const Real speed = ::fabs(turned(axis, w)[velocity]) + gas.sound_speed(w);
    return w[density] > 0 ? speed : NAN;
  }

  MESHPACK_INLINE bool admissible(const State& w) const {
    return w[density] > 0 && w[pressure] > 0;
  }

  /// Leaves a state above the floors exactly as it is, and a NaN a NaN.
  MESHPACK_INLINE State repair(State u) const {
    if (floors.least_density > 0) u[density] = mp::max(floors.least_density, u[density]);
    if (floors.least_pressure > 0) {
      // In a very cold flow, rounding could lose a floor that is small beside the kinetic energy.
      const Real least = mp::mul_add(1 + 1e-15, kinetic_energy(u),
                                     gas.energy_per_pressure * floors.least_pressure);
      u[energy] = mp::max(least, u[energy]);
    }
    return u;
  }

 private:
  /// Swaps the first vector component with that of `axis`.
  MESHPACK_INLINE static State turned(int axis, const State& s) {
    return {s[0],
            axis == 0   ? s[1]
            : axis == 1 ? s[2]
                        : s[3],
            axis == 1 ? s[1] : s[2], axis == 2 ? s[1] : s[3], s[4]};
  }
};

}  // namespace hydro
