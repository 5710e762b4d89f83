#pragma once

#include <meshpack/solver.hpp>

namespace meshpack::fluid::detail {

/// Gravity, as a law feels it: a uniform acceleration, and a potential in the first auxiliary
/// field. Its work is that on the mass which crosses each face, so the energy in a static potential
/// is conserved.
struct GravitySource {
  bool is_on = false;
  bool has_potential = false;
  Vec<3> uniform{};
  /// 1 along an axis where the gas has a velocity but no flux.
  Vec<3> fluxless{};
  bool has_fluxless = false;

  /// The rates of the three momenta and the energy.
  template <bool Curved, class State>
  MESHPACK_INLINE Vec<4> rates(const State& w, const MassFluxes& mass, const Context& at) const {
    Vec<3> below = uniform;
    Vec<3> above = uniform;
    FaceValues<Vec<3>> drop{};  // of the potential, across each face
    if (has_potential) {
      const Real own = at.auxiliary(0);
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        drop.lower[axis] = at.auxiliary(0, -1 * static_cast<Axis>(axis)) - own;
        below[axis] += at.inverse_distance(axis, 0) * drop.lower[axis];
        drop.upper[axis] = own - at.auxiliary(0, 1 * static_cast<Axis>(axis));
        above[axis] += at.inverse_distance(axis, 1) * drop.upper[axis];
      }
    }
    Vec<4> gain;
    Vec<3> work;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      gain[axis] = Real(0.5) * w[0] * (below[axis] + above[axis]);
      // On a curved or stretched mesh, all pull along an active axis is in the potential.
      const Real lower = Curved ? at.area_per_volume(axis, 0) * drop.lower[axis] : below[axis];
      const Real upper = Curved ? at.area_per_volume(axis, 1) * drop.upper[axis] : above[axis];
      work[axis] = Real(0.5) * (mass.lower[axis] * lower + mass.upper[axis] * upper);
    }
    if (has_fluxless) {
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis) work[axis] += fluxless[axis] * w[1 + axis] * gain[axis];
    }
    gain[3] = (work[0] + work[1]) + work[2];
    return gain;
  }

  MESHPACK_INLINE Real potential(const Context& at) const {
    return (has_potential ? at.auxiliary(0) : 0) - dot(uniform, at.position());
  }
};

}  // namespace meshpack::fluid::detail
