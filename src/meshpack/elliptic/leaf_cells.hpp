#pragma once

#include <meshpack/elliptic/grid.hpp>
#include <meshpack/field/pack.hpp>

namespace meshpack::detail::mg {

/// Finds a cell of the mesh in the vectors of the finest level.
struct LeafCells {
  Pack pack;
  Layout layout;

  MESHPACK_INLINE Index3 index(const Cell& cell) const { return cell.index - pack.shape().ghosts; }
  MESHPACK_INLINE Row row(const Cell& cell) const {
    return {cell.block, index(cell)[1], index(cell)[2]};
  }
  MESHPACK_INLINE int operator()(const Cell& cell) const { return layout(cell.block, index(cell)); }
  MESHPACK_INLINE Real volume(const Cell& cell) const {
    return pack.geometry(cell).cell_volume(cell.index);
  }

  /// The cell whose lower face is a face of this one.
  MESHPACK_INLINE static Index3 above(const Cell& cell, int face) {
    return cell.index + face % 2 * static_cast<Axis>(face / 2);
  }
  MESHPACK_INLINE Real area(const Cell& cell, int face) const {
    return pack.geometry(cell).face_area(face / 2, above(cell, face));
  }
  /// One over the length from its centroid to that of the cell or ghost across a face.
  MESHPACK_INLINE Real inverse_gap(const Cell& cell, int face) const {
    const BlockGeometry& block = pack.geometry(cell);
    const int axis = face / 2;
    if (block.uniform()) return block.inverse_spacing[axis];
    return block.entry(Internal{}, axis, column::inverse_gap, above(cell, face)[axis]) *
           block.inverse_scale(Internal{}, axis, cell.index);
  }
  /// That length over the one to the value across a face of the patch.
  MESHPACK_INLINE Real closeness(const Cell& cell, const Patch& patch, int face) const {
    const BlockGeometry& block = pack.geometry(cell);
    if (block.uniform() || patch.beyond[face] != Beyond::coarser) return patch.closeness[face];
    const int axis = face / 2;
    const int row = above(cell, face)[axis];
    return block.entry(Internal{}, axis, column::inverse_gap, parent_row(pack.shape(), axis, row)) /
           block.entry(Internal{}, axis, column::inverse_gap, row);
  }
};

}  // namespace meshpack::detail::mg
