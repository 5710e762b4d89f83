#pragma once

#include <meshpack/exec/fast_math.hpp>
#include <meshpack/mesh/block_shape.hpp>
#include <meshpack/solver/law.hpp>

namespace meshpack::detail {

/// A law's flux. No flux moves a magnetized law's normal field, so that place gets the face's
/// *drift*: the sign of the flow, which fades to zero below a thousandth of the signal speed. The
/// bare sign would let rounding errors in a fluid at rest choose the upwind side.
template <class Law, class State>
MESHPACK_INLINE State flux_with_drift(const Law& law, int axis, const State& left,
                                      const State& right) {
  State flux = law.flux(axis, left, right);
  if constexpr (MagnetizedLaw<Law>) {
    const Real fast_flow = min<Real>(Kokkos::abs(left[0] * law.max_speed(axis, left)),
                                     Kokkos::abs(right[0] * law.max_speed(axis, right)));
    const Real slow_flow = max(fast_flow / 1024, Kokkos::Experimental::norm_min_v<Real>);
    const Real ratio = min<Real>(max<Real>(fast_divide(flux[0], slow_flow), -1), 1);
    MESHPACK_UNROLL
    for (int n = 0; n < 3; ++n) {
      Real& normal = flux[Law::magnetic_field + n];
      normal = n == axis ? ratio * Kokkos::abs(ratio) : normal;
    }
  }
  return flux;
}

/// The value on the side that a drift comes from; with no drift, the mean.
MESHPACK_INLINE Real upwind(Real drift, Real below, Real above) {
  return Real(0.5) * mul_add(drift, below - above, below + above);
}

/// The electric field on a cell's lower edge along an axis, upwinded with the flow as in Gardiner
/// and Stone (2005), so that a plane wave gets the flux of the one-dimensional scheme.
///
/// `flux(axis, offset, n)` is component n of `flux_with_drift` on the lower face of the cell at
/// that offset, and `center(offset)` is the electric field's component in that cell. What they
/// return for faces and offsets along an inactive axis, where `active` is zero, is ignored.
template <class Law, class Flux, class Center>
MESHPACK_INLINE Real edge_field(const Index3& active, int along, const Flux& flux,
                                const Center& center) {
  const int a = (along + 1) % 3;
  const int b = (along + 2) % 3;
  Real on_a[2];  // on the faces normal to a, below and above the edge along b
  Real on_b[2];
  Real inside[2][2];  // by side along a, then along b
  MESHPACK_UNROLL
  for (int side = 0; side < 2; ++side) {
    const Index3 along_a = (side - 1) * static_cast<Axis>(a);
    on_a[side] = -flux(a, (side - 1) * static_cast<Axis>(b), Law::magnetic_field + b);
    on_b[side] = flux(b, along_a, Law::magnetic_field + a);
    inside[side][0] = center(along_a - 1 * static_cast<Axis>(b));
    inside[side][1] = center(along_a);
  }
  Real from_a[2];  // each face's estimate
  Real from_b[2];
  MESHPACK_UNROLL
  for (int side = 0; side < 2; ++side) {
    from_a[side] =
        on_a[side] + upwind(flux(a, (side - 1) * static_cast<Axis>(b), Law::magnetic_field + a),
                            on_b[0] - inside[0][side], on_b[1] - inside[1][side]);
    from_b[side] =
        on_b[side] + upwind(flux(b, (side - 1) * static_cast<Axis>(a), Law::magnetic_field + b),
                            on_a[0] - inside[side][0], on_a[1] - inside[side][1]);
  }
  const Real mean = Real(0.25) * ((from_a[0] + from_a[1]) + (from_b[0] + from_b[1]));
  const bool has_a = dot(active, 1 * static_cast<Axis>(a)) > 0;
  const bool has_b = dot(active, 1 * static_cast<Axis>(b)) > 0;
  return has_a && has_b ? mean : has_a ? on_a[1] : has_b ? on_b[1] : 0;
}

}  // namespace meshpack::detail
