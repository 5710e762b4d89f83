#include <gmock/gmock.h>

#include <meshpack/task.hpp>

#include "support/long_kernel.hpp"
#include "support/tools_counter.hpp"
#include "task/numbers.hpp"

namespace meshpack::test {
namespace {

// Takes number 0 from x to 24 x + 13, through numbers 1 and 2 on two streams.
TaskGraph device_diamond(const StreamPool& pool, const Numbers& numbers) {
  TaskGraph graph(pool);
  const auto add = [&](int to, int first, int second, int constant) {
    return graph.add("combine", [=, &numbers](const Stream& stream) {
      numbers.combine(stream, to, first, second, constant);
    });
  };
  const auto left = add(1, 0, Numbers::zero, 1), right = add(2, 0, Numbers::zero, 2);
  graph.add("top", [](const Stream&) {}).precede(left, right);
  add(0, 1, 2, 0).succeed(left, right);
  return graph;
}

TEST(DeviceTask, TakesTheDefaultStreamThePoolsOrItsOwn) {
  const StreamPool pool(1);
  const Stream own = Stream::create();
  std::vector<Stream> given;
  const auto note = [&](const Stream& stream) { given.push_back(stream); };
  TaskGraph plain;
  plain.add("default", note);
  TaskGraph pooled(pool);
  pooled.add("pinned", note).pin(own).precede(pooled.add("pooled", note));
  Executor executor;
  executor.run(plain);
  executor.run(pooled);
  EXPECT_TRUE(given == (std::vector{Stream(), own, pool[0]}));
}

TEST(DeviceTask, AnOrderedRunReturnsWhileTheDeviceIsBusy) {
  const Stream origin = Stream::create();
  const Numbers numbers(4);
  TaskGraph graph = device_diamond(StreamPool(3), numbers);
  Executor executor;
  executor.run(graph);

  LongKernel ahead(origin);
  numbers.set(origin, 0, 1);
  executor.run(origin, graph);
  executor.run(origin, graph);
  numbers.combine(origin, 3, 0, Numbers::zero, 0);
  EXPECT_EQ(ahead.running(), LongKernel::available);
  ahead.release();
  origin.wait();
  EXPECT_EQ(numbers[3], 3 * (24 * 37 + 13));
}

TEST(DeviceTask, AnOrderedRunNeitherFencesNorAllocates) {
  TaskGraph graph(StreamPool(2));
  const auto add = [&] { return graph.add("device", [](const Stream&) {}); };
  add().precede(add(), add(), graph.add("host", [] {}));
  Executor executor;
  const ToolsCounter tools;
  executor.run(Stream(), graph);
  EXPECT_EQ(tools.counts().allocations, 0);
  EXPECT_EQ(tools.counts().fences, 0);
  executor.run(graph);
  EXPECT_EQ(tools.counts().fences, 1);
}

TEST(DeviceTask, HoldsUpHostTasksButNotTheThread) {
  StreamPool pool(1);
  const Numbers numbers(4);
  LongKernel ahead(pool[0]);
  std::vector<int> seen(3);
  TaskGraph graph(pool);
  const auto write = graph.add("write", [&](const Stream& stream) { numbers.set(stream, 0, 1); });
  write.precede(graph.add("read", [&] { seen[0] = numbers[0]; }));
  graph.add("poll", [&]() -> Task<> {
    co_await suspend_polling(pool, [&](const Stream& stream) { numbers.set(stream, 1, 2); });
    seen[1] = numbers[1];
  });
  graph.add("call back", [&]() -> Task<> {
    co_await suspend_callback(pool, [&](const Stream& stream) { numbers.set(stream, 2, 3); });
    seen[2] = numbers[2];
  });
  write.precede(graph.add("device coroutine", [&](const Stream& stream) -> Task<> {
    co_await yield();
    numbers.combine(stream, 3, 0, Numbers::zero, 1);
    if (LongKernel::available) {
      EXPECT_TRUE(ahead.running());
      EXPECT_THAT(seen, testing::Each(0));
    }
    ahead.release();
  }));
  Executor().run(graph);
  EXPECT_THAT(seen, testing::ElementsAre(1, 2, 3));
  EXPECT_EQ(numbers[3], 4);
}

TEST(DeviceTask, AGraphOfThemCanBeRecordedAndReplayed) {
  if (!Recording::supported) GTEST_SKIP() << "this backend cannot record";
  for (const Stream& origin : {Stream(), Stream::create()}) {
    const Numbers numbers(3);
    TaskGraph graph = device_diamond(StreamPool(3), numbers);
    Executor executor;
    const Recording step(origin, [&] { executor.run(origin, graph); });
    Kokkos::fence();
    EXPECT_EQ(numbers[0], 0);
    step.launch(origin);
    step.launch(origin);
    executor.run(origin, graph);
    origin.wait();
    EXPECT_EQ(numbers[0], 24 * (24 * 13 + 13) + 13);
  }
}

TEST(DeviceTask, AFailureWhileRecordingLeavesTheStreamsUsable) {
  if (!Recording::supported) GTEST_SKIP() << "this backend cannot record";
  const Stream origin;
  const Numbers numbers(3);
  TaskGraph graph = device_diamond(StreamPool(3), numbers);
  bool fails = true;
  graph.add("faulty", [&](const Stream&) {
    if (std::exchange(fails, false)) throw std::range_error("no good");
  });
  Executor executor;
  const auto record = [&] { return Recording(origin, [&] { executor.run(origin, graph); }); };
  EXPECT_THROW(record(), std::range_error);
  graph.add("on the host", [] {});
  EXPECT_THROW(record(), Error);
  executor.run(graph);
  EXPECT_EQ(numbers[0], 13);
}

}  // namespace
}  // namespace meshpack::test
