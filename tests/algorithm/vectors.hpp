#pragma once

#include <algorithm>
#include <random>
#include <vector>

#include <meshpack/algorithm.hpp>

namespace meshpack::test {

/// Empty, tiny, on either side of a power of two, and larger than a GPU's tile.
inline const std::vector<int> test_sizes = {0, 1, 2, 9, 255, 257, 4096, 20'011};

/// Seeded values, with `distinct` possible ones centred on zero.
template <class T>
std::vector<T> random_values(int size, int distinct) {
  std::mt19937 random(size + distinct);
  std::vector<T> values(size);
  const int lowest = -distinct / 2;
  std::uniform_int_distribution<int> draw(lowest, lowest + distinct - 1);
  for (T& value : values) value = static_cast<T>(draw(random));
  return values;
}

template <class T>
using HostVector = Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

template <class T>
DeviceView<T*> to_device(const std::vector<T>& values) {
  auto view = detail::allocate<DeviceView<T*>>(Stream(), "values", values.size());
  meshpack::copy(Stream(), view, HostVector<const T>(values.data(), values.size()));
  Kokkos::fence();
  return view;
}

/// The elements of a contiguous view, in the order of memory, once the device has finished.
template <class View>
std::vector<typename View::value_type> to_host(const View& view) {
  std::vector<typename View::value_type> values(view.size());
  Kokkos::fence();
  detail::copy_bytes(Stream(), values.data(), view.data(), values.size() * sizeof(values[0]));
  Kokkos::fence();
  return values;
}

}  // namespace meshpack::test
