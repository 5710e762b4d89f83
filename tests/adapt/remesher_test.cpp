#include <gmock/gmock.h>

#include "adaptive.hpp"
#include "support/staggered.hpp"
#include "support/tools_counter.hpp"

namespace meshpack::test {
namespace {

TEST(Remesher, EveryFieldFollowsConservedWithinBoundsAndWithTheBitsOfOneRank) {
  std::mt19937 random(12);
  for (int trial = 0; trial < 6; ++trial) {
    SCOPED_TRACE(trial);
    MeshSpec spec = random_spec(random, {"periodic", "outflow", "reflecting"}, 3);
    spec.regions.clear();
    std::vector<std::vector<Real>> results;
    for (const Communicator& ranks : {Communicator::world(), Communicator()}) {
      Adaptive run(ranks, spec);
      const Field scalar = run.fields.add(run.stream, "scalar", {.derived = true});
      const Field triple = run.fields.add(run.stream, "triple", {.components = 3});
      for (const Field& field : {scalar, triple}) set_interior(run.fields, field, rough);
      const Vec<2> totals{integral(run.fields, scalar), integral(run.fields, triple, 2)};
      const Pack before = run.fields.pack(run.stream, scalar);
      for (int round = 0; round < 9; ++round) run.stir(round);
      EXPECT_FALSE(before.current());
      EXPECT_NEAR(integral(run.fields, scalar) / totals[0], 1, 1e-14);
      EXPECT_NEAR(integral(run.fields, triple, 2) / totals[1], 1, 1e-14);
      results.push_back(all_values(run.fields, triple));
      EXPECT_GE(std::ranges::min(results.back()), 1);
      EXPECT_LE(std::ranges::max(results.back()), 3);
    }
    EXPECT_TRUE(results[0] == results[1]);
  }
}

struct FluxOfPlace {
  Pack pack;
  KOKKOS_FUNCTION Real operator()(Cell cell, Axis axis) const {
    return dot(pack.position(cell), {1, 10, 100}) + static_cast<int>(axis);
  }
};

TEST(Remesher, PatchedPlansFillWhatNewOnesDo) {
  std::mt19937 random(31);
  for (int trial = 0; trial < 4; ++trial) {
    SCOPED_TRACE(trial);
    MeshSpec spec = trial == 0 ? periodic_spec({24, 16, 12}, {4, 4, 4}, 2)
                               : periodic_spec({48, 40, 1}, {4, 4, 1}, 2);
    if (trial % 2 == 1) spec.boundaries[0] = {"outflow", "reflecting"};
    Adaptive run(Communicator::world(), spec);
    const Field cells = run.fields.add(run.stream, "cells");
    const Field elements =
        run.fields.add(run.stream, "elements", {.centering = staggered_centerings[trial % 3]});
    const auto filled_by = [&](GhostExchange& ghosts) {
      std::vector<Real> values;
      const auto note = [&](const Element&, Real value) {
        values.push_back(std::isnan(value) ? -1 : value);
      };
      for (const Field& field : {cells, elements}) {
        set_elements(run.fields, field, rough);
        ghosts.fill(run.stream, run.fields.pack(run.stream, field));
        visit_elements(run.fields, field, note);
      }
      set_elements(run.fields, cells, rough);
      ghosts.fill(run.stream, run.fields.neighborhood(run.stream, cells));
      visit_elements(run.fields, cells, note);
      const Pack carrier = run.fields.pack(run.stream, cells);
      ghosts.share_fluxes(run.stream, carrier, FluxOfPlace{carrier});
      visit_elements(run.fields, cells, note);
      return values;
    };
    std::int64_t undisturbed = 0;
    for (int round = 0; round < 7; ++round) {
      const int blocks = run.fields.mesh().total_blocks();
      const int refined = pick(random, 0, blocks - 1);
      run.remesh([&](int id) {
        return id == refined                       ? Tag::refine
               : round % 3 == 2 && id < blocks / 2 ? Tag::coarsen
                                                   : Tag::keep;
      });
      if (round == 4) continue;  // which leaves the plans two meshes behind
      undisturbed +=
          std::ranges::count_if(run.fields.mesh().topology(detail::internal).undisturbed(),
                                [](int earlier) { return earlier >= 0; });
      GhostExchange fresh(run.fields);
      EXPECT_TRUE(filled_by(run.ghosts) == filled_by(fresh)) << "in round " << round;
    }
    EXPECT_TRUE(Communicator::world().all_reduce(undisturbed, Reduction::sum) > 0 || trial == 0);
  }
}

TEST(Remesher, ProlongsAndRestrictsLinearDataExactly) {
  std::mt19937 random(13);
  for (int trial = 0; trial < 6; ++trial) {
    Adaptive run(Communicator::world(), random_spec(random, {"continued"}, 2));
    const Field field = run.fields.add(run.stream, "linear");
    run.ghosts.add_boundary("continued", field, ContinuedLinearly{});
    set_interior(run.fields, field, linear);
    for (int round = 0; round < 6; ++round) run.stir(round);
    const std::vector<Real> moved = all_values(run.fields, field);
    set_interior(run.fields, field, linear);
    EXPECT_THAT(moved,
                testing::Pointwise(testing::DoubleNear(1e-12), all_values(run.fields, field)));
  }
}

TEST(Remesher, CountsNothingInARemeshWithNoTagsOrOneThatFails) {
  Adaptive run(Communicator::world(),
               {.cells = {64, 1, 1}, .block_cells = {4, 1, 1}, .max_level = 1}, 5);
  run.fields.add(run.stream, "field");
  run.remesh([](int id) { return id < 2 ? Tag::refine : Tag::keep; });
  for (int n = 0; n < 2; ++n) run.remesh([](int id) { return id < 4 ? Tag::coarsen : Tag::keep; });
  const std::vector<int> counters = run.remesher.counters();
  EXPECT_EQ(counters[0], 2);

  const std::vector<double> costs(run.fields.mesh().blocks(), run.fields.mesh().owns(0) ? 9 : 1);
  run.remesher.remesh(run.stream, {.costs = costs});
  EXPECT_EQ(run.remesher.counters(), counters);

  run.fields.set_memory_limit(0);
  EXPECT_THROW(run.remesh([](int id) { return id < 4 ? Tag::coarsen : Tag::refine; }), Error);
  EXPECT_EQ(run.remesher.counters(), counters);
}

TEST(Remesher, CoarseningWaitsItsCountWhileBlocksMove) {
  Adaptive run(Communicator::world(),
               {.cells = {16, 1, 1}, .block_cells = {4, 1, 1}, .max_level = 1}, 3);
  run.fields.add(run.stream, "field");
  const auto blocks = [&] { return run.fields.mesh().total_blocks(); };
  const auto coarsen_last_and_refine = [&](int first) {
    return run.remesh([&](int id) {
      return id >= blocks() - 2 ? Tag::coarsen : id == first ? Tag::refine : Tag::keep;
    });
  };
  EXPECT_TRUE(run.remesh([](int id) { return id == 3 ? Tag::refine : Tag::keep; }));
  EXPECT_FALSE(coarsen_last_and_refine(-1));
  EXPECT_FALSE(run.remesh([](int) { return Tag::keep; }));  // which starts the count again
  EXPECT_FALSE(coarsen_last_and_refine(-1));
  EXPECT_TRUE(coarsen_last_and_refine(0));
  EXPECT_EQ(blocks(), 6);

  // One block splits as two merge: the count of blocks stays, and packs go stale all the same.
  const Pack before = run.fields.pack(run.stream, "field");
  EXPECT_TRUE(coarsen_last_and_refine(2));
  EXPECT_EQ(blocks(), 6);
  EXPECT_EQ(run.fields.mesh().key(5).level, 0);
  EXPECT_FALSE(before.current());
}

TEST(Remesher, BalancesByCostAndRefusesBadRequestsOnAllRanks) {
  const Communicator world = Communicator::world();
  Adaptive run(world, {.cells = {96, 1, 1}, .block_cells = {4, 1, 1}});
  const Field field = run.fields.add(run.stream, "field");
  set_interior(run.fields, field, rough);
  const std::vector<Real> before = all_values(run.fields, field);
  const auto costs = [&] {
    std::vector<double> mine(run.fields.mesh().blocks(), 1);
    if (run.fields.mesh().owns(0)) mine[0] = 23.0 / max(world.size() - 1, 1);
    return mine;
  };
  EXPECT_EQ(run.remesher.remesh(run.stream, {.costs = costs()}), world.size() > 1);
  EXPECT_EQ(run.fields.mesh().partition(detail::internal).count(0), world.size() > 1 ? 1 : 24);
  EXPECT_EQ(all_values(run.fields, field), before);
  EXPECT_FALSE(run.remesher.remesh(run.stream, {.costs = costs()}));

  std::vector<double> bad = costs();
  if (world.rank() == 0) bad[0] = -1;
  EXPECT_THROW(run.remesher.remesh(run.stream, {.costs = bad}), Error);
}

TEST(Remesher, MemoryLevelsOffOverAThousandCycles) {
  Adaptive run(Communicator::world(), periodic_spec({12, 8, 1}, {4, 4, 1}, 1));
  const Field field = run.fields.add(run.stream, "field");
  const auto cycle = [&](int round) {
    EXPECT_TRUE(run.remesh([&](int id) { return id == round % 6 ? Tag::refine : Tag::keep; }));
    EXPECT_TRUE(run.remesh([](int) { return Tag::coarsen; }));
    run.ghosts.fill(run.stream, run.fields.pack(run.stream, field));
    run.stream.wait();
  };
  for (int round = 0; round < 60; ++round) cycle(round);
  const std::size_t reserved = run.fields.bytes_reserved();
  const ToolsCounter counter;
  for (int round = 0; round < 1000; ++round) cycle(round);
  EXPECT_EQ(run.fields.bytes_reserved(), reserved);
  EXPECT_LT(counter.counts().live_bytes, 20000);
  EXPECT_LT(counter.counts().allocations, 100);
}

TEST(Remesher, RunningOutOfMemoryThrowsOnAllRanksAndChangesNothing) {
  Adaptive run(Communicator::world(), periodic_spec({32, 32, 1}, {8, 8, 1}, 1));
  const Field field = run.fields.add(run.stream, "field");
  set_interior(run.fields, field, rough);
  const std::vector<Real> before = all_values(run.fields, field);
  const Pack pack = run.fields.pack(run.stream, field);
  const auto refine_all = [&] { return run.remesh([](int) { return Tag::refine; }); };
  if (run.fields.mesh().owns(15)) run.fields.set_memory_limit(2 * run.fields.bytes_reserved());
  EXPECT_THAT(refine_all, testing::ThrowsMessage<Error>(testing::HasSubstr("out of memory")));
  EXPECT_TRUE(pack.current());
  EXPECT_EQ(all_values(run.fields, field), before);
  run.fields.set_memory_limit(SIZE_MAX);
  EXPECT_TRUE(refine_all());
}

TEST(SparseField, ABlockWithoutStorageSeesNoNeighbourOnAnyRank) {
  std::vector<std::vector<Tag>> tags;
  std::vector<std::vector<Real>> values;
  for (const Communicator& ranks : {Communicator::world(), Communicator()}) {
    MeshSpec spec = periodic_spec({24, 16, 1}, {4, 4, 1}, 2);
    spec.regions = {{{0.4, 0.4, 0}, {0.6, 0.6, 1}, 1}};
    Adaptive run(ranks, spec);
    const Field field = run.fields.add(run.stream, "field", {.sparse = Sparsity{}});
    const Mesh mesh = run.fields.mesh();
    std::vector<bool> stored;
    for (int id = mesh.first_id(); mesh.owns(id); ++id) stored.push_back(id % 3 != 0);
    run.fields.set_allocation(run.stream, field, stored);
    set_interior(run.fields, field, [](const Vec<3>& x, int) { return rough(x, 0) - 2; });
    run.remesher.add_criterion({field, 0, FirstDerivative{}});
    const std::vector<Tag> mine = run.remesher.tag(run.stream);
    tags.push_back(ranks.all_gather<Tag>(mine));
    run.remesher.remesh(run.stream, {.tags = mine});
    values.push_back(all_values(run.fields, field));
  }
  EXPECT_EQ(tags[0][0], Tag::coarsen);
  EXPECT_EQ(tags[0], tags[1]);
  EXPECT_TRUE(values[0] == values[1]);
}

TEST(SparseTracker, StorageAppearsAheadOfValuesOnAnyLevelFollowsARemeshAndIsReleased) {
  // Blocks 0 to 2 are coarse, 3 and 4 fine, and 5 to 8 coarse.
  MeshSpec spec = periodic_spec({64, 1, 1}, {8, 1, 1}, 1);
  spec.regions = {{{0.4, 0, 0}, {0.45, 1, 1}, 1}};
  Adaptive run(Communicator::world(), spec);
  const Field field = run.fields.add(
      run.stream, "field", {.components = 2, .sparse = Sparsity{.threshold = 0.1, .patience = 2}});
  SparseTracker tracker(run.fields, 2);
  const auto allocated_ids = [&] {
    std::vector<int> ids;
    for (int block = 0; block < run.fields.mesh().blocks(); ++block) {
      if (run.fields.allocated(field, block)) ids.push_back(run.fields.mesh().first_id() + block);
    }
    return run.fields.mesh().communicator().all_gather<int>(ids);
  };
  const auto put_a_spike_at = [&](Real place) {
    set_interior(run.fields, field, [=](const Vec<3>& x, int n) {
      return n == 1 && std::abs(x[0] - place) < 0.008 ? -1 : 0.05;
    });
  };
  std::vector<bool> wanted(run.fields.mesh().blocks());
  if (run.fields.mesh().owns(2)) wanted[2 - run.fields.mesh().first_id()] = true;
  run.fields.set_allocation(run.stream, field, wanted);

  put_a_spike_at(20.5 / 64);
  EXPECT_FALSE(tracker.update(run.stream));
  put_a_spike_at(22.5 / 64);
  EXPECT_TRUE(tracker.update(run.stream));
  EXPECT_THAT(allocated_ids(), testing::ElementsAre(2, 3));

  const Real total = integral(run.fields, field, 1);
  run.remesh([](int id) { return id == 2 || id == 7 ? Tag::refine : Tag::keep; });
  EXPECT_THAT(allocated_ids(), testing::ElementsAre(2, 3, 4));
  EXPECT_NEAR(integral(run.fields, field, 1), total, 1e-16);

  put_a_spike_at(2);
  EXPECT_FALSE(tracker.update(run.stream));
  EXPECT_TRUE(tracker.update(run.stream));
  EXPECT_THAT(allocated_ids(), testing::IsEmpty());
}

}  // namespace
}  // namespace meshpack::test
