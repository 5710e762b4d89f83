#pragma once

#include <meshpack/field.hpp>

namespace meshpack::fluid::detail {

/// Speeds a cell's gas up by `acceleration(cell)`, and leaves its thermal energy as it is.
template <class Acceleration>
struct Kick {
  Acceleration acceleration;
  Pack cons;
  bool has_energy;
  Real dt;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    const Vec<4> u = cons.load<4>(cell);
    const Real energy = has_energy ? cons(cell, 4) : 0;
    const Vec<3> change = dt * acceleration(cell);
    const Vec<3> before{u[1], u[2], u[3]};
    const Vec<3> after = before + u[0] * change;
    cons.store(cell, after, 1);
    if (has_energy) cons(cell, 4) = mul_add(0.5, dot(change, before + after), energy);
  }
};

}  // namespace meshpack::fluid::detail
