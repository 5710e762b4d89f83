#pragma once

#include <cstdint>
#include <string>

#include <meshpack/mesh/block_shape.hpp>

namespace meshpack {

/// Where a block's cells are. Positions are measured from the middle of the domain in whole and
/// half cells, so they do not depend on the block size, and mirror exactly in a centred domain.
struct BlockGeometry {
  Vec<3> spacing;
  Vec<3> inverse_spacing;
  Vec<3> middle;      ///< of the domain
  Vec<3> first_face;  ///< the lower face of index 0, in cells from the middle
  int id;             ///< the block's place on the curve, over all ranks
  int level;
  int finer_faces;  ///< the bits that `meets_finer` reads

  /// Whether the neighbours across a face are one level finer.
  MESHPACK_INLINE bool meets_finer(int axis, bool upper) const {
    return (finer_faces >> (2 * axis + upper)) & 1;
  }

  /// The lower face of the cells with this index along an axis.
  MESHPACK_INLINE Real face(int axis, int index) const {
    return middle[axis] + (first_face[axis] + index) * spacing[axis];
  }

  MESHPACK_INLINE Real center(int axis, int index) const {
    return middle[axis] + (first_face[axis] + (index + Real(0.5))) * spacing[axis];
  }

  MESHPACK_INLINE Vec<3> center(const Index3& index) const {
    return {center(0, index[0]), center(1, index[1]), center(2, index[2])};
  }

  /// An inactive axis contributes its whole length.
  MESHPACK_INLINE Real cell_volume() const { return spacing[0] * spacing[1] * spacing[2]; }
};

namespace detail {

/// The geometry of a block, from that of one on its level whose index 0 is at the domain's corner.
MESHPACK_INLINE BlockGeometry geometry_at(BlockGeometry corner, const BlockShape& shape, int id,
                                          const Vec<3, std::int64_t>& position, int finer_faces) {
  MESHPACK_UNROLL
  for (int axis = 0; axis < 3; ++axis)
    corner.first_face[axis] +=
        static_cast<Real>(position[axis] * shape.cells[axis] - shape.ghosts[axis]);
  corner.id = id;
  corner.finer_faces = finer_faces;
  return corner;
}

/// "at position (X, Y, Z), in block ID on level L", for a message about a cell.
std::string place_text(const BlockGeometry& block, const Index3& index);

}  // namespace detail
}  // namespace meshpack
