#pragma once

#include <utility>

#include <meshpack/exchange/metric.hpp>
#include <meshpack/exchange/tile_shape.hpp>

// Copies of the entries that a march reads most, from which a TabulatedMetric can be made.

namespace meshpack::detail {

/// A tile's part of some columns of its block's tables, in a GPU's team scratch. An entry there is
/// one load at a constant offset, where one in place is a chain of loads and some arithmetic. Other
/// columns are read in place.
template <Columns Staged, int Width, int Height>
class StagedTables {
  /// From the cell before the tile to the upper face of the one after it.
  MESHPACK_INLINE static constexpr int rows(int axis) {
    return 3 + (axis == 0 ? Width : axis == 1 ? Height : longest_march);
  }
  MESHPACK_INLINE static constexpr int start(int axis, int column) {
    const Columns staged = Staged;
    return (axis > 0 ? rows(0) * staged.before(0, column::count) : 0) +
           (axis > 1 ? rows(1) * staged.before(1, column::count) : 0) +
           rows(axis) * staged.before(axis, column);
  }

 public:
  MESHPACK_INLINE static constexpr int size() { return start(2, column::count); }

  MESHPACK_INLINE StagedTables(const BlockGeometry& geometry, const Box& tile, Real* scratch)
      : in_place_(geometry), before_(tile.lower - Index3{1, 1, 1}), scratch_(scratch) {}

  /// One thread's share of the copy. A barrier must follow.
  MESHPACK_INLINE void fill(const BlockShape& shape, int rank, int team_size) const {
    const Columns staged = Staged;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      // The axes start in different warps.
      for (int row = (rank + 32 * (2 - axis)) % team_size; row < rows(axis); row += team_size) {
        const int index = min(max(before_[axis] + row, 0), shape.padded().upper[axis]);
        MESHPACK_UNROLL
        for (int column = 0; column < column::count; ++column) {
          if (staged.has(axis, column))
            scratch_[start(axis, column) + row] = in_place_.entry(axis, column, index);
        }
      }
    }
  }

  MESHPACK_INLINE Real entry(int axis, int column, int index) const {
    const Columns staged = Staged;
    if (!staged.has(axis, column)) return in_place_.entry(axis, column, index);
    return scratch_[start(axis, column) + index - before_[axis]];
  }

 private:
  TablesInPlace in_place_;
  Index3 before_;
  Real* scratch_;
};

/// For a CPU's loop along x1: what some columns have for its place along x2 and x3, and for the
/// next. In place the loop's stores might change those, so all that follows from them would be
/// found again for each cell.
template <Columns Staged>
class TablesOfRow {
 public:
  MESHPACK_INLINE TablesOfRow(const Pack& pack, const Cell& first)
      : in_place_(pack, first.block), first_(first.index) {
    copy(std::make_integer_sequence<int, column::count>{});
  }

  MESHPACK_INLINE Real entry(int axis, int column, int index) const {
    const Columns staged = Staged;
    if (axis == 0 || !staged.has(axis, column)) return in_place_.entry(axis, column, index);
    return values_[axis - 1][column][index - first_[axis]];
  }

 private:
  template <int... Column>
  MESHPACK_INLINE void copy(std::integer_sequence<int, Column...>) {
    ((copy(1, Column), copy(2, Column)), ...);
  }
  MESHPACK_INLINE void copy(int axis, int column) {
    const Columns staged = Staged;
    if (!staged.has(axis, column)) return;
    values_[axis - 1][column][0] = in_place_.entry(axis, column, first_[axis]);
    values_[axis - 1][column][1] = in_place_.entry(axis, column, first_[axis] + 1);
  }

  TablesInPlace in_place_;
  Index3 first_;
  Real values_[2][column::count][2];
};

}  // namespace meshpack::detail
