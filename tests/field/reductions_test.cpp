#include <array>
#include <limits>
#include <utility>

#include <gmock/gmock.h>

#include <meshpack/algorithm.hpp>
#include <meshpack/task.hpp>

#include "support/meshes.hpp"
#include "support/summands.hpp"
#include "support/tools_counter.hpp"

namespace meshpack::test {
namespace {

/// A field on a mesh of unit cells, whose components are filled from lists in the order of x1, x2
/// and x3, whatever the blocks.
struct ListedField {
  Fields fields;
  Pack pack;

  ListedField(const Index3& cells, const Index3& block_cells,
              const std::vector<std::vector<double>>& lists)
      : fields(
            Mesh(Communicator::world(), {.cells = cells,
                                         .block_cells = block_cells,
                                         .upper = {1.0 * cells[0], 1.0 * cells[1], 1.0 * cells[2]},
                                         .ghosts = 1})) {
    const Field field = fields.add(Stream(), "u", {.components = static_cast<int>(lists.size())});
    set_interior(fields, field, [&](const Vec<3>& x, int n) {
      const auto at = [&](int axis) { return static_cast<int>(x[axis]); };
      return lists[n][at(0) + cells[0] * (at(1) + cells[1] * at(2))];
    });
    pack = fields.pack(Stream(), field);
  }
};

/// Variables from `first` on, in groups of N.
template <int N>
struct VariablesOf {
  Pack pack;
  int first = 0;
  KOKKOS_FUNCTION Vec<N> operator()(const Cell& cell, int n = 0) const {
    return pack.load<N>(cell, first + N * n);
  }
};

struct VariableNumbered {
  Pack pack;
  KOKKOS_FUNCTION Real operator()(const Cell& cell, int n) const { return pack(cell, n); }
};

struct ProductOfTwo {
  Pack pack;
  KOKKOS_FUNCTION Real operator()(const Cell& cell) const { return pack(cell, 0) * pack(cell, 1); }
};

struct CountsItsVisits {
  Pack pack;
  KOKKOS_FUNCTION Real operator()(const Cell& cell) const { return ++pack(cell); }
};

struct OverDeviceValue {
  Pack pack;
  DeviceView<Real> divisor;
  KOKKOS_FUNCTION Real operator()(const Cell& cell) const { return pack(cell) / divisor(); }
};

std::vector<Real> results_of(CollectiveFuture future) {
  const std::span<const Real> values = future.values();
  return {values.begin(), values.end()};
}

std::vector<Real> contents_of(const Stream& stream, MemoryPool& memory,
                              const DeviceView<Real*>& view) {
  const Future<Real> future = read_back(stream, memory, view);
  return {future.values().begin(), future.values().end()};
}

TEST(Reductions, AreExactInEveryFormWhateverTheBlocks) {
  const Stream stream = Stream::create();
  MemoryPool memory;
  std::mt19937_64 random(8);
  const Index3 cells{24, 20, 18};
  // With one block, the other ranks have none.
  const std::array<Index3, 4> shapes{{cells, {12, 10, 18}, {8, 5, 3}, {2, 2, 2}}};
  for (int trial = 0; trial < 3; ++trial) {
    std::vector<std::vector<double>> lists;
    std::vector<Real> sums, least, greatest;
    for (const int spread : {0, 10, 40, 100, 400, 2100}) {
      const Summands drawn = random_summands(random, Box{{}, cells}.size(), spread);
      lists.push_back(drawn.values);
      sums.push_back(drawn.sum);
      least.push_back(std::ranges::min(drawn.values));
      greatest.push_back(std::ranges::max(drawn.values));
    }
    for (const Index3& shape : shapes) {
      SCOPED_TRACE(testing::Message() << "trial " << trial << ", blocks of " << shape[0]);
      const ListedField on(cells, shape, lists);
      const Pack& u = on.pack;
      const VariablesOf<6> all{u};
      EXPECT_THAT(sum_over_cells(stream, "sum", u, all).values, testing::ElementsAreArray(sums));
      EXPECT_THAT(min_over_cells(stream, "min", u, all).values, testing::ElementsAreArray(least));
      EXPECT_EQ(integral_over_cells(stream, "integral", u, VariablesOf<1>{u, trial})[0],
                sums[trial]);
      EXPECT_EQ(results_of(reduce_over_cells(stream, memory, "Vec", u, all)), sums);
      EXPECT_EQ(results_of(reduce_over_cells(stream, memory, "count", u, 2, VariablesOf<3>{u})),
                sums);

      const DeviceView<Real*> results("results", 6);
      Kokkos::fence();
      reduce_over_cells(stream, memory, "view", u, results, VariableNumbered{u});
      EXPECT_EQ(contents_of(stream, memory, results), sums);
      reduce_over_cells<Reduction::max>(stream, memory, "max", u, results, VariableNumbered{u});
      EXPECT_EQ(contents_of(stream, memory, results), greatest);
    }
  }
}

TEST(Reductions, KeepInfinitiesAndNanOfAnyRank) {
  using Limits = std::numeric_limits<double>;
  constexpr double inf = Limits::infinity(), nan = Limits::quiet_NaN(), big = Limits::max();
  const ListedField on({8, 1, 1}, {2, 1, 1},
                       {{1, 2, 3, 4, 5, 6, 7, -inf},
                        {inf, 2, 3, 4, 5, 6, 7, -inf},
                        {1, 2, 3, 4, -nan, 6, 7, 8},
                        {big, big, big, 1, 2, -big, -big, -big},
                        {big, 0, 0, 0, 0, 0, 0, big},
                        {-0.0, -0.0, 0.0, -0.0, -0.0, -0.0, -0.0, -0.0}});
  const auto expect_bits = [](const Vec<6>& found, const Vec<6>& expected) {
    for (int n = 0; n < 6; ++n) EXPECT_EQ(bits_in(found[n]), bits_in(expected[n])) << n;
  };
  const VariablesOf<6> all{on.pack};
  expect_bits(sum_over_cells(Stream(), "sum", on.pack, all), {-inf, nan, nan, 3, inf, 0.0});
  expect_bits(min_over_cells(Stream(), "min", on.pack, all), {-inf, -inf, nan, -big, 0, -0.0});
  expect_bits(max_over_cells(Stream(), "max", on.pack, all), {7, inf, nan, big, big, 0.0});
  const Pack none = on.pack.partition(0, 0);
  EXPECT_EQ(sum_over_cells(Stream(), "sum", none, all)[0], 0);
  EXPECT_EQ(min_over_cells(Stream(), "min", none, all)[0], inf);
}

TEST(Reductions, AddEachProductAsItWasRounded) {
  // Each product is followed by its rounded value with the other sign.
  std::mt19937_64 random(9);
  std::uniform_real_distribution draw(1.0, 2.0);
  std::vector<double> left, right;
  for (int n = 0; n < 2048; ++n) {
    const double a = draw(random), b = draw(random);
    left.insert(left.end(), {a, a * b});
    right.insert(right.end(), {b, -1});
  }
  const ListedField on({16, 16, 16}, {16, 16, 16}, {left, right});
  EXPECT_EQ(sum_over_cells(Stream(), "dot", on.pack, ProductOfTwo{on.pack}), 0);
}

TEST(Reductions, VisitEachCellOnce) {
  const ListedField on({9001, 2, 1}, {9001, 2, 1}, {std::vector(18002, 0.0)});
  EXPECT_EQ(sum_over_cells(Stream(), "visit", on.pack, CountsItsVisits{on.pack}), 18002);
  EXPECT_EQ(max_over_cells(Stream(), "visit", on.pack, CountsItsVisits{on.pack}), 2);
  EXPECT_EQ(min_over_cells(Stream(), "visit", on.pack, CountsItsVisits{on.pack}), 3);
}

TEST(Reductions, GiveNoCopyOfATotalMoreCellsThanItCanTake) {
  constexpr int piece_cells = 4096;
  for (const int pieces : {1, 77, 100'003, 250'000'000}) {
    const detail::ReductionPlan plan(Stream(), pieces, piece_cells, 1, 1);
    std::vector<std::int64_t> cells(plan.copies());
    int next = 0;
    for (int team = 0; team < plan.teams(); ++team) {
      const detail::ReductionPlan::Job job = plan.job(team);
      ASSERT_EQ(job.first_piece, std::exchange(next, job.end_piece));
      cells.at(job.first_total) += std::int64_t{piece_cells} * (job.end_piece - job.first_piece);
    }
    EXPECT_EQ(next, pieces);
    EXPECT_LE(std::ranges::max(cells), detail::ExactSum::most_additions / 2);
  }
}

TEST(Reductions, MergeCopiesWhoseDigitsAreNearlyFull) {
  const Stream stream;
  MemoryPool memory;
  const detail::ReductionPlan plan(stream, 1 << 22, 4096, 1, 1);
  const detail::DeviceTotals totals(stream, memory, Reduction::sum, plan);
  std::vector<detail::SumTotal> copies(plan.copies());
  for (detail::SumTotal& copy : copies) copy.finite.digits[33] = -(std::int64_t{1} << 62);
  detail::copy_bytes(stream, totals.copies(), copies.data(), std::span(copies).size_bytes());
  const Communicator ranks = Communicator::world();
  EXPECT_EQ(CollectiveFuture(totals, memory, ranks).get(),
            -std::ldexp(plan.copies() * ranks.size(), 62 + 32 * 33 - 1074));
}

TEST(Reductions, FeedLaterKernelsWithoutAllocatingOrWaiting) {
  const ListedField on({16, 4, 1}, {4, 4, 1}, {std::vector(64, 3.0)});
  const Stream stream = Stream::create();
  MemoryPool memory;
  const DeviceView<Real> first("first"), second("second");
  Kokkos::fence();
  const auto queue = [&] {
    reduce_over_cells(stream, memory, "first", on.pack, first, VariablesOf<1>{on.pack});
    reduce_over_cells(stream, memory, "second", on.pack, second, OverDeviceValue{on.pack, first});
  };
  queue();
  if (on.fields.mesh().communicator().size() == 1) {
    const ToolsCounter counter;
    queue();
    EXPECT_EQ(counter.counts().allocations, 0);
    EXPECT_EQ(counter.counts().fences, 0);
  }
  if (on.fields.mesh().communicator().size() == 1 && Recording::supported) {
    const Recording recording(stream, queue);
    Kokkos::deep_copy(stream.space(), second, 0);
    recording.launch(stream);
    recording.launch(stream);
  }
  EXPECT_EQ(read_back(stream, memory, first).get(), 192);
  EXPECT_EQ(read_back(stream, memory, second).get(), 1);
}

TEST(Reductions, RefuseResultsOfTheWrongSize) {
  const ListedField on({4, 1, 1}, {2, 1, 1}, std::vector(3, std::vector(4, 1.0)));
  const Stream stream;
  MemoryPool memory;
  const Pack& u = on.pack;
  const auto into = [&](const auto& view) {
    reduce_over_cells(stream, memory, "view", u, view, VariablesOf<3>{u});
  };
  EXPECT_THAT([&] { into(DeviceView<Real*>("six", 6)); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("3 results, but a view of 6")));
  EXPECT_THROW(into(DeviceView<Real>()), Error);
  EXPECT_THROW(reduce_over_cells(stream, memory, "count", u, -1, VariableNumbered{u}), Error);
  EXPECT_THROW(reduce_over_cells(stream, memory, "count", u, 2, VariableNumbered{u}).get(), Error);
  EXPECT_THAT(results_of(reduce_over_cells(stream, memory, "none", u, 0, VariableNumbered{u})),
              testing::IsEmpty());
}

/// Reduces `task + 1` variables, to the host and to the device, after some turns of other tasks.
Task<> reduce_in_task(const Stream& stream, MemoryPool& memory, const Pack& u,
                      DeviceView<Real*> on_device, int task, unsigned turns) {
  CollectiveFuture sums =
      reduce_over_cells(stream, memory, "sums", u, task + 1, VariableNumbered{u});
  for (; turns > 0; --turns) co_await yield();
  co_await sums.event();
  for (int n = 0; n <= task; ++n) EXPECT_EQ(sums.values()[n], 64 * (n + 1)) << "task " << task;
  reduce_over_cells(stream, memory, "one", u, Kokkos::subview(on_device, task),
                    VariablesOf<1>{u, task});
}

TEST(Reductions, KeepTheirOwnValuesInTasksOfAnyOrder) {
  std::array tasks{0, 1, 2, 3};
  std::vector<std::vector<double>> lists(tasks.size());
  for (const int task : tasks) lists[task].assign(64, task + 1);
  const ListedField on({16, 4, 1}, {4, 4, 1}, lists);
  MemoryPool memory;
  std::mt19937 random(on.fields.mesh().communicator().rank());
  for (int trial = 0; trial < 6; ++trial) {
    const DeviceView<Real*> on_device("sums", tasks.size());
    TaskGraph graph(StreamPool(2));
    std::ranges::shuffle(tasks, random);
    for (const int task : tasks) {
      const unsigned turns = random() % 4;
      graph.add("task " + std::to_string(task), [&, task, turns](const Stream& stream) {
        return reduce_in_task(stream, memory, on.pack, on_device, task, turns);
      });
    }
    Executor().run(graph);
    EXPECT_THAT(contents_of(Stream(), memory, on_device), testing::ElementsAre(64, 128, 192, 256));
  }
}

}  // namespace
}  // namespace meshpack::test
