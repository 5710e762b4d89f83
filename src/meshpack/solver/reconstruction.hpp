#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>

#include <meshpack/exchange/face_stencil.hpp>
#include <meshpack/exec/fast_math.hpp>

namespace meshpack {

/// Piecewise constant; linear with van Leer's limiter; parabolic with Colella and Sekora's; and the
/// fifth-order WENO-Z.
enum class Reconstruction { dc, plm, ppm, wenoz };

/// A reconstruction of your own, which runs on the device for one primitive component at a time.
///
///     static constexpr int radius;
///     FaceValues<Real> operator()(Vec<2 * radius + 1> cells) const;  // of the middle cell
template <class Method>
concept ReconstructionMethod =
    Method::radius >= 0 &&
    requires(const Method& method, const Vec<2 * Method::radius + 1>& cells) {
      { method(cells) } -> std::same_as<FaceValues<Real>>;
    };

/// A law with such a method, which then takes the place of its Scheme's `reconstruction`. Pass
/// `Reconstructed{law, method}` wherever a law goes. It needs `radius + 1` ghost layers.
template <class Law, ReconstructionMethod Method>
struct Reconstructed {
  Law law;
  Method method;
};
template <class Law, class Method>
Reconstructed(Law, Method) -> Reconstructed<Law, Method>;

namespace detail {

// Every formula here is free of branches, and gives mirrored bits for mirrored data. A method that
// is `bounded` stays within the range of its cells, and so needs no guard.

struct PiecewiseConstant {
  static constexpr int radius = 0;
  static constexpr bool bounded = true;

  MESHPACK_INLINE FaceValues<Real> operator()(const Vec<1>& w) const { return {w[0], w[0]}; }
};

struct PiecewiseLinear {
  static constexpr int radius = 1;
  static constexpr bool bounded = true;

  MESHPACK_INLINE FaceValues<Real> operator()(const Vec<3>& w) const {
    const Real below = w[1] - w[0];
    const Real above = w[2] - w[1];
    const Real product = below * above;
    const Real quotient = fast_divide(product, below + above);
    const Real half_slope = product > 0 ? quotient : 0;
    return {w[1] - half_slope, w[1] + half_slope};
  }
};

MESHPACK_INLINE Real smaller(Real a, Real b) { return Kokkos::abs(a) < Kokkos::abs(b) ? a : b; }

/// The least in magnitude of `value` and `scale` times each bound, or zero if any signs differ. A
/// CPU has instructions for min and max, while a GPU does best to compare the sign bits.
template <std::same_as<Real>... More>
MESHPACK_INLINE Real limited(Real value, Real scale, Real bound, More... more) {
#ifdef MESHPACK_DEVICE_CODE
  const auto signs = [](Real x) {
    if constexpr (MESHPACK_SINGLE_PRECISION) return Kokkos::bit_cast<int>(static_cast<float>(x));
    return static_cast<int>(Kokkos::bit_cast<std::int64_t>(double{x}) >> 32);
  };
  const int differences = ((signs(value) ^ signs(bound)) | ... | (signs(value) ^ signs(more)));
  ((bound = smaller(bound, more)), ...);
  const Real least = smaller(value, scale * bound);
  return differences < 0 ? 0 : least;
#else
  Real least = bound;
  Real most = bound;
  ((least = min(least, more), most = max(most, more)), ...);
  return max(min(value, max<Real>(scale * least, 0)), min<Real>(scale * most, 0));
#endif
}

/// Colella and Sekora (2008), section 2: monotone at discontinuities, and it keeps smooth extrema.
struct PiecewiseParabolic {
  static constexpr int radius = 2;

  MESHPACK_INLINE FaceValues<Real> operator()(const Vec<5>& w) const {
    const Vec<3> c = curvatures(w);
    return parabola(w, c, {face(w[1], w[2], c[0], c[1]), face(w[2], w[3], c[1], c[2])}, {2, 2});
  }

  /// Of the middle three cells.
  MESHPACK_INLINE static Vec<3> curvatures(const Vec<5>& w) {
    return {mul_add(-2, w[1], w[0] + w[2]), mul_add(-2, w[2], w[1] + w[3]),
            mul_add(-2, w[3], w[2] + w[4])};
  }

  /// Limits the values on its `faces`. In a monotone parabola, the change to each is at most
  /// `ratios` times that to the other.
  MESHPACK_INLINE static FaceValues<Real> parabola(const Vec<5>& w, const Vec<3>& curvature,
                                                   const FaceValues<Real>& faces,
                                                   const FaceValues<Real>& ratios) {
    const Real center = w[2];
    const Real down = center - faces.lower;
    const Real up = faces.upper - center;
    const Real own_curvature = 6 * (up - down);
    const Real quotient = fast_divide(
        limited(own_curvature, curvature_limit, curvature[1], curvature[0], curvature[2]),
        own_curvature);
    const Real ratio = Kokkos::abs(own_curvature) > least_divisor ? quotient : 0;
    const bool monotone = (down * up > 0) & ((center - w[1]) * (w[3] - center) > 0);
    const Real monotone_down = smaller(down, ratios.lower * up);
    const Real monotone_up = smaller(up, ratios.upper * down);
    return {center - (monotone ? monotone_down : ratio * down),
            center + (monotone ? monotone_up : ratio * up)};
  }

  /// The fourth-order value between two cells, flattened if it is an extremum that is not smooth.
  MESHPACK_INLINE static Real face(Real a, Real b, Real curvature_a, Real curvature_b) {
    const Real curvature_sum = curvature_a + curvature_b;
    const Real flattened = limited(curvature_sum, 2 * curvature_limit, curvature_a, curvature_b);
    const bool extremum = Kokkos::abs(curvature_sum) > 6 * Kokkos::abs(b - a);
    return mul_add(0.5, a + b, -((extremum ? flattened : curvature_sum) * Real(1.0 / 12)));
  }

 private:
  static constexpr Real curvature_limit = 1.25;
  static constexpr Real least_divisor = Kokkos::Experimental::norm_min_v<Real>;
};

/// Borges et al. (2008), with the power 2 that keeps the fifth order at extrema. The differences
/// are scaled to about 1, so that it has no scale of its own and no product leaves the range of a
/// Real; and the weights are multiplied by their common denominator, which saves three divisions.
struct WenoZ {
  static constexpr int radius = 2;

  MESHPACK_INLINE FaceValues<Real> operator()(const Vec<5>& w) const {
    Vec<4> d{w[1] - w[0], w[2] - w[1], w[3] - w[2], w[4] - w[3]};
    const Bits exponent =
        exponent_bits & Kokkos::bit_cast<Bits>((Kokkos::abs(d[0]) + Kokkos::abs(d[3])) +
                                               (Kokkos::abs(d[1]) + Kokkos::abs(d[2])));
    d = Kokkos::bit_cast<Real>(2 * bits_of_one - exponent) * d;
    const Real beta_below = smoothness_indicator(d[1] - d[0], mul_add(3, d[1], -d[0]));
    const Real beta = smoothness_indicator(d[2] - d[1], d[1] + d[2]);
    const Real beta_above = smoothness_indicator(d[2] - d[3], mul_add(3, d[2], -d[3]));
    const Real tau = beta_below - beta_above;
    const Real outer = beta_below * beta_above;
    const Real all = outer * beta;
    const auto weight = [&](Real tau_by_others) {
      return mul_add(tau_by_others, tau_by_others, all * all);
    };
    const Real below = weight(tau * beta * beta_above);
    const Real middle = 6 * weight(tau * outer);
    const Real above = weight(tau * beta * beta_below);

    const Real lower_sum = mul_add(3, below, above + middle);
    const Real upper_sum = mul_add(3, above, below + middle);
    const Real unit = Kokkos::bit_cast<Real>(exponent) * Real(1.0 / 3);
    // One division serves both sides, unless their product is too small for a float.
    const Real both = fast_reciprocal(lower_sum * upper_sum);
    const Real lower_scale = MESHPACK_SINGLE_PRECISION ? 1 / lower_sum : both * upper_sum;
    const Real upper_scale = MESHPACK_SINGLE_PRECISION ? 1 / upper_sum : both * lower_sum;
    return {
        mul_add(-unit, lower_scale * change({d[3], d[2], d[1], d[0]}, above, middle, below), w[2]),
        mul_add(unit, upper_scale * change(d, below, middle, above), w[2])};
  }

 private:
  using Bits = std::conditional_t<MESHPACK_SINGLE_PRECISION, std::int32_t, std::int64_t>;
  static constexpr Bits bits_of_one = std::bit_cast<Bits>(Real(1));
  static constexpr Bits exponent_bits = std::bit_cast<Bits>(std::numeric_limits<Real>::infinity());
  static constexpr Real least_indicator = MESHPACK_SINGLE_PRECISION ? 2e-6 : 1e-20;

  /// Four times the smoothness indicator of Jiang and Shu (1996).
  MESHPACK_INLINE static Real smoothness_indicator(Real curvature, Real slope) {
    return mul_add(Real(13.0 / 3) * curvature, curvature, mul_add(slope, slope, least_indicator));
  }

  /// Three times each stencil's change from the cell's value to its upper face, by its weight. The
  /// linear weights are 1, 6 and 3, of which `middle` has its own.
  MESHPACK_INLINE static Real change(const Vec<4>& d, Real behind, Real middle, Real ahead) {
    return mul_add(
        behind, mul_add(2.5, d[1], -d[0]),
        mul_add(middle, mul_add(0.5, d[1], d[2]), Real(1.5) * ahead * mul_add(4, d[2], -d[3])));
  }
};

/// Methods to choose from at run time. Whatever the set, `dc` is piecewise constant.
template <class... Method>
struct MethodList {
  static constexpr int radius = std::max({Method::radius...});

  /// Calls `visitor(method)`, which may be a function of the host.
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
  template <class Visitor>
  MESHPACK_INLINE constexpr void visit(Reconstruction choice, const Visitor& visitor) const {
    int n = 0;
    static_cast<void>(((static_cast<int>(choice) == n++ && (visitor(Method{}), true)) || ...));
  }
};

/// In the order of the enumerators.
using BuiltInMethods = MethodList<PiecewiseConstant, PiecewiseLinear, PiecewiseParabolic, WenoZ>;

template <class Method>
struct OwnMethod {
  static constexpr int radius = Method::radius;
  Method method;

#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
  template <class Visitor>
  MESHPACK_INLINE constexpr void visit(Reconstruction choice, const Visitor& visitor) const {
    if (choice == Reconstruction::dc) return visitor(PiecewiseConstant{});
    visitor(method);
  }
};

/// How many cells a face reads on each side; 0 for a choice that is none.
template <class Methods>
constexpr int depth_of(const Methods& methods, Reconstruction choice) {
  int depth = 0;
  methods.visit(choice, [&]<class Method>(const Method&) { depth = Method::radius + 1; });
  return depth;
}

}  // namespace detail

/// How many ghost layers a reconstruction reads.
constexpr int ghosts_needed(Reconstruction reconstruction) {
  return detail::depth_of(detail::BuiltInMethods{}, reconstruction);
}

}  // namespace meshpack
