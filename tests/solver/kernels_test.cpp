#include <gmock/gmock.h>

#include "laws.hpp"
#include "support/meshes.hpp"

namespace meshpack::test {
namespace {

template <class Method>
void check_edges_of_random_data() {
  constexpr int width = 2 * Method::radius + 1;
  std::mt19937 random(9);
  for (int trial = 0; trial < 2000; ++trial) {
    Vec<width> cells;
    for (Real& value : cells.values) value = pick(random, -3, 3) * 0.37;
    if (trial % 2 == 0) std::ranges::sort(cells.values);
    Vec<width> mirrored = cells;
    std::ranges::reverse(mirrored.values);
    const FaceValues<Real> edges = Method{}(cells);
    ASSERT_EQ(edges.lower, Method{}(mirrored).upper);
    ASSERT_EQ(edges.lower, -Method{}(-cells).lower);
    if (trial % 2 != 0 || std::is_same_v<Method, detail::WenoZ>) continue;
    const Real* const middle = cells.values + Method::radius;
    ASSERT_LE(edges.lower, middle[0] + 1e-15);
    ASSERT_GE(edges.upper, middle[0] - 1e-15);
    if (Method::radius == 1) {
      ASSERT_GE(edges.lower, middle[-1] - 1e-15);
    }
  }
}

TEST(Reconstruction, IsSymmetricAndKeepsRisingDataRising) {
  check_edges_of_random_data<detail::PiecewiseLinear>();
  check_edges_of_random_data<detail::PiecewiseParabolic>();
  check_edges_of_random_data<detail::WenoZ>();
}

TEST(Reconstruction, IsExactForItsPolynomialAndFlatBesideAJump) {
  EXPECT_EQ(detail::PiecewiseLinear{}({1, 3, 5}).upper, 4);
  for (const Real peak : {0.0, 0.3, 1.0, 5.0}) {
    Vec<5> means;
    for (int n = 0; n < 5; ++n) means[n] = std::pow(n - 2 - peak, 2) + 1.0 / 12;
    EXPECT_NEAR(detail::PiecewiseParabolic{}(means).upper, std::pow(0.5 - peak, 2), 1e-14);
  }
  EXPECT_EQ(detail::PiecewiseParabolic{}({1, 1, 1, 9, 9}).upper, 1);
  EXPECT_EQ(detail::PiecewiseParabolic{}({1, 1, 1, 1, 9}).upper, 1);
}

/// The upper face's value as the paper has it.
Real textbook_wenoz(const Vec<5>& w) {
  const auto square = [](Real x) { return x * x; };
  const Vec<3> beta{
      13.0 / 12 * square(w[0] - 2 * w[1] + w[2]) + square(w[0] - 4 * w[1] + 3 * w[2]) / 4,
      13.0 / 12 * square(w[1] - 2 * w[2] + w[3]) + square(w[1] - w[3]) / 4,
      13.0 / 12 * square(w[2] - 2 * w[3] + w[4]) + square(3 * w[2] - 4 * w[3] + w[4]) / 4};
  const Vec<3> candidates{2 * w[0] - 7 * w[1] + 11 * w[2], -w[1] + 5 * w[2] + 2 * w[3],
                          2 * w[2] + 5 * w[3] - w[4]};
  Vec<3> alpha{0.1, 0.6, 0.3};
  for (int n = 0; n < 3; ++n) alpha[n] *= 1 + square((beta[0] - beta[2]) / (beta[n] + 1e-40));
  return dot(alpha, candidates) / (6 * dot(alpha, {1, 1, 1}));
}

TEST(Reconstruction, WenoZIsThatOfThePaperAtAnyScale) {
  std::mt19937 random(11);
  for (int trial = 0; trial < 2000; ++trial) {
    Vec<5> cells;
    for (Real& value : cells.values)
      value = trial % 2 == 0 ? pick(random, 0, 1) : 1e-3 * pick(random, -999, 999);
    const Real upper = detail::WenoZ{}(cells).upper;
    ASSERT_NEAR(upper, textbook_wenoz(cells), 1e-13);
    for (const Real scale : {0x1p-900, 0x1p900})
      ASSERT_EQ(detail::WenoZ{}(scale * cells).upper, scale * upper);
  }
}

TEST(Reconstruction, WenoZIsOfFifthOrderAtAnExtremumToo) {
  for (const Real x : {0.0, 0.7}) {
    const auto error = [x](Real dx) {  // of cos(x) + sin(x)^3 / 4
      const auto primitive = [](Real y) {
        return std::sin(y) + (std::pow(std::cos(y), 3) / 3 - std::cos(y)) / 4;
      };
      Vec<5> means;
      for (int n = 0; n < 5; ++n)
        means[n] = (primitive(x + (n - 2) * dx) - primitive(x + (n - 3) * dx)) / dx;
      return std::abs(detail::WenoZ{}(means).upper - std::cos(x) - std::pow(std::sin(x), 3) / 4);
    };
    EXPECT_GT(std::log2(error(0.01) / error(0.005)), 4.8) << x;
  }
}

/// A total and a part of it, like energy and kinetic energy. The rest must stay positive.
struct PositiveRest {
  using State = Vec<2>;
  KOKKOS_FUNCTION bool admissible(State u) const { return u[0] > u[1] * u[1]; }
};

TEST(AdmissibleProlongation, ConservesAndAvoidsTheBadStatesOfPlainMinmod) {
  std::mt19937 random(10);
  const PositiveRest law;
  const auto draw = [&] {
    const Real part = 0.1 * pick(random, -30, 30);
    return Vec<2>{part * part + 0.01 * pick(random, 1, 30), part};
  };
  int spoiled_by_minmod = 0;
  for (int trial = 0; trial < 500; ++trial) {
    const Cross<Vec<2>> coarse{draw(), {draw(), draw(), draw()}, {draw(), draw(), draw()}};
    const Children<Vec<2>> plain = MinmodProlongation{}(coarse);
    const Children<Vec<2>> guarded =
        detail::AdmissibleProlongation<PositiveRest>{law}.in(detail::internal, coarse, {}, 0);
    for (int child = 0; child < 8; ++child) {
      spoiled_by_minmod += !law.admissible(plain[child]);
      ASSERT_TRUE(law.admissible(guarded[child]));
    }
    ASSERT_NEAR(MeanRestriction{}(guarded)[0], coarse.center[0], 1e-14);
  }
  EXPECT_GT(spoiled_by_minmod, 100);
}

#ifndef KOKKOS_ENABLE_CUDA
template <class Method, int Width, int Height>
void check_tiles_against_the_host_kernel(Reconstruction reconstruction) {
  std::mt19937 random(Width + Method::radius);
  const Stream stream;
  const Shallow law{.forcing = 0.1, .least_depth = 1.2};
  for (int trial = 0; trial < 6; ++trial) {
    const SolverOptions options{.scheme = {reconstruction, trial % 3 == 2}};
    MeshSpec spec{.cells = {19, 33, 7}, .ghosts = trial == 0 ? 3 : 0};
    while (spec.ghosts <= Method::radius)
      spec = random_spec(random, {"periodic", "reflecting"}, trial % 2);
    Fields fields(Mesh(Communicator::world(), spec));
    GhostExchange ghosts(fields);
    const FieldProperties properties{.components = 2, .scalars = trial < 4 ? 0 : 5};
    const Field host = fields.add(stream, "host", properties);
    const Field tiled = fields.add(stream, "tiled", properties);
    for (const Field& field : {host, tiled}) set_interior(fields, field, rough);
    const Real dt = Solver(stream, ghosts, host, law, options).advance(stream, 1, 1e-3);
    EXPECT_EQ(Solver(stream, ghosts, tiled, options,
                     std::make_shared<SteppedKernels<Shallow, Method, Width, Height>>(law))
                  .advance(stream, 1, 1e-3),
              dt);
    EXPECT_TRUE(all_values(fields, host) == all_values(fields, tiled)) << "trial " << trial;
  }
}

TEST(TileKernel, GivesTheBitsOfTheHostKernel) {
  check_tiles_against_the_host_kernel<detail::PiecewiseConstant, 1, 1>(Reconstruction::dc);
  check_tiles_against_the_host_kernel<detail::PiecewiseLinear, 16, 8>(Reconstruction::plm);
  check_tiles_against_the_host_kernel<detail::PiecewiseParabolic, 4, 4>(Reconstruction::ppm);
}
#endif

}  // namespace
}  // namespace meshpack::test
