#pragma once

#include <cstdint>

#include <Kokkos_Atomic.hpp>
#include <Kokkos_BitManipulation.hpp>

#include <meshpack/core/macros.hpp>

namespace meshpack::detail {

/// A sum of doubles in fixed point, wide enough for any of them (Kulisch's accumulator). Nothing is
/// rounded, so the order of the additions changes no bit. Two sums add digit by digit.
struct ExactSum {
  static constexpr int digit_bits = 32;
  /// How many additions may come between two calls of `carry`.
  static constexpr std::int64_t most_additions = std::int64_t{1} << 30;

  /// Digit n counts units of 2^(32 n - 1074).
  std::int64_t digits[68];

  /// Any number of threads may call it at once. A value that is not finite is left out.
  MESHPACK_INLINE void add(double value) {
    constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52;
    constexpr std::uint64_t digit_mask = 0xFFFFFFFF;
    const auto bits = Kokkos::bit_cast<std::uint64_t>(value);
    const int exponent = static_cast<int>(bits >> 52) & 0x7FF;
    if (exponent == 0x7FF) return;
    const std::uint64_t mantissa = bits % hidden_bit + (exponent > 0 ? hidden_bit : 0);
    const int place = exponent > 0 ? exponent - 1 : 0;
    const int shift = place % digit_bits;
    const std::uint64_t upper = mantissa >> (digit_bits - shift);
    const std::int64_t sign = value < 0 ? -1 : 1;
    std::int64_t* const first = digits + place / digit_bits;
    Kokkos::atomic_add(first, sign * static_cast<std::int64_t>(mantissa << shift & digit_mask));
    Kokkos::atomic_add(first + 1, sign * static_cast<std::int64_t>(upper & digit_mask));
    Kokkos::atomic_add(first + 2, sign * static_cast<std::int64_t>(upper >> digit_bits));
  }

  /// Brings every digit but the last into [0, 2^32), which is the one form of each value.
  void carry();
  /// Rounded to the nearest.
  double value() const;
};

}  // namespace meshpack::detail
