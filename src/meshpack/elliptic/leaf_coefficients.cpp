#include <fmt/core.h>

#include <meshpack/elliptic/leaf_cells.hpp>
#include <meshpack/elliptic/leaves.hpp>
#include <meshpack/field/loops.hpp>

namespace meshpack::detail::mg {
namespace {

MESHPACK_INLINE bool is_valid_coefficient(Real value) {
  return value >= 0 && Kokkos::isfinite(value);
}

struct CountCoefficients {
  TermPack a;
  TermPack b;

  MESHPACK_INLINE Vec<3> operator()(const Cell& cell) const {
    return {Real(is_valid_coefficient(a(cell)) ? 0 : 1),
            Real(is_valid_coefficient(b(cell)) ? 0 : 1), Real(a(cell) > 0 ? 1 : 0)};
  }
};

/// The same bits in either order, so that the two sides of a face agree.
MESHPACK_INLINE Real harmonic_mean(Real first, Real second) {
  const Real greater = max(first, second);
  return greater > 0 ? 2 * min(first, second) * (greater / (first + second)) : 0;
}

/// The vector holds b. In a second pass the slots hold the conductances of finer faces instead.
struct SetLeafCoefficients {
  Grid grid;
  LeafCells cells;
  TermPack a;
  const Real* vector;
  bool from_finer;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    const Row row = cells.row(cell);
    const int i = cells.index(cell)[0];
    const RowCoefficients<true> own(grid, row);
    const RowValues b(grid, vector, row);
    const Patch& patch = grid.patches[row.patch];
    if (!from_finer) own.mass(i) = a(cell) * cells.volume(cell);
    MESHPACK_UNROLL
    for (int face = 0; face < 6; ++face) {
      const bool outer = row.touches(grid, face, i);
      if (!grid.active(face / 2) || (face % 2 == 1 && !outer)) continue;
      const Beyond beyond = outer ? patch.beyond[face] : Beyond::same_level;
      if (from_finer) {
        if (beyond == Beyond::finer) own.conductance(face, i) = b.beside(face, i);
        continue;
      }
      own.conductance(face, i) =
          (beyond < Beyond::finer ? harmonic_mean(b(i), b.beside(face, i)) : b(i)) *
          (cells.area(cell, face) * cells.inverse_gap(cell, face)) *
          (outer ? cells.closeness(cell, patch, face) : 1);
    }
  }
};

}  // namespace

bool Leaves::check_coefficients(const EllipticTerm& a, const EllipticTerm& b) const {
  Vec<3> counts = CountCoefficients{{{}, -1, a.constant}, {{}, -1, b.constant}}({});
  if (a.field || b.field)
    counts = strips_.sum("meshpack: elliptic checks", CountCoefficients{pack_of(a), pack_of(b)});
  for (int n = 0; n < 2; ++n) {
    const EllipticTerm& term = n == 0 ? a : b;
    if (counts[n] == 0) continue;
    throw Error(fmt::format(
        "an elliptic equation's coefficient {} must be finite and not negative, but {}", "ab"[n],
        term.field ? fmt::format("'{}' fails that in {} cells", term.field->name(), counts[n])
                   : fmt::format("it is {}", term.constant)));
  }
  return counts[2] > 0;
}

void Leaves::set_coefficients(const EllipticTerm& a, const EllipticTerm& b) const {
  const Grid& grid = level_.grid();
  load(b, level_.u());
  for (const bool from_finer : {false, true}) {
    if (from_finer && !fields_.mesh().tree(internal).has_interfaces()) break;
    level_.fill(stream_, level_.u(),
                from_finer ? Halo::Carried::conductances : Halo::Carried::cell_values);
    for_each_cell(
        stream_, "meshpack: elliptic coefficients", pack_,
        SetLeafCoefficients{grid, {pack_, grid.layout}, pack_of(a), level_.u(), from_finer});
  }
}

}  // namespace meshpack::detail::mg
