#pragma once

// Sorts and scans on CPUs and on SYCL, through Kokkos's loops alone. oneDPL's would allocate, and
// wait for the stream.
#include <meshpack/core/spaces.hpp>

#ifndef MESHPACK_CUDA_OR_HIP

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <meshpack/algorithm/merge_steps.hpp>
#include <meshpack/core/numbers.hpp>
#include <meshpack/exec/launch.hpp>
#include <meshpack/exec/memory.hpp>
#include <meshpack/exec/memory_pool.hpp>

namespace meshpack::detail {

/// A stable sort of at least two keys, and of values unless `Value` is void.
template <class Key, class Value, class Compare>
void sort_any_length(const Stream& stream, MemoryPool& memory, Key* keys, Value* values, int count,
                     const Compare& compare) {
  using Array = Records<Key, Value>;
  constexpr std::int64_t longest_chunk = device_is_host ? 4096 : 16;
  const SpareRecords<Key, Value> spare(stream, memory, count);
  Array sorted = spare.records();
  Array other{keys, values};

  std::int64_t width = 8;
  launch(stream, "meshpack::sort runs", divide_up<std::int64_t>(count, width),
         SortRuns<Array, Compare, std::int64_t>{sorted, other, count, width, compare});
  for (; width < count; width *= 2) {
    const std::int64_t chunk = std::min(2 * width, longest_chunk);
    launch(stream, "meshpack::sort merge", divide_up<std::int64_t>(count, chunk),
           MergeRuns<Array, Compare, std::int64_t>{other, sorted, count, width, chunk, compare});
    std::swap(sorted, other);
  }
  if (sorted.keys == keys) return;
  copy_bytes(stream, keys, sorted.keys, count * sizeof(Key));
  copy_bytes(stream, values, sorted.values, count * Array::value_bytes);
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

inline constexpr int widest_digit = 11;

/// One chunk's part in a pass of a radix sort. It counts its keys with each digit; and once the
/// counts have been summed into places, it moves its records there.
template <class Key, class Value>
struct RadixPass {
  Records<Key, Value> to, from;
  int* places;  // by digit, and then by chunk
  std::int64_t count, chunks;
  int shift, width;
  bool moves;

  KOKKOS_FUNCTION void operator()(std::int64_t chunk) const {
    const int digits = 1 << width;
    const int low = shift;
    const std::int64_t end = count * (chunk + 1) / chunks;
    int next[1 << widest_digit];
    for (int d = 0; d < digits; ++d) next[d] = moves ? places[d * chunks + chunk] : 0;
    for (std::int64_t n = count * chunk / chunks; n < end; ++n) {
      const int place = next[(from.keys[n] >> low) & (digits - 1)]++;
      if (moves) to.assign(place, from, n);
    }
    for (int d = 0; d < digits && !moves; ++d) places[d * chunks + chunk] = next[d];
  }
};

/// A stable sort by the lowest `bits` of unsigned keys, which has a pass for every few of them. The
/// passes alternate between two arrays of each kind; the first holds the input, and then the
/// result.
template <class Key, class Value>
void sort_low_bits(const Stream& stream, MemoryPool& memory, std::array<Key*, 2>& keys,
                   std::array<Value*, 2>& values, int count, int bits) {
  if (count < 2) return;
  const int most_chunks = std::min(stream.space().concurrency(), 4096);
  const int chunks = std::clamp(count >> widest_digit, 1, most_chunks);
  const Buffer<int> places = memory.device<int>(stream, most_chunks << widest_digit);
  for (int shift = 0; shift < bits;) {
    const int width = divide_up(bits - shift, divide_up(bits - shift, widest_digit));
    RadixPass<Key, Value> pass{{keys[1], values[1]},
                               {keys[0], values[0]},
                               places.data(),
                               count,
                               chunks,
                               shift,
                               width,
                               false};
    launch(stream, "meshpack::sort count digits", chunks, pass);
    scan_array<false>(stream, memory, places.data(), places.data(), chunks << width);
    pass.moves = true;
    launch(stream, "meshpack::sort by digit", chunks, pass);
    std::swap(keys[0], keys[1]);
    std::swap(values[0], values[1]);
    shift += width;
  }
}

}  // namespace meshpack::detail

#endif
