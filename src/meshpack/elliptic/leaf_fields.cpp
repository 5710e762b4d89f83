#include <cmath>

#include <meshpack/elliptic/leaf_kernels.hpp>
#include <meshpack/exec/fast_math.hpp>

namespace meshpack::detail::mg {
namespace {

struct LoadTerm {
  LeafCells cells;
  TermPack term;
  Real* to;

  MESHPACK_INLINE void operator()(const Cell& cell) const { to[cells(cell)] = term(cell); }
};

struct LoadSource {
  Grid grid;
  LeafCells cells;
  TermPack term;
  Real* to;

  MESHPACK_INLINE Vec<3> operator()(const Cell& cell) const {
    const Real volume = cells.volume(cell);
    const Row row = cells.row(cell);
    const int i = cells.index(cell)[0];
    Real value = volume * term(cell);
    MESHPACK_UNROLL
    for (int face = 0; face < 6; ++face) {
      if (row.touches(grid, face, i) && grid.patches[row.patch].beyond[face] == Beyond::neumann)
        value += cells.area(cell, face) * RowValues(grid, to, row).beside(face, i);
    }
    to[cells(cell)] = value;
    return {value, value * fast_divide(value, volume), volume};
  }
};

struct StoreVector {
  Grid grid;
  LeafCells cells;
  const Real* from;
  Real offset;
  TermPack to;
  bool sets_ghosts;
  TermPack b;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    const Real own = from[cells(cell)];
    const Row row = cells.row(cell);
    const int i = cells.index(cell)[0];
    const Patch& patch = grid.patches[row.patch];
    MESHPACK_UNROLL
    for (int face = 0; face < 6; ++face) {
      if (!sets_ghosts || !grid.active(face / 2) || !row.touches(grid, face, i)) continue;
      const Real beside = RowValues(grid, from, row).beside(face, i);
      Real ghost = patch.closeness[face] == 1
                       ? beside
                       : own + cells.closeness(cell, patch, face) * (beside - own);
      if (patch.beyond[face] == Beyond::neumann && b(cell) > 0)
        ghost += beside / (b(cell) * cells.inverse_gap(cell, face));
      to.pack.store(cell + (2 * (face % 2) - 1) * static_cast<Axis>(face / 2),
                    Vec<1>{ghost - offset}, to.variable);
    }
    to.pack.store(cell, Vec<1>{own - offset}, to.variable);
  }
};

}  // namespace

TermPack Leaves::pack_of(const EllipticTerm& term) const {
  if (!term.field) return {pack_, -1, term.constant};
  return {fields_.pack(stream_, *term.field), term.component, 0};
}

void Leaves::load(const EllipticTerm& term, Real* to) const {
  for_each_cell(stream_, "meshpack: elliptic load", pack_,
                LoadTerm{{pack_, level_.grid().layout}, pack_of(term), to});
}

Moments Leaves::load_source(const EllipticTerm& term, Real* to) {
  const Grid& grid = level_.grid();
  const Vec<3> sums =
      sum("meshpack: elliptic source", LoadSource{grid, {pack_, grid.layout}, pack_of(term), to});
  volume_ = sums[2];
  return {sums[0], std::sqrt(sums[1])};
}

void Leaves::store(const Real* from, Real offset, const EllipticTerm& term,
                   const EllipticTerm* b) const {
  const Grid& grid = level_.grid();
  for_each_cell(stream_, "meshpack: elliptic store", pack_,
                StoreVector{grid,
                            {pack_, grid.layout},
                            from,
                            offset,
                            pack_of(term),
                            b != nullptr,
                            pack_of(b ? *b : term)});
}

}  // namespace meshpack::detail::mg
