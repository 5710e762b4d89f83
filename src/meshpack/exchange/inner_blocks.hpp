#pragma once

#include <meshpack/exec/table.hpp>
#include <meshpack/field/cell.hpp>
#include <meshpack/mesh/mesh.hpp>

// An *inner* block has neighbours of its own level and rank all round. It can read their faces and
// edges in place, so a staggered fill that is `in_place` passes it by.

namespace meshpack::detail {

bool is_inner(const Mesh& mesh, int id);

/// The neighbours of inner blocks, on the device.
struct InnerBlocks {
  static constexpr int directions = all_directions().size();

  const int* neighbors;  ///< for each block and direction; -1 throughout unless the block is inner

  MESHPACK_INLINE bool contains(int block) const { return neighbors[block * directions] >= 0; }

  /// In which direction from its block the cell with an index lies.
  MESHPACK_INLINE static Index3 direction_of(const Index3& index, const BlockShape& shape) {
    Index3 direction;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int within = index[axis] - shape.ghosts[axis];
      direction[axis] = within < 0 ? -1 : within >= shape.cells[axis] ? 1 : 0;
    }
    return direction;
  }
  MESHPACK_INLINE static int number_of(const Index3& direction) {
    return 13 + dot(direction, {1, 3, 9});
  }

  /// The same cell in the interior of its block, which owns the elements with its index. For a
  /// block that is not inner, the cell as it is.
  MESHPACK_INLINE Cell owner(const Cell& cell, const BlockShape& shape) const {
    const Index3 direction = direction_of(cell.index, shape);
    const int block = neighbors[cell.block * directions + number_of(direction)];
    return {block < 0 ? cell.block : block,
            cell.index - (block >= 0) * times(direction, shape.cells)};
  }
};

/// Builds them in `table`.
InnerBlocks find_inner_blocks(const Stream& stream, const Mesh& mesh, Table<int>& table);

}  // namespace meshpack::detail
