#pragma once

#include <optional>
#include <span>

#include <meshpack/field.hpp>
#include <meshpack/fluid/forcing.hpp>

namespace meshpack::fluid::detail {

/// The tables from which kernels sum Fourier modes. The modes that have the same waves along x1 are
/// first added up for each row of cells, so a cell has only a few terms, and finds no sine.
struct ModeTables {
  BlockShape shape;
  int harmonics;  ///< the counts of waves, from 0, that have a phase
  int groups;     ///< those along x1
  Real* phases;   ///< by block, axis, harmonic and cell: the cosine and the sine
  Real* rows;     ///< by block, group, part of the amplitude, and row

  MESHPACK_INLINE int longest() const {
    return max(shape.cells[0], max(shape.cells[1], shape.cells[2]));
  }
  MESHPACK_INLINE int row_count() const { return shape.cells[1] * shape.cells[2]; }

  MESHPACK_INLINE Real* phase(const Cell& cell, int axis, int harmonic) const {
    return phases + std::ptrdiff_t{cell.block} * (6 * harmonics * longest()) +
           2 * ((axis * harmonics + harmonic) * longest() + cell.index[axis] - shape.ghosts[axis]);
  }
  /// The other five parts follow, each `row_count()` further on.
  MESHPACK_INLINE Real* row(const Cell& cell, int group) const {
    const Index3 inside = cell.index - shape.ghosts;
    return rows + std::ptrdiff_t{cell.block} * (6 * groups * row_count()) +
           (6 * group * row_count() + inside[2] * shape.cells[1] + inside[1]);
  }

  /// The sum in an interior cell.
  MESHPACK_INLINE Vec<3> operator()(const Cell& cell) const {
    const Real* parts = row(cell, 0);
    const Real* turn = phase(cell, 0, 0);
    const int stride = row_count();
    Vec<3> sum{parts[0], parts[stride], parts[2 * stride]};
    MESHPACK_NO_UNROLL
    for (int group = 1; group < groups; ++group) {
      parts += 6 * stride;
      turn += 2 * longest();
      MESHPACK_UNROLL
      for (int n = 0; n < 3; ++n)
        sum[n] =
            mul_add(parts[n * stride], turn[0], mul_add(-parts[(3 + n) * stride], turn[1], sum[n]));
    }
    return sum;
  }
};

/// Owns those tables.
class ModeSum {
 public:
  explicit ModeSum(const std::vector<Forcing::Mode>& modes);

  /// Queues the kernels that set them for a pack's mesh. They are good until the next call.
  ModeTables prepare(const Stream& stream, const Pack& cells, std::span<const double> amplitudes);

  struct Term {
    Index3 waves;
    Vec<6> amplitude;
  };

 private:
  std::vector<Term> terms_;
  DeviceView<Term*> terms_on_device_;
  int harmonics_ = 1;
  DeviceView<Real*> phases_;
  DeviceView<Real*> rows_;
  std::optional<Mesh> mesh_;  // of the phases
};

}  // namespace meshpack::fluid::detail
