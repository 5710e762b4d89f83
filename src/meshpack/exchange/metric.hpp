#pragma once

#include <meshpack/field/pack.hpp>

namespace meshpack::detail {

/// All that the numerics know of a block's widths, areas and volumes. On a uniform Cartesian mesh
/// they are the same in every cell.
class CartesianMetric {
 public:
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

}  // namespace meshpack::detail
