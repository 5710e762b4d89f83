#pragma once

#include <meshpack/exec/fast_math.hpp>
#include <meshpack/field/pack.hpp>

// All that the numerics know of a block's widths, areas and volumes.

namespace meshpack::detail {

/// On a uniform Cartesian mesh they are the same in every cell.
class CartesianMetric {
 public:
  static constexpr bool curved = false;

  MESHPACK_INLINE CartesianMetric(const Pack& pack, int block)
      : inverse_(pack.geometry(block).inverse_spacing) {
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      inverse_[axis] = pack.shape().active(axis) ? inverse_[axis] : 0;
  }

  /// Of a cell; zero along an inactive axis.
  MESHPACK_INLINE Vec<3> inverse_widths(const Index3&) const {
    return {inverse_[0], inverse_[1], inverse_[2]};  // copying it whole keeps g++ from vectorising
  }
  /// Between the centres of neighbours, around a cell's lower face.
  MESHPACK_INLINE Vec<3> inverse_distances(const Index3& index, int) const {
    return inverse_widths(index);
  }

  /// Of `flux(axis, side)`, which goes through the lower face for side 0 and the upper for 1. The
  /// sum is (x1 + x2) + x3, so that swapping the first two changes no bit.
  template <class Flux>
  MESHPACK_INLINE auto divergence(const Index3&, const Flux& flux) const {
    const auto along = [&](int axis) { return inverse_[axis] * (flux(axis, 1) - flux(axis, 0)); };
    return (along(0) + along(1)) + along(2);
  }

 private:
  Vec<3> inverse_;
};

/// On any other mesh they come from the block's tables.
class CurvedMetric {
 public:
  static constexpr bool curved = true;

  MESHPACK_INLINE CurvedMetric(const Pack& pack, int block) : geometry_(pack.geometry(block)) {}

  MESHPACK_INLINE Real entry(int axis, int column, int index) const {
    return geometry_.entry(Internal{}, axis, column, index);
  }

  MESHPACK_INLINE Vec<3> inverse_widths(const Index3& index) const {
    Vec<3> inverse;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      inverse[axis] = entry(axis, column::inverse_width, index[axis]) *
                      geometry_.inverse_scale(Internal{}, axis, index);
    }
    return inverse;
  }
  MESHPACK_INLINE Vec<3> inverse_distances(const Index3& index, int normal) const {
    Vec<3> inverse;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      inverse[axis] = (axis == normal ? entry(axis, column::inverse_gap, index[axis])
                                      : 2 * entry(axis, column::inverse_span, index[axis])) *
                      geometry_.inverse_scale(Internal{}, axis, index, 1 << normal);
    }
    return inverse;
  }

  template <class Flux>
  MESHPACK_INLINE auto divergence(const Index3& index, const Flux& flux,
                                  column::Measure measure = column::plain) const {
    const int first = measure * int{column::measure_columns};
    const auto of = [&](int axis, int column) { return entry(axis, first + column, index[axis]); };
    const auto along = [&](int axis) {
      return of(axis, column::upper) * flux(axis, 1) - of(axis, column::lower) * flux(axis, 0);
    };
    // Nothing grows with x3, so its two faces are alike.
    const Real third =
        of(0, column::across + 1) * (of(1, column::across + 1) * of(2, column::lower));
    return (along(0) + of(0, column::across) * along(1)) + third * (flux(2, 1) - flux(2, 0));
  }

  /// The force on a unit of volume along x1 and x2 as the unit vectors turn, given `stress(a, b)`,
  /// the flux of momentum. Its factors are those of the divergence, so a uniform pressure cancels.
  /// The force along φ is part of the angular measure.
  template <class Stress>
  MESHPACK_INLINE Vec<2> turning_force(const Index3& index, const Stress& stress) const {
    const Real round = entry(0, column::curvature, index[0]);
    const Real spherical = entry(0, column::curvature + 1, index[0]);
    const Real cotangent = entry(1, column::upper, index[1]) - entry(1, column::lower, index[1]);
    const Real azimuthal = stress(2, 2);
    return {mul_add(round, stress(1, 1), spherical * azimuthal),
            spherical * mul_add(cotangent, azimuthal, -stress(0, 1))};
  }

 private:
  const BlockGeometry& geometry_;
};

/// Throws an InputError that names `what`, unless kernels for such meshes serve this one.
void check_meshes(Meshes meshes, const MeshSpec& spec, const std::string& what);

}  // namespace meshpack::detail
