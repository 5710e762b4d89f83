#include <gmock/gmock.h>

#include "support/meshes.hpp"
#include "tube.hpp"

namespace meshpack::test {
namespace {

TEST(Simulation, AUsersBoundaryIsToldEachStagesTimeAndFeedsSparseFieldsToo) {
  for (const FieldProperties& properties :
       {FieldProperties{}, FieldProperties{.sparse = Sparsity{}}}) {
    Real stepped = 0;
    Real total = 0;
    const auto set_up = [&](Simulation& sim) {
      const Field dye = add_dye(sim, properties);
      sim.after_step([&](Real dt) { stepped += dt; });
      sim.at_end([&, dye] {
        EXPECT_EQ(sim.time(), 0.25);
        total = integral(sim.fields(), dye);
      });
    };
    EXPECT_EQ(run_tube(set_up), 0);
    EXPECT_NEAR(stepped, 0.25, 1e-15);
    EXPECT_NEAR(total, 0.25 * 0.25 / 2, 1e-15);  // rk2 integrates a linear inflow exactly
  }
}

TEST(Simulation, BalancesTheRanksByAUsersCosts) {
  int first_ranks_blocks = 0;
  const auto set_up = [&](Simulation& sim) {
    add_dye(sim);
    sim.set_block_cost(
        [&sim](int block) { return sim.fields().mesh().first_id() + block == 0 ? 5 : 1; });
    sim.at_end(
        [&] { first_ranks_blocks = sim.fields().mesh().partition(detail::internal).count(0); });
  };
  EXPECT_EQ(run_tube(set_up), 0);
  EXPECT_EQ(first_ranks_blocks, Communicator::world().size() == 1 ? 6 : 1);
}

TEST(Simulation, RunsOnItsOwnRanksWhileTheOthersDoSomethingElse) {
  if (Communicator::world().rank() > 0) return;
  int blocks = 0;
  const auto set_up = [&](Simulation& sim) {
    add_dye(sim);
    sim.at_end([&] { blocks = sim.fields().mesh().blocks(); });
  };
  EXPECT_EQ(run_tube(set_up, {}, Communicator()), 0);
  EXPECT_EQ(blocks, 6);
}

TEST(Simulation, MisuseFailsAndBadInputIsRefused) {
  EXPECT_EQ(run_tube([](Simulation& sim) { sim.fields(); }), 1);
  EXPECT_EQ(run_tube([](Simulation& sim) { sim.evolve(add_dye(sim), Rightward{}); }), 1);
  EXPECT_EQ(run_tube([](Simulation& sim) {
              sim.initialize(sim.add_field("pair", {.components = 2}), Nothing{});
            }),
            1);
  EXPECT_EQ(run_tube([](Simulation& sim) { add_dye(sim); }, {"mesh/ix1_bc=falling"}), 2);
}

TEST(Simulation, TheCheckFindsAFieldWhoseGhostsWillNeedABoundaryFunction) {
  const auto check = [](const FieldProperties& properties, bool evolves, bool adaptive) {
    const auto set_up = [&](Simulation& sim) {
      sim.add_criterion(Criterion(add_dye(sim), 0, FirstDerivative{}));
      const Field unbounded = sim.add_field("unbounded", properties);
      if (evolves) sim.evolve(unbounded, Rightward{});
    };
    return run_tube(set_up, {"-n", "mesh/numlevel=2",
                             adaptive ? "mesh/refinement=adaptive" : "mesh/refinement=none"});
  };
  EXPECT_EQ(check({}, true, false), 2);
  EXPECT_EQ(check({}, false, true), 2);
  EXPECT_EQ(check({}, false, false), 0);
  EXPECT_EQ(check({.derived = true}, false, true), 0);
}

}  // namespace
}  // namespace meshpack::test
