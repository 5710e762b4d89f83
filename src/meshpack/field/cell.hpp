#pragma once

#include <meshpack/core/vec.hpp>

namespace meshpack {

/// One cell of one of this rank's blocks. Its index counts from the first ghost cell.
struct Cell {
  int block;
  Index3 index;

  MESHPACK_INLINE friend constexpr Cell operator+(const Cell& cell, const Index3& offset) {
    // Written out, because the loops in Vec's operators keep compilers from vectorising a stencil.
    return {cell.block,
            {cell.index[0] + offset[0], cell.index[1] + offset[1], cell.index[2] + offset[2]}};
  }
  MESHPACK_INLINE friend constexpr Cell operator-(const Cell& cell, const Index3& offset) {
    return {cell.block,
            {cell.index[0] - offset[0], cell.index[1] - offset[1], cell.index[2] - offset[2]}};
  }
  MESHPACK_INLINE friend constexpr Cell operator+(const Cell& cell, Axis axis) {
    return cell + 1 * axis;
  }
  MESHPACK_INLINE friend constexpr Cell operator-(const Cell& cell, Axis axis) {
    return cell - 1 * axis;
  }
};

}  // namespace meshpack
