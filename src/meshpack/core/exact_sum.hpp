#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include <Kokkos_Atomic.hpp>
#include <Kokkos_BitManipulation.hpp>
#include <Kokkos_NumericTraits.hpp>

#include <meshpack/core/numbers.hpp>

namespace meshpack::detail {

/// The exponent as it is stored, which is 0 for zero and subnormals.
MESHPACK_INLINE int biased_exponent(double value) {
  return static_cast<int>(Kokkos::bit_cast<std::uint64_t>(value) >> 52) & 0x7FF;
}
/// That of the infinities, and of NaN.
inline constexpr int infinite_exponent = 0x7FF;

/// Whether other threads may add to a total at the same time.
enum class Writers { one, many };

/// A sum of doubles in fixed point, wide enough for any of them (Kulisch's accumulator). Nothing is
/// rounded, so the order of the additions changes no bit. Two sums add digit by digit. Checkpoints
/// hold its bytes.
struct ExactSum {
  static constexpr int size = 68;
  static constexpr int digit_bits = 32;
  static constexpr std::int64_t digit_mask = 0xFFFFFFFF;
  /// How many additions may come between two calls of `carry`.
  static constexpr std::int64_t most_additions = std::int64_t{1} << 30;

  /// Digit n counts units of 2^(32 n - 1074).
  std::int64_t digits[size];

  /// A value that is not finite is left out.
  template <Writers Who = Writers::many>
  MESHPACK_INLINE void add(double value) {
    constexpr std::int64_t hidden_bit = std::int64_t{1} << 52;
    const int exponent = biased_exponent(value);
    if (exponent == infinite_exponent) return;
    const auto bits = Kokkos::bit_cast<std::int64_t>(value);
    const std::int64_t mantissa = (bits & (hidden_bit - 1)) + (exponent > 0 ? hidden_bit : 0);
    add_units<Who>(bits < 0 ? -mantissa : mantissa, max(exponent, 1));
  }

  /// Adds `count` units in the last place of a normal double that has this biased exponent.
  template <Writers Who>
  MESHPACK_INLINE void add_units(std::int64_t count, int exponent) {
    const auto place = static_cast<unsigned>(exponent - 1);
    const unsigned shift = place % digit_bits;
    const std::int64_t upper = count >> (digit_bits - shift);
    const std::int64_t parts[] = {count << shift & digit_mask, upper & digit_mask,
                                  upper >> digit_bits};
    std::int64_t* const first = digits + place / digit_bits;
    MESHPACK_UNROLL
    for (int n = 0; n < 3; ++n) {
      if constexpr (Who == Writers::many) {
        Kokkos::atomic_add(first + n, parts[n]);
      } else {
        first[n] += parts[n];
      }
    }
  }

  /// Brings every digit but the last into [0, 2^32), which is the one form of each value.
  void carry();

  /// Rounded once, to the nearest float or double, with ties to even. Zero has no sign.
  template <class T = double>
  KOKKOS_FUNCTION T value() const {
    std::int64_t carried = 0;
    for (const std::int64_t digit : digits) carried = (carried + digit) >> digit_bits;
    const bool negative = carried < 0;

    // The magnitude's three highest digits, and whether any below them is set.
    struct Window {
      std::uint32_t first, second, third, rest;
    };
    Window moving{};
    Window highest{};
    int top = -1;
    carried = 0;
    for (int n = 0; n < size; ++n) {
      carried += negative ? -digits[n] : digits[n];
      moving = {static_cast<std::uint32_t>(carried), moving.first, moving.second,
                moving.third | moving.rest};
      carried >>= digit_bits;
      if (moving.first == 0) continue;
      highest = moving;
      top = n;
    }
    if (top < 0) return 0;

    // The leading 64 bits, with the last one set if any after them is, round as the whole does.
    const int spare = Kokkos::countl_zero(highest.first);
    const std::uint64_t third = std::uint64_t{highest.third} << spare;
    std::uint64_t leading = (std::uint64_t{highest.first} << digit_bits | highest.second) << spare;
    leading |= third >> digit_bits | ((third & digit_mask) != 0 || highest.rest != 0);
    const T magnitude = nearest<T>(leading, digit_bits * (top + 1) - 1 - spare - 1074);
    return negative ? -magnitude : magnitude;
  }

 private:
  /// For 64 bits of which the first is set, and stands for 2^exponent.
  template <class T>
  MESHPACK_INLINE static T nearest(std::uint64_t leading, int exponent) {
    using Limits = std::numeric_limits<T>;
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    constexpr int least = Limits::min_exponent - 1;
    constexpr std::uint64_t half = std::uint64_t{1} << 63;
    if (exponent >= Limits::max_exponent) return Kokkos::Experimental::infinity_v<T>;
    const int dropped = 64 - Limits::digits + max(least - exponent, 0);
    if (dropped > 64) return 0;
    const std::uint64_t kept = leading >> (dropped - 1) >> 1;
    const std::uint64_t rest = leading << (64 - dropped);
    const bool up = rest > half || (rest == half && kept % 2 == 1);
    // The first bit adds one to the exponent, and rounding up may add another, as far as infinity.
    const auto above_least = static_cast<std::uint64_t>(max(exponent - least, 0));
    return Kokkos::bit_cast<T>(
        static_cast<Bits>((above_least << (Limits::digits - 1)) + kept + up));
  }
};

}  // namespace meshpack::detail
