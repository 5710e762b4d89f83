#include <gtest/gtest.h>

#include <meshpack/exec.hpp>

#include "support/long_kernel.hpp"

namespace meshpack::test {
namespace {

void add_to_each(const Stream& stream, const DeviceView<int*>& numbers, int amount) {
  Kokkos::parallel_for(
      Kokkos::RangePolicy<>(stream, 0, numbers.size()),
      KOKKOS_LAMBDA(int n) { numbers(n) = 2 * numbers(n) + amount; });
}

TEST(Stream, DefaultsToKokkosDefaultInstance) {
  EXPECT_EQ(Stream(), Stream(ExecutionSpace()));
  EXPECT_EQ(Stream::create() == Stream(), detail::device_is_host);
}

TEST(Event, IsReachedUntilItIsRecorded) {
  const Event event;
  EXPECT_TRUE(event.ready());
  event.wait();
  Stream().wait_for(event);
}

TEST(Event, OrdersTwoStreamsWithoutBlockingTheHost) {
  const Stream first = Stream::create();
  const Stream second = Stream::create();
  const DeviceView<int*> numbers("numbers", 1000);
  add_to_each(first, numbers, 0);
  first.wait();

  LongKernel ahead(first);
  Event event;
  add_to_each(first, numbers, 1);
  event.record(first);
  second.wait_for(event);
  add_to_each(second, numbers, 10);
  if (LongKernel::available) {
    EXPECT_TRUE(ahead.running());
    EXPECT_FALSE(event.ready());
    EXPECT_FALSE(second.idle());
  }
  ahead.release();
  second.wait();

  EXPECT_TRUE(event.ready());
  EXPECT_TRUE(second.idle());
  EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), numbers)(999), 12);
}

}  // namespace
}  // namespace meshpack::test
