#include <atomic>
#include <thread>

#include <gmock/gmock.h>

#include <meshpack/blas.hpp>

#include "support/long_kernel.hpp"
#include "support/tools_counter.hpp"

namespace meshpack::test {
namespace {

TEST(DeviceContext, DeclaresWhatAComponentNeedsAndLeaksNothing) {
  const int callers_device = detail::current_device();
  const ToolsCounter tools;
  {
    DeviceContext context({.device = device_count() - 1, .streams = 2, .events = {"in", "out"}});
    EXPECT_EQ(detail::current_device(), callers_device);
    EXPECT_EQ(context.device(), device_count() - 1);
    EXPECT_EQ(context.streams().size(), 2);
    EXPECT_EQ(context.memory().device<int>(context.streams()[1], 10).size(), 10U);
    context.event("in").record(context.streams()[1]);
    EXPECT_NE(&context.event("in"), &context.event("out"));
    EXPECT_THAT([&] { context.event("inn"); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("'in' 'out'")));
  }
  EXPECT_EQ(detail::current_device(), callers_device);
  EXPECT_EQ(tools.counts().live_bytes, 0);

  EXPECT_EQ(DeviceContext({.streams = 0}).streams()[0], Stream());
  EXPECT_THROW(DeviceContext({.priority = Priority::high}), Error);
  EXPECT_THROW(DeviceContext({.events = {"twice", "again", "twice"}}), Error);
}

template <int Kind>
struct CountedHandle {
  static inline std::atomic<int> alive = 0;

  explicit CountedHandle(const Stream& its_stream) : stream(its_stream) { ++alive; }
  ~CountedHandle() { --alive; }

  Stream stream;
};

TEST(DeviceContext, MakesAHandleOfEachTypeForEachStreamOnFirstUse) {
  using First = CountedHandle<1>;
  using Second = CountedHandle<2>;
  {
    DeviceContext context({.streams = 2});
    const StreamPool& streams = context.streams();
    EXPECT_EQ(First::alive, 0);
    const First* seen_by_other = nullptr;
    std::thread other([&] { seen_by_other = &context.handle<First>(streams[0]); });
    const First* const seen = &context.handle<First>(streams[0]);
    other.join();
    EXPECT_EQ(seen, seen_by_other);
    EXPECT_EQ(First::alive, 1);
    EXPECT_EQ(Second::alive, 0);

    EXPECT_EQ(context.handle<First>(streams[1]).stream, streams[1]);
    EXPECT_EQ(context.handle<Second>(streams[0]).stream, streams[0]);
    EXPECT_EQ(&context.handle<First>(streams[0]), seen);
    EXPECT_EQ(First::alive, detail::device_is_host ? 1 : 2);  // a CPU has one stream
    if (!detail::device_is_host) {
      EXPECT_THROW(context.handle<First>(Stream()), Error);
    }
  }
  EXPECT_EQ(First::alive + Second::alive, 0);
}

struct HandleThatFailsOnce {
  static inline int attempts = 0;

  explicit HandleThatFailsOnce(const Stream&) {
    if (attempts++ == 0) throw Error("not yet");
  }
};

TEST(DeviceContext, TriesAgainAfterAHandleHasFailed) {
  HandleThatFailsOnce::attempts = 0;
  DeviceContext context({.streams = 1});
  EXPECT_THROW(context.handle<HandleThatFailsOnce>(context.streams()[0]), Error);
  context.handle<HandleThatFailsOnce>(context.streams()[0]);
  context.handle<HandleThatFailsOnce>(context.streams()[0]);
  EXPECT_EQ(HandleThatFailsOnce::attempts, 2);
}

#ifdef MESHPACK_CUDA_OR_HIP
TEST(BlasHandle, ACallFinishesWhileAnotherStreamsCallWaits) {
  DeviceContext context({.streams = 2});
  const PinnedView<double*> numbers("numbers", 2);
  const auto triple = [&](int n) {
    const BlasHandle& blas = context.handle<BlasHandle>(context.streams()[n]);
    const double factor = 3;
#ifdef KOKKOS_ENABLE_CUDA
    EXPECT_EQ(cublasDscal(blas, 1, &factor, &numbers(n), 1), CUBLAS_STATUS_SUCCESS);
#else
    EXPECT_EQ(rocblas_dscal(blas, 1, &factor, &numbers(n), 1), rocblas_status_success);
#endif
  };
  for (const int n : {0, 1}) {
    numbers(n) = 1;
    triple(n);
  }
  context.streams().wait();

  LongKernel ahead(context.streams()[0]);
  triple(0);
  std::thread(triple, 1).join();
  context.streams()[1].wait();
  EXPECT_EQ(numbers(1), 9);
  if (LongKernel::available) {
    EXPECT_TRUE(ahead.running());
    EXPECT_EQ(numbers(0), 3);
  }
  ahead.release();
  context.streams()[0].wait();
  EXPECT_EQ(numbers(0), 9);
}
#endif

}  // namespace
}  // namespace meshpack::test
