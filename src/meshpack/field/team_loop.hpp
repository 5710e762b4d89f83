#pragma once

#include <meshpack/core/box.hpp>
#include <meshpack/exec/device_access.hpp>
#include <meshpack/exec/launch.hpp>

namespace meshpack::detail {

/// A box cut into pieces. The cut depends on its arguments alone, so sums over pieces repeat.
class BoxPieces {
 public:
  /// Pieces of at most so many cells: whole planes if they fit, else whole rows, else parts of one.
  BoxPieces(const Box& box, int most_cells) : box_(box) {
    for (int axis = 0; axis < 3; ++axis) {
      const int extent = max(box.extent()[axis], 1);
      cut(axis, divide_up(extent, divide_up(extent, max(most_cells, 1))));
      most_cells /= extent;
    }
  }

  /// Pieces of one extent, but for those at the upper ends.
  static BoxPieces tiles(const Box& box, const Index3& extent) {
    BoxPieces pieces(box, 1);
    for (int axis = 0; axis < 3; ++axis) pieces.cut(axis, extent[axis]);
    return pieces;
  }

  MESHPACK_INLINE int size() const { return counts_[0] * counts_[1] * counts_[2]; }

  MESHPACK_INLINE Box operator[](int n) const {
    const Index3 place = Box{{}, counts_}[n];
    Box piece;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      piece.lower[axis] = box_.lower[axis] + place[axis] * step_[axis];
      piece.upper[axis] = min(piece.lower[axis] + step_[axis], box_.upper[axis]);
    }
    return piece;
  }

 private:
  void cut(int axis, int step) {
    step_[axis] = step;
    counts_[axis] = box_.size() > 0 ? divide_up(box_.extent()[axis], step) : 0;
  }

  Box box_;
  Index3 step_{};
  Index3 counts_{};
};

/// A small box ends before a CPU has seen the pattern of its rows, so each would be a cache miss in
/// turn. This asks for them all at once, in `arrays` arrays that are `step` values apart.
MESHPACK_INLINE void prefetch_small_box(const Real* first, const Index3& extent,
                                        const Index3& strides, int arrays, std::ptrdiff_t step) {
  constexpr int line = 64 / sizeof(Real);
  const bool small = device_is_host && extent[1] * extent[2] * divide_up(extent[0], line) <= 64;
  for (int k = 0; small && k < extent[2]; ++k) {
    for (int j = 0; j < extent[1]; ++j) {
      for (int n = 0; n < arrays; ++n) {
        const Real* const row = first + n * step + k * strides[2] + j * strides[1];
        for (int i = 0; i < extent[0]; i += line) prefetch(row + i);
        prefetch(row + extent[0] - 1);
      }
    }
  }
}

/// Whether the iterations of a host loop may run as SIMD lanes, or must run one after another.
enum class Iterations { independent, ordered };

/// Shares the indices of a non-empty box among a team's threads, and calls `body(index)` for each.
/// A GPU's threads take consecutive indices; a host team is one thread, in unit-stride loops.
template <Iterations Order = Iterations::independent, class Body>
MESHPACK_INLINE void for_each_index(const Team& team, const Box& box, const Body& body) {
  if constexpr (device_is_host) {
    for (int k = box.lower[2]; k < box.upper[2]; ++k) {
      for (int j = box.lower[1]; j < box.upper[1]; ++j) {
        const int end = box.upper[0];
        if constexpr (Order == Iterations::ordered) {
          for (int i = box.lower[0]; i < end; ++i) body(Index3{i, j, k});
        } else {
          MESHPACK_VECTORIZE
          for (int i = box.lower[0]; i < end; ++i) body(Index3{i, j, k});
        }
      }
    }
  } else {
    // Adding with carries saves the two divisions that each index would cost.
    const Index3 extent = box.extent();
    const Index3 step = Box{{}, extent}[team.team_size()];
    for (Index3 index = box[team.team_rank()]; index[2] < box.upper[2];) {
      body(index);
      index += step;
      MESHPACK_UNROLL
      for (int axis = 0; axis < 2; ++axis) {
        const bool carry = index[axis] >= box.upper[axis];
        index[axis] -= carry ? extent[axis] : 0;
        index[axis + 1] += carry;
      }
    }
  }
}

}  // namespace meshpack::detail
