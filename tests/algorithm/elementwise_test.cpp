#include <numeric>

#include <gmock/gmock.h>

#include "algorithm/vectors.hpp"

namespace meshpack::test {
namespace {

using testing::Each;
using testing::ElementsAre;

struct OneMoreThanIndex {
  KOKKOS_FUNCTION int operator()(int n) const { return n + 1; }
};

TEST(Fill, SetsContiguousAndStridedViews) {
  const Stream stream = Stream::create();
  const DeviceView<int**> matrix("matrix", 3, 3);
  fill(stream, matrix, 1);
  fill(stream, Kokkos::subview(matrix, std::pair(0, 2), std::pair(1, 3)), 2);
  fill(stream, Kokkos::subview(matrix, Kokkos::ALL, 2), 3);
  fill(stream, DeviceView<int*>(), 4);
  EXPECT_THAT(to_host(matrix), ElementsAre(1, 2, 3, 1, 2, 3, 1, 1, 3));
}

TEST(Fill, SetsRowsOrColumnsAcrossAPoolOrInOneLaunch) {
  const Stream stream = Stream::create();
  StreamPool pool(2);
  const DeviceView<int**> matrix("matrix", 2, 3);
  fill_each(stream, pool, rows_of(matrix), OneMoreThanIndex());
  EXPECT_THAT(to_host(matrix), ElementsAre(1, 1, 1, 2, 2, 2));
  const auto columns = columns_of(matrix);
  fill_each(stream, pool, columns, 7);
  EXPECT_THAT(to_host(matrix), Each(7));

  ViewOfViews<decltype(columns)::value_type> table("columns");
  fill_each(stream, table, OneMoreThanIndex());
  table.rebuild(stream, columns.size(), [&](std::size_t n) { return columns[n]; });
  fill_each(stream, table, OneMoreThanIndex());
  EXPECT_THAT(to_host(matrix), ElementsAre(1, 2, 3, 1, 2, 3));
}

TEST(Fill, SetsVectorsOfUnequalLengthInOneLaunch) {
  const Stream stream;
  ViewOfViews<DeviceView<int*>> vectors("vectors");
  for (const std::size_t count : {test_sizes.size(), std::size_t{1}}) {
    vectors.rebuild(stream, count, [&](std::size_t n) {
      return DeviceView<int*>("vector", test_sizes[test_sizes.size() - 1 - n]);
    });
    fill_each(stream, vectors, 5);
    for (std::size_t n = 0; n < count; ++n) EXPECT_THAT(to_host(vectors.host(n)), Each(5));
  }
}

TEST(Copy, KeepsIndicesAcrossLayoutsAndRefusesOtherShapes) {
  const Stream stream;
  const DeviceView<int*> flat = to_device<int>({1, 2, 3, 4, 5, 6});
  const DeviceView<int**> by_rows(flat.data(), 2, 3);
  const Kokkos::View<int**, Kokkos::LayoutLeft, MemorySpace> by_columns("by columns", 2, 3);
  copy(stream, by_columns, by_rows);
  EXPECT_THAT(to_host(by_columns), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THROW(copy(stream, by_rows, DeviceView<int**>(flat.data(), 3, 2)), Error);
}

TEST(ReadBack, BringsAScalarOrAStridedVector) {
  const Stream stream;
  MemoryPool memory;
  const DeviceView<int*> flat = to_device<int>({1, 2, 3, 4, 5, 6});
  const Future<int> scalar = read_back(stream, memory, Kokkos::subview(flat, 4));
  const Future<int> column =
      read_back(stream, memory, columns_of(DeviceView<int**>(flat.data(), 3, 2))[1]);
  fill(stream, flat, 0);
  EXPECT_EQ(scalar.get(), 5);
  EXPECT_TRUE(scalar.ready());
  EXPECT_TRUE(std::ranges::equal(column.values(), std::vector{2, 4, 6}));
  EXPECT_THROW(column.get(), Error);
  EXPECT_THROW(read_back(stream, memory, DeviceView<int>()), Error);
}

TEST(Reduce, MatchesTheStandardLibrary) {
  const Stream stream = Stream::create();
  MemoryPool memory;
  const DeviceView<int> sum("sum");
  for (const int size : test_sizes) {
    const std::vector<int> values = random_values<int>(size, 1000);
    const DeviceView<int*> view = to_device(values);
    fill(stream, sum, -1);
    reduce(stream, sum, view);
    EXPECT_EQ(read_back(stream, memory, sum).get(), std::reduce(values.begin(), values.end()));
    EXPECT_EQ(reduce<Kokkos::Max>(stream, memory, view).get(),
              size > 0 ? std::ranges::max(values) : std::numeric_limits<int>::min());
  }
  EXPECT_THROW(reduce(stream, DeviceView<int>(), DeviceView<int*>()), Error);
}

TEST(Scan, MatchesTheStandardLibraryAlsoInPlace) {
  const Stream stream = Stream::create();
  MemoryPool memory;
  for (const int size : test_sizes) {
    const std::vector<int> values = random_values<int>(size, 1000);
    const DeviceView<int*> view = to_device(values);
    const DeviceView<int*> sums = to_device(values);
    inclusive_scan(stream, memory, sums, view);
    exclusive_scan(stream, memory, view, view);
    std::vector<int> expected(size);
    std::inclusive_scan(values.begin(), values.end(), expected.begin());
    EXPECT_EQ(to_host(sums), expected);
    std::exclusive_scan(values.begin(), values.end(), expected.begin(), 0);
    EXPECT_EQ(to_host(view), expected);
  }
  EXPECT_THROW(inclusive_scan(stream, memory, to_device<int>({1}), to_device<int>({1, 2})), Error);
}

}  // namespace
}  // namespace meshpack::test
