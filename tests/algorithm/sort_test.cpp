// Each pairing of key, value and order costs nvcc several seconds, so the tests share a few.
#include <bit>
#include <cmath>
#include <list>
#include <numeric>

#include <gmock/gmock.h>

#include "algorithm/vectors.hpp"

namespace meshpack::test {
namespace {

struct ByLastDigit {
  KOKKOS_FUNCTION bool operator()(int a, int b) const { return a % 10 < b % 10; }
};

// Stable, like std::stable_sort, which in libstdc++ 12 trips clang's deprecation warning.
template <class Iterator, class Compare>
void reference_sort(Iterator begin, Iterator end, const Compare& compare) {
  std::list<std::iter_value_t<Iterator>> items(begin, end);
  items.sort(compare);
  std::copy(items.begin(), items.end(), begin);
}

template <class Key, class Compare>
std::vector<int> stable_order(const std::vector<Key>& keys, const Compare& compare) {
  std::vector<int> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  reference_sort(order.begin(), order.end(),
                 [&](int a, int b) { return compare(keys[a], keys[b]); });
  return order;
}

class Sort : public testing::Test {
 protected:
  // Calls `check` with seeded keys of each size: with many duplicates, and with few.
  template <class Key, class Check>
  static void for_each_input(const Check& check) {
    std::vector<int> sizes = test_sizes;
    if (!detail::device_is_host) sizes.push_back(detail::longest_tile_sort + 1);
    for (const int size : sizes) {
      for (const int distinct : {7, 1'000'000}) {
        SCOPED_TRACE(testing::Message() << size << " keys of " << distinct);
        check(random_values<Key>(size, distinct));
      }
    }
  }

  template <class Key, class Compare, class Reference>
  void check_keys(const Compare& compare, const Reference& reference) {
    for_each_input<Key>([&](std::vector<Key> keys) {
      const DeviceView<Key*> view = to_device(keys);
      sort(stream, memory, view, compare);
      reference_sort(keys.begin(), keys.end(), reference);
      EXPECT_EQ(to_host(view), keys);
    });
  }

  template <class Key, class Compare, class Reference>
  void check_pairs(const Compare& compare, const Reference& reference) {
    for_each_input<Key>([&](std::vector<Key> keys) {
      const std::vector<int> expected = stable_order(keys, reference);
      std::vector<int> positions(keys.size());
      std::iota(positions.begin(), positions.end(), 0);
      const DeviceView<Key*> view = to_device(keys);
      const DeviceView<int*> indices = to_device(std::vector<int>(keys.size()));
      const DeviceView<int*> values = to_device(positions);
      argsort(stream, memory, indices, view, compare);
      EXPECT_EQ(to_host(indices), expected);
      EXPECT_EQ(to_host(view), keys);

      sort_by_key(stream, memory, view, values, compare);
      reference_sort(keys.begin(), keys.end(), reference);
      EXPECT_EQ(to_host(values), expected);
      EXPECT_EQ(to_host(view), keys);
    });
  }

  Stream stream = Stream::create();
  MemoryPool memory;
};

TEST_F(Sort, KeysMatchTheStandardLibrary) {
  check_keys<double>(Ascending(), std::less());
  check_keys<std::int64_t>(Descending(), std::greater());
  check_keys<int>(ByLastDigit(), ByLastDigit());
}

TEST_F(Sort, PairsAndIndicesAreStable) {
  check_pairs<int>(Ascending(), std::less());
  check_pairs<float>(Descending(), std::greater());
  check_pairs<int>(ByLastDigit(), ByLastDigit());
}

// GPUs sort short arrays this way. Called directly, it runs on CPUs too.
TEST_F(Sort, TilesMergeStablyInAnyCountOfPasses) {
  constexpr int tile = detail::sort_tile<int, int>;
  for (const int size : {2, 5, tile - 1, tile, tile + 1, 4 * tile, 4 * tile + 1, 17 * tile + 3}) {
    SCOPED_TRACE(size);
    const std::vector<int> keys = random_values<int>(size, 1'000'000);
    std::vector<int> positions(size);
    std::iota(positions.begin(), positions.end(), 0);
    const DeviceView<int*> with_values = to_device(keys);
    const DeviceView<int*> alone = to_device(keys);
    const DeviceView<int*> values = to_device(positions);
    detail::tile_sort(stream, memory, with_values.data(), values.data(), size, ByLastDigit());
    detail::tile_sort(stream, memory, alone.data(), static_cast<void*>(nullptr), size,
                      ByLastDigit());

    const std::vector<int> order = stable_order(keys, ByLastDigit());
    std::vector<int> sorted(size);
    for (int n = 0; n < size; ++n) sorted[n] = keys[order[n]];
    EXPECT_EQ(to_host(values), order);
    EXPECT_EQ(to_host(with_values), sorted);
    EXPECT_EQ(to_host(alone), sorted);
  }
}

TEST_F(Sort, ShortAndLongArraysPutZerosAndNansInTheSameOrder) {
  const double nan = std::copysign(std::nan(""), 1.0);
  const double kinds[] = {0.0, -0.0, nan, -nan, HUGE_VAL, -HUGE_VAL, 1};
  std::vector<double> keys;
  for (const int kind : random_values<int>(5000, 7)) keys.push_back(kinds[kind + 3]);
  const DeviceView<double*> by_tiles = to_device(keys);
  const DeviceView<double*> otherwise = to_device(keys);
  void* const no_values = nullptr;
  detail::tile_sort(stream, memory, by_tiles.data(), no_values, 5000, Ascending());
  detail::sort_any_length(stream, memory, otherwise.data(), no_values, 5000, Ascending());
  reference_sort(keys.begin(), keys.end(), Ascending());
  for (const DeviceView<double*>& view : {by_tiles, otherwise}) {
    EXPECT_TRUE(std::ranges::equal(to_host(view), keys, [](double a, double b) {
      return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
    }));
  }
}

TEST_F(Sort, ZerosAreEqualAndNansLieBeyondTheInfinityOfTheirSign) {
  const double infinity = HUGE_VAL;
  const double nan = std::copysign(std::nan(""), 1.0);
  const std::vector<double> keys = {0.0, nan, -0.0, -infinity, 1, -nan, 0.0, infinity, -1, -0.0};
  const std::vector<int> rising = {5, 3, 8, 0, 2, 6, 9, 4, 7, 1};
  const DeviceView<double*> view = to_device(keys);
  sort(stream, memory, view);
  const std::vector<double> sorted = to_host(view);
  for (std::size_t n = 0; n < keys.size(); ++n) {
    EXPECT_EQ(std::bit_cast<std::uint64_t>(sorted[n]),
              std::bit_cast<std::uint64_t>(keys[rising[n]]));
  }

  const DeviceView<int*> falling = to_device(rising);
  argsort(stream, memory, falling, to_device(std::vector<float>(keys.begin(), keys.end())),
          Descending());
  EXPECT_THAT(to_host(falling), testing::ElementsAre(1, 7, 4, 0, 2, 6, 9, 8, 3, 5));
}

TEST_F(Sort, SegmentsAreSortedApartAndTheEndsStay) {
  for_each_input<double>([&](std::vector<double> keys) {
    const int size = static_cast<int>(keys.size());
    for (const int offset_count : {0, 1, 2, 5, 700}) {
      std::vector<int> offsets = random_values<int>(offset_count, size + 1);
      for (int& offset : offsets) offset += (size + 1) / 2;
      std::sort(offsets.begin(), offsets.end());
      const DeviceView<double*> view = to_device(keys);
      const DeviceView<int*> bounds = to_device(offsets);
      segmented_sort(stream, memory, view, bounds, Descending());
      for (int s = 0; s + 1 < offset_count; ++s) {
        reference_sort(keys.begin() + offsets[s], keys.begin() + offsets[s + 1], std::greater());
      }
      EXPECT_EQ(to_host(view), keys);
    }
  });
}

TEST_F(Sort, RefusesStridedAndMismatchedViews) {
  const DeviceView<int**> matrix("matrix", 3, 2);
  EXPECT_THROW(sort(stream, memory, columns_of(matrix)[0], ByLastDigit()), Error);
  EXPECT_THROW(sort_by_key(stream, memory, to_device<int>({2, 1}), to_device<int>({1})), Error);
  EXPECT_THROW(argsort(stream, memory, to_device<int>({0}), to_device<int>({2, 1})), Error);
}

}  // namespace
}  // namespace meshpack::test
