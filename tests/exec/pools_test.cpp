#include <thread>

#include <gmock/gmock.h>

#include <meshpack/exec.hpp>
#include <meshpack/exec/launch.hpp>

#include "support/long_kernel.hpp"
#include "support/tools_counter.hpp"

namespace meshpack::test {
namespace {

struct AppendDigit {
  int* number;
  int digit;

  KOKKOS_FUNCTION void operator()(std::int64_t) const { *number = 10 * *number + digit; }
};

void append_digit(const Stream& stream, int* number, int digit) {
  detail::launch(stream, "append a digit", 1, AppendDigit{number, digit});
}

// A zero that kernels and the host can both use. Making it loads the kernel above.
PinnedView<int> shared_zero() {
  PinnedView<int> number("number");
  append_digit(Stream(), number.data(), 0);
  Stream().wait();
  return number;
}

TEST(Event, TimesTheWorkBetweenTwo) {
  const Stream stream = Stream::create();
  Event start(Timing::on);
  Event stop(Timing::on);
  Event untimed;
  start.record(stream);
  untimed.record(stream);
  EXPECT_THROW(stop.seconds_since(start), Error);
  EXPECT_THROW(untimed.seconds_since(start), Error);
  start.wait();
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  stop.record(stream);
  EXPECT_GT(stop.seconds_since(start), 0.015);
  EXPECT_LT(stop.seconds_since(start), 15);
}

TEST(EventPool, ReusesHandlesAsUnrecordedEvents) {
  const Stream stream = Stream::create();
  Event survivor;
  {
    EventPool pool;
    const LongKernel ahead(stream);
    pool.take().record(stream);
    EXPECT_EQ(pool.spare(), 1);
    survivor = pool.take();
    EXPECT_EQ(pool.spare(), 0);
    EXPECT_TRUE(survivor.ready());
    survivor.record(stream);
    EXPECT_EQ(survivor.ready(), !LongKernel::available);
  }
  stream.wait();
  EXPECT_TRUE(survivor.ready());
}

TEST(StreamPool, HandsOutInTurnAndRefusesWhatDoesNotExist) {
  StreamPool pool(3, {.priority = Priority::high});
  for (int n = 0; n < 7; ++n) EXPECT_EQ(&pool.next(), &pool[n % 3]);
  EXPECT_EQ(pool[0] == pool[1], detail::device_is_host);
  EXPECT_EQ(StreamPool().size(), 1);
  EXPECT_EQ(StreamPool()[0], Stream());
  EXPECT_EQ(StreamPool(std::vector{pool[2], pool[0]})[0], pool[2]);
  EXPECT_THROW(pool[3], Error);
  EXPECT_THROW(StreamPool(0), Error);
  EXPECT_THROW(StreamPool(-1), Error);
  EXPECT_THROW(StreamPool(1, {.device = device_count()}), Error);
}

TEST(StreamPool, LeastLoadedPassesOverBusyStreams) {
  StreamPool pool(2);
  Kokkos::fence();
  EXPECT_EQ(&pool.least_loaded(), &pool[0]);
  EXPECT_EQ(&pool.least_loaded(), &pool[1]);
  if (!LongKernel::available) return;
  const LongKernel ahead(pool[0]);
  for (int n = 0; n < 3; ++n) EXPECT_EQ(&pool.least_loaded(), &pool[1]);
}

TEST(StreamPool, ForksAndJoinsWithoutBlockingTheHost) {
  const Stream origin = Stream::create();
  StreamPool pool(2);
  const PinnedView<int> number = shared_zero();
  LongKernel ahead(origin);
  for (int n = 0; n < 2; ++n) {
    append_digit(origin, number.data(), 1);
    pool.fork(origin);
    append_digit(pool[n], number.data(), 2);
    pool.join(origin);
  }
  append_digit(origin, number.data(), 3);
  EXPECT_EQ(ahead.running(), LongKernel::available);
  ahead.release();
  origin.wait();
  EXPECT_EQ(number(), 12123);
}

#ifdef KOKKOS_ENABLE_CUDA
TEST(Stream, HasItsPriorityAndWrapsANativeOne) {
  const Stream urgent = Stream::create({.priority = Priority::high});
  const Stream wrapped(urgent.space().cuda_stream());
  int priority = 0;
  ASSERT_EQ(cudaStreamGetPriority(wrapped.space().cuda_stream(), &priority), cudaSuccess);
  EXPECT_LT(priority, 0);
  const LongKernel ahead(urgent);
  EXPECT_FALSE(wrapped.idle());
}
#endif

TEST(MemoryPool, ReusesBlocksAndFreesThemAll) {
  const Stream stream;
  const ToolsCounter tools;
  {
    MemoryPool memory;
    Buffer<double> kept = memory.device<double>(stream, 1000);
    const double* const first = memory.device<double>(stream, 1000).data();
    EXPECT_NE(first, kept.data());
    EXPECT_EQ(memory.device<double>(stream, 990).data(), first);
    EXPECT_EQ(memory.device<double>(stream, 0).view().size(), 0U);
    EXPECT_THROW(memory.device<double>(stream, SIZE_MAX), Error);
    EXPECT_EQ(tools.counts().allocations, 2);
    EXPECT_EQ(memory.reserved_bytes(), 2 * 8192U);
    stream.wait();
    memory.trim();
    EXPECT_EQ(memory.reserved_bytes(), 8192U);
    memory = MemoryPool();
    EXPECT_EQ(tools.counts().live_bytes, 8192);
  }
  EXPECT_EQ(tools.counts().live_bytes, 0);
}

TEST(MemoryPool, KeepsABusyBlockFromOtherStreamsAndFromTheHost) {
  if (!LongKernel::available) GTEST_SKIP() << "this backend cannot hold a stream";
  const StreamPool streams(2);
  MemoryPool memory;
  {  // two blocks of each kind, so that nothing below allocates
    const auto device = memory.device<int>(streams[0], 1),
               other = memory.device<int>(streams[0], 1);
    const auto pinned = memory.pinned<int>(streams[0], 1),
               spare = memory.pinned<int>(streams[0], 1);
  }
  streams.wait();
  const LongKernel ahead(streams[0]);
  const int* const busy = memory.device<int>(streams[0], 1).data();
  EXPECT_EQ(memory.device<int>(streams[0], 1).data(), busy);
  EXPECT_NE(memory.device<int>(streams[1], 1).data(), busy);
  const int* const in_flight = memory.pinned<int>(streams[0], 1).data();
  EXPECT_NE(memory.pinned<int>(streams[0], 1).data(), in_flight);
  EXPECT_TRUE(ahead.running());
}

TEST(Recording, RefusesToLaunchNothingOrToRecordWhereItCannot) {
  EXPECT_TRUE(Recording().empty());
  EXPECT_THROW(Recording().launch(Stream()), Error);
  if (!Recording::supported) {
    EXPECT_THROW(Recording(Stream(), [] {}), Error);
  }
}

TEST(Recording, ReplaysForkedWorkAndKeepsItsWorkspace) {
  if (!Recording::supported) GTEST_SKIP() << "this backend cannot record";
  const Stream origin;
  StreamPool pool(2);
  MemoryPool memory;
  const PinnedView<int> number = shared_zero();
  Event earlier;
  earlier.record(pool[0]);
  const int* workspace = nullptr;
  const Recording recording(origin, [&] {
    origin.wait_for(earlier);
    append_digit(origin, number.data(), 1);
    pool.fork(origin);
    append_digit(pool.least_loaded(), number.data(), 2);
    pool.join(origin);
    workspace = memory.device<int>(origin, 1).data();
  });
  EXPECT_NE(memory.device<int>(origin, 1).data(), workspace);
  recording.launch(pool[1]);
  recording.launch(pool[1]);
  pool.wait();
  EXPECT_EQ(number(), 1212);
}

TEST(Recording, EndsCleanlyWhenItsFunctionThrowsBeforeJoining) {
  if (!Recording::supported) GTEST_SKIP() << "this backend cannot record";
  const Stream origin = Stream::create();
  StreamPool pool(1);
  const PinnedView<int> number = shared_zero();
  const auto fork_and_wait = [&] {
    pool.fork(origin);
    append_digit(pool[0], number.data(), 1);
    Event inside;
    inside.record(pool[0]);
    inside.wait();
  };
  EXPECT_THAT([&] { Recording(origin, fork_and_wait); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("inside a Recording")));
  append_digit(pool[0], number.data(), 2);
  pool.join(origin);
  origin.wait();
  EXPECT_EQ(number(), 2);
}

}  // namespace
}  // namespace meshpack::test
