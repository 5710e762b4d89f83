#include <random>
#include <vector>

#include <gtest/gtest.h>

#include <meshpack/exec.hpp>

#include "support/long_kernel.hpp"
#include "support/tools_counter.hpp"

namespace meshpack::test {
namespace {

using detail::Mirroring;
using Integers = DeviceView<int*>;

Integers filled(const Stream& stream, std::size_t size, int value) {
  auto numbers = detail::allocate<Integers>(stream, "inner", size);
  Kokkos::deep_copy(stream.space(), numbers, value);
  return numbers;
}

/// Queues a kernel that adds up every element of every entry, for either rank.
template <class View>
void queue_total(const Stream& stream, const View& table, const PinnedView<int>& total) {
  Kokkos::parallel_for(
      Kokkos::RangePolicy<>(stream, 0, 1), KOKKOS_LAMBDA(int) {
        int sum = 0;
        for (std::size_t entry = 0; entry < table.size(); ++entry) {
          const auto inner = table.data()[entry];
          for (std::size_t n = 0; n < inner.size(); ++n) sum += inner(n);
        }
        total() = sum;
      });
}

template <class Table>
int total_of(const Stream& stream, const Table& table) {
  const PinnedView<int> total("total");
  queue_total(stream, table.view(), total);
  stream.wait();
  return total();
}

template <class View>
void write_indices(const Stream& stream, const View& table) {
  Kokkos::parallel_for(
      Kokkos::RangePolicy<>(stream, 0, table.extent(0)), KOKKOS_LAMBDA(int i) {
        for (int j = 0; j < table.extent_int(1); ++j) table(i, j)(1, 2) = 10.0F * i + j;
      });
  stream.wait();
}

template <class Policy, Mirroring Path>
struct Build {
  using Ownership = Policy;
  static constexpr Mirroring path = Path;
};

template <class B>
class ViewOfViewsTest : public testing::Test {
 protected:
  static constexpr bool managed = std::is_same_v<typename B::Ownership, Managed>;
  template <class Inner = Integers, int Rank = 1>
  static ViewOfViews<Inner, typename B::Ownership, Rank> make_table() {
    return ViewOfViews<Inner, typename B::Ownership, Rank>("table", B::path);
  }
  Stream stream = Stream::create();
};

using Builds =
    testing::Types<Build<Managed, Mirroring::if_needed>, Build<Managed, Mirroring::always>,
                   Build<Unmanaged, Mirroring::if_needed>, Build<Unmanaged, Mirroring::always>>;
TYPED_TEST_SUITE(ViewOfViewsTest, Builds);

TYPED_TEST(ViewOfViewsTest, EmptyTablesAndEmptyEntriesWork) {
  const Stream& on = this->stream;
  auto table = this->make_table();
  EXPECT_EQ(total_of(on, table), 0);

  const std::vector<Integers> inner = {Integers(), filled(on, 3, 5), filled(on, 0, 1)};
  table.rebuild(on, 3, [&](std::size_t i) { return inner[i]; });
  EXPECT_EQ(total_of(on, table), 15);
  EXPECT_EQ(table.host(0).data(), nullptr);
  EXPECT_THROW(table.host(3), Error);

  table.resize(on, 0);
  EXPECT_EQ(table.size(), 0U);
  EXPECT_EQ(total_of(on, table), 0);
  EXPECT_THROW(table.resize(on, SIZE_MAX), Error);
}

TYPED_TEST(ViewOfViewsTest, OnlyManagedTablesCountAsOwners) {
  const Integers inner = filled(this->stream, 4, 1);
  {
    auto table = this->make_table();
    table.rebuild(this->stream, 2, [&](std::size_t) { return inner; });
    EXPECT_EQ(inner.use_count(), this->managed ? 3 : 1);
    const Integers copy = table.host(0);
    EXPECT_EQ(inner.use_count(), this->managed ? 4 : 1);
  }
  EXPECT_EQ(inner.use_count(), 1);
}

TYPED_TEST(ViewOfViewsTest, MirrorsOnlyWhereItMust) {
  auto table = this->make_table();
  table.resize(this->stream, 1);
  const bool mirrored = !detail::device_is_host || TypeParam::path == Mirroring::always;
  EXPECT_EQ(table.view().data() != &table.host(0), mirrored);
}

TYPED_TEST(ViewOfViewsTest, RankTwoHoldsStridedViewsAndResizesByIndex) {
  using Strided = Kokkos::View<float**, Kokkos::LayoutStride, MemorySpace>;
  const DeviceView<float****> all("all", 2, 3, 3, 4);
  auto table = this->template make_table<Strided, 2>();
  table.rebuild(this->stream, 3, 4, [&](std::size_t i, std::size_t j) {
    return Kokkos::subview(all, Kokkos::ALL, i, Kokkos::ALL, j);
  });
  write_indices(this->stream, table.view());
  EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), all)(1, 2, 2, 3), 23);

  const float* kept = table.host(2, 1).data();
  table.resize(this->stream, 5, 2);
  EXPECT_EQ(table.extent(0), 5U);
  EXPECT_EQ(table.extent(1), 2U);
  EXPECT_EQ(table.host(2, 1).data(), kept);
  EXPECT_EQ(table.host(4, 1).data(), nullptr);
  table.resize(this->stream, 5, 0);
  EXPECT_EQ(table.view().size(), 0U);
}

TYPED_TEST(ViewOfViewsTest, AFailedRebuildChangesNothing) {
  const Integers inner = filled(this->stream, 2, 7);
  auto table = this->make_table();
  table.rebuild(this->stream, 1, [&](std::size_t) { return inner; });
  const auto fail_late = [&](std::size_t i) {
    if (i == 4) throw Error("no");
    return inner;
  };
  EXPECT_THROW(table.rebuild(this->stream, 5, fail_late), Error);
  EXPECT_EQ(total_of(this->stream, table), 14);
  EXPECT_EQ(inner.use_count(), this->managed ? 2 : 1);
}

TYPED_TEST(ViewOfViewsTest, AThousandRebuildsLeakNothingAndStayBounded) {
  const Stream& on = this->stream;
  total_of(on, this->make_table());  // Kokkos's own first-use allocations
  const ToolsCounter counter;
  {
    std::mt19937 random(7);
    auto table = this->make_table();
    std::vector<Integers> inner;
    for (int round = 0; round < 1000; ++round) {
      inner.resize(random() % 6);
      for (Integers& numbers : inner) numbers = filled(on, 2, round);
      table.rebuild(on, inner.size(), [&](std::size_t i) { return inner[i]; });
      const std::size_t size = random() % 8;
      table.resize(on, size);
      ASSERT_EQ(total_of(on, table), 2 * round * static_cast<int>(std::min(size, inner.size())));
      ASSERT_LT(counter.counts().allocations - counter.counts().frees, 30);
    }
  }
  EXPECT_GT(counter.counts().allocations, 1000);
  EXPECT_EQ(counter.counts().allocations, counter.counts().frees);
  EXPECT_EQ(counter.counts().live_bytes, 0);
}

TYPED_TEST(ViewOfViewsTest, QueuedKernelsKeepTheContentsTheyWereGiven) {
  const Stream& on = this->stream;
  constexpr int rounds = 6;
  std::vector<Integers> inner;
  std::vector<PinnedView<int>> totals;
  for (int round = 0; round < rounds; ++round) {
    inner.push_back(filled(on, 10, round + 1));
    totals.emplace_back("total");
  }
  auto table = this->make_table();
  total_of(on, table);

  LongKernel ahead(on);
  for (int round = 0; round < rounds; ++round) {
    table.rebuild(on, round + 1, [&](std::size_t) { return inner[round]; });
    if (this->managed) inner[round] = {};
    queue_total(on, table.view(), totals[round]);
  }
  EXPECT_EQ(ahead.running(), LongKernel::available);
  ahead.release();
  on.wait();
  for (int round = 0; round < rounds; ++round) {
    EXPECT_EQ(totals[round](), 10 * (round + 1) * (round + 1));
  }
}

TYPED_TEST(ViewOfViewsTest, AWarmRebuildNeitherAllocatesNorFences) {
  const Integers inner = filled(this->stream, 1, 1);
  auto table = this->make_table();
  const auto rebuild = [&] {
    table.rebuild(this->stream, 100, [&](std::size_t) { return inner; });
    while (!this->stream.idle()) {
    }
  };
  for (int round = 0; round < 3; ++round) rebuild();
  const ToolsCounter counter;
  for (int round = 0; round < 10; ++round) rebuild();
  EXPECT_EQ(counter.counts().allocations, 0);
  EXPECT_EQ(counter.counts().fences, 0);
}

TEST(ManagedViewOfViews, DataOutlivesEveryOtherHandleAndDiesWithTheTable) {
  for (const Mirroring path : {Mirroring::if_needed, Mirroring::always}) {
    const Stream stream;
    const ToolsCounter counter;
    {
      ViewOfViews<Integers> table("table", path);
      table.rebuild(stream, 50, [&](std::size_t i) { return filled(stream, i, 1); });
      const ViewOfViews<Integers> moved = std::move(table);
      EXPECT_EQ(moved.host(49).use_count(), 1);
      EXPECT_EQ(total_of(stream, moved), 49 * 50 / 2);
    }  // drops the last references, which hangs if it happens inside a parallel region
    EXPECT_EQ(counter.counts().live_bytes, 0);
  }
}

TEST(ManagedViewOfViews, ReleasesReplacedEntriesOnceTheStreamHasPassed) {
  const Stream stream;
  const Integers inner = filled(stream, 1, 1);
  ViewOfViews<Integers> table("table");
  table.rebuild(stream, 1, [&](std::size_t) { return inner; });
  table.resize(stream, 0);
  stream.wait();
  table.release_finished(stream);
  EXPECT_EQ(inner.use_count(), 1);
}

}  // namespace
}  // namespace meshpack::test
