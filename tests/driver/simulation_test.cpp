#include <gmock/gmock.h>

#include <meshpack/file/file_reader.hpp>

#include "support/meshes.hpp"
#include "support/shared_folder.hpp"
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

TEST(Simulation, AStepIsTheShortestThatTheLawTheDeckAndAnyRankAllow) {
  const auto steps = [](Real limit, const std::string& key, int status = 0) {
    std::vector<Real> taken;
    const auto set_up = [&](Simulation& sim) {
      add_dye(sim);
      const bool is_last_rank = sim.communicator().rank() == sim.communicator().size() - 1;
      sim.limit_time_step([&sim, is_last_rank, limit] {
        return is_last_rank && sim.cycle() == 1 ? limit : INFINITY;
      });
      sim.add_particles(Species("none"),
                        {.push = [&](ParticleSet&, Real dt) { taken.push_back(dt); }});
    };
    const SharedFolder folder;
    EXPECT_EQ(run_tube(set_up, {key, "time/nlim=3", "time/cfl=0.48", "-d", folder / "."}), status);
    return taken;
  };
  const auto are = [](const std::vector<Real>& values) {
    return testing::Pointwise(testing::DoubleEq(), values);
  };
  EXPECT_THAT(steps(0.002, "time/dt_ceil=-1"), are({0.01, 0.002, 0.01}));
  EXPECT_THAT(steps(0.002, "time/dt_ceil=0.005"), are({0.005, 0.002, 0.005}));
  EXPECT_THAT(steps(0.02, "time/dt_ceil=0.02"), are({0.01, 0.01, 0.01}));
  EXPECT_THAT(steps(NAN, "time/dt_ceil=-1", 1), are({0.01}));
  EXPECT_THAT(steps(1, "time/dt_ceil=0", 2), testing::IsEmpty());
}

#if MESHPACK_HAS_HDF5

/// x^2 on the first half of the tube.
struct HalfParabola {
  KOKKOS_FUNCTION Real operator()(Vec<3> x) const { return x[0] < 0.5 ? x[0] * x[0] : 0; }
};

struct CentralDifference {
  KOKKOS_FUNCTION Real operator()(const Pack& u, const Cell& cell) const {
    return 24 * (u(cell + x1) - u(cell - x1));
  }
};

TEST(Simulation, AComputedVariableReadsAcrossBlocksAndIsZeroWhereThereIsNoStorage) {
  for (const FieldProperties& properties :
       {FieldProperties{}, FieldProperties{.sparse = Sparsity{}}}) {
    const SharedFolder folder;
    const auto set_up = [&](Simulation& sim) {
      const Field u = sim.add_field("u", properties);
      sim.initialize(u, HalfParabola{});
      sim.compute("slope", {}, u, CentralDifference{});
    };
    ASSERT_EQ(run_tube(set_up, {"-d", folder / ".", "mesh/ix1_bc=reflecting", "output0/dt=1",
                                "output0/file_type=hdf5", "output0/variables=slope"}),
              0);
    const detail::FileReader file(Communicator::world(), folder / "tube.out0.00000.phdf");
    const auto slope = file.read_list<std::vector<double>>("slope", {1, 1, 1, 8});
    ASSERT_EQ(slope.size(), 48);
    for (int i = 0; i < 23; ++i) EXPECT_NEAR(slope[i], (i + 0.5) / 24, 1e-14) << i;
    for (int i = 25; i < 48; ++i) EXPECT_EQ(slope[i], 0) << i;
  }
}

#endif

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
