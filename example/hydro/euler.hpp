#pragma once

#include "riemann.hpp"

namespace hydro {

/// The least density and pressure that a stage may leave; one that is not positive is off.
struct Floors {
  Real least_density;
  Real least_pressure;
};

/// The Euler equations, as a meshpack::ConservationLaw. Another `Gas` may add a vector to the
/// state.
template <class Riemann, class Gas = IdealGas>
struct Euler {
  using State = typename Gas::State;
  Gas gas;
  Floors floors;

  MESHPACK_INLINE State to_primitive(const State& u) const { return gas.to_primitive(u); }

  MESHPACK_INLINE State flux(int axis, const State& left, const State& right) const {
    return turned(axis, Riemann::flux(gas, turned(axis, left), turned(axis, right)));
  }

  MESHPACK_INLINE Real max_speed(int axis, const State& w) const {
    // With a negative pressure too, a negative density would pass for a sound one.
    const State along = turned(axis, w);
    const Real speed = ::fabs(along[velocity]) + gas.fastest_wave(along);
    return w[density] > 0 ? speed : NAN;
  }

  MESHPACK_INLINE bool admissible(const State& w) const {
    return w[density] > 0 && w[pressure] > 0;
  }

  /// Leaves a state above the floors exactly as it is, and a NaN a NaN.
  MESHPACK_INLINE State repair(State u) const {
    if (floors.least_density > 0) u[density] = mp::max(floors.least_density, u[density]);
    if (floors.least_pressure > 0)
      u[energy] = mp::max(gas.energy_at_pressure(u, floors.least_pressure), u[energy]);
    return u;
  }

 private:
  /// Swaps the first component of each vector with that of `axis`.
  MESHPACK_INLINE static State turned(int axis, const State& s) {
    State t = s;
    MESHPACK_UNROLL
    for (int n = 1; n < State::size; n += 4) {
      const Real x = s[n];
      const Real y = s[n + 1];
      const Real z = s[n + 2];
      t[n] = axis == 0 ? x : axis == 1 ? y : z;
      t[n + 1] = axis == 1 ? x : y;
      t[n + 2] = axis == 2 ? x : z;
    }
    return t;
  }
};

}  // namespace hydro
