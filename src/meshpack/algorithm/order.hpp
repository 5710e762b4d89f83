#pragma once

#include <cstdint>
#include <type_traits>

#include <meshpack/core/spaces.hpp>

namespace meshpack {
namespace detail {

template <class T>
inline constexpr bool is_float_or_double = std::is_same_v<T, float> || std::is_same_v<T, double>;

/// An integer that sorts as a radix sort sorts `x`. Both zeros give zero.
template <class Float>
MESHPACK_INLINE auto signed_magnitude(Float x) {
  using Integer = std::conditional_t<sizeof(Float) == 4, std::int32_t, std::int64_t>;
  constexpr Integer magnitude_bits = ~std::make_unsigned_t<Integer>{0} >> 1;
  const auto bits = Kokkos::bit_cast<Integer>(x);
  return bits < 0 ? -(bits & magnitude_bits) : bits;
}

}  // namespace detail

/// The order of `<`, completed for `float` and `double`: -0.0 and +0.0 are equal, and a NaN lies
/// beyond the infinity that has its sign bit.
struct Ascending {
  template <class T>
  MESHPACK_INLINE bool operator()(const T& a, const T& b) const {
    if constexpr (detail::is_float_or_double<T>) {
      return detail::signed_magnitude(a) < detail::signed_magnitude(b);
    } else {
      return a < b;
    }
  }
};

/// The opposite order. Equal keys still keep the order that they came in.
struct Descending {
  template <class T>
  MESHPACK_INLINE bool operator()(const T& a, const T& b) const {
    return Ascending()(b, a);
  }
};

}  // namespace meshpack
