#pragma once

#include <type_traits>

#include <meshpack/core/numbers.hpp>

namespace meshpack {

/// A small array with element-wise arithmetic, for positions, indices and the state of one cell.
/// It is an aggregate: `Vec<3>{1, 2, 3}`; `Vec<3>{}` is zero.
template <int N, class T = Real>
struct Vec {
  static_assert(N > 0, "a Vec needs at least one element");
  using value_type = T;
  static constexpr int size = N;

  T values[N];

  MESHPACK_INLINE constexpr T& operator[](int n) { return values[n]; }
  MESHPACK_INLINE constexpr const T& operator[](int n) const { return values[n]; }

  MESHPACK_INLINE friend constexpr Vec operator+(Vec a, const Vec& b) {
    MESHPACK_UNROLL
    for (int n = 0; n < N; ++n) a[n] += b[n];
    return a;
  }
  MESHPACK_INLINE friend constexpr Vec operator-(Vec a, const Vec& b) {
    MESHPACK_UNROLL
    for (int n = 0; n < N; ++n) a[n] -= b[n];
    return a;
  }
  MESHPACK_INLINE friend constexpr Vec operator*(T scale, Vec a) {
    MESHPACK_UNROLL
    for (int n = 0; n < N; ++n) a[n] *= scale;
    return a;
  }
  MESHPACK_INLINE friend constexpr Vec operator/(Vec a, T divisor) {
    MESHPACK_UNROLL
    for (int n = 0; n < N; ++n) a[n] /= divisor;
    return a;
  }
  MESHPACK_INLINE friend constexpr Vec operator*(const Vec& a, T scale) { return scale * a; }
  MESHPACK_INLINE friend constexpr Vec operator-(const Vec& a) { return T(-1) * a; }
  MESHPACK_INLINE constexpr Vec& operator+=(const Vec& other) { return *this = *this + other; }
  MESHPACK_INLINE constexpr Vec& operator-=(const Vec& other) { return *this = *this - other; }

  MESHPACK_INLINE friend constexpr bool operator==(const Vec& a, const Vec& b) {
    bool equal = true;
    for (int n = 0; n < N; ++n) equal = equal && a[n] == b[n];
    return equal;
  }
};

template <int N, class T>
MESHPACK_INLINE constexpr T dot(const Vec<N, T>& a, const Vec<N, T>& b) {
  T sum = a[0] * b[0];
  MESHPACK_UNROLL
  for (int n = 1; n < N; ++n) sum += a[n] * b[n];
  return sum;
}

/// `condition ? a : b`, element by element, which vectorises where choosing a whole Vec does not.
template <int N>
MESHPACK_INLINE Vec<N> select(bool condition, const Vec<N>& a, const Vec<N>& b) {
  Vec<N> chosen;
  MESHPACK_UNROLL
  for (int n = 0; n < N; ++n) {
    const Real first = a[n];
    const Real second = b[n];
    chosen[n] = condition ? first : second;
  }
  return chosen;
}

/// Counts, indices or offsets along the axes x1, x2 and x3, in that order.
using Index3 = Vec<3, int>;

/// One step along each axis: `u(cell + x1)`, `u(cell - 2 * x3)`. They are enumerators because
/// device code cannot read a constant of class type.
enum Axis : int { x1, x2, x3 };

/// The offset of `steps` cells along an axis. For a number, write `2 * int{axis}`.
MESHPACK_INLINE constexpr Index3 operator*(int steps, Axis axis) {
  return {axis == x1 ? steps : 0, axis == x2 ? steps : 0, axis == x3 ? steps : 0};
}

namespace detail {

template <class T>
inline constexpr bool is_real_vec = false;
template <int N>
inline constexpr bool is_real_vec<Vec<N>> = true;

/// The product element by element.
template <int N, class T>
MESHPACK_INLINE constexpr Vec<N, T> times(Vec<N, T> a, const Vec<N, T>& b) {
  MESHPACK_UNROLL
  for (int n = 0; n < N; ++n) a[n] *= b[n];
  return a;
}

/// Lets a user's function return a plain number where it has one component.
template <class T>
MESHPACK_INLINE constexpr auto as_vec(const T& value) {
  if constexpr (is_real_vec<T>) {
    return value;
  } else {
    static_assert(std::is_arithmetic_v<T>, "return a number or a meshpack::Vec<N>");
    return Vec<1>{static_cast<Real>(value)};
  }
}

template <class T>
using AsVec = decltype(as_vec(T{}));

}  // namespace detail
}  // namespace meshpack
