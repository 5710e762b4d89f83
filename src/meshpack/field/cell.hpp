#pragma once

#include <meshpack/core/vec.hpp>

namespace meshpack {

/// One cell of one of this rank's blocks. Its index counts from the first ghost cell.
struct Cell {
  int block;
  Index3 index;

  MESHPACK_INLINE friend constexpr Cell operator+(const Cell& cell, const Index3& offset) {
    return {cell.block, cell.index + offset};
  }
  MESHPACK_INLINE friend constexpr Cell operator-(const Cell& cell, const Index3& offset) {
    return {cell.block, cell.index - offset};
  }
  MESHPACK_INLINE friend constexpr Cell operator+(const Cell& cell, Axis axis) {
    return cell + 1 * axis;
  }
  MESHPACK_INLINE friend constexpr Cell operator-(const Cell& cell, Axis axis) {
    return cell - 1 * axis;
  }
};

}  // namespace meshpack
