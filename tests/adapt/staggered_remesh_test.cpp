#include <gmock/gmock.h>

#include "adaptive.hpp"
#include "support/staggered.hpp"

namespace meshpack::test {
namespace {

TEST(StaggeredRemesh, KeepsAFieldFreeOfDivergenceAndItsFluxesAgreeingWithTheBitsOfOneRank) {
  std::mt19937 random(41);
  for (int trial = 0; trial < 8; ++trial) {
    SCOPED_TRACE(trial);
    MeshSpec spec = random_spec(random, {"periodic", "outflow", "reflecting"}, 3);
    if (trial < 2) spec = periodic_spec({8, 4, 12}, {4, 4, 4}, 3);
    spec.regions.clear();
    std::vector<std::vector<Real>> results;
    for (const Communicator& ranks : {Communicator::world(), Communicator()}) {
      Adaptive run(ranks, spec);
      run.fields.add(run.stream, "cells");
      const Field b =
          run.fields.add(run.stream, "b", {.centering = Centering::face, .vectors = {0}});
      for (int round = 0; round < 9; ++round) {
        run.stir(round);
        // Detail on the fine level, which blocks that refine later must keep on their surfaces.
        if (round == 1) set_to_curl(run.stream, run.ghosts, b, RoughPotential{}, {1, -1, 0.5});
      }
      EXPECT_LT(largest_divergence(run.fields, b, spec.block_shape().interior()), 2e-14);
      results.push_back(all_elements(run.fields, b));
      run.ghosts.synchronize(run.stream, run.fields.pack(run.stream, b));
      EXPECT_THAT(all_elements(run.fields, b),
                  testing::Pointwise(testing::DoubleNear(1e-14), results.back()));
    }
    EXPECT_TRUE(results[0] == results[1]);
  }
}

TEST(StaggeredRemesh, ProlongsAndRestrictsLinearDataExactly) {
  std::mt19937 random(42);
  for (int trial = 0; trial < 4; ++trial) {
    Adaptive run(Communicator::world(), random_spec(random, {"continued"}, 2));
    for (const Centering centering : staggered_centerings) {
      const Field field = run.fields.add(run.stream, std::to_string(static_cast<int>(centering)),
                                         {.components = 1 + trial % 2, .centering = centering});
      run.ghosts.add_boundary("continued", field, ContinuedLinearly{});
      set_elements(run.fields, field, linear);
    }
    for (int round = 0; round < 6; ++round) run.stir(round);
    for (const Field& field : run.fields.all()) {
      const std::vector<Real> moved = all_elements(run.fields, field);
      set_elements(run.fields, field, linear);
      EXPECT_THAT(moved,
                  testing::Pointwise(testing::DoubleNear(1e-12), all_elements(run.fields, field)));
    }
  }
}

TEST(StaggeredRemesh, AMoveBetweenRanksChangesNoBitEvenWhereBlocksDisagree) {
  Adaptive run(Communicator::world(), periodic_spec({16, 16, 1}, {4, 4, 1}));
  const Field nodes = run.fields.add(run.stream, "nodes", {.centering = Centering::node});
  set_elements(run.fields, nodes, rough);
  const std::vector<Real> before = all_elements(run.fields, nodes);
  const int rank = Communicator::world().rank();
  const std::vector<double> costs(run.fields.mesh().blocks(), rank == 0 ? 9 : 1);
  EXPECT_EQ(run.remesher.remesh(run.stream, {.costs = costs}), Communicator::world().size() > 1);
  EXPECT_EQ(all_elements(run.fields, nodes), before);
}

}  // namespace
}  // namespace meshpack::test
