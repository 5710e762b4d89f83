#include <functional>

#include <gtest/gtest.h>

#include "algorithm/vectors.hpp"
#include "support/long_kernel.hpp"
#include "support/tools_counter.hpp"

namespace meshpack::test {
namespace {

constexpr int value_count = 100'000;

TEST(Asynchrony, AWarmCallNeitherAllocatesNorWaitsForItsStream) {
  const Stream stream = Stream::create();
  StreamPool pool(2);
  MemoryPool memory;
  const DeviceView<double*> reals = to_device(random_values<double>(value_count, value_count));
  const DeviceView<double*> many("many",
                                 detail::device_is_host ? 2 : detail::longest_tile_sort + 1);
  const DeviceView<int*> a = to_device(random_values<int>(value_count, 100));
  const DeviceView<int*> b = to_device(random_values<int>(value_count, 10));
  const DeviceView<int*> offsets = to_device<int>({0, 10, value_count});
  const DeviceView<int> scalar("scalar");
  const std::vector<DeviceView<int*>> both = {a, b};
  ViewOfViews<DeviceView<int*>> table("table");
  table.rebuild(stream, 2, [&](std::size_t n) { return both[n]; });

  const std::pair<const char*, std::function<void()>> calls[] = {
      {"sort", [&] { sort(stream, memory, reals); }},
      {"a long sort", [&] { sort(stream, memory, many); }},
      {"sort_by_key", [&] { sort_by_key(stream, memory, a, b); }},
      {"argsort", [&] { argsort(stream, memory, b, a); }},
      {"segmented_sort", [&] { segmented_sort(stream, memory, reals, offsets, Descending()); }},
      {"fill", [&] { fill(stream, a, 1); }},
      {"fill_each on a pool", [&] { fill_each(stream, pool, both, 0); }},
      {"fill_each in one launch", [&] { fill_each(stream, table, 0); }},
      {"copy", [&] { copy(stream, a, b); }},
      {"reduce", [&] { reduce(stream, scalar, a); }},
      {"reduce to a future", [&] { reduce<Kokkos::Max>(stream, memory, a); }},
      {"inclusive_scan", [&] { inclusive_scan(stream, memory, a, b); }},
      {"exclusive_scan", [&] { exclusive_scan(stream, memory, a, b); }},
      {"read_back", [&] { read_back(stream, memory, offsets); }},
  };
  for (const auto& [name, call] : calls) {
    SCOPED_TRACE(name);
    call();
    Kokkos::fence();
    {
      const ToolsCounter tools;
      call();
      EXPECT_EQ(tools.counts().allocations, 0);
    }
    Kokkos::fence();
    const LongKernel ahead(stream);
    call();
    EXPECT_EQ(ahead.running(), LongKernel::available);
  }
  Kokkos::fence();
}

TEST(Asynchrony, SortsOnTwoStreamsProgressIndependently) {
  if (!LongKernel::available) GTEST_SKIP() << "this backend cannot hold a stream";
  const StreamPool streams(2);
  MemoryPool memory;
  const std::vector<double> keys = random_values<double>(value_count, value_count);
  const DeviceView<double*> warm_up = to_device(keys);
  sort(streams[1], memory, warm_up);
  // In the first round the pool grows to serve two sorts at once.
  for (const bool warm : {false, true}) {
    const DeviceView<double*> held = to_device(keys);
    const DeviceView<double*> unhindered = to_device(keys);
    LongKernel ahead(streams[0]);
    sort(streams[0], memory, held);
    sort(streams[1], memory, unhindered);
    if (warm) {
      streams[1].wait();
      EXPECT_TRUE(ahead.running());
    }
    ahead.release();
    EXPECT_TRUE(std::ranges::is_sorted(to_host(unhindered)));
    EXPECT_EQ(to_host(held), to_host(unhindered));
  }
}

}  // namespace
}  // namespace meshpack::test
