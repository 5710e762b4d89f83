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
  Vec<3> spacing;
  Real time;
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

/// A block wishes to refine if an indicator exceeds `refine` in any cell and its level is below
/// `max_level`; to coarsen if the indicator is under `coarsen` in every cell.
struct Thresholds {
  Real refine = 0.5;
  Real coarsen = 0.05;
  int max_level = INT_MAX;
};

}  // namespace meshpack
