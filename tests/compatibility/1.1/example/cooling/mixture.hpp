#pragma once

#include <meshpack/fluid_laws.hpp>

namespace cooling {

namespace mp = meshpack;
using mp::Real;
using Gas = mp::fluid::Medium<mp::fluid::IdealGas>;

/// Molecules, atoms and ions.
using Species = mp::Vec<3>;
/// The density of each species, three momenta and the total energy. The gas's density is the sum of
/// the first three, so no limiter or interpolation can part the two.
using State = mp::Vec<7>;
inline constexpr int energy = 6;

MESHPACK_INLINE Species species_of(const State& s) { return {s[0], s[1], s[2]}; }
MESHPACK_INLINE Real total(const Species& species) { return species[0] + species[1] + species[2]; }

MESHPACK_INLINE Gas::State fluid_of(const State& s) {
  return {total(species_of(s)), s[3], s[4], s[5], s[6]};
}

/// The Euler equations for species that move together, as a meshpack::ConservationLaw. The
/// primitives are the fluid's five, then the mass fractions of atoms and ions.
struct Mixture {
  using State = cooling::State;
  mp::fluid::Law<Gas, mp::fluid::Hlle> euler;  // HLLC grows carbuncles on a radiative shock

  MESHPACK_INLINE State to_primitive(const State& u) const {
    const Gas::State w = euler.to_primitive(fluid_of(u));
    const Real volume = mp::fast_reciprocal(w[0]);
    return {w[0], w[1], w[2], w[3], w[4], u[1] * volume, u[2] * volume};
  }

  /// The mass that crosses a face has the composition of the side that it comes from.
  MESHPACK_INLINE State flux(int axis, const State& left, const State& right) const {
    const Gas::State f = euler.flux(axis, first_five(left), first_five(right));
    const State upwind = mp::select(f[0] >= 0, left, right);
    const Real atoms = f[0] * upwind[5];
    const Real ions = f[0] * upwind[6];
    return {f[0] - (atoms + ions), atoms, ions, f[1], f[2], f[3], f[4]};
  }

  MESHPACK_INLINE Real max_speed(int axis, const State& w) const {
    return euler.max_speed(axis, first_five(w));
  }
  MESHPACK_INLINE bool admissible(const State& w) const { return euler.admissible(first_five(w)); }

  /// The cooled shell is highly supersonic, so it needs the floor on the pressure.
  MESHPACK_INLINE State repair(State u) const {
    u[energy] = euler.repair(fluid_of(u))[4];
    return u;
  }

  std::string diagnose(const State& u) const { return euler.diagnose(fluid_of(u)); }

 private:
  MESHPACK_INLINE static Gas::State first_five(const State& w) {
    return {w[0], w[1], w[2], w[3], w[4]};
  }
};

}  // namespace cooling
