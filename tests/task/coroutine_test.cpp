#include <memory>
#include <thread>

#include <gmock/gmock.h>

#include <meshpack/task.hpp>

#include "support/compute_sanitizer.hpp"
#include "task/numbers.hpp"

namespace meshpack::test {
namespace {

Task<int> square(int x) {
  if (x < 0) throw std::range_error("negative");
  co_return (x * x);
}

Task<std::unique_ptr<int>> boxed_sum_of_squares(int a, int b) {
  const int first = co_await square(a);
  co_await yield();
  const int second = co_await square(b);
  co_return std::make_unique<int>(first + second);
}

TEST(Task, PassesValuesAndExceptionsToWhoeverAwaits) {
  EXPECT_EQ(*sync_wait(boxed_sum_of_squares(3, 4)), 25);
  EXPECT_THROW(sync_wait(boxed_sum_of_squares(3, -4)), std::range_error);
  EXPECT_THROW(sync_wait(Task<int>()), Error);
}

TEST(Task, AwaitsInALongLoopWithoutGrowingTheStack) {
  const auto count = []() -> Task<int> {
    int total = 0;
    for (int n = 0; n < 200'000; ++n) total += co_await square(1);
    co_return total;
  };
  EXPECT_EQ(sync_wait(count()), 200'000);
}

TEST(Task, YieldLetsOtherTasksRun) {
  std::string order;
  TaskGraph graph;
  for (const char letter : {'a', 'b'}) {
    graph.add("patient", [&order, letter]() -> Task<> {
      order += letter;
      co_await yield();
      order += letter;
    });
  }
  graph.add("c", [&] { order += 'c'; }).precede(graph.add("d", [&] { order += 'd'; }));
  Executor().run(graph);
  EXPECT_EQ(order, "abcdab");
}

TEST(Task, CapturesOutliveSuspensionAndLocalsEndWithTheTask) {
  std::weak_ptr<std::string> watch;
  std::string seen;
  TaskGraph graph;
  {
    const auto word = std::make_shared<std::string>("kept");
    watch = word;
    graph.add("reader", [word, &watch, &seen]() -> Task<> {
      const std::shared_ptr<std::string> local = watch.lock();
      co_await yield();
      seen += *word + *local;
    });
  }
  Executor(2).run(graph);
  EXPECT_EQ(seen, "keptkept");
  EXPECT_EQ(watch.use_count(), 1);
}

TEST(Task, HandsWorkToAStreamInEachMode) {
  StreamPool pool(2);
  const Numbers numbers(4);
  const auto hand_off = [&]() -> Task<> {
    co_await suspend_polling(pool, [&](const Stream& stream) { numbers.set(stream, 0, 1); });
    EXPECT_EQ(std::exchange(numbers[0], 0), 1);
    co_await suspend_callback(pool, [&](const Stream& stream) { numbers.set(stream, 1, 2); });
    EXPECT_EQ(std::exchange(numbers[1], 0), 2);
    wait(pool, [&](const Stream& stream) { numbers.set(stream, 2, 3); });
    EXPECT_EQ(std::exchange(numbers[2], 0), 3);
    Event event;
    numbers.set(pool[1], 3, 4);
    event.record(pool[1]);
    co_await event;
    EXPECT_EQ(std::exchange(numbers[3], 0), 4);
    co_await suspend_callback(pool, [](const Stream&) { throw std::range_error("in the work"); });
  };
  EXPECT_THROW(sync_wait(hand_off()), std::range_error);
  TaskGraph graph;
  graph.add("hand off", hand_off);
  for (const int threads : launching_threads({1, 3})) {
    EXPECT_THROW(Executor(threads).run(graph), std::range_error);
  }
}

TEST(Task, WorkHandedOffMayCaptureByValue) {
  StreamPool pool;
  const auto calls = std::make_shared<int>(0);
  const auto hand_off = [&]() -> Task<> {
    const auto count = [calls](const Stream&) { ++*calls; };
    co_await suspend_polling(pool, count);
    co_await suspend_callback(pool, count);
    co_await suspend_polling(pool, [&](const Stream&) { ++*calls; });
  };
  sync_wait(hand_off());
  EXPECT_EQ(*calls, 3);
  EXPECT_EQ(calls.use_count(), 1);
}

std::span<std::byte> bytes_of(int& number) { return std::as_writable_bytes(std::span(&number, 1)); }

TEST(Task, ALateMessageHoldsUpOnlyTheTaskThatNeedsIt) {
  const Communicator ranks = Communicator::world();
  if (ranks.size() != 2) GTEST_SKIP() << "needs two ranks";
  const int peer = 1 - ranks.rank();
  const bool confined = !detail::mpi_allows_concurrent_calls();
  const std::thread::id caller = std::this_thread::get_id();
  int received = 0;
  TaskGraph graph;
  const auto receive = graph.add("receive", [&]() -> Task<> {
    co_await ranks.receive(bytes_of(received), peer, 0);
    EXPECT_TRUE(!confined || std::this_thread::get_id() == caller);
  });
  // Neither message is sent until both receives have given way.
  const auto send = graph.add("send", [&]() -> Task<> {
    int number = 10 + ranks.rank();
    co_await yield();
    Request request = ranks.send(bytes_of(number), peer, 0);
    co_await request;
  });
  receive.uses_mpi();
  send.uses_mpi();
  for (const int threads : {1, 3}) {
    Executor(threads).run(graph);
    EXPECT_EQ(std::exchange(received, 0), 10 + peer);
  }
}

TEST(Task, AFailureAbandonsMessagesThatWillNeverCome) {
  const Communicator ranks = Communicator::world();
  if (ranks.size() != 2) GTEST_SKIP() << "needs two ranks";
  int received = 0;
  TaskGraph graph;
  graph.add("receive",
            [&]() -> Task<> { co_await ranks.receive(bytes_of(received), 1 - ranks.rank(), 0); });
  graph.add("send", [] { throw std::range_error("on both ranks"); });
  EXPECT_THROW(Executor().run(graph), std::range_error);
}

TEST(Task, AwaitingAMessageOnAnyThreadNeedsMpisPermission) {
  if (detail::mpi_allows_concurrent_calls()) GTEST_SKIP() << "MPI allows every thread";
  TaskGraph graph;
  const auto task = graph.add("undeclared", []() -> Task<> { co_await Request(); });
  EXPECT_NO_THROW(Executor().run(graph));
  EXPECT_THAT([&] { Executor(2).run(graph); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("uses_mpi()")));
  task.uses_mpi();
  EXPECT_NO_THROW(Executor(2).run(graph));
}

TEST(Placement, RanksOfANodeTakeDevicesInTurn) {
  const Communicator ranks = Communicator::world();
  EXPECT_EQ(device_for_rank(ranks), ranks.rank() % device_count());
  EXPECT_EQ(device_for_rank(Communicator()), 0);
}

}  // namespace
}  // namespace meshpack::test
