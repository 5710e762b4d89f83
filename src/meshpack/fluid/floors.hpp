#pragma once

#include <string>

#include <meshpack/core.hpp>

namespace meshpack::fluid {

/// The least values that a stage may leave; one that is not positive is off.
struct Floors {
  Real density = 0;
  Real pressure = 0;
  Real pressure_per_density = 0;
};

namespace detail {

/// Which of the two is not positive, and which keys prevent that; empty if both are.
std::string diagnosis(Real density, Real pressure);

}  // namespace detail
}  // namespace meshpack::fluid
