#pragma once

#include <type_traits>
#include <vector>

#include <meshpack/core/box.hpp>

namespace meshpack {

namespace detail {

/// What a host thread's latest loop over axes ran over. It is a hint to the compiler, and decides
/// no result: see `HostCells::visit`.
struct AxesHint {
  static inline thread_local bool given = false;
  static inline thread_local int bits = 0;
};

/// A set of axes, one bit for each, that is its own iterator.
struct Axes {
  int bits;

  MESHPACK_INLINE constexpr Axes begin() const {
#ifndef MESHPACK_DEVICE_CODE
    if (!std::is_constant_evaluated()) {
      AxesHint::given = true;
      AxesHint::bits = bits;
    }
#endif
    return *this;
  }
  MESHPACK_INLINE constexpr Axes end() const { return {0}; }
  MESHPACK_INLINE constexpr Axis operator*() const { return bits & 1 ? x1 : bits & 2 ? x2 : x3; }
  MESHPACK_INLINE constexpr void operator++() { bits &= bits - 1; }
  MESHPACK_INLINE constexpr bool operator!=(const Axes& other) const { return bits != other.bits; }
};

}  // namespace detail

/// The cells of one block as they are stored: ghosts on both sides of each active axis, x1 fastest.
/// Indices start at 0 on the first ghost cell.
struct BlockShape {
  Index3 cells;   ///< without ghosts
  Index3 ghosts;  ///< on each side; 0 on an inactive axis

  MESHPACK_INLINE constexpr bool active(int axis) const { return ghosts[axis] > 0; }
  /// For `for (const Axis axis : shape.active_axes())`, in kernels too.
  MESHPACK_INLINE constexpr detail::Axes active_axes() const {
    return {active(0) + 2 * active(1) + 4 * active(2)};
  }
  /// How many fine cells one coarse cell splits into along each axis.
  MESHPACK_INLINE constexpr Index3 refinement() const {
    return {1 + active(0), 1 + active(1), 1 + active(2)};
  }
  MESHPACK_INLINE constexpr Box interior() const { return {ghosts, ghosts + cells}; }
  MESHPACK_INLINE constexpr Box padded() const { return {{}, cells + 2 * ghosts}; }

  /// How far apart in memory two cells are that are neighbours along each axis.
  MESHPACK_INLINE constexpr Index3 strides() const {
    const Index3 n = padded().upper;
    return {1, n[0], n[0] * n[1]};
  }

  /// The ghost cells in a direction whose entries are -1, 0 or 1; the interior if all are 0.
  MESHPACK_INLINE constexpr Box region(const Index3& direction) const {
    Box box = interior();
    for (int axis = 0; axis < 3; ++axis) {
      if (direction[axis] == 0) continue;
      box.lower[axis] = direction[axis] < 0 ? 0 : box.upper[axis];
      box.upper[axis] = box.lower[axis] + ghosts[axis];
    }
    return box;
  }
};

/// Which ghost cells a stencil reads: those across faces, or those across edges and corners too.
enum class Reach { faces, all };

namespace detail {

/// The 27 directions from a block, the block itself among them.
MESHPACK_INLINE constexpr Box all_directions() { return {{-1, -1, -1}, {2, 2, 2}}; }

/// The directions in which a stencil of this reach reads ghost cells.
std::vector<Index3> directions_within(Reach reach, const BlockShape& shape);

}  // namespace detail
}  // namespace meshpack
