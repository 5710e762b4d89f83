#pragma once

#include <climits>

#include <meshpack/exchange/level_operators.hpp>
#include <meshpack/exec/fast_math.hpp>

namespace meshpack {

namespace detail {

/// `a / b` for a `b` that is not negative, with no scale of its own: 0 / 0 is 0, and 1 / 0 is huge.
MESHPACK_INLINE Real ratio_of_sizes(Real a, Real b) {
  return fast_divide(a, max(Real{Kokkos::Experimental::norm_min_v<Real>}, b));
}

}  // namespace detail

/// What an indicator sees of one cell: a quantity there and in the six neighbours, and the place.
struct Neighbors : Cross<Real> {
  Vec<3> position;
  Vec<3> spacing;  ///< the cell's lengths
  Real time;
  Index3 active{1, 1, 1};  ///< 0 along an inactive axis
};

/// The largest halved central difference along an axis, over the magnitude of the value.
struct FirstDerivative {
  MESHPACK_INLINE Real operator()(const Neighbors& q) const {
    Real largest = 0;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      largest = max(largest, Kokkos::abs(q.upper[axis] - q.lower[axis]));
    return Real(0.5) * detail::ratio_of_sizes(largest, Kokkos::abs(q.center));
  }
};

/// How far the value is from the mean of its two neighbours along an axis, relative to both.
struct SecondDerivative {
  MESHPACK_INLINE Real operator()(const Neighbors& q) const {
    Real largest = 0;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Real mean = Real(0.5) * (q.upper[axis] + q.lower[axis]);
      largest = max(largest, detail::ratio_of_sizes(Kokkos::abs(mean - q.center),
                                                    Kokkos::abs(mean) + Kokkos::abs(q.center)));
    }
    return largest;
  }
};

/// The estimator of Löhner (1987), without mixed derivatives: second differences over first ones.
/// It lies between 0 and 1, whatever the quantity's scale. Ripples under `filter` times the value
/// do not count.
struct Lohner {
  Real filter = Real(0.01);

  MESHPACK_INLINE Real operator()(const Neighbors& q) const {
    using Kokkos::abs;
    Vec<3> second;
    Vec<3> first;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Real above = q.upper[axis] - q.center;
      const Real below = q.center - q.lower[axis];
      const Real size = abs(q.upper[axis]) + abs(q.lower[axis]) + 2 * abs(q.center);
      second[axis] = above - below;
      first[axis] = q.active[axis] != 0 ? abs(above) + abs(below) + filter * size : 0;
    }
    // Scaled, so that no square overflows or vanishes.
    const Real scale = detail::ratio_of_sizes(1, max(first[0], max(first[1], first[2])));
    second = scale * second;
    first = scale * first;
    return Kokkos::sqrt(detail::ratio_of_sizes(dot(second, second), dot(first, first)));
  }
};

/// A block wishes to refine if an indicator exceeds `refine` in any cell and its level is below
/// `max_level`; to coarsen if the indicator is under `coarsen` in every cell.
struct Thresholds {
  Real refine = 0.5;
  Real coarsen = 0.05;
  int max_level = INT_MAX;
};

}  // namespace meshpack
