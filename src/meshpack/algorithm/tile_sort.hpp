#pragma once

// A GPU's sort for short arrays. Their time goes into launches, which the host makes one after
// another whatever their streams. CUB's radix sort launches for each byte of a key; this takes four
// launches for 128k doubles.
#include <algorithm>
#include <bit>
#include <utility>

#include <meshpack/algorithm/merge_steps.hpp>
#include <meshpack/exec/launch.hpp>

namespace meshpack::detail {

/// The searches of MergeByRank cost more as the array grows. An H200 still gains at twice this
/// length, which leaves a margin for smaller GPUs.
inline constexpr int longest_tile_sort = 1 << 17;

/// How many records a team sorts: two copies of them fit in the scratch of every GPU.
template <class Key, class Value>
inline constexpr int sort_tile = std::bit_floor(
    std::min<std::size_t>(16384 / (sizeof(Key) + Records<Key, Value>::value_bytes), 2048));

/// Kokkos aligns scratch for a double.
template <class Key, class Value>
inline constexpr bool fits_in_tiles = sort_tile<Key, Value> >= 512 && alignof(Key) <= 8 &&
                                      alignof(typename Records<Key, Value>::Stored) <= 8;

/// Each team sorts one tile in its scratch. The two arrays may be the same.
template <class Key, class Value, class Compare>
struct SortTiles {
  using Array = Records<Key, Value>;
  static constexpr int tile = sort_tile<Key, Value>;
  static constexpr int chunk = 4;
  static constexpr int threads = tile / chunk;
  static constexpr std::size_t tile_bytes = tile * (sizeof(Key) + Array::value_bytes);

  Array to, from;
  int count;
  Compare compare;

  MESHPACK_INLINE static Array take_scratch(const Team& team) {
    const std::size_t bytes = tile_bytes;  // nvcc cannot refer to the constant itself
    Key* const keys = static_cast<Key*>(team.team_shmem().get_shmem(bytes));
    void* const values = keys + tile;
    return {keys, static_cast<Value*>(values)};
  }

  template <class Body>
  MESHPACK_INLINE static void share(const Team& team, int calls, const Body& body) {
    for (int n = team.team_rank(); n < calls; n += team.team_size()) body(n);
    team.team_barrier();
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int first = team.league_rank() * tile;
    const int size = min(tile, count - first);
    const int chunks = divide_up(size, chunk);
    Array sorted = take_scratch(team);
    Array other = take_scratch(team);
    share(team, size, [&](int n) { other.assign(n, from, first + n); });
    share(team, chunks, SortRuns<Array, Compare, int>{sorted, other, size, chunk, compare});
    for (int width = chunk; width < size; width *= 2) {
      share(team, chunks,
            MergeRuns<Array, Compare, int>{other, sorted, size, width, chunk, compare});
      Kokkos::kokkos_swap(sorted, other);
    }
    share(team, size, [&](int n) { to.assign(first + n, sorted, n); });
  }
};

/// Merges neighbouring runs of `width`, a power of two, `ways` at a time. Each call moves one
/// record, to a place that it finds by counting those of the other runs that come before it.
template <class Array, class Compare>
struct MergeByRank {
  static constexpr int ways = 4;

  Array to, from;
  int count, width;
  Compare compare;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    const int n = static_cast<int>(index);
    const auto key = from.keys[n];
    const int own = n & -width;
    const int begin = n & -(ways * width);
    const int end = min(begin + ways * width, count);
    int place = begin + n - own;
    for (int run = begin; run < own; run += width) {
      place += count_while(run, width, [&](const auto& other) { return !compare(key, other); });
    }
    for (int run = own + width; run < end; run += width) {
      place += count_while(run, min(width, end - run),
                           [&](const auto& other) { return compare(other, key); });
    }
    to.assign(place, from, n);
  }

  template <class Test>
  MESHPACK_INLINE int count_while(int run, int size, const Test& test) const {
    int low = run;
    for (int high = run + size; low < high;) {
      const int probe = (low + high) >> 1;
      if (test(from.keys[probe])) {
        low = probe + 1;
      } else {
        high = probe;
      }
    }
    return low - run;
  }
};

/// A stable sort of fewer than 2^28 keys, and of values unless `Value` is void.
template <class Key, class Value, class Compare>
void tile_sort(const Stream& stream, MemoryPool& memory, Key* keys, Value* values, int count,
               const Compare& compare) {
  using Array = Records<Key, Value>;
  using Tiles = SortTiles<Key, Value, Compare>;
  using Merge = MergeByRank<Array, Compare>;
  const Array input{keys, values};
  const SpareRecords<Key, Value> spare(stream, memory, count > Tiles::tile ? count : 0);

  // The tiles go to whichever array makes the last pass end in the input.
  Array sorted = input;
  Array other = spare.records();
  for (int width = Tiles::tile; width < count; width *= Merge::ways) std::swap(sorted, other);

  auto policy = teams<Tiles::threads>(stream, divide_up(count, Tiles::tile));
  policy.set_scratch_size(0, Kokkos::PerTeam(2 * Tiles::tile_bytes));
  Kokkos::parallel_for("meshpack::sort tiles", policy, Tiles{sorted, input, count, compare});
  for (int width = Tiles::tile; width < count; width *= Merge::ways) {
    launch(stream, "meshpack::sort merge", count, Merge{other, sorted, count, width, compare});
    std::swap(sorted, other);
  }
}

}  // namespace meshpack::detail
