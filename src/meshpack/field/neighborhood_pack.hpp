#pragma once

#include <meshpack/field/pack.hpp>

namespace meshpack {

namespace detail {
struct NeighborhoodEntry {
  const Real* first;  ///< of a direction's region; the rest follows with the strides of a block
};
}  // namespace detail

/// Reads one field in and around each block with almost no ghost cells copied. It is a table
/// over (block, direction): an entry points into the interior of a neighbour on the same
/// level and rank, or else at the block's own ghosts, which are all that the exchange then fills.
///
/// It reads neighbours in place, so a kernel must not write the field that it reads through one.
/// A sparse field reads as zero where it has no storage, and all around such a block. It goes stale
/// like a Pack.
class NeighborhoodPack {
 public:
  NeighborhoodPack() = default;

  /// The value at an interior cell, or at a ghost cell within the reach.
  MESHPACK_INLINE Real operator()(const Cell& cell, int component = 0) const {
    return address_to_read(cell, component, 1)[component * component_stride()];
  }

  /// N consecutive components of such a cell.
  template <int N>
  MESHPACK_INLINE Vec<N> load(const Cell& cell, int first = 0) const {
    return load<N>(address_to_read(cell, first, N) + first * component_stride());
  }

  /// One component from `Radius` cells below an interior cell to as many above it. Along an
  /// inactive axis they are all the cell's own. It is much cheaper than reading them one by one.
  template <int Radius>
  MESHPACK_INLINE Vec<2 * Radius + 1> line(const Cell& cell, int axis, int component = 0) const {
    const BlockShape& shape = pack_.shape();
    const Index3 step =
        detail::times(shape.refinement() - Index3{1, 1, 1}, 1 * static_cast<Axis>(axis));
    const Index3 inside = cell.index - shape.ghosts;
    const int stride = dot(step, pack_.strides());
    const int below = dot(step, inside);
    const int above = dot(step, shape.cells - inside - Index3{1, 1, 1});
    const std::ptrdiff_t offset = dot(inside, pack_.strides()) + component * component_stride();
    const auto start = [&](int direction) {
      return detail::assume_global(
                 table_[cell.block * columns(reach_) + (stride != 0 ? direction : 0)].first) +
             offset;
    };
    const Real* const own = start(0);
    const Real* const lower = start(column(reach_, axis, false)) + stride * dot(step, shape.ghosts);
    const Real* const upper = start(column(reach_, axis, true)) - stride * dot(step, shape.cells);
    Vec<2 * Radius + 1> values;
    MESHPACK_UNROLL
    for (int n = -Radius; n <= Radius; ++n) {
      if constexpr (detail::file_is_checked) address_to_read(cell + n * step, component, 1);
      const Real* const from = n < 0 && -n > below ? lower : n > 0 && n > above ? upper : own;
      values[Radius + n] = detail::read_only(from + n * stride);
    }
    return values;
  }

  /// N components from an `address` on.
  template <int N>
  MESHPACK_INLINE Vec<N> load(const Real* first) const {
    Vec<N> values;
    MESHPACK_UNROLL
    for (int n = 0; n < N; ++n) values[n] = detail::read_only(first + n * component_stride());
    return values;
  }

  /// Where the first component of that cell lives. Offsets of `pack().strides()` from there are
  /// good for as long as they stay in the same direction from the block.
  MESHPACK_INLINE const Real* address(const Cell& cell) const {
    if constexpr (detail::file_is_checked)
      detail::check_reach(pack_.records(detail::Internal{}), cell, pack_.shape(), reach_);
    const Box interior = pack_.shape().interior();
    int direction = 0;
    int offset = 0;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int index = cell.index[axis];
      const bool below = index < interior.lower[axis];
      const bool above = index >= interior.upper[axis];
      direction += below ? column(reach_, axis, false) : above ? column(reach_, axis, true) : 0;
      offset += (index - (below   ? 0
                          : above ? interior.upper[axis]
                                  : interior.lower[axis])) *
                pack_.strides()[axis];
    }
    return detail::assume_global(table_[cell.block * columns(reach_) + direction].first) + offset;
  }

  MESHPACK_INLINE std::ptrdiff_t component_stride() const { return component_stride_; }
  /// The field's ordinary pack, for loops and geometry.
  MESHPACK_INLINE const Pack& pack() const { return pack_; }
  MESHPACK_INLINE Reach reach() const { return reach_; }

  /// As `Pack::on`. It still reads around any block.
  NeighborhoodPack on(const Stream& stream, const BlockSet& blocks) const {
    NeighborhoodPack part = *this;
    part.pack_ = pack_.on(stream, blocks);
    return part;
  }

 private:
  friend class Fields;

  MESHPACK_INLINE const Real* address_to_read(const Cell& cell, [[maybe_unused]] int first,
                                              [[maybe_unused]] int count) const {
    const Real* const found = address(cell);
    if constexpr (detail::file_is_checked) {
      detail::check_components(pack_.records(detail::Internal{}), cell, first, count, found,
                               component_stride());
    }
    return found;
  }

  // A direction's column is the sum of these over the axes that it crosses; the block's own is 0.
  MESHPACK_INLINE static constexpr int column(Reach reach, int axis, bool upper) {
    return reach == Reach::faces ? 2 * axis + 1 + upper
                                 : (axis == 0   ? 1
                                    : axis == 1 ? 3
                                                : 9) *
                                       (1 + upper);
  }
  MESHPACK_INLINE static constexpr int columns(Reach reach) {
    return reach == Reach::faces ? 7 : 27;
  }

  Pack pack_;
  const detail::NeighborhoodEntry* table_ = nullptr;
  int component_stride_ = 0;
  Reach reach_ = Reach::faces;
};

}  // namespace meshpack
