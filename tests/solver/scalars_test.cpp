#include <gmock/gmock.h>

#include "laws.hpp"
#include "support/meshes.hpp"

namespace meshpack::test {

/// A gas in a fixed flow, which compresses it and has either sign on each axis.
struct Stirred {
  using State = Vec<1>;
  Real growth = 0;
  Real least_density = 0;

  KOKKOS_FUNCTION static Real velocity(int axis, const Vec<3>& x) {
    return Kokkos::sin(6.283185307179586 * (x[0] + x[1] + x[2]) + axis);
  }
  KOKKOS_FUNCTION State flux(int axis, State left, State right, const Context& at) const {
    const Real v = velocity(axis, at.position());
    return v * (v > 0 ? left : right);
  }
  KOKKOS_FUNCTION Real max_speed(int, State) const { return 1; }
  KOKKOS_FUNCTION State source(State w, const Context&) const { return growth * w; }
  KOKKOS_FUNCTION State repair(State u) const { return {max(least_density, u[0])}; }
};

struct DoubledMean {
  using State = Vec<1>;
  KOKKOS_FUNCTION State operator()(const Children<State>& fine) const {
    return 2 * MeanRestriction{}(fine);
  }
};

namespace {

/// Scalar 0 is uniform, 1 is 0.25 or 0.75 at random, and the others are smooth in places.
Real fraction_at(const Vec<3>& x, int scalar) {
  const Real noise = rough(37.0 * x, scalar);
  return scalar == 0   ? 0.3
         : scalar == 1 ? (noise > 2 ? 0.75 : 0.25)
                       : std::clamp<Real>(rough(0.2 * x, scalar) - 1.5, 0, 1);
}

struct Dyed {
  Dyed(const Communicator& ranks, const MeshSpec& spec, int scalars)
      : fields(Mesh(ranks, spec)), u(fields.add(stream, "u", {.scalars = scalars})) {
    set_interior(fields, u, [](const Vec<3>& x, int n) {
      return rough(x, 0) * (n == 0 ? 1 : fraction_at(x, n - 1));
    });
  }

  /// The least and the greatest fraction of a scalar.
  std::pair<Real, Real> range(int scalar) {
    const std::vector<Real> values = all_values(fields, u);
    std::vector<Real> fractions;
    for (std::size_t n = 0; n < values.size(); n += u.components())
      fractions.push_back(values[n + 1 + scalar] / values[n]);
    return {std::ranges::min(fractions), std::ranges::max(fractions)};
  }

  Stream stream;
  Fields fields;
  GhostExchange ghosts{fields};
  Field u;
};

Real plain_minmod(std::initializer_list<Real> values) {
  return std::max<Real>(std::min(values), 0) + std::min<Real>(std::max(values), 0);
}

// With a piecewise constant density, the mass fluxes are known. The step is short enough that no
// cell's leeway is below its cap of 2.
TEST(Scalars, AgreeWithAPlainImplementation) {
  std::mt19937 random(71);
  for (int trial = 0; trial < 12; ++trial) {
    SCOPED_TRACE(trial);
    const int depth = 1 + trial % 3;
    MeshSpec spec{.cells = {33, 17, 35}, .ghosts = trial == 2 ? 3 : 0};
    while (spec.ghosts < depth) spec = random_spec(random, {"periodic", "outflow"});
    Dyed run(Communicator::world(), spec, 1 + trial / 2);
    HostField start(run.fields, run.u);
    start.for_each(spec.block_shape().interior(),
                   [&](int block, const Index3& index, const BlockGeometry&) {
                     const Real density = start(block, index);
                     for (int n = 0; n < run.u.components(); ++n)
                       start(block, index, n) *= 2 / density;
                   });
    start.upload();
    run.ghosts.fill(run.stream, run.fields.pack(run.stream, run.u));
    HostField old(run.fields, run.u);
    constexpr Real dt = 1e-3;
    Solver(run.stream, run.ghosts, run.u, Stirred{},
           {.scheme = {static_cast<Reconstruction>(depth - 1)}, .integrator = Integrator::rk1})
        .advance(run.stream, 0, dt);

    HostField now(run.fields, run.u);
    now.for_each(spec.block_shape().interior(), [&](int block, const Index3& index,
                                                    const BlockGeometry& geometry) {
      for (int n = 1; n < run.u.components(); ++n) {
        Real expected = old(block, index, n);
        for (int face = 0; face < 6; ++face) {
          const auto axis = static_cast<Axis>(face / 2);
          if (!spec.active(axis)) continue;
          const Index3 above = index + face % 2 * axis;
          Vec<3> x = geometry.center(above);
          x[axis] = geometry.face(axis, above[axis]);
          const Real v = Stirred::velocity(axis, x);
          const auto q = [&](int downstream) {
            return old(block, above + (v > 0 ? downstream - 1 : -downstream) * axis, n) / 2;
          };
          Real value = q(0);
          if (depth == 2 && (q(0) - q(-1)) * (q(1) - q(0)) > 0)
            value += (q(0) - q(-1)) * (q(1) - q(0)) / (q(1) - q(-1));
          if (depth == 3) {
            const Real fifth = (2 * q(-2) - 13 * q(-1) + 47 * q(0) + 27 * q(1) - 3 * q(2)) / 60;
            value += plain_minmod({fifth - q(0), q(1) - q(0), 2 * (q(0) - q(-1))});
          }
          expected += (face % 2 == 0 ? dt : -dt) * 2 * v * value / geometry.spacing[axis];
        }
        ASSERT_NEAR(now(block, index, n), expected, 1e-13);
      }
    });
  }
}

TEST(Scalars, AreConservedAndBoundedAcrossLevelsWithTheBitsOfOneRank) {
  std::mt19937 random(72);
  for (int trial = 0; trial < 24; ++trial) {
    SCOPED_TRACE(trial);
    const MeshSpec spec = random_spec(random, {"periodic"}, trial % 3);
    const SolverOptions options{
        .scheme = {static_cast<Reconstruction>(spec.ghosts - 1 +
                                               (spec.ghosts == 3 && trial % 2 == 1))},
        .integrator = std::array{Integrator::rk1, Integrator::rk2, Integrator::rk3,
                                 Integrator::vl2}[trial / 6],
        .cfl = Real(0.25) / (spec.active(0) + spec.active(1) + spec.active(2))};
    const auto evolved = [&](const Communicator& ranks) {
      Dyed run(ranks, spec, 5);
      const Real mass = integral(run.fields, run.u, 2);
      Solver solver(run.stream, run.ghosts, run.u, Stirred{}, options);
      Real dt = solver.stable_time_step(run.stream);
      for (int step = 0; step < 6; ++step) dt = solver.advance(run.stream, 0, dt);
      EXPECT_NEAR(integral(run.fields, run.u, 2) / mass, 1, 1e-14);
      for (const auto& [scalar, least, most] :
           {std::tuple{0, 0.3, 0.3}, {1, 0.25, 0.75}, {4, 0.0, 1.0}}) {
        EXPECT_GT(run.range(scalar).first, least - 1e-14) << scalar;
        EXPECT_LT(run.range(scalar).second, most + 1e-14) << scalar;
      }
      return all_values(run.fields, run.u);
    };
    EXPECT_TRUE(evolved(Communicator::world()) == evolved(Communicator()));
  }
}

TEST(Scalars, StayBoundedWhereNearlyAllOfACellFlowsOut) {
  for (const Reconstruction method : {Reconstruction::plm, Reconstruction::wenoz}) {
    MeshSpec spec = periodic_spec({64, 1, 1}, {8, 1, 1});
    spec.ghosts = 3;
    Dyed run(Communicator::world(), spec, 3);
    set_interior(run.fields, run.u, [](const Vec<3>& x, int n) {
      return n == 0 ? 1 : std::pow(fraction_at(31.0 * x, 2), n);
    });
    Solver(run.stream, run.ghosts, run.u, Stirred{},
           {.scheme = {method}, .integrator = Integrator::rk1})
        .advance(run.stream, 0, 0.95 / 64);
    EXPECT_GT(run.range(2).first, -1e-14);
    EXPECT_LT(run.range(2).second, 1 + 1e-14);
  }
}

TEST(Scalars, KeepTheirFractionsWhereASourceOrAFloorChangesTheMass) {
  for (const Stirred& law :
       {Stirred{.growth = -20}, Stirred{.growth = 20}, Stirred{.least_density = 1.8}}) {
    Dyed run(Communicator::world(), periodic_spec({16, 16, 1}, {8, 4, 1}), 2);
    const Real before = integral(run.fields, run.u, 2);
    Solver solver(run.stream, run.ghosts, run.u, law);
    for (int step = 0; step < 4; ++step) solver.advance(run.stream, 0, 0.01);
    EXPECT_NEAR(run.range(0).first, 0.3, 1e-14);
    EXPECT_NEAR(run.range(0).second, 0.3, 1e-14);
    EXPECT_GT(run.range(1).first, 0.25 - 1e-14);
    EXPECT_LT(run.range(1).second, 0.75 + 1e-14);
    const Real change = integral(run.fields, run.u, 2) - before;
    EXPECT_GT(std::abs(change), 0.01);
    if (law.growth == 0) {
      EXPECT_NEAR(solver.memory(detail::internal, run.stream).repairs.added[2].value(), change,
                  1e-14);
    }
  }
}

TEST(Scalars, OneThatIsNotFiniteIsNamed) {
  Dyed run(Communicator::world(), periodic_spec({16, 4, 1}, {4, 4, 1}), 6);
  set_interior(run.fields, run.u,
               [](const Vec<3>& x, int n) { return n == 3 && x[0] > 0.95 ? std::nan("") : 1; });
  Solver solver(run.stream, run.ghosts, run.u, Stirred{});
  const auto names_it =
      testing::ThrowsMessage<Error>(testing::HasSubstr("u_scalar_density_2 is NaN"));
  EXPECT_THAT([&] { solver.stable_time_step(run.stream); }, names_it);
  EXPECT_THAT([&] { solver.advance(run.stream, 0, 1e-3); }, names_it);
}

TEST(Scalars, NeedADenseCellField) {
  EXPECT_THROW(Field("u", {.scalars = -1}), Error);
  EXPECT_THROW(Field("u", {.sparse = Sparsity{}, .scalars = 1}), Error);
  EXPECT_THROW(Field("u", {.centering = Centering::face, .scalars = 1}), Error);
}

TEST(Scalars, AreRestrictedByTheirMeanWhateverTheFieldsOperator) {
  std::mt19937 random(74);
  const MeshSpec spec = random_spec(random, {"periodic"}, 2);
  Dyed plain(Communicator::world(), spec, 2);
  Dyed doubled(Communicator::world(), spec, 2);
  doubled.ghosts.set_restriction(doubled.u, DoubledMean{});
  for (Dyed* run : {&plain, &doubled})
    run->ghosts.fill(run->stream, run->fields.pack(run->stream, run->u));
  HostField mean(plain.fields, plain.u);
  HostField found(doubled.fields, doubled.u);
  std::int64_t restricted = 0;
  found.for_each(spec.block_shape().padded(),
                 [&](int block, const Index3& index, const BlockGeometry&) {
                   if (found(block, index) != 2 * mean(block, index)) return;
                   ++restricted;
                   EXPECT_DOUBLE_EQ(found(block, index, 1), mean(block, index, 1));
                 });
  EXPECT_GT(Communicator::world().all_reduce(restricted, Reduction::sum), 0);
}

TEST(Scalars, ProlongationConservesThemAndMakesNoNewFraction) {
  std::mt19937 random(73);
  const auto draw = [&] { return Vec<1>{0.01 * pick(random, 0, 100)}; };
  int sloped = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const Cross<Vec<1>> fraction{draw(), {draw(), draw(), draw()}, {draw(), draw(), draw()}};
    Children<Real> density;
    for (Real& child : density.values) child = std::pow(10, 3 * draw()[0]);
    const Children<Real> scalar = detail::prolong_scalar(fraction, density);
    ASSERT_NEAR(MeanRestriction{}(scalar) / MeanRestriction{}(density), fraction.center[0], 1e-14);
    const auto [least, most] = std::minmax(
        {fraction.center[0], fraction.lower[0][0], fraction.lower[1][0], fraction.lower[2][0],
         fraction.upper[0][0], fraction.upper[1][0], fraction.upper[2][0]});
    for (int child = 0; child < 8; ++child) {
      ASSERT_GT(scalar[child] / density[child], least - 1e-14);
      ASSERT_LT(scalar[child] / density[child], most + 1e-14);
    }
    sloped += std::abs(scalar[0] / density[0] - fraction.center[0]) > 1e-3;
  }
  EXPECT_GT(sloped, 1000);
}

}  // namespace
}  // namespace meshpack::test
