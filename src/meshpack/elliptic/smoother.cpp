#include <meshpack/elliptic/row_loop.hpp>
#include <meshpack/elliptic/smoother.hpp>
#include <meshpack/exec/fast_math.hpp>

namespace meshpack::detail::mg {
namespace {

/// Relaxes the cells of one colour, with an index for each pair.
template <bool Stored, bool FromZero>
struct RelaxColour {
  Grid grid;
  Real* u;
  const Real* f;
  int colour;
  Real weight;

  MESHPACK_INLINE void operator()(const Row& row, int first, int end) const {
    const RowOperator<Stored> left(grid, u, row);
    const int start = row.first(grid.layout);
    const Patch& patch = *assume_global(grid.patches + row.patch);
    const int shift = (colour + read_only(&patch.colour) + row.j + row.k) & 1;
    const int bold = read_only(&patch.bold_faces);
    const int timid = read_only(&patch.timid_faces);
    int touched = 0;
    MESHPACK_UNROLL
    for (int face = 2; face < 6; ++face) touched |= int{row.touches(grid, face, 0)} << face;
    for (int pair = first; pair < end; ++pair) {
      const int i = 2 * pair + shift;
      if (FromZero && (i ^ 1) < grid.cells[0]) u[start + (i ^ 1)] = 0;
      if (i >= grid.cells[0]) break;
      const Real diagonal = left.diagonal(i);
      const Real residual = f[start + i] - (FromZero ? 0 : left(i));
      const int faces = touched | int{i == 0} | int{i == grid.cells[0] - 1} << 1;
      const Real local = (faces & bold) != 0 ? Real(1.25) : (faces & timid) != 0 ? Real(0.85) : 1;
      const Real change = diagonal > 0 ? local * weight * fast_divide(residual, diagonal) : 0;
      u[start + i] = FromZero ? change : left.u(i) + change;
    }
  }
};

template <bool Stored>
using Relax = RelaxColour<Stored, false>;
template <bool Stored>
using RelaxFromZero = RelaxColour<Stored, true>;

struct Weights {
  Real usual;
  /// A full half-sweep leaves the residual on one colour, so that a sum over children shifts it by
  /// half a cell. The last before a restriction therefore leaves some on the other.
  Real before_restriction;
};

/// By the count of axes that coarsen. They were tuned for V(2,2) cycles on Poisson's equation.
Weights weights_of(const LevelShape& shape) {
  constexpr Weights weights[]{{1, 1}, {1, 0.5}, {1.15, 0.72}, {1.2, 0.88}};
  return weights[shape.maps[0].pairs + shape.maps[1].pairs + shape.maps[2].pairs];
}

}  // namespace

void smooth(const Stream& stream, Level& level, Real* u, const Real* f, int sweeps,
            Smoothing when) {
  constexpr const char* label = "meshpack: multigrid smoothing";
  const Grid& grid = level.grid();
  const Index3 pairs{divide_up(grid.cells[0], 2), grid.cells[1], grid.cells[2]};
  const Weights weights = weights_of(level.shape());
  // Cells of unequal widths, which odd counts leave on coarse levels, are smoothed less well.
  const int halves = level.shape().is_coarsest() ? 1 : (level.shape().even() ? 2 : 4) * sweeps;
  for (int half = 0; half < halves; ++half) {
    const Real weight =
        when != Smoothing::after && half + 1 == halves ? weights.before_restriction : weights.usual;
    if (half == 0 && when == Smoothing::from_zero) {
      for_each_row<RelaxFromZero>(stream, label, grid.count, pairs, grid, u, f, 0, weight);
    } else {
      level.fill(stream, u);
      for_each_row<Relax>(stream, label, grid.count, pairs, grid, u, f, half % 2, weight);
    }
  }
}

}  // namespace meshpack::detail::mg
