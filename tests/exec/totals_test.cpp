// Both fast ways into a total, on the host: that of a CPU, and that of a GPU's threads.
#include <array>
#include <limits>

#include <gtest/gtest.h>

#include <meshpack/core/totals.hpp>

#include "support/summands.hpp"

namespace meshpack::test {
namespace {

template <class Total>
double total_by_batches(std::vector<double> values) {
  Total total{};
  for (std::span<double> rest = values; !rest.empty();) {
    const std::size_t size = std::min<std::size_t>(rest.size(), detail::largest_batch);
    total.add_batch(rest.first(size));
    rest = rest.subspan(size);
  }
  return total.template value<double>();
}

template <class Total>
double total_by_partials(const std::vector<double>& values) {
  Total total{};
  std::array<typename Total::Partial, 3> partials;
  for (std::size_t n = 0; n < values.size(); ++n) partials[n / 2 % 3].add(values[n], total);
  partials[1].add(partials[2], total);
  partials[0].add(partials[1], total);
  partials[0].flush(total);
  return total.template value<double>();
}

template <class Total>
void expect_total(const std::vector<double>& values, double expected) {
  EXPECT_EQ(bits_in(total_by_batches<Total>(values)), bits_in(expected)) << expected;
  EXPECT_EQ(bits_in(total_by_partials<Total>(values)), bits_in(expected)) << expected;
}

TEST(Totals, AreExactForAnySpreadOfExponents) {
  std::mt19937_64 random(7);
  for (const int spread : {0, 20, 60, 150, 2100}) {
    for (int trial = 0; trial < 100; ++trial) {
      SCOPED_TRACE(testing::Message() << "spread " << spread << ", trial " << trial);
      const Summands drawn = random_summands(random, 1 + static_cast<int>(random() % 2500), spread);
      expect_total<detail::SumTotal>(drawn.values, drawn.sum);
      expect_total<detail::MaxTotal>(drawn.values, std::ranges::max(drawn.values));
    }
  }
}

TEST(Totals, TakeFullBatchesOfTheLargestMantissaAtEveryExponent) {
  for (int exponent = -1074; exponent <= 971; ++exponent) {
    const double value = std::ldexp(exponent % 2 == 0 ? 0x1p53 - 1 : 1 - 0x1p53, exponent);
    expect_total<detail::SumTotal>(std::vector(detail::largest_batch, value),
                                   detail::largest_batch * value);
  }
}

TEST(Totals, KnowInfinitiesNanAndZeros) {
  using Limits = std::numeric_limits<double>;
  constexpr double infinity = Limits::infinity(), nan = Limits::quiet_NaN(), big = Limits::max();
  expect_total<detail::SumTotal>({}, 0.0);
  expect_total<detail::SumTotal>({-0.0, -0.0}, 0.0);
  expect_total<detail::SumTotal>({infinity, -big, -big, -big}, infinity);
  expect_total<detail::SumTotal>({1, -infinity, 2}, -infinity);
  expect_total<detail::SumTotal>({infinity, 1, -infinity}, nan);
  expect_total<detail::SumTotal>({1, -nan, infinity}, nan);
  expect_total<detail::SumTotal>({big, big, -big, 0x1p-1074, -big}, 0x1p-1074);
  expect_total<detail::MaxTotal>({}, -infinity);
  expect_total<detail::MaxTotal>({-infinity, -3, -2}, -2);
  expect_total<detail::MaxTotal>({-0.0, 0.0, -0.0}, 0.0);
  expect_total<detail::MaxTotal>({1, -nan, infinity}, nan);
}

}  // namespace
}  // namespace meshpack::test
