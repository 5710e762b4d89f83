#pragma once

#include <cmath>

#include <meshpack/core/macros.hpp>

namespace meshpack {

/// The type of field data and coordinates.
using Real = double;

/// `a * b + c`, in one rounding where the hardware has the instruction.
MESHPACK_INLINE Real mul_add(Real a, Real b, Real c) {
#if defined(__CUDA_ARCH__) || defined(FP_FAST_FMA)
  return ::fma(a, b, c);
#else
  return a * b + c;
#endif
}

/// The smaller value, or `b` if either is NaN. By value and branch-free, so loops vectorise.
template <class T>
MESHPACK_INLINE constexpr T min(T a, T b) {
  return a < b ? a : b;
}

/// The larger value, or `b` if either is NaN.
template <class T>
MESHPACK_INLINE constexpr T max(T a, T b) {
  return a > b ? a : b;
}

namespace detail {

template <class T>
MESHPACK_INLINE constexpr T divide_up(T count, T size) {
  return (count + size - 1) / size;
}

}  // namespace detail
}  // namespace meshpack
