#pragma once

#include <string>

#include <meshpack/driver.hpp>

#include "ideal_gas.hpp"

// Passive scalars, as every fluid program has them.

namespace hydro {

inline int read_scalars(mp::Deck& deck) {
  const int count = deck.get_or(
      "hydro/nscalars", 0, "passive scalars; even ones mark a part of the gas, odd ones the rest");
  deck.require("hydro/nscalars", count >= 0 && count <= 1000, "must be from 0 to 1000");
  return count;
}

template <class Marker>
struct Dyes {
  Marker marker;

  MESHPACK_INLINE Real operator()(const mp::Vec<3>& x, int scalar) const {
    const Real marked = marker(x);
    return scalar % 2 == 0 ? marked : 1 - marked;
  }
};

/// `marker(x)` is the fraction of the gas that a problem marks. Call it after setting the gas.
template <class Marker>
void dye(mp::Simulation& sim, const mp::Field& cons, const Marker& marker) {
  sim.initialize_scalars(cons, Dyes<Marker>{marker});
}

struct ScalarDensity {
  mp::Pack cons;
  int component;

  MESHPACK_INLINE Real operator()(const mp::Cell& cell) const { return cons(cell, component); }
};

/// Their masses, under Athena++'s headings.
inline void add_scalar_history(mp::Simulation& sim, const mp::Field& cons) {
  for (int n = 0; n < cons.properties().scalars; ++n) {
    sim.add_history(std::to_string(n) + "-scalar", [&sim, cons, n] {
      const mp::Pack pack = sim.fields().pack(sim.stream(), cons);
      return mp::integral_over_cells(sim.stream(), "a scalar's mass", pack,
                                     ScalarDensity{pack, cons.properties().components + n});
    });
  }
}

}  // namespace hydro
