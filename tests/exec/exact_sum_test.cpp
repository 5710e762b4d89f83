#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <random>

#include <gtest/gtest.h>

#include <meshpack/core/exact_sum.hpp>

namespace meshpack::test {
namespace {

template <class T = double>
T exact_sum_of(const std::vector<double>& values) {
  detail::ExactSum sum{};
  for (const double value : values) sum.add(value);
  return sum.value<T>();
}

TEST(ExactSum, LeavesJustTheValueThatNothingCancelsInAnyOrder) {
  std::mt19937 random(5);
  const auto draw = [&] {
    return std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random),
                      std::uniform_int_distribution(-1074, 1023)(random));
  };
  for (int trial = 0; trial < 200; ++trial) {
    const double kept = draw();
    std::vector<double> values{kept};
    for (int n = 0; n < 20; ++n) {
      values.push_back(draw());
      values.push_back(-values.back());
    }
    std::ranges::shuffle(values, random);
    EXPECT_EQ(exact_sum_of(values), kept);
  }
}

TEST(ExactSum, KeepsWhatAFloatingSumRoundsAway) {
  std::vector<double> values(1 << 12, 0x1p-60);
  values.front() = 1;
  values.push_back(0x1p-60);
  EXPECT_EQ(exact_sum_of(values), 1 + 0x1p-48);
  EXPECT_EQ(exact_sum_of({}), 0);
  EXPECT_EQ(exact_sum_of({2, std::numeric_limits<double>::quiet_NaN()}), 2);
}

TEST(ExactSum, RoundsAsOneAdditionDoes) {
  std::mt19937_64 random(6);
  for (int trial = 0; trial < 20000; ++trial) {
    const double a = std::bit_cast<double>(random());
    const double b = std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random) * a,
                                -static_cast<int>(random() % 60));
    if (!std::isfinite(a)) continue;
    ASSERT_EQ(exact_sum_of({a, b}), a + b) << std::hexfloat << a << ' ' << b;
    const double in_range = std::ldexp(a, static_cast<int>(random() % 290) - 160 - std::ilogb(a));
    ASSERT_EQ(exact_sum_of<float>({in_range}), static_cast<float>(in_range)) << in_range;
  }
}

TEST(ExactSum, BreaksTiesByItsLastBitAndRoundsToAFloatOnlyOnce) {
  EXPECT_EQ(exact_sum_of({1, 0x1p-53}), 1);
  EXPECT_EQ(exact_sum_of({1 + 0x1p-52, 0x1p-53}), 1 + 0x1p-51);
  for (int exponent = -1074; exponent < -53; ++exponent) {
    const double tiny = std::ldexp(1, exponent);
    ASSERT_EQ(exact_sum_of({-1, -0x1p-53, -tiny}), -1 - 0x1p-52) << exponent;
    ASSERT_EQ(exact_sum_of({1 + 0x1p-52, 0x1p-53, -tiny}), 1 + 0x1p-52) << exponent;
    ASSERT_EQ(exact_sum_of<float>({1, 0x1p-24, tiny}), 1 + 0x1p-23F) << exponent;
  }
}

TEST(ExactSum, OverflowsOnlyIfItsResultDoes) {
  constexpr double largest = std::numeric_limits<double>::max();
  EXPECT_EQ(exact_sum_of({largest, largest, -largest}), largest);
  EXPECT_EQ(exact_sum_of({largest, 0x1p970, -0x1p-1074}), largest);
  EXPECT_EQ(exact_sum_of({largest, 0x1p970}), std::numeric_limits<double>::infinity());
  EXPECT_EQ(exact_sum_of({-largest, -largest}), -std::numeric_limits<double>::infinity());
}

}  // namespace
}  // namespace meshpack::test
