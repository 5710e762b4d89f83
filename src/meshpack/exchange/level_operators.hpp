#pragma once

#include <concepts>
#include <type_traits>

#include <meshpack/exchange/level_stencil.hpp>
#include <meshpack/exchange/polynomial_operators.hpp>

namespace meshpack {
namespace detail {

/// The one of less magnitude, or zero if their signs differ.
MESHPACK_INLINE Real minmod(Real a, Real b) {
  return max(min(a, b), Real(0)) + min(max(a, b), Real(0));
}

}  // namespace detail

/// A cell's value and its six neighbours'. Along an inactive axis they repeat the centre.
template <class T>
struct Cross {
  T center;
  Vec<3, T> lower;
  Vec<3, T> upper;
};

/// The eight fine cells of a coarse one; bit `axis` of the index says "upper half". Along an
/// inactive axis, a restriction sees the lower half twice, and a prolongation's upper half is
/// unused.
template <class State>
using Children = Vec<8, State>;

/// The default restriction: the mean, added up so that it is symmetric under mirrors and x1 <-> x2.
struct MeanRestriction {
  using State = Vec<1>;

  template <class T>
  MESHPACK_INLINE T operator()(const Children<T>& c) const {
    return Real(0.125) * (((c[0] + c[3]) + (c[1] + c[2])) + ((c[4] + c[7]) + (c[5] + c[6])));
  }
};

/// The default prolongation: linear with minmod slopes. It conserves, is exact for linear data, and
/// makes no new extremum.
struct MinmodProlongation {
  using State = Vec<1>;

  template <int N>
  MESHPACK_INLINE Children<Vec<N>> operator()(const Cross<Vec<N>>& coarse) const {
    Children<Vec<N>> children;
    MESHPACK_UNROLL
    for (int n = 0; n < N; ++n) {
      Vec<3> quarter;
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const Real below = coarse.center[n] - coarse.lower[axis][n];
        const Real above = coarse.upper[axis][n] - coarse.center[n];
        quarter[axis] = Real(0.25) * detail::minmod(below, above);
      }
      MESHPACK_UNROLL
      for (int child = 0; child < 8; ++child) {
        children[child][n] =
            coarse.center[n] +
            (((child & 1 ? quarter[0] : -quarter[0]) + (child & 2 ? quarter[1] : -quarter[1])) +
             (child & 4 ? quarter[2] : -quarter[2]));
      }
    }
    return children;
  }
};

/// Linear with central slopes and no limiter, for cell fields. It conserves, is exact for linear
/// data, and is linear in the data, as multigrid needs.
struct LinearProlongation {
  using State = Vec<1>;

  MESHPACK_INLINE Children<State> operator()(const Cross<State>& coarse) const {
    const Vec<3, State> rise = coarse.upper - coarse.lower;
    Children<State> children;
    MESHPACK_UNROLL
    for (int child = 0; child < 8; ++child) {
      children[child] =
          coarse.center +
          Real(0.125) * (((child & 1 ? rise[0] : -rise[0]) + (child & 2 ? rise[1] : -rise[1])) +
                         (child & 4 ? rise[2] : -rise[2]));
    }
    return children;
  }
};

namespace detail {

template <class Operator, class Result>
concept ReadsStencil =
    requires(const Operator& level_operator, const LevelStencil<typename Operator::State>& values) {
      typename std::integral_constant<int, Operator::radius>;
      requires Operator::radius >= 0;
      { level_operator(values) } -> std::same_as<Result>;
    };

template <class Operator>
concept RestrictsChildren =
    requires(const Operator& restrict_cells, const Children<typename Operator::State>& fine) {
      { restrict_cells(fine) } -> std::same_as<typename Operator::State>;
    };

template <class Operator>
concept ProlongsCross =
    requires(const Operator& prolong, const Cross<typename Operator::State>& coarse) {
      { prolong(coarse) } -> std::same_as<Children<typename Operator::State>>;
    };

}  // namespace detail

/// Operators work on `State`, a Vec of all of a field's components; a Vec<1> is applied to each.
/// A restriction returns a State from its `Children<State>`; or it has a `static constexpr int
/// radius`, and reads a `LevelStencil<State>`. See docs/levels.md.
template <class Operator>
concept Restriction =
    std::derived_from<Operator, detail::PolynomialRestriction> ||
    detail::ReadsStencil<Operator, typename Operator::State> || detail::RestrictsChildren<Operator>;

/// A prolongation returns `Children<State>` from a `Cross<State>`; or it has a `radius`, and reads
/// a `LevelStencil<State>`.
template <class Operator>
concept Prolongation = std::derived_from<Operator, detail::PolynomialProlongation> ||
                       detail::ReadsStencil<Operator, Children<typename Operator::State>> ||
                       detail::ProlongsCross<Operator>;

}  // namespace meshpack
