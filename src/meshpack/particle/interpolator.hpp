#pragma once

#include <meshpack/field/pack.hpp>
#include <meshpack/particle/cloud.hpp>
#include <meshpack/particle/particle_pack.hpp>

namespace meshpack {
namespace detail {

/// Throws unless the pack has these variables, and they are cell-centred.
void check_interpolated(const Pack& pack, int first, int count);

}  // namespace detail

/// Reads N consecutive variables of a pack at any position. Make it on the host and capture it by
/// value; it goes stale with the pack. The ghost cells must be filled, edges and corners too. A
/// sparse field reads as zero where it has no storage.
template <int N, Cloud Shape = Cloud::in_cell>
class Interpolator {
 public:
  explicit Interpolator(const Pack& pack, int first = 0) : pack_(pack), first_(first) {
    detail::check_interpolated(pack, first, N);
  }

  MESHPACK_INLINE Vec<N> operator()(const Particle& particle) const {
    return (*this)(particle.block(), particle.position());
  }

  /// From one block's data. A position whose cloud would pass the ghost cells gets the values of
  /// the nearest one whose cloud does not.
  MESHPACK_INLINE Vec<N> operator()(int block, const Vec<3>& x) const {
    constexpr int width = static_cast<int>(Shape);
    const BlockGeometry& geometry = pack_.geometry(block);
    const BlockShape& shape = pack_.shape();
    Vec<3, Vec<width>> weights{};
    Index3 steps{};  // along an inactive axis, the one cell is read again with no weight
    int corner = 0;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      weights[axis][0] = 1;
      if (!shape.active(axis)) continue;
      const int last = shape.padded().upper[axis] - width;
      const Real unbounded = place_along(geometry, axis, last, x[axis]);
      const Real place = min(max(unbounded, Real(0)), Real(last + 1));  // a NaN becomes 0
      const int lowest = min(static_cast<int>(place), last);
      weights[axis] = detail::cloud_weights<Shape>(place - lowest);
      steps[axis] = pack_.strides()[axis];
      corner += lowest * steps[axis];
    }

    Vec<N> values{};
    MESHPACK_UNROLL
    for (int variable = 0; variable < N; ++variable) {
      if (!pack_.allocated(block, first_ + variable)) continue;
      const Real* const data = pack_.data(block, first_ + variable) + corner;
      MESHPACK_UNROLL
      for (int row = 0; row < width * width; ++row) {
        const int j = row % width, k = row / width;
        Vec<width> cells;
        MESHPACK_UNROLL
        for (int i = 0; i < width; ++i) {
          const int offset = dot(steps, Index3{i, j, k});
          if constexpr (detail::file_is_checked) {
            detail::check_element(pack_.records(detail::Internal{}),
                                  {block, shape.padded()[corner + offset]}, first_ + variable,
                                  detail::Access::read);
          }
          cells[i] = data[offset];
        }
        values[variable] += weights[2][k] * weights[1][j] * dot(weights[0], cells);
      }
    }
    return values;
  }

 private:
  /// The index of the lowest cell that a cloud touches, plus its phase.
  MESHPACK_INLINE static Real place_along(const BlockGeometry& block, int axis, int last, Real x) {
    if (block.uniform()) {
      return (x - block.middle[axis]) * block.inverse_spacing[axis] -
             (block.first_face[axis] + Real(0.5) * (static_cast<int>(Shape) - 1));
    }
    // Where the cloud moves on by a cell.
    const int column = Shape == Cloud::in_cell ? detail::column::centroid : detail::column::face;
    const Real* const knots =
        detail::column_of(block, axis, column) + int{Shape == Cloud::triangular};
    const int lowest = detail::count_up_to(knots + 1, last, x);
    return lowest + (x - knots[lowest]) / (knots[lowest + 1] - knots[lowest]);
  }

  Pack pack_;
  int first_;
};

}  // namespace meshpack
