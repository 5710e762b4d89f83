#include <cmath>

#include <meshpack/elliptic/leaf_cells.hpp>
#include <meshpack/elliptic/leaves.hpp>
#include <meshpack/elliptic/row_loop.hpp>
#include <meshpack/exec/fast_math.hpp>

namespace meshpack::detail::mg {
namespace {

struct CombineVectors {
  Real* to;
  const Real* x;
  Real factor;
  const Real* y;

  MESHPACK_INLINE void operator()(std::int64_t n) const { to[n] = (x ? x[n] : 0) + factor * y[n]; }
};

struct AddVector {
  LeafCells cells;
  Real* to;
  Real factor;
  const Real* y;

  MESHPACK_INLINE Vec<3> operator()(const Cell& cell) const {
    const Real volume = cells.volume(cell);
    const int n = cells(cell);
    const Real value = to[n] += factor * (y ? y[n] : volume);
    return {value, value * fast_divide(value, volume)};
  }
};

struct VectorProducts {
  LeafCells cells;
  const Real* x;
  const Real* y;
  const Real* z;
  bool of_densities;

  MESHPACK_INLINE Vec<3> operator()(const Cell& cell) const {
    const int n = cells(cell);
    return (of_densities ? fast_divide(x[n], cells.volume(cell)) : x[n]) * Vec<3>{y[n], z[n]};
  }
};

template <bool Stored>
struct ApplyOperator {
  Grid grid;
  const Real* u;
  Real* to;

  MESHPACK_INLINE void operator()(const Row& row, int first, int end) const {
    const RowOperator<Stored> stencil(grid, u, row);
    for (int i = first; i < end; ++i) to[row.first(grid.layout) + i] = stencil(i);
  }
};

template <bool Stored>
struct LeafResidual {
  Grid grid;
  LeafCells cells;
  const Real* u;
  const Real* f;
  Real* to;

  MESHPACK_INLINE Vec<3> operator()(const Cell& cell) const {
    const int n = cells(cell);
    const Real left = RowOperator<Stored>(grid, u, cells.row(cell))(cells.index(cell)[0]);
    const Real value = f[n] - left;
    const Real volume = cells.volume(cell);
    const Vec<3> terms{value * fast_divide(value, volume), volume * u[n]};
    if (to) to[n] = value;
    return terms;
  }
};

}  // namespace

void Leaves::combine(Real* to, const Real* x, Real factor, const Real* y) const {
  launch(stream_, "meshpack: elliptic combination", level_.size(),
         CombineVectors{to, x, factor, y});
}

Moments Leaves::add(Real* to, Real factor, const Real* y) const {
  const Vec<3> sums = strips_.sum("meshpack: elliptic update",
                                  AddVector{{pack_, level_.grid().layout}, to, factor, y});
  return {sums[0], std::sqrt(sums[1])};
}

Vec<2> Leaves::products(const Real* x, const Real* y, const Real* z, bool of_densities) const {
  const Vec<3> sums =
      strips_.sum("meshpack: elliptic products",
                  VectorProducts{{pack_, level_.grid().layout}, x, y, z, of_densities});
  return {sums[0], sums[1]};
}

void Leaves::apply(const Real* u, Real* to) const {
  level_.fill(stream_, u);
  const Grid& grid = level_.grid();
  for_each_row<ApplyOperator>(stream_, "meshpack: elliptic operator", grid.count, grid.cells, grid,
                              u, to);
}

Leaves::Residual Leaves::residual(const Real* u, const Real* f, Real* to) const {
  level_.fill(stream_, u);
  const Vec<3> sums = with_kernel<LeafResidual>(
      [&](const auto& body) { return strips_.sum("meshpack: elliptic residual", body); },
      level_.grid(), LeafCells{pack_, level_.grid().layout}, u, f, to);
  return {std::sqrt(sums[0]), sums[1]};
}

}  // namespace meshpack::detail::mg
