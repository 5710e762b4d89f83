#pragma once

// The steps of a stable merge sort, for a whole device or for one team.
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <meshpack/core/numbers.hpp>
#include <meshpack/exec/memory_pool.hpp>

namespace meshpack::detail {

/// Keys, and the values that move with them unless `Value` is void.
template <class Key, class Value>
struct Records {
  static constexpr bool has_values = !std::is_void_v<Value>;
  using Stored = std::conditional_t<has_values, Value, std::byte>;
  static constexpr std::size_t value_bytes = has_values ? sizeof(Stored) : 0;

  Key* keys;
  Value* values;

  MESHPACK_INLINE void assign(std::int64_t to, const Records& source, std::int64_t from) const {
    keys[to] = source.keys[from];
    if constexpr (has_values) values[to] = source.values[from];
  }
};

/// Workspace for the passes of a sort to alternate with.
template <class Key, class Value>
struct SpareRecords {
  using Array = Records<Key, Value>;

  SpareRecords(const Stream& stream, MemoryPool& memory, int count)
      : keys(memory.device<Key>(stream, count)),
        values(memory.device<typename Array::Stored>(stream, Array::has_values ? count : 0)) {}

  Array records() const { return {keys.data(), values.data()}; }

  Buffer<Key> keys;
  Buffer<typename Array::Stored> values;
};

/// Sorts short runs by insertion, from one array into the other.
template <class Array, class Compare, class Index>
struct SortRuns {
  Array to, from;
  Index count, width;
  Compare compare;

  KOKKOS_FUNCTION void operator()(Index run) const {
    const Index begin = run * width;
    for (Index n = begin; n < min(begin + width, count); ++n) {
      Index place = n;
      for (; place > begin && compare(from.keys[n], to.keys[place - 1]); --place) {
        to.assign(place, to, place - 1);
      }
      to.assign(place, from, n);
    }
  }
};

/// Merges neighbouring runs of `width`, a power of two. Each call writes one chunk of the output,
/// and finds its inputs by bisection, so the last passes are as parallel as the first.
template <class Array, class Compare, class Index>
struct MergeRuns {
  Array to, from;
  Index count, width, chunk;
  Compare compare;

  KOKKOS_FUNCTION void operator()(Index index) const {
    const Index first = index * chunk;
    const Index begin = first & -(2 * width);
    const Index middle = min(begin + width, count);
    const Index end = min(middle + width, count);

    // The left run has reached `left` when the right one has reached `sum - left`.
    const Index sum = first + middle;
    Index left = max(begin, sum - end);
    for (Index limit = min(first, middle); left < limit;) {
      const Index probe = (left + limit) / 2;
      if (compare(from.keys[sum - probe - 1], from.keys[probe])) {
        limit = probe;
      } else {
        left = probe + 1;
      }
    }
    Index right = sum - left;
    for (Index n = first; n < min(first + chunk, end); ++n) {
      const bool from_right =
          left == middle || (right < end && compare(from.keys[right], from.keys[left]));
      to.assign(n, from, from_right ? right : left);
      right += from_right;
      left += !from_right;
    }
  }
};

}  // namespace meshpack::detail
