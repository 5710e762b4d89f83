#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

namespace meshpack::test {

/// Values in a random order, and their sum as one rounding gives it.
struct Summands {
  std::vector<double> values;
  double sum;
};

/// Half of the values are whole multiples of one power of two, over 48 binades, and are added in
/// 128-bit integers. The others cancel in pairs, and lie within `spread` binades of those.
inline Summands random_summands(std::mt19937_64& random, int count, int spread) {
  __extension__ using Wide = __int128;
  const auto between = [&](int least, int most) {
    return std::uniform_int_distribution(least, most)(random);
  };
  const auto mantissa = [&] { return static_cast<std::int64_t>(random()) >> 11; };
  const int unit = between(-1074, 890);
  Summands made{};
  for (int pair = 0; pair < count / 4; ++pair) {
    const int exponent = between(std::max(unit - spread, -1074), std::min(unit + spread, 971));
    made.values.push_back(std::ldexp(static_cast<double>(mantissa()), exponent));
    made.values.push_back(-made.values.back());
  }
  Wide total = 0;
  while (std::ssize(made.values) < count) {
    const Wide units = Wide{mantissa()} << between(0, std::min(spread, 48));
    total += units;
    made.values.push_back(std::ldexp(static_cast<double>(units), unit));
  }
  std::ranges::shuffle(made.values, random);
  made.sum = std::ldexp(static_cast<double>(total), unit);
  return made;
}

/// For comparisons that tell zeros apart, and find a NaN equal to itself.
inline std::uint64_t bits_in(double value) { return std::bit_cast<std::uint64_t>(value); }

}  // namespace meshpack::test
