#include <csignal>

#include <gmock/gmock.h>

#include <meshpack/driver/schedule.hpp>

#include "support/meshes.hpp"
#include "support/shared_folder.hpp"
#include "tube.hpp"

namespace meshpack::test {
namespace {

TEST(Schedule, ANewIntervalAppliesAtOnceAndTheCountGoesOn) {
  detail::Schedule first(10, -1);
  EXPECT_EQ(first.take_turn({.time = 0, .cycle = 0}), 0);
  EXPECT_EQ(first.take_turn({.time = 2.5, .cycle = 5}), std::nullopt);
  SavedState state;
  first.save(state, "out");

  const auto due_cycles = [&](Real dt, std::int64_t dn) {
    detail::Schedule later(dt, dn);
    later.restore(state, "out", {.time = 2.5, .cycle = 5});
    std::vector<int> cycles;
    for (int cycle = 5; cycle <= 20; ++cycle) {
      const auto number = later.take_turn({.time = 0.5 * cycle, .cycle = cycle});
      if (!number) continue;
      cycles.push_back(cycle);
      EXPECT_EQ(*number, std::ssize(cycles));
    }
    return cycles;
  };
  EXPECT_THAT(due_cycles(10, -1), testing::ElementsAre(20));
  EXPECT_THAT(due_cycles(3, -1), testing::ElementsAre(6, 12, 18));
  EXPECT_THAT(due_cycles(-1, 7), testing::ElementsAre(7, 14));
}

#if MESHPACK_HAS_HDF5

struct Seven {
  KOKKOS_FUNCTION Real operator()(Vec<3>) const { return 7; }
};

TEST(Restart, ASignalToOneRankEndsInACheckpointThatKeepsTheProgramsState) {
  const SharedFolder folder;
  struct Outcome {
    std::vector<Real> dye;
    std::vector<std::uint64_t> draws;
    Real background = 0;
    int endings = 0;
    std::vector<bool> starts{};
  };
  const auto program = [](Outcome& outcome, int interrupted_cycle) {
    return [&outcome, interrupted_cycle](Simulation& sim) {
      const Field dye = add_dye(sim, {.sparse = Sparsity{}});
      const Field background = sim.add_field("background", {.derived = true});
      sim.initialize(background, Seven{});
      sim.initialize([&sim, &outcome] { outcome.starts.push_back(sim.restarted()); });
      auto& random = sim.add_state("generator", std::mt19937(3));
      auto& draws = sim.add_state("draws", std::vector<std::uint64_t>());
      const bool is_last_rank = sim.communicator().rank() == sim.communicator().size() - 1;
      sim.after_step([&sim, &random, &draws, is_last_rank, interrupted_cycle](Real) {
        draws.push_back(random());
        if (is_last_rank && sim.cycle() == interrupted_cycle) std::raise(SIGUSR1);
      });
      sim.at_end([&sim, &outcome, &draws, dye, background] {
        outcome = {all_values(sim.fields(), dye), draws, integral(sim.fields(), background),
                   outcome.endings + 1, outcome.starts};
      });
    };
  };
  Outcome unbroken;
  Outcome resumed;
  EXPECT_EQ(run_tube(program(unbroken, -1)), 0);
  EXPECT_EQ(run_tube(program(resumed, 11), {"-d", folder / "."}), 0);
  EXPECT_THAT(folder.names(), testing::ElementsAre("tube.restart.final.rhdf"));
  const std::string checkpoint = folder / "tube.restart.final.rhdf";
  EXPECT_EQ(CheckpointReader(Communicator::world(), checkpoint).contents().cycle, 11);

  EXPECT_EQ(run_tube(program(resumed, -1), {"-r", checkpoint}), 0);
  EXPECT_EQ(resumed.endings, 1);
  EXPECT_THAT(resumed.starts, testing::ElementsAre(false, true));
  EXPECT_EQ(resumed.dye, unbroken.dye);
  EXPECT_EQ(resumed.draws, unbroken.draws);
  EXPECT_NEAR(resumed.background, 7, 1e-14);

  const auto with_more_state = [&](Simulation& sim) {
    program(resumed, -1)(sim);
    sim.add_state("new", 1);
  };
  EXPECT_EQ(run_tube(with_more_state, {"-r", checkpoint}), 2);
}

#endif

TEST(Restart, StateNeedsANameOfItsOwn) {
  for (const char* name : {"twice", "a/b", "", "meshpack:stable step"}) {
    const auto set_up = [name](Simulation& sim) {
      sim.add_state("twice", 1);
      sim.add_state(name, 2);
    };
    EXPECT_EQ(run_tube(set_up), 1) << name;
  }
}

}  // namespace
}  // namespace meshpack::test
