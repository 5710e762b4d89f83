#pragma once

#include <meshpack/exchange/face_stencil.hpp>
#include <meshpack/field/pack.hpp>

namespace meshpack {
namespace detail {

struct Moment {
  Real time;
  Real dt;
};

/// A Coupling's auxiliary fields. Without any, the pack is another, and gives only the geometry.
struct Auxiliary {
  Pack pack;
  int variables = 0;
};

}  // namespace detail

/// Where and when a law's member is called: in a cell or, for a flux, on a face. What the member
/// does not read costs nothing.
class Context {
 public:
  /// `face` is the axis of the cell's lower face, or -1 for the cell itself.
  MESHPACK_INLINE Context(detail::Internal, const detail::Auxiliary& auxiliary,
                          const detail::Moment* moment, const Cell& cell, int face = -1,
                          bool curved = false)
      : auxiliary_(auxiliary), moment_(moment), cell_(cell), face_(face), curved_(curved) {}

  /// The middle of the cell or face. It does not wrap round at a periodic end.
  MESHPACK_INLINE Vec<3> position() const {
    const BlockGeometry& geometry = auxiliary_.pack.geometry(cell_.block);
    Vec<3> x;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      x[axis] = geometry.place(detail::Internal{}, curved_, axis, cell_.index[axis], axis == face_);
    return x;
  }
  /// The lengths of the cell; for a face, of the one above it.
  MESHPACK_INLINE Vec<3> spacing() const {
    const BlockGeometry& geometry = auxiliary_.pack.geometry(cell_.block);
    return curved_ ? geometry.widths(cell_.index) : geometry.spacing;
  }
  MESHPACK_INLINE Vec<3> inverse_spacing() const {
    if (curved_) return {1 / spacing()[0], 1 / spacing()[1], 1 / spacing()[2]};
    const Vec<3>& inverse = auxiliary_.pack.geometry(cell_.block).inverse_spacing;
    return {inverse[0], inverse[1], inverse[2]};  // copying it whole keeps g++ from vectorising
  }

  /// One over the distance from the cell's centroid to that of its lower neighbour along an active
  /// axis for side 0, and of its upper one for 1.
  MESHPACK_INLINE Real inverse_distance(int axis, int side) const {
    const BlockGeometry& geometry = auxiliary_.pack.geometry(cell_.block);
    if (!curved_) return geometry.inverse_spacing[axis];
    const detail::Internal tag{};
    return geometry.entry(tag, axis, detail::column::inverse_gap, cell_.index[axis] + side) *
           geometry.inverse_scale(tag, axis, cell_.index);
  }
  /// The area of that face over the cell's volume.
  MESHPACK_INLINE Real area_per_volume(int axis, int side) const {
    const BlockGeometry& geometry = auxiliary_.pack.geometry(cell_.block);
    return curved_ ? geometry.area_per_volume(detail::Internal{}, axis, side, cell_.index,
                                              detail::column::plain)
                   : geometry.inverse_spacing[axis];
  }

  /// The time of the state that the member is given.
  MESHPACK_INLINE Real time() const { return moment_->time; }
  /// The whole step, while a stage finds its fluxes and sources; at any other moment zero.
  MESHPACK_INLINE Real dt() const { return moment_->dt; }

  /// A variable of the Coupling's auxiliary fields, or NaN if there is no such one. On a face it is
  /// the mean of the two cells.
  MESHPACK_INLINE Real auxiliary(int variable) const {
    if (face_ < 0) return auxiliary(variable, {});
    return Real(0.5) *
           (auxiliary(variable, -1 * static_cast<Axis>(face_)) + auxiliary(variable, {}));
  }
  /// The same in a cell that is offset from this one, or from the one above this face. It must be
  /// within the ghosts; an offset along an inactive axis is ignored.
  MESHPACK_INLINE Real auxiliary(int variable, const Index3& offset) const {
    const Pack& pack = auxiliary_.pack;
    const bool known = variable >= 0 && variable < auxiliary_.variables;
    const Index3 active = pack.shape().refinement() - Index3{1, 1, 1};
    const Real value =
        detail::read_only(&pack(cell_ + detail::times(offset, active), known ? variable : 0));
    return known ? value : Kokkos::Experimental::quiet_NaN_v<Real>;
  }

 private:
  const detail::Auxiliary& auxiliary_;
  const detail::Moment* moment_;
  Cell cell_;
  int face_;
  bool curved_;
};

/// The fluxes of the first component through a cell's faces, as the stage uses them: corrected at
/// level interfaces, and zero along an inactive axis.
using MassFluxes = FaceValues<Vec<3>>;

}  // namespace meshpack
