#pragma once

#include <meshpack/elliptic/cover.hpp>
#include <meshpack/exec/device_access.hpp>

// The discrete equation on one level, as kernels see it. Times the volume of a cell, it is
//
//     mass u + Σ conductance (u − beside) = f,
//
// with a term for each face. So coarser sources and masses are plain sums. Vectors have no ghosts:
// what is beside a patch's outer cells is read in its neighbour, or else from a *slot*.

namespace meshpack::detail::mg {

struct Patch {
  int source[6];  ///< for each face, the patch that is read in place, or the complement of a slot
  /// A cell's width over the distance to the value across each face, if all widths are equal.
  Real closeness[6];
  Real conductance;  ///< these two are shares of those of the root level
  Real mass;
  int colour;  ///< of the first cell, from its index in the domain
  /// A bit for each face whose cells are relaxed further: those that follow coarser ones. And for
  /// each whose cells are relaxed less: those that change together with what lies across it.
  int bold_faces;
  int timid_faces;
  Beyond beyond[6];
};

/// Where the values of all patches are in an array.
struct Layout {
  int first;
  int per_patch;
  Index3 strides;

  MESHPACK_INLINE int operator()(int patch, const Index3& index) const {
    return first + patch * per_patch + index[0] + index[1] * strides[1] + index[2] * strides[2];
  }
};

struct Grid {
  const Patch* patches;
  int count;
  Index3 cells;
  Layout layout;
  Real* slots;
  int slot_size;
  const Real* widths[3];  ///< as in LevelShape, or null

  /// Masses in the layout of a vector, and then conductances. It is null if they are constants.
  Real* stored;
  Layout faces[3];
  Vec<3> conductance;
  Real mass;

  MESHPACK_INLINE bool active(int axis) const { return faces[axis].per_patch > 0; }
  MESHPACK_INLINE Real width(int axis, int index) const {
    return widths[0] ? widths[axis][index] : 1;
  }

  /// As in Patch, for a face of any cell, whose index along that axis is given.
  MESHPACK_INLINE Real closeness(const Patch& patch, int face, int index) const {
    const int axis = face / 2;
    const int last = cells[axis] - 1;
    const bool outer = index == (face % 2 == 0 ? 0 : last);
    const Real factor = outer ? patch.closeness[face] : 1;
    if (!widths[0] || (outer && patch.beyond[face] != Beyond::same_level)) return factor;
    const Real own = widths[axis][index];
    return 2 * own / (own + widths[axis][outer ? last - index : index + 2 * (face % 2) - 1]);
  }
};

/// The cells along x1 at one j and k of a patch.
struct Row {
  int patch;
  int j;
  int k;

  MESHPACK_INLINE bool touches(const Grid& grid, int face, int i) const {
    const int index = face < 2 ? i : face < 4 ? j : k;
    return index == (face % 2 == 0 ? 0 : grid.cells[face / 2] - 1);
  }
  MESHPACK_INLINE int first(const Layout& layout) const { return layout(patch, {0, j, k}); }
};

/// A vector's values on and around a row. In kernels, `face` must be known when it is compiled.
class RowValues {
 public:
  MESHPACK_INLINE RowValues(const Grid& grid, const Real* vector, const Row& row)
      : own_(vector + row.first(grid.layout)), last_(grid.cells[0] - 1) {
    const Patch& patch = *assume_global(grid.patches + row.patch);
    MESHPACK_UNROLL
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      const int step = (2 * (face % 2) - 1) * grid.layout.strides[axis];
      beside_[face] = own_ + step;
      if (axis > 0 && !row.touches(grid, face, 0)) continue;
      const int source = read_only(patch.source + face);
      const int wrap = axis > 0 ? step * (1 - grid.cells[axis]) : face == 0 ? last_ : 0;
      const int in_slot =
          axis == 0 ? row.j + grid.cells[1] * row.k : grid.cells[0] * (axis == 1 ? row.k : row.j);
      beside_[face] = source >= 0 ? own_ + ((source - row.patch) * grid.layout.per_patch + wrap)
                                  : grid.slots + (~source * grid.slot_size + in_slot);
    }
  }

  MESHPACK_INLINE Real operator()(int i) const { return own_[i]; }
  MESHPACK_INLINE Real beside(int face, int i) const {
    const Real* const value = face == 0   ? (i > 0 ? own_ + (i - 1) : beside_[0])
                              : face == 1 ? (i < last_ ? own_ + (i + 1) : beside_[1])
                                          : beside_[face] + i;
    return *assume_global(value);
  }

 private:
  const Real* own_;
  const Real* beside_[6];  // two single values, and four rows
  int last_;
};

/// The coefficients of a row: constants, with a factor at the faces of its patch.
template <bool Stored>
class RowCoefficients {
 public:
  MESHPACK_INLINE RowCoefficients(const Grid& grid, const Row& row) : last_(grid.cells[0] - 1) {
    const Patch& patch = *assume_global(grid.patches + row.patch);
    const Real share = read_only(&patch.conductance);
    mass_ = grid.mass * read_only(&patch.mass);
    inner_ = share * grid.conductance[0];
    MESHPACK_UNROLL
    for (int face = 0; face < 6; ++face) {
      faces_[face] = share * grid.conductance[face / 2];
      if (face < 2 || row.touches(grid, face, 0)) faces_[face] *= read_only(patch.closeness + face);
    }
  }

  MESHPACK_INLINE Real mass(int) const { return mass_; }
  MESHPACK_INLINE Real conductance(int face, int i) const {
    return face < 2 && i != face * last_ ? inner_ : faces_[face];
  }

 private:
  Real mass_;
  Real inner_;
  Real faces_[6];
  int last_;
};

/// The same where each cell and face has its own.
template <>
class RowCoefficients<true> {
 public:
  MESHPACK_INLINE RowCoefficients(const Grid& grid, const Row& row)
      : stored_(grid.stored), masses_(row.first(grid.layout)) {
    MESHPACK_UNROLL
    for (int face = 0; face < 6; ++face) {
      const Layout& layout = grid.faces[face / 2];
      faces_[face] = row.first(layout) + face % 2 * layout.strides[face / 2];
    }
  }

  MESHPACK_INLINE Real& mass(int i) const { return stored_[masses_ + i]; }
  MESHPACK_INLINE Real& conductance(int face, int i) const { return stored_[faces_[face] + i]; }

 private:
  Real* stored_;
  int masses_;
  int faces_[6];
};

/// The operator on a row of a vector.
template <bool Stored>
struct RowOperator : RowCoefficients<Stored> {
  MESHPACK_INLINE RowOperator(const Grid& grid, const Real* vector, const Row& row)
      : RowCoefficients<Stored>(grid, row), u(grid, vector, row) {}

  /// Differences come first, so that a large constant in u costs no digits.
  MESHPACK_INLINE Real operator()(int i) const {
    const Real own = u(i);
    Real sum = this->mass(i) * own;
    MESHPACK_UNROLL
    for (int face = 0; face < 6; ++face)
      sum += this->conductance(face, i) * (own - u.beside(face, i));
    return sum;
  }

  MESHPACK_INLINE Real diagonal(int i) const {
    Real sum = this->mass(i);
    MESHPACK_UNROLL
    for (int face = 0; face < 6; ++face) sum += this->conductance(face, i);
    return sum;
  }

  RowValues u;
};

}  // namespace meshpack::detail::mg
