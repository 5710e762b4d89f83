// A run that fails keeps its last good state, and one that writes NaN says so.
#include <gmock/gmock.h>

#include "support/meshes.hpp"
#include "support/shared_folder.hpp"
#include "tube.hpp"

#if MESHPACK_HAS_HDF5

namespace meshpack::test {

struct NanInTheLastQuarter {
  KOKKOS_FUNCTION Real operator()(Vec<3> x) const {
    return x[0] > 0.75 ? Kokkos::Experimental::quiet_NaN_v<Real> : 0;
  }
};

struct SpoilTheEighth {
  Attribute<Real> charge;
  KOKKOS_FUNCTION void operator()(const Particle& p, std::int64_t n) const {
    p.move_to({(static_cast<Real>(n) + 0.5) / 10, 0, 0});
    p(charge) = n == 7 ? Kokkos::Experimental::infinity_v<Real> : 1;
  }
};

namespace {

using testing::HasSubstr;

/// The status, and what rank 0 wrote to the standard error.
std::pair<int, std::string> run_and_listen(const std::function<void(Simulation&)>& set_up,
                                           const std::vector<std::string>& words) {
  testing::internal::CaptureStderr();
  const int status = run_tube(set_up, words);
  return {status, Communicator::world().broadcast(testing::internal::GetCapturedStderr())};
}

enum class Mishap { none, no_memory, tiny_step, zero_step, failing_history, failing_hook };

std::function<void(Simulation&)> program_with(Mishap mishap, std::vector<Real>& result) {
  return [mishap, &result](Simulation& sim) {
    const Field dye = add_dye(sim);
    const auto strikes = [&sim, mishap](Mishap kind) { return mishap == kind && sim.cycle() == 5; };
    sim.after_step([&sim, mishap, strikes](Real) {
      if (mishap == Mishap::no_memory) sim.fields().set_memory_limit(0);
      if (strikes(Mishap::failing_hook)) throw Error("half done");
    });
    sim.limit_time_step([strikes] {
      return strikes(Mishap::tiny_step) ? 1e-30 : strikes(Mishap::zero_step) ? 0 : 1;
    });
    sim.add_history("probe", [strikes] {
      if (strikes(Mishap::failing_history)) throw std::runtime_error("no value");
      return Real(1);
    });
    sim.at_end([&sim, &result, dye] { result = all_values(sim.fields(), dye); });
  };
}

std::vector<std::string> growing_mesh_in(const SharedFolder& folder) {
  return {"mesh/refinement=adaptive",
          "mesh/numlevel=4",
          "refinement0/field=dye",
          "refinement0/refine_tol=0.1",
          "refinement0/derefine_tol=0.01",
          "time/nlim=30",
          "output0/file_type=hst",
          "output0/dn=1",
          "-d",
          folder / "."};
}

TEST(Failure, LeavesACheckpointThatGoesOnLikeAnUnbrokenRun) {
  const SharedFolder folder;
  std::vector<Real> unbroken;
  EXPECT_EQ(run_tube(program_with(Mishap::none, unbroken), growing_mesh_in(folder)), 0);
  const std::string history = folder.read("tube.out0.hst");
  for (const auto& [mishap, complaint] :
       {std::pair(Mishap::no_memory, "out of memory"), std::pair(Mishap::tiny_step, "collapsed"),
        std::pair(Mishap::zero_step, "no positive number"),
        std::pair(Mishap::failing_history, "no value")}) {
    SCOPED_TRACE(complaint);
    std::vector<Real> resumed;
    const auto [status, errors] =
        run_and_listen(program_with(mishap, resumed), growing_mesh_in(folder));
    EXPECT_EQ(status, 1);
    EXPECT_THAT(errors, HasSubstr(complaint));
    EXPECT_THAT(errors, HasSubstr("restart with -r " + folder / "tube.restart.final.rhdf"));
    EXPECT_EQ(run_tube(program_with(Mishap::none, resumed), {"-r", folder / "."}), 0);
    EXPECT_EQ(resumed, unbroken);
    if (mishap != Mishap::tiny_step) {  // which is in the row of that cycle
      EXPECT_EQ(folder.read("tube.out0.hst"), history);
    }
  }
}

TEST(Failure, InTheMiddleOfAStepLeavesNoCheckpoint) {
  const SharedFolder folder;
  std::vector<Real> unused;
  EXPECT_EQ(run_tube(program_with(Mishap::failing_hook, unused), growing_mesh_in(folder)), 1);
  EXPECT_THAT(folder.names(), testing::ElementsAre("tube.out0.hst"));
}

TEST(NotFinite, IsNamedAndPlacedOnceByEveryKindOfOutput) {
  const auto set_up = [](Simulation& sim) {
    add_dye(sim);
    sim.initialize(sim.add_field("own", {.conserved = true}), NanInTheLastQuarter{});
  };
  for (const std::string kind : {"hdf5", "rst", "png", "hst"}) {
    const SharedFolder folder;
    std::vector<std::string> words{"time/nlim=2", "output0/file_type=" + kind, "output0/dn=1", "-d",
                                   folder / "."};
    if (kind == "png") words.emplace_back("output0/variables=own");
    const auto [status, errors] = run_and_listen(set_up, words);
    EXPECT_EQ(status, 0);
    const std::string warning = "'own' is NaN at position (0.760417, 0, 0), in block 4";
    EXPECT_THAT(errors, HasSubstr(warning)) << kind;
    EXPECT_EQ(errors.find(warning), errors.rfind(warning)) << kind;
  }
}

TEST(NotFinite, NamesAParticleByItsId) {
  const SharedFolder folder;
  Species dust("dust");
  const Attribute<Real> charge = dust.add_real("charge");
  const auto set_up = [&](Simulation& sim) {
    add_dye(sim);
    sim.add_particles(dust, {.seed = [&](ParticleSet& set) {
                        set.add(sim.stream(), 10, SpoilTheEighth{charge});
                      }});
  };
  EXPECT_THAT(
      run_and_listen(set_up, {"output0/file_type=hdf5", "output0/dt=1", "-d", folder / "."}).second,
      HasSubstr("Particles/dust/charge is infinite for particle 7"));
}

TEST(History, OfTheProgramsOwnIsNotTakenForAnEarlierRuns) {
  const SharedFolder folder;
  const auto set_up = [&](Simulation& sim) {
    add_dye(sim);
    HistoryFile own(sim.communicator(), folder / "tube.own.hst", {"x"});
  };
  EXPECT_EQ(run_tube(set_up, {"output0/file_type=hst", "output0/dn=1", "-d", folder / "."}), 0);
  EXPECT_THAT(folder.names(), testing::ElementsAre("tube.out0.hst", "tube.own.hst"));
}

TEST(History, WarnsOfColumnsThatShareAName) {
  const SharedFolder folder;
  const auto set_up = [](Simulation& sim) {
    add_dye(sim);
    for (const char* name : {"time", "a b", "a_b", "c"}) sim.add_history(name, [] { return 1; });
  };
  const auto [status, errors] = run_and_listen(
      set_up, {"output0/file_type=hst", "output0/dn=1", "--strict", "-d", folder / "."});
  EXPECT_EQ(status, 2);
  EXPECT_THAT(errors, testing::AllOf(HasSubstr("named 'time'"), HasSubstr("named 'a_b'"),
                                     HasSubstr("this one has 2")));
  EXPECT_THAT(folder.names(), testing::IsEmpty());
}

}  // namespace
}  // namespace meshpack::test

#endif
