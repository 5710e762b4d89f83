#pragma once

#include <meshpack/core/vec.hpp>

namespace meshpack {

/// The indices from `lower` up to, and not including, `upper`.
struct Box {
  Index3 lower{};
  Index3 upper{};

  MESHPACK_INLINE constexpr Index3 extent() const { return upper - lower; }

  /// The number of indices; zero if `upper` is not above `lower` on every axis.
  MESHPACK_INLINE constexpr int size() const {
    const Index3 n = extent();
    return max(n[0], 0) * max(n[1], 0) * max(n[2], 0);
  }

  MESHPACK_INLINE constexpr bool contains(const Index3& index) const {
    bool inside = true;
    for (int axis = 0; axis < 3; ++axis) {
      inside = inside && lower[axis] <= index[axis] && index[axis] < upper[axis];
    }
    return inside;
  }

  /// The n-th index, counting with x1 fastest.
  MESHPACK_INLINE constexpr Index3 operator[](int n) const {
    const Index3 count = extent();
    const int row = n / count[0];
    const int plane = row / count[1];
    return lower + Index3{n - row * count[0], row - plane * count[1], plane};
  }

  MESHPACK_INLINE friend constexpr bool operator==(const Box& a, const Box& b) {
    return a.lower == b.lower && a.upper == b.upper;
  }
};

namespace detail {

/// Calls `visit(index)` for each index of a box, with x1 fastest, and divides nothing.
template <class Visit>
void for_each_in(const Box& box, const Visit& visit) {
  for (int k = box.lower[2]; k < box.upper[2]; ++k) {
    for (int j = box.lower[1]; j < box.upper[1]; ++j) {
      for (int i = box.lower[0]; i < box.upper[0]; ++i) visit(Index3{i, j, k});
    }
  }
}

/// The indices that are in both boxes.
MESHPACK_INLINE constexpr Box intersection(Box a, const Box& b) {
  for (int axis = 0; axis < 3; ++axis) {
    a.lower[axis] = max(a.lower[axis], b.lower[axis]);
    a.upper[axis] = min(a.upper[axis], b.upper[axis]);
  }
  return a;
}

}  // namespace detail
}  // namespace meshpack
