#include <limits>
#include <random>

#include <gtest/gtest.h>

#include <meshpack/exec.hpp>

namespace meshpack::test {
namespace {

/// Each row holds two operands, then the three results.
void apply_fast_math(const PinnedView<Real* [5]>& rows) {
  Kokkos::parallel_for(
      rows.extent(0), KOKKOS_LAMBDA(int n) {
        rows(n, 2) = fast_reciprocal(-rows(n, 1));
        rows(n, 3) = fast_divide(rows(n, 0), rows(n, 1));
        rows(n, 4) = fast_sqrt_ratio(rows(n, 0), rows(n, 1));
      });
  Kokkos::fence();
}

TEST(FastMath, IsWithinTwoUnitsInTheLastPlace) {
  std::mt19937 random(1);
  std::uniform_real_distribution<Real> exponent(-140, 140);
  const PinnedView<Real* [5]> rows("rows", 100000);
  for (std::size_t n = 0; n < rows.extent(0); ++n) {
    for (int operand : {0, 1}) rows(n, operand) = std::pow(10, exponent(random));
  }
  apply_fast_math(rows);

  const long double tolerance = 2 * std::numeric_limits<Real>::epsilon();
  for (std::size_t n = 0; n < rows.extent(0); ++n) {
    const long double a = rows(n, 0);
    const long double b = rows(n, 1);
    ASSERT_LE(std::abs(rows(n, 2) * b + 1), tolerance);
    ASSERT_LE(std::abs(rows(n, 3) * b / a - 1), tolerance);
    ASSERT_LE(std::abs(rows(n, 4) / std::sqrt(a / b) - 1), tolerance);
  }
}

TEST(FastMath, RootOfANegativeRatioIsNaN) {
  const PinnedView<Real* [5]> rows("rows", 1);
  rows(0, 0) = -1;
  rows(0, 1) = 2;
  apply_fast_math(rows);
  EXPECT_TRUE(std::isnan(rows(0, 4)));
}

}  // namespace
}  // namespace meshpack::test
