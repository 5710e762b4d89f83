#pragma once

#include <meshpack/stiff.hpp>

namespace meshpack::test {

struct Robertson {
  using State = Vec<3>;

  MESHPACK_INLINE State rate(const State& y) const {
    const Real first = 1e4 * y[1] * y[2] - 0.04 * y[0];
    const Real third = 3e7 * y[1] * y[1];
    return {first, -first - third, third};
  }
};

struct RobertsonWithJacobian : Robertson {
  MESHPACK_INLINE Vec<3, State> jacobian(const State& y) const {
    const State first{-0.04, 1e4 * y[2], 1e4 * y[1]};
    const State third{0, 6e7 * y[1], 0};
    return {first, -first - third, third};
  }
};

/// dT/dt = -strength * T^exponent.
struct PowerLaw {
  using State = Vec<1>;
  Real strength;
  Real exponent;

  MESHPACK_INLINE State rate(const State& y) const {
    return {-strength * Kokkos::pow(y[0], exponent)};
  }
  Real exact(Real start, Real time) const {
    const Real power = 1 - exponent;
    return std::pow(std::pow(start, power) - power * strength * time, 1 / power);
  }
};

}  // namespace meshpack::test
