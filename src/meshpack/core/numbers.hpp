#pragma once

#include <cmath>
#include <concepts>
#include <type_traits>

#include <Kokkos_MathematicalFunctions.hpp>

#include <meshpack/core/macros.hpp>

namespace meshpack {

/// The type of field data and coordinates. The build chooses it.
using Real = std::conditional_t<MESHPACK_SINGLE_PRECISION, float, double>;

/// `a * b + c`, in one rounding where the hardware has the instruction.
MESHPACK_INLINE Real mul_add(Real a, Real b, Real c) {
// Clang names the instruction, but does not set the standard's FP_FAST_FMA.
#if defined(MESHPACK_DEVICE_CODE) || defined(FP_FAST_FMA) || defined(__FMA__) || \
    defined(__ARM_FEATURE_FMA)
  return Kokkos::fma(a, b, c);
#else
  return a * b + c;
#endif
}

/// The smaller value, or `b` if either is NaN. By value and branch-free, so loops vectorise.
template <class T>
MESHPACK_INLINE constexpr T min(T a, T b) {
  return a < b ? a : b;
}

/// The same for a float and a double, so that `min(0.0, x)` serves for either Real. It gives a
/// Real; `min<double>` keeps a double.
template <int = 0, std::floating_point A, std::floating_point B>
  requires(!std::same_as<A, B>)
MESHPACK_INLINE constexpr Real min(A a, B b) {
  return min(static_cast<Real>(a), static_cast<Real>(b));
}

/// The larger value, or `b` if either is NaN.
template <class T>
MESHPACK_INLINE constexpr T max(T a, T b) {
  return a > b ? a : b;
}

template <int = 0, std::floating_point A, std::floating_point B>
  requires(!std::same_as<A, B>)
MESHPACK_INLINE constexpr Real max(A a, B b) {
  return max(static_cast<Real>(a), static_cast<Real>(b));
}

namespace detail {

template <class T>
MESHPACK_INLINE constexpr T divide_up(T count, T size) {
  return (count + size - 1) / size;
}

}  // namespace detail
}  // namespace meshpack
