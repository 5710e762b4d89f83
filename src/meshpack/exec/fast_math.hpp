#pragma once

#include <meshpack/core/numbers.hpp>

// A GPU's IEEE division and square root each end in a branch for special cases, which stops the
// compiler from interleaving independent ones. These forms have no branch, are accurate to two
// units in the last place, and give the same bits on every call. They are for finite, normal
// divisors and radicands; zero or infinity gives NaN on CUDA. On other backends, and in single
// precision, they are the IEEE operations.

namespace meshpack {

/// `1 / x`.
MESHPACK_INLINE Real fast_reciprocal(Real x) {
#if defined(__CUDA_ARCH__) && !MESHPACK_SINGLE_PRECISION
  double guess;  // good to 20 bits; one third-order step makes that 60
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  const double error = ::fma(-x, guess, 1.0);
  return ::fma(guess, ::fma(error, error, error), guess);
#else
  return 1 / x;
#endif
}

/// `a / b`.
MESHPACK_INLINE Real fast_divide(Real a, Real b) {
#if defined(__CUDA_ARCH__) && !MESHPACK_SINGLE_PRECISION
  return a * fast_reciprocal(b);
#else
  return a / b;
#endif
}

/// `sqrt(a / b)` for positive `a` and `b`, such as a sound speed. NaN if their signs differ.
MESHPACK_INLINE Real fast_sqrt_ratio(Real a, Real b) {
#if defined(__CUDA_ARCH__) && !MESHPACK_SINGLE_PRECISION
  const double product = a * b;  // sqrt(a / b) = a / sqrt(a b)
  double guess;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(product));
  const double error = ::fma(-product * guess, guess, 1.0);
  return a * ::fma(guess * error, ::fma(0.375, error, 0.5), guess);
#else
  return Kokkos::sqrt(a / b);
#endif
}

}  // namespace meshpack
