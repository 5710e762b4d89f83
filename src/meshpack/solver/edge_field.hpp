#pragma once

#include <meshpack/exec/fast_math.hpp>
#include <meshpack/mesh/block_shape.hpp>

// The electric field on edges, from the fluxes through the faces around them.
//
// `induction(axis, offset, n)` is the flux of component n of the magnetic field through the lower
// face of the cell at that offset, and `cell_field(along, offset)` the electric field in that cell.
// What they return along an inactive axis, where `active` is zero, is ignored.

namespace meshpack::detail {

/// No flux moves the normal field, so that place of the induction gets the face's *upwind weight*:
/// the sign of the flow, which fades to zero below a thousandth of `fast_flow`, the mass flux at
/// the signal speed. The bare sign would let rounding errors in a fluid at rest choose the upwind
/// side.
MESHPACK_INLINE Real upwind_weight(Real mass_flux, Real fast_flow) {
  const Real slow_flow = max(fast_flow / 1024, Kokkos::Experimental::norm_min_v<Real>);
  const Real ratio = min<Real>(max<Real>(fast_divide(mass_flux, slow_flow), -1), 1);
  return ratio * Kokkos::abs(ratio);
}

/// The value on the side that the flow comes from; with a weight of zero, the mean.
MESHPACK_INLINE Real upwind(Real weight, Real below, Real above) {
  return Real(0.5) * mul_add(weight, below - above, below + above);
}

/// The electric field on the four faces around a cell's lower edge.
struct FieldOnFaces {
  int a;  ///< the axes across the edge
  int b;
  Vec<2> on_a;  ///< on the faces normal to a, below and above the edge along b
  Vec<2> on_b;

  /// From the three components of the induction that start at `first`.
  template <class Induction>
  MESHPACK_INLINE FieldOnFaces(int along, const Induction& induction, int first)
      : a((along + 1) % 3), b((along + 2) % 3) {
    MESHPACK_UNROLL
    for (int side = 0; side < 2; ++side) {
      on_a[side] = -induction(a, (side - 1) * static_cast<Axis>(b), first + b);
      on_b[side] = induction(b, (side - 1) * static_cast<Axis>(a), first + a);
    }
  }

  /// The mean of the faces' estimates or, where only one of them exists, its own field.
  MESHPACK_INLINE Real combined(const Index3& active, const Vec<2>& from_a,
                                const Vec<2>& from_b) const {
    const Real mean = Real(0.25) * ((from_a[0] + from_a[1]) + (from_b[0] + from_b[1]));
    const bool has_a = dot(active, 1 * static_cast<Axis>(a)) > 0;
    const bool has_b = dot(active, 1 * static_cast<Axis>(b)) > 0;
    return has_a && has_b ? mean : has_a ? on_a[1] : has_b ? on_b[1] : 0;
  }
};

/// The ideal part, upwinded with the flow as in Gardiner and Stone (2005), equations 41 and 50, so
/// that a plane wave gets the flux of the one-dimensional scheme.
template <class Induction, class CellField>
MESHPACK_INLINE Real edge_field(const Index3& active, int along, const Induction& induction,
                                const CellField& cell_field) {
  const FieldOnFaces faces(along, induction, 0);
  const auto a = static_cast<Axis>(faces.a);
  const auto b = static_cast<Axis>(faces.b);
  Real inside[2][2];  // by side along a, then along b
  MESHPACK_UNROLL
  for (int n = 0; n < 4; ++n)
    inside[n / 2][n % 2] = cell_field(along, (n / 2 - 1) * a + (n % 2 - 1) * b);
  Vec<2> from_a;
  Vec<2> from_b;
  MESHPACK_UNROLL
  for (int side = 0; side < 2; ++side) {
    from_a[side] =
        faces.on_a[side] + upwind(induction(a, (side - 1) * b, a), faces.on_b[0] - inside[0][side],
                                  faces.on_b[1] - inside[1][side]);
    from_b[side] =
        faces.on_b[side] + upwind(induction(b, (side - 1) * a, b), faces.on_a[0] - inside[side][0],
                                  faces.on_a[1] - inside[side][1]);
  }
  return faces.combined(active, from_a, from_b);
}

/// The diffusive part, whose induction follows the ideal one. No cell has it, so it is a plain
/// mean.
template <class Induction>
MESHPACK_INLINE Real diffusive_edge_field(const Index3& active, int along,
                                          const Induction& induction) {
  const FieldOnFaces faces(along, induction, 3);
  return faces.combined(active, faces.on_a, faces.on_b);
}

}  // namespace meshpack::detail
