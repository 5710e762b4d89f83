#pragma once

#include <array>
#include <vector>

#include <meshpack/elliptic/cover.hpp>

namespace meshpack::detail::mg {

/// Which cells along an axis of a patch make up each coarser one: one each, or pairs. Of an odd
/// count, the cell at the even index `single` stays alone.
struct AxisMap {
  bool pairs = false;
  int single = 0;

  MESHPACK_INLINE int first_child(int coarse) const {
    return pairs ? 2 * coarse - (2 * coarse > single) : coarse;
  }
};

/// The patches of one level, and how they coarsen.
struct LevelShape {
  int cut;
  Index3 cells;
  /// Of each cell of a patch in index space, over their mean. All are empty while none differ.
  std::array<std::vector<Real>, 3> widths{};

  Vec<3, AxisMap> maps{};
  Index3 image{};  ///< the cells that a patch has once it is coarsened

  bool is_coarsest() const { return cut == Cover::whole && cells == Index3{1, 1, 1}; }
  bool even() const { return widths[0].empty(); }
  Real width(int axis, int index) const { return even() ? 1 : widths[axis][index]; }
};

/// From the mesh's cells to a single one; the ranks have no say. Cells pair up inside blocks, along
/// the axes on which they are shortest. Where that would leave an odd count at a level interface,
/// the finest families merge instead. A small root grid is gathered into one patch.
std::vector<LevelShape> level_shapes(const Mesh& mesh);

}  // namespace meshpack::detail::mg
