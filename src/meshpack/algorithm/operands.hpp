#pragma once

// How the algorithms check and address the views that they are given.
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <meshpack/core/spaces.hpp>

namespace meshpack::detail {

template <class View>
concept AnyView = Kokkos::is_view_v<View>;

/// A view in memory that kernels can address.
template <class View>
concept KernelView =
    AnyView<View> &&
    bool(Kokkos::SpaceAccessibility<ExecutionSpace, typename View::memory_space>::accessible);

template <class View>
concept KernelVector = KernelView<View> && (View::rank() == 1);

template <class View>
concept Writable = !std::is_const_v<typename View::value_type>;

template <class View>
using ValueOf = typename View::non_const_value_type;

/// These throw an Error that names the algorithm.
void require_contiguous(const char* algorithm, bool contiguous);
void require_same_extent(const char* algorithm, std::size_t first, std::size_t second);
int count_as_int(const char* algorithm, std::size_t count);

template <class View>
bool is_contiguous(const View& view) {
  return view.size() <= 1 || view.span_is_contiguous();
}

template <class View>
auto* contiguous_data(const char* algorithm, const View& view) {
  require_contiguous(algorithm, is_contiguous(view));
  return view.data();
}

/// The elements of a view of any layout, numbered with the last index fastest. Kernels take this
/// and not the view, so that they are compiled once for each type and rank.
template <class T, int Rank>
struct Elements {
  static constexpr int axes = Rank > 0 ? Rank : 1;
  T* data;
  std::int64_t extents[axes] = {};
  std::int64_t strides[axes] = {};

  template <class View>
  explicit Elements(const View& view) : data(view.data()) {
    if constexpr (Rank > 0) {
      for (int axis = 0; axis < Rank; ++axis) {
        extents[axis] = view.extent(axis);
        strides[axis] = view.stride(axis);
      }
    }
  }

  MESHPACK_INLINE T& operator[](std::int64_t n) const {
    std::int64_t offset = 0;
    for (int axis = axes - 1; axis > 0; --axis) {
      offset += n % extents[axis] * strides[axis];
      n /= extents[axis];
    }
    return data[offset + n * strides[0]];
  }
};

template <class View>
using ElementsToWrite = Elements<ValueOf<View>, static_cast<int>(View::rank())>;
template <class View>
using ElementsToRead = Elements<const ValueOf<View>, static_cast<int>(View::rank())>;

}  // namespace meshpack::detail
