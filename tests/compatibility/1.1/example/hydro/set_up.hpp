#pragma once

#include <optional>
#include <string>

#include <meshpack/fluid.hpp>

// What several problems read and do alike.

namespace hydro {

namespace mp = meshpack;
using mp::Real;
using mp::fluid::Gas;
using mp::fluid::Primitive;

inline Real read_positive(mp::Deck& deck, const std::string& key, std::optional<Real> fallback,
                          const char* help) {
  const Real value = fallback ? deck.get_or(key, *fallback, help) : deck.get<Real>(key, help);
  deck.require(key, value > 0, "must be positive");
  return value;
}

inline void require_a_plane(mp::Simulation& sim) {
  sim.deck().require("job/problem_id", sim.domain().active(0) && sim.domain().active(1),
                     "needs more than one cell along x1 and x2");
}

inline void require_an_energy(const Gas& gas) {
  gas.simulation().deck().require("hydro/eos", gas.converter().has_energy(),
                                  "this problem needs an adiabatic gas");
}

/// Its strength; zero if the gas can have none.
inline Real read_field(const Gas& gas, const std::string& block) {
  if (!gas.faces()) return 0;
  return gas.simulation().deck().get_or<Real>(block + "b0", 0, "the strength of the field");
}

/// The state on side "l" or "r" of a shock tube.
inline Primitive read_side(mp::Deck& deck, const std::string& block, const std::string& side,
                           Real default_density, Real default_pressure) {
  return {read_positive(deck, block + "rho_" + side, default_density, "density"),
          {deck.get_or<Real>(block + "u_" + side, 0, "velocity"), 0, 0},
          read_positive(deck, block + "pres_" + side, default_pressure, "pressure")};
}

template <class Marker>
struct Dyes {
  Marker marker;

  MESHPACK_INLINE Real operator()(const mp::Vec<3>& x, int scalar) const {
    const Real marked = marker(x);
    return scalar % 2 == 0 ? marked : 1 - marked;
  }
};

/// Even scalars get `marker(x)`, the fraction of the gas that a problem marks; odd ones the rest.
template <class Marker>
void dye(const Gas& gas, const Marker& marker) {
  gas.initialize_scalars(Dyes<Marker>{marker});
}

struct Tube {
  Real split;
  Primitive left;
  Primitive right;

  MESHPACK_INLINE Primitive operator()(const mp::Vec<3>& x) const {
    return x[0] < split ? left : right;
  }
};

struct LeftOf {
  Real split;

  MESHPACK_INLINE bool operator()(const mp::Vec<3>& x) const { return x[0] < split; }
};

/// Two states that meet at the block's `x_discont`.
inline void set_up_tube(const Gas& gas, const std::string& block, const Primitive& left,
                        const Primitive& right) {
  mp::Simulation& sim = gas.simulation();
  const Real middle = (sim.domain().lower[0] + sim.domain().upper[0]) / 2;
  const Real split = sim.deck().get_or(block + "x_discont", middle,
                                       "where the states meet; by default the middle");
  gas.initialize(Tube{split, left, right});
  dye(gas, LeftOf{split});
}

}  // namespace hydro
