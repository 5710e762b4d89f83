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
    if (has_potential) {
      const Real own = at.auxiliary(0);
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        below[axis] +=
            at.inverse_distance(axis, 0) * (at.auxiliary(0, -1 * static_cast<Axis>(axis)) - own);
        above[axis] +=
            at.inverse_distance(axis, 1) * (own - at.auxiliary(0, 1 * static_cast<Axis>(axis)));
      }
    }
    Vec<4> gain;
    Vec<3> work;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      gain[axis] = Real(0.5) * w[0] * (below[axis] + above[axis]);
      // The volume between two centroids, over the cell's.
      const auto share = [&](int side) {
        if constexpr (!Curved) return Real(1);
        const Real area = at.area_per_volume(axis, side);
        const Real quotient = fast_divide(area, at.inverse_distance(axis, side));
        return area > 0 ? quotient : 0;
      };
      work[axis] = Real(0.5) * (share(0) * mass.lower[axis] * below[axis] +
                                share(1) * mass.upper[axis] * above[axis]);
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
