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
    const detail::Edges<Real> edges = Method::edges(cells);
    ASSERT_EQ(edges.lower, Method::edges(mirrored).upper);
    ASSERT_EQ(edges.lower, -Method::edges(-cells).lower);
    if (trial % 2 != 0) continue;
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
}

TEST(Reconstruction, IsExactForItsPolynomialAndFlatBesideAJump) {
  EXPECT_EQ(detail::PiecewiseLinear::edges({1, 3, 5}).upper, 4);
  for (const Real peak : {0.0, 0.3, 1.0, 5.0}) {
    Vec<5> means;
    for (int n = 0; n < 5; ++n) means[n] = std::pow(n - 2 - peak, 2) + 1.0 / 12;
    EXPECT_NEAR(detail::PiecewiseParabolic::edges(means).upper, std::pow(0.5 - peak, 2), 1e-14);
  }
  EXPECT_EQ(detail::PiecewiseParabolic::edges({1, 1, 1, 9, 9}).upper, 1);
  EXPECT_EQ(detail::PiecewiseParabolic::edges({1, 1, 1, 1, 9}).upper, 1);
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
    const Children<Vec<2>> guarded = detail::AdmissibleProlongation<PositiveRest>{law}(coarse);
    for (int child = 0; child < 8; ++child) {
      spoiled_by_minmod += !law.admissible(plain[child]);
      ASSERT_TRUE(law.admissible(guarded[child]));
    }
    ASSERT_NEAR(MeanRestriction{}(guarded)[0], coarse.center[0], 1e-14);
  }
  EXPECT_GT(spoiled_by_minmod, 100);
}

#ifndef KOKKOS_ENABLE_CUDA
/// Runs the GPU's kernel on the host, stepping each team's threads from barrier to barrier.
template <class Method, int Edge>
struct SteppedTiles : detail::KernelsOf<Shallow> {
  explicit SteppedTiles(const Shallow& its_law) : KernelsOf(its_law), law(its_law) {}
  Shallow law;

  void fused_stage(const Stream&, const detail::Stage& stage,
                   const detail::BlockList& list) const override {
    using Thread = detail::TileThread<Shallow, Method, Edge>;
    const auto tiles = detail::BoxPieces::tiles(stage.out.shape().interior(), {Edge, Edge, 5});
    for (int team = 0; team < list.count * tiles.size(); ++team) {
      const Box tile = tiles[team % tiles.size()];
      std::vector<Real> scratch(Thread::scratch_bytes / sizeof(Real), std::nan(""));
      std::vector<Thread> threads;
      threads.reserve(Thread::threads);
      for (int rank = 0; rank < Thread::threads; ++rank)
        threads.emplace_back(law, stage, list.blocks[team / tiles.size()], tile, rank,
                             scratch.data());
      for (int k = threads[0].first_step(); k < tile.upper[2]; ++k) {
        for (Thread& thread : threads) thread.load(k);
        if (k < tile.lower[2]) continue;
        for (Thread& thread : threads) thread.find_fluxes(k);
        for (Thread& thread : threads) thread.update(k);
      }
      for (const Thread& thread : threads) detail::raise_fastest(stage.control, thread.fastest());
    }
  }
};

template <class Method, int Edge>
void check_tiles_against_the_host_kernel() {
  std::mt19937 random(Edge + Method::radius);
  const Stream stream;
  const Shallow law{.forcing = 0.1, .least_depth = 1.2};
  const SolverOptions options{.scheme = {static_cast<Reconstruction>(Method::radius)}};
  for (int trial = 0; trial < 6; ++trial) {
    MeshSpec spec{.cells = {19, 33, 7}, .ghosts = trial == 0 ? 3 : 0};
    while (spec.ghosts <= Method::radius)
      spec = random_spec(random, {"periodic", "reflecting"}, trial % 2);
    Fields fields(Mesh(Communicator::world(), spec));
    GhostExchange ghosts(fields);
    const Field host = fields.add(stream, "host", {.components = 2});
    const Field tiled = fields.add(stream, "tiled", {.components = 2});
    for (const Field& field : {host, tiled}) set_interior(fields, field, rough);
    const Real dt = Solver(stream, ghosts, host, law, options).advance(stream, 1, 1e-3);
    EXPECT_EQ(
        Solver(stream, ghosts, tiled, options, std::make_shared<SteppedTiles<Method, Edge>>(law))
            .advance(stream, 1, 1e-3),
        dt);
    EXPECT_TRUE(all_values(fields, host) == all_values(fields, tiled)) << "trial " << trial;
  }
}

TEST(TileKernel, GivesTheBitsOfTheHostKernel) {
  check_tiles_against_the_host_kernel<detail::PiecewiseConstant, 4>();
  check_tiles_against_the_host_kernel<detail::PiecewiseLinear, 16>();
  check_tiles_against_the_host_kernel<detail::PiecewiseParabolic, 8>();
}
#endif

}  // namespace
}  // namespace meshpack::test
