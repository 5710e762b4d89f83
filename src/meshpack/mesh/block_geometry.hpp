#pragma once

#include <cstdint>
#include <string>

#include <meshpack/core/internal.hpp>
#include <meshpack/exec/device_access.hpp>
#include <meshpack/mesh/axis_columns.hpp>
#include <meshpack/mesh/block_shape.hpp>
#include <meshpack/mesh/coordinates.hpp>

namespace meshpack {
namespace detail {

/// One for each axis: see axis_columns.hpp. A uniform mesh has none.
struct BlockTables {
  const Real* values[3];
  int rows[3];
};

/// The rows of a table that hold a cell's lower child and its parent, on a mesh with levels.
MESHPACK_INLINE int first_child(const BlockShape& shape, int axis, int index) {
  return shape.active(axis) ? shape.cells[axis] + 2 * shape.ghosts[axis] + 1 + 2 * index : 0;
}
MESHPACK_INLINE int parent_row(const BlockShape& shape, int axis, int index) {
  const int ghosts = shape.ghosts[axis];
  return ghosts > 0 ? 3 * (shape.cells[axis] + 2 * ghosts) + 2 + (index + ghosts % 2) / 2 : 0;
}

}  // namespace detail

/// Where a block's cells are. Positions are measured from the middle of the domain in whole and
/// half cells, so they do not depend on the block size, and mirror exactly in a centred domain.
///
/// On a curved or stretched mesh the first four members and `cell_volume()` are NaN, since cells
/// differ. The rest then comes from tables that live as long as the mesh; so a pack's geometry is
/// for kernels, and a mesh's for the host.
struct BlockGeometry {
  Vec<3> spacing;
  Vec<3> inverse_spacing;
  Vec<3> middle;      ///< of the domain
  Vec<3> first_face;  ///< the lower face of index 0, in cells from the middle
  int id;             ///< the block's place on the curve, over all ranks
  int level;
  int finer_faces;  ///< the bits that `meets_finer` reads
  Coordinates coordinates = Coordinates::cartesian;
  detail::BlockTables tables{};

  /// Whether the mesh is Cartesian, and no axis is stretched.
  MESHPACK_INLINE bool uniform() const { return tables.rows[0] == 0; }

  /// Whether the neighbours across a face are one level finer.
  MESHPACK_INLINE bool meets_finer(int axis, bool upper) const {
    return (finer_faces >> (2 * axis + upper)) & 1;
  }

  /// The lower face of the cells with this index along an axis.
  MESHPACK_INLINE Real face(int axis, int index) const {
    return place(detail::Internal{}, !uniform(), axis, index, true);
  }

  /// Halfway between its two faces.
  MESHPACK_INLINE Real center(int axis, int index) const {
    return place(detail::Internal{}, !uniform(), axis, index, false);
  }

  MESHPACK_INLINE Vec<3> center(const Index3& index) const {
    return {center(0, index[0]), center(1, index[1]), center(2, index[2])};
  }

  /// The mean of each coordinate over a cell's volume.
  MESHPACK_INLINE Vec<3> centroid(const Index3& index) const {
    return uniform() ? center(index) : entries(detail::column::centroid, index);
  }

  /// The same along an active axis for the next level's cells, on a mesh that has levels: 0 and 1
  /// are the halves of the cell with this index, and -1 and 2 touch it.
  MESHPACK_INLINE Real half_centroid(int axis, const BlockShape& shape, int index, int half) const {
    if (uniform()) return center(axis, index) + (half - Real(0.5)) / 2 * spacing[axis];
    return entry(detail::Internal{}, axis, detail::column::centroid,
                 detail::first_child(shape, axis, index) + half);
  }

  /// The lengths of a cell along each axis, through its centroid.
  MESHPACK_INLINE Vec<3> widths(const Index3& index) const {
    if (uniform()) return spacing;
    const Vec<3> steps = entries(detail::column::width, index);
    return {steps[0], steps[1] / inverse_scale(detail::Internal{}, 1, index),
            steps[2] / inverse_scale(detail::Internal{}, 2, index)};
  }

  /// An inactive axis contributes its whole length.
  MESHPACK_INLINE Real cell_volume() const { return spacing[0] * spacing[1] * spacing[2]; }
  MESHPACK_INLINE Real cell_volume(const Index3& index) const {
    return uniform() ? cell_volume() : product(detail::Internal{}, detail::column::volume, index);
  }

  /// Of a cell's lower face across an axis.
  MESHPACK_INLINE Real face_area(int axis, const Index3& index) const {
    return uniform() ? spacing[(axis + 1) % 3] * spacing[(axis + 2) % 3]
                     : product(detail::Internal{}, detail::column::area + axis, index);
  }

  /// Of its lower edge along an axis.
  MESHPACK_INLINE Real edge_length(int axis, const Index3& index) const {
    return uniform() ? spacing[axis]
                     : product(detail::Internal{}, detail::column::edge + axis, index);
  }

  /// A face or a centre, for a kernel that knows whether there are tables.
  MESHPACK_INLINE Real place(detail::Internal tag, bool has_tables, int axis, int index,
                             bool of_face) const {
    if (!has_tables)
      return middle[axis] + (first_face[axis] + (index + Real(of_face ? 0 : 0.5))) * spacing[axis];
    return entry(tag, axis, detail::column::face, index) +
           (of_face ? 0 : Real(0.5) * entry(tag, axis, detail::column::width, index));
  }
  MESHPACK_INLINE Real entry(detail::Internal, int axis, int column, int row) const {
    return detail::read_only(tables.values[axis] + (column * tables.rows[axis] + row));
  }
  MESHPACK_INLINE Real product(detail::Internal, int column, const Index3& index) const {
    const Vec<3> factors = entries(column, index);
    return factors[0] * (factors[1] * factors[2]);
  }
  /// One over the length of a unit step along an axis: at a cell's centroid, but on its lower faces
  /// across the axes whose bit is set in `faces`.
  MESHPACK_INLINE Real inverse_scale(detail::Internal tag, int axis, const Index3& index,
                                     int faces = 0) const {
    using namespace detail::column;
    const auto factor = [&](int by) {
      const int first = (faces >> by & 1) != 0 ? inverse_face_scale : detail::column::inverse_scale;
      return entry(tag, by, first + axis - 1, index[by]);
    };
    return axis == 0 ? 1 : axis == 1 ? factor(0) : factor(0) * factor(1);
  }
  /// Of a cell's lower face across an axis for side 0, and its upper one for 1; zero if inactive.
  MESHPACK_INLINE Real area_per_volume(detail::Internal tag, int axis, int side,
                                       const Index3& index, detail::column::Measure measure) const {
    using namespace detail::column;
    const int first = measure * int{measure_columns};
    const auto factor = [&](int by) {
      return entry(tag, by, first + across + axis - 1, index[by]);
    };
    const Real own = entry(tag, axis, first + lower + side, index[axis]);
    return axis == 0 ? own : axis == 1 ? own * factor(0) : own * (factor(0) * factor(1));
  }

 private:
  MESHPACK_INLINE Vec<3> entries(int column, const Index3& index) const {
    const detail::Internal tag{};
    return {entry(tag, 0, column, index[0]), entry(tag, 1, column, index[1]),
            entry(tag, 2, column, index[2])};
  }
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

/// A cell's share of its parent's entries in a column, along the axes whose bit is set in `axes`. A
/// parent is taken to have two children along each of those, even if it is inactive.
MESHPACK_INLINE Real share_of_parent(const BlockGeometry& block, const BlockShape& shape,
                                     const Index3& index, int column, int axes) {
  Real share = 1;
  MESHPACK_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if ((axes >> axis & 1) == 0) continue;
    const int parent = parent_row(shape, axis, index[axis]);
    share *= shape.active(axis) ? block.entry(Internal{}, axis, column, index[axis]) /
                                      block.entry(Internal{}, axis, column, parent)
                                : Real(0.5);
  }
  return share;
}

/// "at position (X, Y, Z), in block ID on level L", for a message about a cell.
std::string place_text(const BlockGeometry& block, const Index3& index);

}  // namespace detail
}  // namespace meshpack
