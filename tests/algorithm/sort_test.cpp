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
    for (const int size : test_sizes) {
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
