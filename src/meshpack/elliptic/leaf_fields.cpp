#include <cmath>

#include <meshpack/elliptic/leaf_cells.hpp>
#include <meshpack/elliptic/leaves.hpp>
#include <meshpack/exec/fast_math.hpp>
#include <meshpack/field/loops.hpp>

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
  LeafCells cells;
  const Real* from;
  Real offset;
  TermPack to;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    to.pack.store(cell, Vec<1>{from[cells(cell)] - offset}, to.variable);
  }
};

/// At both ends of a line of cells, for the first of which it is called.
template <Axis Normal>
struct StoreGhosts {
  Grid grid;
  StoreVector store;
  TermPack b;

  MESHPACK_INLINE void operator()(const Cell& first) const {
    const LeafCells& cells = store.cells;
    const Patch& patch = grid.patches[first.block];
    MESHPACK_UNROLL
    for (int side = 0; side < 2; ++side) {
      const int face = 2 * int{Normal} + side;
      const Cell cell = first + side * (grid.cells[Normal] - 1) * Normal;
      const RowValues values(grid, store.from, cells.row(cell));
      const Real own = values(cells.index(cell)[0]);
      const Real beside = values.beside(face, cells.index(cell)[0]);
      Real ghost = patch.closeness[face] == 1
                       ? beside
                       : own + cells.closeness(cell, patch, face) * (beside - own);
      if (patch.beyond[face] == Beyond::neumann && b(cell) > 0)
        ghost += beside / (b(cell) * cells.inverse_gap(cell, face));
      store.to.pack.store(cell + (2 * side - 1) * Normal, Vec<1>{ghost - store.offset},
                          store.to.variable);
    }
  }
};

template <Axis Normal>
void store_ghosts(const Stream& stream, const Grid& grid, const StoreVector& store,
                  const TermPack& b) {
  if (!grid.active(Normal)) return;
  Box layer = store.cells.pack.shape().interior();
  layer.upper[Normal] = layer.lower[Normal] + 1;
  for_each_cell(stream, "meshpack: elliptic ghosts", store.cells.pack, layer,
                StoreGhosts<Normal>{grid, store, b});
}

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
  const Vec<3> sums = strips_.sum("meshpack: elliptic source",
                                  LoadSource{grid, {pack_, grid.layout}, pack_of(term), to});
  volume_ = sums[2];
  return {sums[0], std::sqrt(sums[1])};
}

void Leaves::store(const Real* from, Real offset, const EllipticTerm& term,
                   const EllipticTerm* b) const {
  const Grid& grid = level_.grid();
  const StoreVector store{{pack_, grid.layout}, from, offset, pack_of(term)};
  if (b) {  // first, since b may be the same field
    store_ghosts<x1>(stream_, grid, store, pack_of(*b));
    store_ghosts<x2>(stream_, grid, store, pack_of(*b));
    store_ghosts<x3>(stream_, grid, store, pack_of(*b));
  }
  for_each_cell(stream_, "meshpack: elliptic store", pack_, store);
}

}  // namespace meshpack::detail::mg
