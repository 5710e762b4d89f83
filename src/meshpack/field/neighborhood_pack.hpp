#pragma once

#include <meshpack/field/pack.hpp>

namespace meshpack {

/// Reads one field in and around each block with almost no ghost cells copied. It is a view of
/// views over (block, direction): an entry points into the interior of a neighbour on the same
/// level and rank, or else at the block's own ghosts, which are all that the exchange then fills.
///
/// It reads neighbours in place, so a kernel must not write the field that it reads through one.
/// It goes stale like a Pack.
class NeighborhoodPack {
 public:
  /// The first row of a direction's region. The others follow with the strides of a block.
  using Entry = DeviceView<Real*>;

  NeighborhoodPack() = default;

  /// The value at an interior cell, or at a ghost cell within the reach.
  MESHPACK_INLINE Real operator()(const Cell& cell, int component = 0) const {
    return address(cell)[component * component_stride()];
  }

  /// Where the first component of that cell lives. Offsets of `pack().strides()` from there are
  /// good for as long as they stay in the same direction from the block.
  MESHPACK_INLINE const Real* address(const Cell& cell) const {
    const Box interior = pack_.shape().interior();
    int direction = 0;
    int offset = 0;
    MESHPACK_UNROLL
    for (int axis = 2; axis >= 0; --axis) {
      const int index = cell.index[axis];
      const bool below = index < interior.lower[axis];
      const bool above = index >= interior.upper[axis];
      direction = 3 * direction + (below ? 0 : above ? 2 : 1);
      offset += (index - (below ? 0 : above ? interior.upper[axis] : interior.lower[axis])) * pack_.strides()[axis];
    }
    return detail::assume_global(table_[cell.block * directions + direction].data()) + offset;
  }

  MESHPACK_INLINE std::ptrdiff_t component_stride() const { return component_stride_; }
  /// The field's ordinary pack, for loops and geometry.
  MESHPACK_INLINE const Pack& pack() const { return pack_; }
  MESHPACK_INLINE Reach reach() const { return reach_; }

 private:
  friend class Fields;
  static constexpr int directions = 27;

  Pack pack_;
  const Entry* table_ = nullptr;
  int component_stride_ = 0;
  Reach reach_ = Reach::faces;
};

}  // namespace meshpack
