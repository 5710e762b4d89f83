#pragma once

#include <meshpack/exchange/level_operators.hpp>
#include <meshpack/exec/fast_math.hpp>
#include <meshpack/solver/law.hpp>

// Every formula here is free of branches, and gives mirrored bits for mirrored data.

namespace meshpack::detail {

/// A cell's values at its two faces along an axis.
template <class T>
struct Edges {
  T lower;
  T upper;
};

struct PiecewiseConstant {
  static constexpr int radius = 0;

  MESHPACK_INLINE static Edges<Real> edges(const Vec<1>& w) { return {w[0], w[0]}; }
};

struct PiecewiseLinear {
  static constexpr int radius = 1;

  MESHPACK_INLINE static Edges<Real> edges(const Vec<3>& w) {
    const Real below = w[1] - w[0];
    const Real above = w[2] - w[1];
    const Real product = below * above;
    const Real quotient = fast_divide(product, below + above);
    const Real half_slope = product > 0 ? quotient : 0;
    return {w[1] - half_slope, w[1] + half_slope};
  }
};

/// Colella and Sekora (2008): monotone at discontinuities, and it keeps smooth extrema.
struct PiecewiseParabolic {
  static constexpr int radius = 2;

  MESHPACK_INLINE static Edges<Real> edges(const Vec<5>& w) {
    const Real center = w[2];
    const Real bend_below = (w[0] + w[2]) - 2 * w[1];
    const Real bend = (w[1] + w[3]) - 2 * w[2];
    const Real bend_above = (w[2] + w[4]) - 2 * w[3];
    const Real down = center - face(w[1], w[2], bend_below, bend);
    const Real up = face(w[2], w[3], bend, bend_above) - center;

    const Real own_bend = 6 * (up - down);
    const Real allowed = minmod(own_bend, slack * minmod(bend, minmod(bend_below, bend_above)));
    const Real quotient = fast_divide(allowed, own_bend);
    const Real ratio = Kokkos::abs(own_bend) > least_divisor ? quotient : 0;
    const bool extremum = min(down * up, (center - w[1]) * (w[3] - center)) <= 0;
    const Real monotone_down = minmod(down, 2 * up);
    const Real monotone_up = minmod(up, 2 * down);
    return {center - (extremum ? ratio * down : monotone_down),
            center + (extremum ? ratio * up : monotone_up)};
  }

 private:
  static constexpr Real slack = 1.25;
  static constexpr Real least_divisor = Kokkos::Experimental::norm_min_v<Real>;

  /// The fourth-order value between two cells, flattened if it is an extremum that is not smooth.
  MESHPACK_INLINE static Real face(Real a, Real b, Real bend_a, Real bend_b) {
    const Real bend = Real(0.5) * (bend_a + bend_b);
    const Real limited = minmod(bend, slack * minmod(bend_a, bend_b));
    const bool extremum = Kokkos::abs(bend) > 3 * Kokkos::abs(b - a);
    return Real(0.5) * (a + b) - (extremum ? limited : bend) * Real(1.0 / 6);
  }
};

/// The edges of the middle one of `2 * Method::radius + 1` primitive states.
template <class Method, class Law>
MESHPACK_INLINE Edges<typename Law::State> reconstruct(const Law& law,
                                                       const typename Law::State* cells) {
  using State = typename Law::State;
  constexpr int width = 2 * Method::radius + 1;
  Edges<State> result;
  MESHPACK_UNROLL
  for (int n = 0; n < State::size; ++n) {
    Vec<width> values;
    MESHPACK_UNROLL
    for (int cell = 0; cell < width; ++cell) values[cell] = cells[cell][n];
    const Edges<Real> edges = Method::edges(values);
    result.lower[n] = edges.lower;
    result.upper[n] = edges.upper;
  }
  // Only a parabola can leave the range of the cells' own values.
  if constexpr (Method::radius > 1 && HasAdmissible<Law>) {
    const bool lower_is_fine = law.admissible(result.lower);
    const bool upper_is_fine = law.admissible(result.upper);
    const bool fine = lower_is_fine && upper_is_fine;
    result.lower = select(fine, result.lower, cells[Method::radius]);
    result.upper = select(fine, result.upper, cells[Method::radius]);
  }
  return result;
}

/// The states on the two sides of the face below the cell `primitive(0)`; `primitive(n)` is n cells
/// further on.
template <class Method, class Law, class Primitive>
MESHPACK_INLINE Edges<typename Law::State> states_at_face(const Law& law,
                                                          const Primitive& primitive) {
  constexpr int depth = Method::radius + 1;
  typename Law::State cells[2 * depth];
  MESHPACK_UNROLL
  for (int n = 0; n < 2 * depth; ++n) cells[n] = primitive(n - depth);
  return {reconstruct<Method>(law, cells).upper, reconstruct<Method>(law, cells + 1).lower};
}

}  // namespace meshpack::detail
