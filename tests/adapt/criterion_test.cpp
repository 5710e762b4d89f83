#include <gmock/gmock.h>

#include "adaptive.hpp"
#include "support/staggered.hpp"
#include "support/tools_counter.hpp"

namespace meshpack::test {
namespace {

struct BehindAFront {
  KOKKOS_FUNCTION Real operator()(const Neighbors& q) const {
    return q.position[0] < q.time ? 1 : 0;
  }
};

struct Sum {
  using State = Vec<2>;
  KOKKOS_FUNCTION Real operator()(const State& u) const { return u[0] + u[1]; }
};

/// The largest indicator on each block, from filled ghosts on the host.
template <class Indicator>
std::vector<Real> largest_indicators(Adaptive& run, const Field& field,
                                     const Indicator& indicator) {
  run.ghosts.fill(run.stream, run.fields.pack(run.stream, field));
  const BlockShape shape = run.fields.mesh().block_shape();
  HostField host(run.fields, field);
  std::vector<Real> largest(run.fields.mesh().blocks());
  host.for_each(shape.interior(), [&](int block, const Index3& index, const BlockGeometry&) {
    const auto sum = [&](const Index3& at) { return host(block, at, 0) + host(block, at, 1); };
    Neighbors q{{sum(index)}};
    for (const Axis axis : {x1, x2, x3}) {
      q.lower[axis] = sum(index - int{shape.active(axis)} * axis);
      q.upper[axis] = sum(index + int{shape.active(axis)} * axis);
    }
    largest[block] = max(largest[block], indicator(q));
  });
  return largest;
}

TEST(Criterion, TagsAsAPlainLoopDoes) {
  std::mt19937 random(14);
  for (int trial = 0; trial < 10; ++trial) {
    Adaptive run(Communicator::world(), trial == 0
                                            ? periodic_spec({36, 40, 18}, {18, 20, 18})
                                            : random_spec(random, {"periodic", "outflow"}, 1));
    const Field field = run.fields.add(run.stream, "field", {.components = 2});
    set_interior(run.fields, field, rough);
    const std::vector<Real> largest = largest_indicators(run, field, SecondDerivative{});
    std::vector<Real> sorted = run.fields.mesh().communicator().all_gather<Real>(largest);
    std::ranges::sort(sorted);
    const Thresholds limits{.refine = sorted[2 * sorted.size() / 3] * (1 - 1e-9),
                            .coarsen = sorted[sorted.size() / 3] * (1 - 1e-9)};
    run.remesher.add_criterion({field, Sum{}, SecondDerivative{}, limits});
    set_interior(run.fields, field, rough);
    const std::vector<Tag> tags = run.remesher.tag(run.stream);
    for (std::size_t block = 0; block < tags.size(); ++block) {
      EXPECT_EQ(tags[block], largest[block] > limits.refine    ? Tag::refine
                             : largest[block] < limits.coarsen ? Tag::coarsen
                                                               : Tag::keep);
    }
  }
}

TEST(Criterion, IndicatorsLevelLimitsAndSeveralCriteria) {
  const Neighbors q{{2, {1, 2, 2}, {7, 2, 2}}};
  EXPECT_DOUBLE_EQ(FirstDerivative{}(q), 1.5);
  EXPECT_DOUBLE_EQ(SecondDerivative{}(q), 1.0 / 3);

  Adaptive run(Communicator(), {.cells = {16, 1, 1}, .block_cells = {4, 1, 1}, .max_level = 3});
  const Field field = run.fields.add(run.stream, "field");
  EXPECT_THROW(Criterion(field, 1, FirstDerivative{}), Error);
  run.remesher.add_criterion({field, 0, FirstDerivative{}});
  run.remesher.add_criterion({field, 0, BehindAFront{}, {.max_level = 1}});
  for (int round = 0; round < 3; ++round) run.remesher.adapt(run.stream, 0.2);
  EXPECT_THAT(
      run.remesher.tag(run.stream, 0.1),
      testing::ElementsAre(Tag::keep, Tag::coarsen, Tag::coarsen, Tag::coarsen, Tag::coarsen));
}

TEST(Remesher, SetsTheFieldsAgainOnEachInitialLevel) {
  Adaptive run(Communicator::world(),
               {.cells = {16, 1, 1}, .block_cells = {4, 1, 1}, .max_level = 3});
  const Field field = run.fields.add(run.stream, "field");
  run.remesher.add_criterion({field, 0, BehindAFront{}});
  std::vector<Real> widths;
  const auto set_fields = [&] {
    widths.push_back(run.fields.mesh().spacing(run.fields.mesh().finest_level())[x1]);
  };
  run.remesher.refine_initially(run.stream, set_fields, 0.2);
  EXPECT_THAT(widths, testing::ElementsAre(1.0 / 16, 1.0 / 32, 1.0 / 64, 1.0 / 128));
}

TEST(Criterion, LohnersEstimatorHasNoScaleAndIgnoresSlopesAndRipples) {
  const auto along_x1 = [](Real lower, Real center, Real upper) {
    return Lohner{}(
        {{center, {lower, center, center}, {upper, center, center}}, {}, {}, 0, {1, 0, 0}});
  };
  EXPECT_DOUBLE_EQ(along_x1(1, 1, 3), 2 / (2 + 0.06));
  EXPECT_NEAR(along_x1(1e-200, 1e-200, 3e-200), along_x1(1e200, 1e200, 3e200), 1e-14);
  EXPECT_EQ(along_x1(1, 2, 3), 0);
  EXPECT_EQ(along_x1(0, 0, 0), 0);
  EXPECT_LT(along_x1(1, 1.0001, 1), 0.005);
  EXPECT_DOUBLE_EQ(Lohner{0}({{0, {1, 1, 0}, {2, -1, 0}}, {}, {}, 0}), 3 / std::sqrt(13.0));
}

struct SumOfFields {
  KOKKOS_FUNCTION Real operator()(const Pack& pack, const Cell& cell) const {
    return pack(cell, 0) + pack(cell, 1);
  }
};

TEST(Criterion, OnSeveralFieldsTagsAsOnOneThatHoldsTheirComponents) {
  std::mt19937 random(15);
  for (int trial = 0; trial < 6; ++trial) {
    Adaptive run(Communicator::world(), trial == 0
                                            ? periodic_spec({16, 16, 16}, {8, 8, 8})
                                            : random_spec(random, {"periodic", "outflow"}, 1));
    const Field both = run.fields.add(run.stream, "both", {.components = 2});
    const std::vector parts{run.fields.add(run.stream, "a"), run.fields.add(run.stream, "b")};
    set_interior(run.fields, both, rough);
    for (int n = 0; n < 2; ++n)
      set_interior(run.fields, parts[n], [n](const Vec<3>& x, int) { return rough(x, n); });
    const std::vector<Real> largest = largest_indicators(run, both, SecondDerivative{});
    std::vector<Real> sorted = run.fields.mesh().communicator().all_gather<Real>(largest);
    std::ranges::sort(sorted);
    const Real limit = sorted[sorted.size() / 2] * (1 - 1e-9);
    run.remesher.add_criterion({parts, SumOfFields{}, SecondDerivative{}, {limit, limit}});
    const std::vector<Tag> tags = run.remesher.tag(run.stream);
    for (std::size_t block = 0; block < tags.size(); ++block)
      EXPECT_EQ(tags[block], largest[block] > limit ? Tag::refine : Tag::coarsen);
  }
  const std::vector unlike{Field("cells"), Field("faces", {.centering = Centering::face})};
  EXPECT_THROW(Criterion(unlike, SumOfFields{}, Lohner{}), Error);
}

/// A ring that spreads and wobbles. It counts the cells that it is asked about.
struct CountedRing {
  int* calls;
  KOKKOS_FUNCTION Real operator()(const Neighbors& q) const {
    Kokkos::atomic_inc(calls);
    const Real radius = Kokkos::hypot(q.position[0] - 0.4, q.position[1] - 0.5);
    return Kokkos::exp(-60 * Kokkos::abs(radius - q.time - 0.02 * Kokkos::sin(300 * q.time)));
  }
};

TEST(Remesher, AdaptsToTheMeshesOfWholeTagsFromFewerCellsWithTheCountersOfOneRank) {
  const MeshSpec spec{.cells = {16, 16, 1}, .block_cells = {4, 4, 1}, .max_level = 3};
  Adaptive runs[]{
      {Communicator::world(), spec, 3}, {Communicator(), spec, 3}, {Communicator(), spec, 3}};
  const DeviceView<int[3]> calls("calls");
  for (int n = 0; n < 3; ++n) {
    const Field field = runs[n].fields.add(runs[n].stream, "field");
    runs[n].remesher.add_criterion({field, 0, CountedRing{calls.data() + n}});
  }
  auto& [shared, alone, whole] = runs;
  int merges = 0;
  for (int cycle = 0; cycle < 50; ++cycle) {
    const Real time = 0.05 + 0.003 * cycle;
    const int before = whole.fields.mesh().total_blocks();
    shared.remesher.adapt(shared.stream, time);
    alone.remesher.adapt(alone.stream, time);
    whole.remesher.remesh(whole.stream, {.tags = whole.remesher.tag(whole.stream, time)});
    merges += whole.fields.mesh().total_blocks() < before;
    ASSERT_TRUE(alone.fields.mesh().has_blocks_of(detail::internal, whole.fields.mesh()));
    ASSERT_TRUE(shared.fields.mesh().has_blocks_of(detail::internal, whole.fields.mesh()));
    ASSERT_EQ(shared.remesher.counters(), alone.remesher.counters());
  }
  EXPECT_GT(merges, 3);
  const auto counts = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), calls);
  EXPECT_LT(counts(1), 0.8 * counts(2));
}

}  // namespace
}  // namespace meshpack::test
