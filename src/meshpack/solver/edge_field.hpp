#pragma once

#include <meshpack/mesh/block_shape.hpp>
#include <meshpack/solver/law.hpp>

namespace meshpack::detail {

/// The value on the side that a flow comes from; with no flow, the mean.
MESHPACK_INLINE Real upwind(Real flow, Real below, Real above) {
  const Real mean = Real(0.5) * (below + above);
  return flow > 0 ? below : flow < 0 ? above : mean;
}

/// The electric field on a cell's lower edge along an axis, upwinded with the flow as in Gardiner
/// and Stone (2005), so that a plane wave gets the flux of the one-dimensional scheme.
///
/// `flux(axis, offset, n)` is component n of the flux through the lower face of the cell at that
/// offset, and `center(offset)` is the electric field's component in that cell. What they return
/// for faces and offsets along an inactive axis, where `active` is zero, is ignored.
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
    from_a[side] = on_a[side] + upwind(flux(a, (side - 1) * static_cast<Axis>(b), 0),
                                       on_b[0] - inside[0][side], on_b[1] - inside[1][side]);
    from_b[side] = on_b[side] + upwind(flux(b, (side - 1) * static_cast<Axis>(a), 0),
                                       on_a[0] - inside[side][0], on_a[1] - inside[side][1]);
  }
  const Real mean = Real(0.25) * ((from_a[0] + from_a[1]) + (from_b[0] + from_b[1]));
  const bool has_a = dot(active, 1 * static_cast<Axis>(a)) > 0;
  const bool has_b = dot(active, 1 * static_cast<Axis>(b)) > 0;
  return has_a && has_b ? mean : has_a ? on_a[1] : has_b ? on_b[1] : 0;
}

}  // namespace meshpack::detail
