#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include <gtest/gtest.h>

#include <meshpack/core/exact_sum.hpp>

namespace meshpack::test {
namespace {

double exact_sum_of(const std::vector<double>& values) {
  detail::ExactSum sum{};
  for (const double value : values) sum.add(value);
  return sum.value();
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

}  // namespace
}  // namespace meshpack::test
