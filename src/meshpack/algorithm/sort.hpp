#pragma once

#include <concepts>
#include <utility>

#include <meshpack/algorithm/backend_cub.hpp>
#include <meshpack/algorithm/backend_portable.hpp>
#include <meshpack/algorithm/copy.hpp>
#include <meshpack/algorithm/operands.hpp>
#include <meshpack/algorithm/order.hpp>
#include <meshpack/algorithm/tile_sort.hpp>

// Every sort is stable, so its result is the same on every backend. `compare` is Ascending,
// Descending, or any strict weak order that the device can call. What is sorted in place must be a
// contiguous vector of fewer than 2^31 trivially copyable elements.

namespace meshpack {
namespace detail {

template <class View>
concept SortableVector =
    KernelVector<View> && Writable<View> && std::is_trivially_copyable_v<ValueOf<View>>;

template <class View>
concept IndexVector = KernelVector<View> && std::integral<ValueOf<View>>;

template <class Key, class Value, class Compare>
void sort_arrays(const Stream& stream, MemoryPool& memory, Key* keys, Value* values, int count,
                 const Compare& compare) {
  if constexpr (!device_is_host && fits_in_tiles<Key, Value>) {
    if (count <= longest_tile_sort) return tile_sort(stream, memory, keys, values, count, compare);
  }
  sort_any_length(stream, memory, keys, values, count, compare);
}

template <class Key, class Index>
struct NumberKeys {
  Key* copies;
  Index* indices;
  Elements<const Key, 1> keys;

  MESHPACK_INLINE void operator()(std::int64_t n) const {
    copies[n] = keys[n];
    indices[n] = static_cast<Index>(n);
  }
};

// Segments are sorted all at once, by segment and then by key. That costs the same however long
// they are, and needs nothing from the host: CUB's own segmented sort waits for the stream.

template <class Key>
struct SegmentedKey {
  Key key;
  int offsets_passed;
};

template <class Key, class Offset>
struct AttachSegments {
  SegmentedKey<Key>* segmented;
  const Key* keys;
  Elements<const Offset, 1> offsets;

  MESHPACK_INLINE void operator()(std::int64_t n) const {
    std::int64_t passed = 0;
    for (std::int64_t limit = offsets.extents[0]; passed < limit;) {
      const std::int64_t probe = (passed + limit) / 2;
      if (static_cast<std::int64_t>(offsets[probe]) <= n) {
        passed = probe + 1;
      } else {
        limit = probe;
      }
    }
    segmented[n] = {keys[n], static_cast<int>(passed)};
  }
};

template <class Key, class Compare>
struct BySegmentThenKey {
  Compare compare;
  int offsets;

  MESHPACK_INLINE bool operator()(const SegmentedKey<Key>& a, const SegmentedKey<Key>& b) const {
    if (a.offsets_passed != b.offsets_passed) return a.offsets_passed < b.offsets_passed;
    return a.offsets_passed > 0 && a.offsets_passed < offsets && compare(a.key, b.key);
  }
};

template <class Key>
struct DetachSegments {
  Key* keys;
  const SegmentedKey<Key>* segmented;

  MESHPACK_INLINE void operator()(std::int64_t n) const { keys[n] = segmented[n].key; }
};

}  // namespace detail

/// Sorts `keys` in place.
template <detail::SortableVector Keys, class Compare = Ascending>
void sort(const Stream& stream, MemoryPool& memory, const Keys& keys, const Compare& compare = {}) {
  const int count = detail::count_as_int("sort", keys.size());
  if (count < 2) return;
  detail::sort_arrays(stream, memory, detail::contiguous_data("sort", keys),
                      static_cast<void*>(nullptr), count, compare);
}

/// Sorts `keys` in place, and moves each value with its key.
template <detail::SortableVector Keys, detail::SortableVector Values, class Compare = Ascending>
void sort_by_key(const Stream& stream, MemoryPool& memory, const Keys& keys, const Values& values,
                 const Compare& compare = {}) {
  detail::require_same_extent("sort_by_key", keys.size(), values.size());
  const int count = detail::count_as_int("sort_by_key", keys.size());
  if (count < 2) return;
  detail::sort_arrays(stream, memory, detail::contiguous_data("sort_by_key", keys),
                      detail::contiguous_data("sort_by_key", values), count, compare);
}

/// Sets `indices` so that `keys(indices(0))`, `keys(indices(1))` and so on are sorted.
template <detail::IndexVector Indices, detail::KernelVector Keys, class Compare = Ascending>
  requires detail::Writable<Indices>
void argsort(const Stream& stream, MemoryPool& memory, const Indices& indices, const Keys& keys,
             const Compare& compare = {}) {
  using Key = detail::ValueOf<Keys>;
  using Index = detail::ValueOf<Indices>;
  detail::require_same_extent("argsort", indices.size(), keys.size());
  const int count = detail::count_as_int("argsort", keys.size());
  if (count > 0 && !std::in_range<Index>(count - 1)) {
    throw Error("argsort was given more keys than its type of index can number");
  }
  const Buffer<Key> copies = memory.device<Key>(stream, count);
  detail::launch(
      stream, "meshpack::argsort", count,
      detail::NumberKeys<Key, Index>{copies.data(), detail::contiguous_data("argsort", indices),
                                     detail::ElementsToRead<Keys>(keys)});
  meshpack::sort_by_key(stream, memory, copies.view(), indices, compare);
}

/// Sorts, for each `s`, the keys from `offsets(s)` up to `offsets(s + 1)`. The offsets must not
/// decrease. Keys before the first offset, and from the last one on, stay where they are.
template <detail::SortableVector Keys, detail::IndexVector Offsets, class Compare = Ascending>
void segmented_sort(const Stream& stream, MemoryPool& memory, const Keys& keys,
                    const Offsets& offsets, const Compare& compare = {}) {
  using Key = detail::ValueOf<Keys>;
  const int count = detail::count_as_int("segmented_sort", keys.size());
  const int offset_count = detail::count_as_int("segmented_sort", offsets.size());
  if (count < 2 || offset_count < 2) return;
  Key* const data = detail::contiguous_data("segmented_sort", keys);
  const auto segmented = memory.device<detail::SegmentedKey<Key>>(stream, count);
  detail::launch(stream, "meshpack::segmented_sort attach", count,
                 detail::AttachSegments<Key, detail::ValueOf<Offsets>>{
                     segmented.data(), data, detail::ElementsToRead<Offsets>(offsets)});
  meshpack::sort(stream, memory, segmented.view(),
                 detail::BySegmentThenKey<Key, Compare>{compare, offset_count});
  detail::launch(stream, "meshpack::segmented_sort detach", count,
                 detail::DetachSegments<Key>{data, segmented.data()});
}

}  // namespace meshpack
