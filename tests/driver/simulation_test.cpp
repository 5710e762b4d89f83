#include <filesystem>
#include <fstream>

#include <gmock/gmock.h>
#include <unistd.h>

#include <meshpack/meshpack.hpp>

#include "support/meshes.hpp"

namespace meshpack::test {
namespace {

/// Moves right at unit speed.
struct Rightward {
  using State = Vec<1>;
  KOKKOS_FUNCTION State flux(int, State left, State) const { return left; }
  KOKKOS_FUNCTION Real max_speed(int, State) const { return 1; }
};

struct Nothing {
  KOKKOS_FUNCTION Real operator()(Vec<3>) const { return 0; }
};

struct RisingInflow {
  KOKKOS_FUNCTION void operator()(const Pack& u, const GhostCell& ghost) const {
    u(ghost.cell) = ghost.time;
  }
};

/// Runs a program on a tube with an inflow, and returns its exit status.
int run_tube(const std::function<void(Simulation&)>& set_up,
             const std::vector<std::string>& overrides = {}) {
  const auto deck = std::filesystem::temp_directory_path() /
                    ("meshpack-tube-" + std::to_string(getpid()) + ".in");
  std::ofstream(deck) << "<mesh>\nnx1 = 48\nx1min = 0\nx1max = 1\nix1_bc = Rising\n"
                         "<meshblock>\nnx1 = 8\n<time>\ntlim = 0.25\nncycle_out = 0\n";
  std::vector<std::string> words{"tube", "-i", deck.string()};
  words.insert(words.end(), overrides.begin(), overrides.end());
  std::vector<char*> pointers(words.size());
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  const int status = run(static_cast<int>(pointers.size()), pointers.data(), set_up);
  std::filesystem::remove(deck);
  return status;
}

Field add_dye(Simulation& sim, const FieldProperties& properties = {}) {
  const Field dye = sim.add_field("dye", properties);
  sim.initialize(dye, Nothing{});
  sim.add_boundary("rising", dye, RisingInflow{});
  sim.evolve(dye, Rightward{}, {Reconstruction::dc});
  return dye;
}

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
    sim.at_end([&] { first_ranks_blocks = sim.fields().mesh().partition().count(0); });
  };
  EXPECT_EQ(run_tube(set_up), 0);
  EXPECT_EQ(first_ranks_blocks, Communicator::world().size() == 1 ? 6 : 1);
}

TEST(Simulation, MisuseFailsAndBadInputIsRefused) {
  EXPECT_EQ(run_tube([](Simulation& sim) { sim.fields(); }), 1);
  EXPECT_EQ(run_tube([](Simulation& sim) { sim.evolve(add_dye(sim), Rightward{}); }), 1);
  EXPECT_EQ(run_tube([](Simulation& sim) {
              sim.initialize(sim.add_field("pair", {.components = 2}), Nothing{});
            }),
            1);
  EXPECT_EQ(run_tube([](Simulation& sim) { add_dye(sim); }, {"mesh/ix1_bc=falling"}), 2);
  EXPECT_EQ(run_tube([](Simulation& sim) {
              add_dye(sim);
              sim.evolve(sim.add_field("unbounded"), Rightward{});
            }),
            2);
}

}  // namespace
}  // namespace meshpack::test
