#include <random>

#include <gtest/gtest.h>

#include "kernels/systems.hpp"

namespace meshpack::test {
namespace {

struct PowerLawWithJacobian : PowerLaw {
  MESHPACK_INLINE Vec<1, State> jacobian(const State& y) const {
    return {exponent / y[0] * rate(y)};
  }
};

template <class Step>
Real order_of(const Step& step) {
  const PowerLawWithJacobian law{{1, 2.5}};
  const auto error = [&](int steps) {
    Vec<1> y{1};
    for (int n = 0; n < steps; ++n) y = step(law, y, Real{1} / steps).end;
    return y[0] - law.exact(1, 1);
  };
  return std::log2(error(64) / error(128));
}

TEST(StiffIntegrator, BothMethodsHaveTheirOrders) {
  EXPECT_NEAR(order_of([](const PowerLawWithJacobian& law, const Vec<1>& y, Real dt) {
                return detail::explicit_substep(law, y, dt);
              }),
              5, 0.3);
  EXPECT_NEAR(order_of([](const PowerLawWithJacobian& law, const Vec<1>& y, Real dt) {
                return detail::implicit_substep(law, y, law.rate(y), dt, {});
              }),
              4, 0.2);
}

TEST(StiffIntegrator, TheErrorFollowsTheToleranceInAnyUnits) {
  for (const Real tolerance : {1e-3, 1e-6, 1e-9}) {
    for (const Real unit : {1e-30, 1.0, 1e30}) {
      for (const Real time : {0.01, 1e6}) {  // one explicit step may do; it cannot
        const PowerLaw law{1 / unit, 2};
        Vec<1> y{1};
        ASSERT_EQ(integrate_stiff(law, y, time * unit, {tolerance, 1e-20, 100'000}),
                  StiffStatus::converged);
        EXPECT_NEAR(y[0] / law.exact(1, time * unit), 1, 3 * tolerance);
      }
    }
  }
}

/// Each species turns into each other at a rate of its own.
struct Conversions {
  using State = Vec<5>;
  Vec<5, State> rates;

  MESHPACK_INLINE State rate(const State& y) const {
    State change{};
    for (int i = 0; i < 5; ++i) {
      for (int j = 0; j < i; ++j) {
        const Real net = rates[i][j] * y[i] - rates[j][i] * y[j];
        change[i] -= net;
        change[j] += net;
      }
    }
    return change;
  }
};

TEST(StiffIntegrator, RandomNetworksReachDetailedBalanceAndSumToOne) {
  std::mt19937 random(7);
  const auto power_of_ten = [&](Real least, Real most) {
    return std::pow(10, std::uniform_real_distribution<Real>(least, most)(random));
  };
  const Vec<5> ones{1, 1, 1, 1, 1};
  for (int trial = 0; trial < 50; ++trial) {
    Vec<5> balance;
    Conversions network{};
    for (int i = 0; i < 5; ++i) {
      balance[i] = power_of_ten(-4, 0);
      for (int j = 0; j < i; ++j) {
        const Real speed = power_of_ten(0, 8);
        network.rates[i][j] = speed / balance[i];
        network.rates[j][i] = speed / balance[j];
      }
    }
    Vec<5> y{1};
    ASSERT_EQ(integrate_stiff(network, y, 100), StiffStatus::converged);
    EXPECT_NEAR(dot(y, ones), 1, 1e-8);
    for (int i = 0; i < 5; ++i) EXPECT_NEAR(y[i] * dot(balance, ones) / balance[i], 1, 1e-6);
  }
}

TEST(StiffIntegrator, AFailureSaysWhyAndChangesNothing) {
  Vec<1> y{1};
  EXPECT_EQ(integrate_stiff(PowerLaw{1, 2}, y, 1e6, {.most_substeps = 5}),
            StiffStatus::too_many_substeps);
  EXPECT_EQ(integrate_stiff(PowerLaw{NAN, 2}, y, 1), StiffStatus::not_finite);
  EXPECT_EQ(integrate_stiff(PowerLaw{-1, 3}, y, 1), StiffStatus::substep_collapsed);  // at t = 1/2
  EXPECT_EQ(integrate_stiff(PowerLaw{1, 2}, y, 0), StiffStatus::converged);
  EXPECT_EQ(y[0], 1);
}

}  // namespace
}  // namespace meshpack::test
