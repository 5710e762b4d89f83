#pragma once

#include <meshpack/analysis/cell_rows.hpp>

// Dealing cells out to pixels or bins.

namespace meshpack::detail {

/// A block's cells, as columns along one axis. A thread walks through each.
class CellColumns {
 public:
  CellColumns(const Index3& cells, int axis)
      : cells_{{}, cells},
        step_(1 * static_cast<Axis>(axis)),
        length_(cells[axis]),
        count_(cells_.size() / length_),
        stride_(dot(step_, {1, cells[0], cells[0] * cells[1]})) {}

  MESHPACK_INLINE int count() const { return count_; }
  MESHPACK_INLINE int length() const { return length_; }
  /// Cells are numbered as in CellValues, and indexed without ghosts.
  MESHPACK_INLINE int first_cell(int column) const {
    return column + column / stride_ * stride_ * (length_ - 1);
  }
  MESHPACK_INLINE Index3 first_index(int column) const { return cells_[first_cell(column)]; }
  MESHPACK_INLINE int stride() const { return stride_; }
  MESHPACK_INLINE const Index3& step() const { return step_; }

  /// A number for each cell of a batch, by which a GPU's threads work side by side, and a CPU's in
  /// order.
  MESHPACK_INLINE int place(int row, int column, int step) const {
    return device_is_host ? (row * count_ + column) * length_ + step
                          : (row * length_ + step) * count_ + column;
  }

 private:
  Box cells_;
  Index3 step_;
  int length_;
  int count_;
  int stride_;
};

struct BatchCell {
  int block;  ///< among the rank's
  int row;    ///< and `number`, for CellValues
  int number;
  Index3 index;  ///< without ghosts
};

/// A cell's bin, or -1 for none; and the length, area or volume that it has.
struct CellPlace {
  int bin;
  double measure;
};

/// For each cell of a batch, its bin and its weight times its measure.
struct CellPlaces {
  CellColumns columns;
  CellValues weight;
  int* bins;
  double* factors;
};

template <class Rule>
struct PlaceColumn {
  Rule rule;
  BlockBatch batch;
  CellPlaces places;

  MESHPACK_INLINE void operator()(std::int64_t thread) const {
    const CellColumns& columns = places.columns;
    const int row = static_cast<int>(thread) / columns.count();
    const int column = static_cast<int>(thread) - row * columns.count();
    BatchCell cell{batch.blocks[row], row, columns.first_cell(column), columns.first_index(column)};
    for (int step = 0; step < columns.length(); ++step) {
      const CellPlace found = rule(cell);
      const int place = columns.place(row, column, step);
      places.bins[place] = found.bin;
      places.factors[place] = places.weight(row, cell.number) * found.measure;
      cell.number += columns.stride();
      cell.index += columns.step();
    }
  }
};

struct Binning {
  /// Queues the places of the cells of the present batch.
  using Placing = std::function<void(const Stream&, const BlockBatch&, const CellPlaces&)>;

  int bins;
  int run_axis;                       ///< along which neighbours most often share a bin
  std::function<bool(int)> wanted{};  ///< false for a block that has no cell in any bin
  Placing place{};
};

/// `rule(cell)` runs on the device, and gives a BatchCell its CellPlace.
template <class Rule>
Binning::Placing placing_by(const Rule& rule) {
  return [rule](const Stream& stream, const BlockBatch& batch, const CellPlaces& places) {
    launch(stream, "meshpack: find bins", std::int64_t{batch.count} * places.columns.count(),
           PlaceColumn<Rule>{rule, batch, places});
  };
}

}  // namespace meshpack::detail
