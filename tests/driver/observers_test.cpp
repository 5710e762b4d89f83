// Whatever is written, and wherever a run is restarted, it ends on the same bits.
#include <gmock/gmock.h>

#include "support/meshes.hpp"
#include "support/shared_folder.hpp"
#include "tube.hpp"

#if MESHPACK_HAS_HDF5

namespace meshpack::test {

/// A magnetized law whose `repair` changes every state, each time that it runs.
struct Sponge {
  using State = Vec<4>;
  static constexpr int magnetic_field = 1;
  KOKKOS_FUNCTION State flux(int, State left, State) const { return {left[0], 0, 0, 0}; }
  KOKKOS_FUNCTION Real max_speed(int, State) const { return 1; }
  KOKKOS_FUNCTION Vec<3> electric_field(State) const { return {}; }
  KOKKOS_FUNCTION State repair(State u) const {
    u[0] += Real(0.1) * (1 - u[0]);
    return u;
  }
};

struct NeverNegative : Rightward {
  KOKKOS_FUNCTION bool admissible(State u) const { return u[0] >= 0; }
};

struct TwoWithNoField {
  KOKKOS_FUNCTION Vec<4> operator()(Vec<3>) const { return {2, 0, 0, 0}; }
};

struct ZeroGhosts {
  KOKKOS_FUNCTION void operator()(const Pack& u, const GhostCell& ghost) const {
    for (int n = 0; n < u.variables(); ++n) u(ghost.cell, n) = 0;
  }
};

struct SlopeAlongX {
  KOKKOS_FUNCTION Real operator()(const Pack& u, const Cell& cell) const {
    return u(Cell{cell.block, cell.index + Index3{1, 0, 0}}) - u(cell);
  }
};

struct SetToSquare {
  Pack square;
  Pack source;
  KOKKOS_FUNCTION void operator()(const Cell& cell) const {
    square(cell) = source(cell) * source(cell);
  }
};

namespace {

struct WatchedRun {
  std::vector<Real> dye;
  std::vector<Real> sponge;
  std::vector<Real> square;

  friend bool operator==(const WatchedRun&, const WatchedRun&) = default;
};

/// Dye through a boundary that varies in time, a sponge, and a derived field that steers the mesh.
std::function<void(Simulation&)> watched_program(WatchedRun& result, bool with_costs) {
  return [&result, with_costs](Simulation& sim) {
    const Field dye = add_dye(sim);
    const Field sponge = sim.add_field("sponge", {.components = 4});
    const Field faces = sim.add_field("faces", {.centering = Centering::face});
    const Field square = sim.add_field("square", {.derived = true});
    for (const Field& field : {sponge, faces, square})
      sim.add_boundary("rising", field, ZeroGhosts{});
    sim.initialize(sponge, TwoWithNoField{});
    sim.evolve(sponge, faces, Sponge{}, {Reconstruction::dc});
    sim.refresh([&sim, square, dye] {
      const Pack target = sim.fields().pack(sim.stream(), square);
      for_each_cell(sim.stream(), "square", target,
                    SetToSquare{target, sim.fields().pack(sim.stream(), dye)});
    });
    sim.compute("slope", {}, dye, SlopeAlongX{});
    sim.add_history("probe", [&sim, dye, faces] {
      Fields& fields = sim.fields();
      sim.ghosts().fill(sim.stream(), fields.pack(sim.stream(), faces));
      if (sim.cycle() % 2 == 0) sim.ghosts().fill(sim.stream(), fields.pack(sim.stream(), dye));
      if (sim.cycle() % 3 == 0)
        sim.ghosts().fill(sim.stream(), fields.neighborhood(sim.stream(), dye), 7);
      return integral(fields, dye);
    });
    if (with_costs) {
      sim.set_block_cost([&sim](int block) {
        return sim.fields().mesh().first_id() + block == sim.cycle() % 5 ? 9 : 1;
      });
    }
    sim.at_end([&sim, &result, dye, sponge, square] {
      result = {all_values(sim.fields(), dye), all_values(sim.fields(), sponge),
                all_values(sim.fields(), square)};
    });
  };
}

const std::vector<std::string> watched_mesh{
    "mesh/refinement=adaptive",     "mesh/numlevel=2",
    "mesh/derefine_count=3",        "refinement0/field=dye",
    "refinement0/refine_tol=0.3",   "refinement0/derefine_tol=0.1",
    "refinement1/field=square",     "refinement1/refine_tol=0.6",
    "refinement1/derefine_tol=0.3", "time/nlim=24"};

std::vector<std::string> random_outputs(std::mt19937& random) {
  std::vector<std::string> keys;
  int number = 0;
  for (const std::string kind : {"hst", "rst", "hdf5", "png"}) {
    const std::string block = "output" + std::to_string(number++) + "/";
    if (pick(random, 0, 3) == 0) continue;
    keys.push_back((block + "file_type=").append(kind));
    keys.push_back(block + "dn=" + std::to_string(pick(random, 1, 4) * (kind == "png" ? 5 : 1)));
    if (kind == "hdf5" || kind == "png") keys.push_back(block + "variables=slope");
  }
  return keys;
}

TEST(Observers, AnyOutputsAndARestartAnywhereGiveTheSameBits) {
  WatchedRun alone;
  ASSERT_EQ(run_tube(watched_program(alone, false), watched_mesh, Communicator()), 0);
  ASSERT_GT(alone.dye.size(), 48U);
  for (std::size_t n = 0; n < alone.dye.size(); ++n)
    ASSERT_EQ(alone.square[n], alone.dye[n] * alone.dye[n]);

  std::mt19937 random(14);
  for (int trial = 0; trial < 5; ++trial) {
    SCOPED_TRACE(trial);
    const SharedFolder folder;
    const auto with_outputs = [&](std::vector<std::string> words) {
      words.insert(words.begin(), watched_mesh.begin(), watched_mesh.end());
      std::ranges::copy(random_outputs(random), std::back_inserter(words));
      words.insert(words.end(), {"-d", folder / "."});
      return words;
    };
    WatchedRun watched;
    const auto program = watched_program(watched, trial % 2 == 1);
    EXPECT_EQ(run_tube(program, with_outputs({})), 0);
    EXPECT_TRUE(watched == alone);

    const std::string stop = "time/nlim=" + std::to_string(pick(random, 0, 23));
    EXPECT_EQ(run_tube(program, with_outputs({stop, "output9/file_type=rst", "output9/dn=99"})), 0);
    EXPECT_EQ(run_tube(program, with_outputs({"-r", folder / "."})), 0);
    EXPECT_TRUE(watched == alone);
  }
}

TEST(Observers, DerivedFieldsAreFreshInARestartThatTakesNoStep) {
  const SharedFolder folder;
  WatchedRun first;
  WatchedRun again;
  std::vector<std::string> words = watched_mesh;
  words.insert(words.end(), {"-d", folder / ".", "output0/file_type=rst", "output0/dn=99"});
  EXPECT_EQ(run_tube(watched_program(first, false), words), 0);
  EXPECT_EQ(run_tube(watched_program(again, false), {"-r", folder / "."}), 0);
  EXPECT_GT(std::ranges::max(again.square), 0);
  EXPECT_TRUE(again == first);
}

TEST(Observers, FluxCorrectionAddsNoFieldThatAPackOfDerivedOnesTakes) {
  int derived = -1;
  const auto set_up = [&](Simulation& sim) {
    const Field dye = sim.add_field("dye");
    sim.add_boundary("rising", dye, RisingInflow{});
    sim.evolve(dye, NeverNegative{}, {Reconstruction::dc, true});
    sim.at_end([&] { derived = sim.fields().pack(sim.stream(), Property::derived).variables(); });
  };
  EXPECT_EQ(run_tube(set_up, {"time/nlim=1"}), 0);
  EXPECT_EQ(derived, 0);
}

}  // namespace
}  // namespace meshpack::test

#endif
