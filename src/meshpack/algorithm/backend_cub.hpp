#pragma once

// Sorts and scans on CUDA through CUB, and on HIP through hipCUB. Kokkos::sort goes through Thrust,
// which allocates, frees and waits for the stream in every call.
#include <meshpack/core/spaces.hpp>

#ifdef MESHPACK_CUDA_OR_HIP

#include <array>
#include <cstdint>
#include <type_traits>
#include <utility>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#else
#include <hipcub/device/device_merge_sort.hpp>
#include <hipcub/device/device_radix_sort.hpp>
#include <hipcub/device/device_scan.hpp>
#endif

#include <meshpack/algorithm/order.hpp>
#include <meshpack/exec/cuda_hip.hpp>
#include <meshpack/exec/memory.hpp>
#include <meshpack/exec/memory_pool.hpp>

namespace meshpack::detail {

#ifdef KOKKOS_ENABLE_HIP
namespace cub = ::hipcub;
#endif

/// Makes a CUB call twice: to ask how much workspace it needs, and with that workspace.
template <class Call>
void call_cub(const Stream& stream, MemoryPool& memory, const char* action, const Call& call) {
  const DeviceScope scope(stream.device());
  std::size_t bytes = 0;
  check_native(call(nullptr, bytes), action);
  const Buffer<std::byte> workspace = memory.device<std::byte>(stream, bytes > 0 ? bytes : 1);
  check_native(call(workspace.data(), bytes), action);
}

/// An array and a second one for a radix sort's passes to alternate with.
template <class T>
struct Alternating {
  Alternating(const Stream& stream, MemoryPool& memory, T* data, int count)
      : home(data), spare(memory.device<T>(stream, count)), both(data, spare.data()) {}

  void bring_home(const Stream& stream) {
    if (both.Current() != home) copy_bytes(stream, home, both.Current(), spare.size() * sizeof(T));
  }

  T* home;
  Buffer<T> spare;
  cub::DoubleBuffer<T> both;
};

template <bool Descends, class Key, class Value>
void radix_sort(const Stream& stream, MemoryPool& memory, Key* key_data,
                [[maybe_unused]] Value* value_data, int count) {
  using Sort = cub::DeviceRadixSort;
  constexpr int bits = 8 * sizeof(Key);
  const NativeStream native = native_stream(stream);
  Alternating<Key> keys(stream, memory, key_data, count);
  if constexpr (std::is_void_v<Value>) {
    call_cub(stream, memory, "sorting", [&](void* workspace, std::size_t& bytes) {
      if constexpr (Descends) {
        return Sort::SortKeysDescending(workspace, bytes, keys.both, count, 0, bits, native);
      } else {
        return Sort::SortKeys(workspace, bytes, keys.both, count, 0, bits, native);
      }
    });
  } else {
    Alternating<Value> values(stream, memory, value_data, count);
    call_cub(stream, memory, "sorting", [&](void* workspace, std::size_t& bytes) {
      if constexpr (Descends) {
        return Sort::SortPairsDescending(workspace, bytes, keys.both, values.both, count, 0, bits,
                                         native);
      } else {
        return Sort::SortPairs(workspace, bytes, keys.both, values.both, count, 0, bits, native);
      }
    });
    values.bring_home(stream);
  }
  keys.bring_home(stream);
}

/// A stable sort of at least two keys, and of values unless `Value` is void.
template <class Key, class Value, class Compare>
void sort_any_length(const Stream& stream, MemoryPool& memory, Key* keys,
                     [[maybe_unused]] Value* values, int count,
                     [[maybe_unused]] const Compare& compare) {
  constexpr bool descends = std::is_same_v<Compare, Descending>;
  constexpr bool by_digits = (std::is_integral_v<Key> || is_float_or_double<Key>) &&
                             (descends || std::is_same_v<Compare, Ascending>);
  if constexpr (by_digits) {
    radix_sort<descends>(stream, memory, keys, values, count);
  } else {
    using Sort = cub::DeviceMergeSort;
    const NativeStream native = native_stream(stream);
    call_cub(stream, memory, "sorting", [&](void* workspace, std::size_t& bytes) {
      if constexpr (std::is_void_v<Value>) {
        return Sort::StableSortKeys(workspace, bytes, keys, count, compare, native);
      } else {
        return Sort::StableSortPairs(workspace, bytes, keys, values, count, compare, native);
      }
    });
  }
}

/// A stable sort by the lowest `bits` of unsigned keys, which has a pass for every few of them. The
/// passes alternate between two arrays of each kind; the first holds the input, and then the
/// result.
template <class Key, class Value>
void sort_low_bits(const Stream& stream, MemoryPool& memory, std::array<Key*, 2>& keys,
                   std::array<Value*, 2>& values, int count, int bits) {
  if (count < 2 || bits == 0) return;
  cub::DoubleBuffer<Key> both_keys(keys[0], keys[1]);
  cub::DoubleBuffer<Value> both_values(values[0], values[1]);
  call_cub(stream, memory, "sorting", [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(workspace, bytes, both_keys, both_values, count, 0, bits,
                                           native_stream(stream));
  });
  if (both_keys.Current() != keys[0]) std::swap(keys[0], keys[1]);
  if (both_values.Current() != values[0]) std::swap(values[0], values[1]);
}

template <bool Inclusive, class T>
void scan_array(const Stream& stream, MemoryPool& memory, T* sums, const T* values, int count) {
  const NativeStream native = native_stream(stream);
  call_cub(stream, memory, "scanning", [&](void* workspace, std::size_t& bytes) {
    if constexpr (Inclusive) {
      return cub::DeviceScan::InclusiveSum(workspace, bytes, values, sums, count, native);
    } else {
      return cub::DeviceScan::ExclusiveSum(workspace, bytes, values, sums, count, native);
    }
  });
}

}  // namespace meshpack::detail

#endif
