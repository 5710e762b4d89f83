#include <gmock/gmock.h>

#include "support/meshes.hpp"
#include "support/shared_folder.hpp"
#include "tube.hpp"

namespace meshpack::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// The command line for a periodic ring, whose deck and outputs are in `folder`.
std::vector<std::string> ring(const SharedFolder& folder,
                              const std::vector<std::string>& more = {}) {
  folder.write("ring.in",
               "<mesh>\nnx1 = 32\nx1min = 0\nx1max = 1\nix1_bc = periodic\nox1_bc = periodic\n"
               "<meshblock>\nnx1 = 8\n<time>\ntlim = 0.25\nncycle_out = 0\n");
  std::vector<std::string> words{"ring", "-i", folder / "ring.in", "-d", folder / "."};
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

void step_to_the_end(meshpack::Run& run) {
  while (run.step()) {
  }
  run.end();
}

struct RingWave {
  KOKKOS_FUNCTION Real operator()(Vec<3> x) const { return 2 + Kokkos::sin(2 * M_PI * x[0]); }
};

Field add_ring_wave(Simulation& sim) {
  const Field u = sim.add_field("u");
  sim.initialize(u, RingWave{});
  return u;
}

struct ScaleAndShift {
  Pack u;
  Real factor;
  Real shift;
  KOKKOS_FUNCTION void operator()(const Cell& cell) const { u(cell) = factor * u(cell) + shift; }
};

void scale_and_shift(Simulation& sim, const Field& field, Real factor, Real shift) {
  const Pack u = sim.pack(field);
  for_each_cell(sim.stream(), "scale and shift", u, ScaleAndShift{u, factor, shift});
}

TEST(Run, AHostStepsToItsOwnTimesLooksAndChanges) {
  const SharedFolder folder;
  std::optional<Field> u;
  int endings = 0;
  const auto set_up = [&](Simulation& sim) {
    u = add_ring_wave(sim);
    EXPECT_THAT(sim.declared_fields(), ElementsAre(*u));
    sim.evolve(*u, Rightward{});
    sim.at_end([&] { ++endings; });
  };
  meshpack::Run run(Communicator::world(), ring(folder), set_up);
  Simulation& sim = run.simulation();
  while (run.step(0.1)) {
  }
  EXPECT_EQ(sim.time(), 0.1);
  EXPECT_EQ(sim.cycle(), 11);
  EXPECT_FALSE(run.finished());
  run.change([&] { scale_and_shift(sim, *u, 1, 3); });
  step_to_the_end(run);
  EXPECT_TRUE(run.finished());
  EXPECT_EQ(sim.time(), 0.25);
  EXPECT_NEAR(integral(sim.fields(), *u), 5, 1e-14);
  run.end();
  EXPECT_EQ(endings, 1);
  EXPECT_FALSE(run.step());

  meshpack::Run report(Communicator::world(), ring(folder, {"-n"}), set_up);
  EXPECT_TRUE(report.finished());
  EXPECT_THROW(report.simulation(), Error);
}

TEST(Run, TakesNoStepOfMereRounding) {
  const SharedFolder folder;
  meshpack::Run run(Communicator::world(), ring(folder, {"time/tlim=0.2", "time/dt_ceil=0.02"}),
                    [](Simulation&) {});
  step_to_the_end(run);
  EXPECT_EQ(run.simulation().cycle(), 10);
}

TEST(Run, AFailureIsThrownAndEndsTheRun) {
  const SharedFolder folder;
  std::optional<meshpack::Run> run;
  run.emplace(Communicator::world(), ring(folder), [&](Simulation& sim) {
    sim.evolve(add_ring_wave(sim), Rightward{});
    sim.after_step([&](Real) { run->step(); });
  });
  EXPECT_THAT([&] { run->step(); }, ThrowsMessage<Error>(HasSubstr("its own run")));
  EXPECT_TRUE(run->finished());
  EXPECT_THAT([&] { run->step(); }, ThrowsMessage<Error>(HasSubstr("has failed")));
  run->end();
  EXPECT_THAT(folder.names(), ElementsAre("ring.in"));
}

TEST(Run, AProgramReadsFlagsOfItsOwn) {
  const SharedFolder folder;
  const auto flags = [&](const std::vector<std::string>& words) {
    std::tuple<bool, double, std::string> values;
    const meshpack::Run run(Communicator::world(), ring(folder, words), [&](Simulation& sim) {
      values = {sim.flag("--loud", false), sim.flag("--offset", 1.0), sim.flag("--name", "none")};
    });
    return values;
  };
  EXPECT_EQ(flags({}), std::tuple(false, 1.0, "none"));
  EXPECT_EQ(flags({"--loud", "time/nlim=0", "--offset", "-2.5", "--name=a/b=c"}),
            std::tuple(true, -2.5, "a/b=c"));
  for (const auto& fault : std::map<std::vector<std::string>, std::string>{
           {{"--lound"}, "unknown flag '--lound'; did you mean --loud?"},
           {{"--offset", "--loud"}, "write --offset=VALUE"},
           {{"--offset=x"}, "--offset x"},
           {{"--loud", "ring.in"}, "--loud ring.in"},
           {{"--loud", "--loud"}, "more than once"}}) {
    EXPECT_THAT([&] { flags(fault.first); }, ThrowsMessage<InputError>(HasSubstr(fault.second)));
  }
}

TEST(Run, AProgramThatEvolvesNothingHasTheKeysOfSteppingToItself) {
  const SharedFolder folder;
  const auto words = ring(folder, {"time/integrator=leapfrog", "time/cfl=-1", "--strict"});
  meshpack::Run idle(Communicator::world(), words, [](Simulation&) {});
  for (const KeyDescription& key : idle.simulation().deck().known_keys())
    EXPECT_THAT(key.key, testing::Not(testing::ContainsRegex("cfl|integrator")));
  std::string integrator;
  const meshpack::Run own(Communicator::world(), words, [&](Simulation& sim) {
    integrator = sim.deck().choose_name("parthenon/time/integrator", {"verlet", "leapfrog"});
  });
  EXPECT_EQ(integrator, "leapfrog");
}

/// u' = u_x + u_xx / 20, in two parts. With u' = t - u beside them, nothing commutes.
struct RingRates {
  NeighborhoodPack in;
  bool diffuses;

  KOKKOS_FUNCTION Real operator()(const Cell& cell) const {
    const Real x = in.pack().position(cell)[0];
    const Vec<3> u = in.line<1>(cell, x1);
    return diffuses ? 32 * 32 * (u[0] - 2 * u[1] + u[2]) / 20
                    : 16 * (1 + x * (1 - x)) * (u[2] - u[0]) - u[1] * u[1];
  }
};

Equations ring_equations(const Field& u, bool diffuses) {
  return {.fields = {u},
          .right_hand_side =
              [=](const Stream& on, const Evaluation& now) {
                now.rate(on, u).store_all(on, "ring", RingRates{now.neighborhood(on, u), diffuses});
              },
          .time_scale = [=](const Stream&, Fields&) { return diffuses ? 10.0 / 32 / 32 : 1; }};
}

TEST(Run, SplitAndSuperSteppedOperatorsAreOfSecondOrder) {
  const SharedFolder folder;
  const auto solve = [&](Real cfl, bool evolves) {
    std::optional<Field> u;
    const std::string step = std::to_string(cfl);
    meshpack::Run run(Communicator::world(),
                      ring(folder, {evolves ? "time/cfl=" + step : "time/dt_ceil=" + step}),
                      [&](Simulation& sim) {
                        u = add_ring_wave(sim);
                        sim.split([&](Real time, Real dt) {  // exactly
                          const Real decay = std::exp(-dt);
                          scale_and_shift(sim, *u, decay, time + dt - 1 - (time - 1) * decay);
                        });
                        sim.super_step(ring_equations(*u, true));
                        if (evolves) sim.evolve(ring_equations(*u, false));
                      });
    step_to_the_end(run);
    EXPECT_EQ(run.simulation().cycle(), 0.25 / cfl);
    return all_values(run.simulation().fields(), *u);
  };
  for (const bool evolves : {true, false}) {
    const std::vector solutions{solve(0.0625, evolves), solve(0.03125, evolves),
                                solve(0.015625, evolves)};
    Vec<2> changes{};
    for (std::size_t cell = 0; cell < 32; ++cell) {
      for (int n = 0; n < 2; ++n)
        changes[n] += std::abs(solutions[n][cell] - solutions[n + 1][cell]);
    }
    EXPECT_GT(std::log2(changes[0] / changes[1]), 1.7) << evolves;
  }
}

/// Five cells from the next block.
struct Spike {
  KOKKOS_FUNCTION Real operator()(Vec<3> x) const { return static_cast<int>(32 * x[0]) == 11; }
};

TEST(Run, EquationsLoseNothingOfASparseField) {
  const SharedFolder folder;
  const auto solve = [&](const FieldProperties& properties, const std::vector<std::string>& keys) {
    std::optional<Field> u;
    meshpack::Run run(Communicator::world(), ring(folder, keys), [&](Simulation& sim) {
      u = sim.add_field("u", properties);
      sim.initialize(*u, Spike{});
      sim.evolve(ring_equations(*u, false), RungeKutta::named("ssprk5_4"));
    });
    step_to_the_end(run);
    return all_values(run.simulation().fields(), *u);
  };
  const std::vector<std::string> keys{"time/cfl=0.02", "time/nlim=3"};
  EXPECT_EQ(solve({.sparse = Sparsity{}}, keys), solve({}, keys));
  EXPECT_THROW(solve({.sparse = Sparsity{}}, {"meshblock/nx1=4"}), InputError);
  EXPECT_THROW(solve({.derived = true}, keys), Error);
}

#if MESHPACK_HAS_HDF5

struct AfterTheStart {
  KOKKOS_FUNCTION Real operator()(const Neighbors& q) const {
    return q.time > 0 && q.position[0] < 0.2 ? 1 : 0.1;
  }
};

TEST(Run, HooksComeInOrderOneRankStopsAllAndARestartKeepsBlockValues) {
  const SharedFolder folder;
  std::string log;
  std::optional<BlockField> share;
  const auto set_up = [&](Simulation& sim) {
    const Field u = add_ring_wave(sim);
    sim.evolve(u, Rightward{});
    sim.add_criterion({u, 0, AfterTheStart{}});
    sim.flag("--loud", false);
    share = sim.add_block_field("share", BlockMerge::sum);
    sim.initialize([&] {
      sim.fields().set_values(sim.stream(), *share,
                              std::vector<Real>(sim.fields().mesh().blocks(), 8));
    });
    sim.before_step([&](Real) { log += " before" + std::to_string(sim.cycle()); });
    sim.before_stage([&](const Stream&, const StageStart& stage) {
      log += " stage" + std::to_string(stage.number);
    });
    sim.after_step([&](Real) {
      log += " after";
      if (sim.communicator().rank() == sim.communicator().size() - 1) sim.stop();
    });
    sim.after_remesh([&](bool new_blocks) { log += new_blocks ? " remesh" : " move"; });
    sim.before_output([&] { log += " output"; });
    sim.after_restart([&] { log += " restart"; });
    sim.at_end([&] { log += " end"; });
  };
  {
    meshpack::Run run(Communicator::world(),
                      ring(folder, {"mesh/refinement=adaptive", "mesh/numlevel=2",
                                    "output0/file_type=hdf5", "output0/dn=1"}),
                      set_up);
    step_to_the_end(run);
  }
  EXPECT_EQ(std::exchange(log, ""), " output before0 stage0 stage1 after remesh output end");

  const std::vector<std::string> other_flags{"ring", "-r", folder / ".", "--loud", "--strict"};
  EXPECT_THROW(meshpack::Run(Communicator::world(), other_flags, set_up), InputError);
  meshpack::Run run(Communicator::world(), {"ring", "-r", folder / "."}, set_up);
  step_to_the_end(run);
  EXPECT_EQ(log, " restart before1 stage0 stage1 after output end");
  const Simulation& sim = run.simulation();
  EXPECT_THAT(sim.communicator().all_gather<Real>(sim.fields().values(sim.stream(), *share)),
              ElementsAre(4, 4, 8, 8, 8));
}

#endif

}  // namespace
}  // namespace meshpack::test
