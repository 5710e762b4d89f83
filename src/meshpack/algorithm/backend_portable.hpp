#pragma once

// Sorts and scans on every backend but CUDA, through Kokkos's loops alone.
#include <meshpack/core/spaces.hpp>

#ifndef KOKKOS_ENABLE_CUDA

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <meshpack/core/numbers.hpp>
#include <meshpack/exec/launch.hpp>
#include <meshpack/exec/memory.hpp>
#include <meshpack/exec/memory_pool.hpp>

namespace meshpack::detail {

/// Keys, and the values that move with them unless `Value` is void.
template <class Key, class Value>
struct Records {
  Key* keys;
  Value* values;

  MESHPACK_INLINE void assign(std::int64_t to, const Records& source, std::int64_t from) const {
    keys[to] = source.keys[from];
    if constexpr (!std::is_void_v<Value>) values[to] = source.values[from];
  }
};

/// Sorts short runs by insertion, from one array into the other.
template <class Array, class Compare>
struct SortRuns {
  Array to, from;
  std::int64_t count, width;
  Compare compare;

  KOKKOS_FUNCTION void operator()(std::int64_t run) const {
    const std::int64_t begin = run * width;
    for (std::int64_t n = begin; n < min(begin + width, count); ++n) {
      std::int64_t place = n;
      for (; place > begin && compare(from.keys[n], to.keys[place - 1]); --place) {
        to.assign(place, to, place - 1);
      }
      to.assign(place, from, n);
    }
  }
};

/// Merges neighbouring runs of `width`. Each call writes one chunk of the output, and finds its
/// inputs by bisection, so the last passes are as parallel as the first.
template <class Array, class Compare>
struct MergeRuns {
  Array to, from;
  std::int64_t count, width, chunk;
  Compare compare;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    const std::int64_t first = index * chunk;
    const std::int64_t begin = first - first % (2 * width);
    const std::int64_t middle = min(begin + width, count);
    const std::int64_t end = min(middle + width, count);

    // The left run has reached `left` when the right one has reached `sum - left`.
    const std::int64_t sum = first + middle;
    std::int64_t left = max(begin, sum - end);
    for (std::int64_t limit = min(first, middle); left < limit;) {
      const std::int64_t probe = (left + limit) / 2;
      if (compare(from.keys[sum - probe - 1], from.keys[probe])) {
        limit = probe;
      } else {
        left = probe + 1;
      }
    }
    std::int64_t right = sum - left;
    for (std::int64_t n = first; n < min(first + chunk, end); ++n) {
      const bool from_right =
          left == middle || (right < end && compare(from.keys[right], from.keys[left]));
      to.assign(n, from, from_right ? right : left);
      right += from_right;
      left += !from_right;
    }
  }
};

/// A stable sort of at least two keys, and of values unless `Value` is void.
template <class Key, class Value, class Compare>
void sort_arrays(const Stream& stream, MemoryPool& memory, Key* keys, Value* values, int count,
                 const Compare& compare) {
  using Array = Records<Key, Value>;
  constexpr bool has_values = !std::is_void_v<Value>;
  using Stored = std::conditional_t<has_values, Value, std::byte>;
  constexpr std::int64_t longest_chunk = device_is_host ? 4096 : 16;
  const Buffer<Key> spare_keys = memory.device<Key>(stream, count);
  const Buffer<Stored> spare_values = memory.device<Stored>(stream, has_values ? count : 0);
  Array sorted{spare_keys.data(), spare_values.data()};
  Array other{keys, values};

  std::int64_t width = 8;
  launch(stream, "meshpack::sort runs", divide_up<std::int64_t>(count, width),
         SortRuns<Array, Compare>{sorted, other, count, width, compare});
  for (; width < count; width *= 2) {
    const std::int64_t chunk = std::min(2 * width, longest_chunk);
    launch(stream, "meshpack::sort merge", divide_up<std::int64_t>(count, chunk),
           MergeRuns<Array, Compare>{other, sorted, count, width, chunk, compare});
    std::swap(sorted, other);
  }
  if (sorted.keys == keys) return;
  copy_bytes(stream, keys, sorted.keys, spare_keys.size() * sizeof(Key));
  copy_bytes(stream, values, sorted.values, spare_values.size() * sizeof(Stored));
}

template <bool Inclusive, class T>
struct RunningSum {
  using value_type = T;
  T* sums;
  const T* values;

  MESHPACK_INLINE void operator()(int n, T& sum, bool is_final) const {
    const T before = sum;
    sum += values[n];
    if (is_final) sums[n] = Inclusive ? sum : before;
  }
};

template <bool Inclusive, class T>
void scan_array(const Stream& stream, MemoryPool&, T* sums, const T* values, int count) {
  Kokkos::parallel_scan("meshpack::scan", Kokkos::RangePolicy<ExecutionSpace>(stream, 0, count),
                        RunningSum<Inclusive, T>{sums, values});
}

}  // namespace meshpack::detail

#endif
