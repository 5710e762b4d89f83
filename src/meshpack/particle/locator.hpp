#pragma once

#include <numbers>
#include <optional>

#include <meshpack/exec/table.hpp>
#include <meshpack/field/fields.hpp>
#include <meshpack/particle/particle_pack.hpp>

namespace meshpack::detail {

/// What an end of the domain does to a particle that crosses it.
enum class End { open, periodic, reflecting, polar };

/// One axis of the domain. An inactive one confines nothing.
struct DomainAxis {
  struct Fate {
    bool lost = false;
    bool mirrored = false;
    /// Whether it ends up across a pole, half a turn on along φ, which is the next axis.
    bool turned = false;
  };

  Real lower, upper;
  End below, above;
  bool active;

  /// Brings a finite coordinate back inside, however far it has gone.
  MESHPACK_INLINE Fate confine(Real& x) const {
    if (!active || (x >= lower && x < upper)) return {};
    const Real length = upper - lower;
    if (below == End::periodic) {
      x -= Kokkos::floor((x - lower) / length) * length;
      if (!(x >= lower && x < upper)) x = lower;  // by rounding
      return {};
    }
    if (x == upper) return {};
    const Real laps =
        x < lower ? Kokkos::floor((x - lower) / length) : Kokkos::ceil((x - upper) / length);
    const bool meets_below = laps < 0 || laps > 1;
    const bool meets_above = laps > 0 || laps < -1;
    if ((meets_below && below == End::open) || (meets_above && above == End::open))
      return {.lost = true};
    const Real rest = x - lower - laps * length;
    const bool mirrored = is_odd(laps);
    x = min(max(mirrored ? upper - rest : lower + rest, lower), upper);
    const bool crosses_below = below == End::polar && is_odd(Kokkos::floor(laps / 2));
    const bool crosses_above = above == End::polar && is_odd(Kokkos::ceil(laps / 2));
    return {.mirrored = mirrored, .turned = crosses_below != crosses_above};
  }

  MESHPACK_INLINE static bool is_odd(Real whole) { return whole != 2 * Kokkos::floor(whole / 2); }
};

inline constexpr Real half_turn = std::numbers::pi_v<Real>;

Vec<3, DomainAxis> domain_axes(const MeshSpec& spec);

/// Finds the cell that holds a position, on whichever rank it is.
struct Locator {
  Vec<3, DomainAxis> axes;
  Vec<3> inverse_spacing;  ///< at the root level
  Index3 roots;
  BlockShape shape;
  /// The root blocks, and then groups of eight children. An entry is a block's id, or the place of
  /// its children with the bits inverted.
  const int* nodes;
  const int* last_ids;  ///< of each rank's run of the curve
  int ranks;
  /// Only on a curved or stretched mesh: the lower ends of the root blocks along each axis, and
  /// then the three coordinates at which each group of children meets.
  const Real* cuts;
  Pack own_blocks;  ///< likewise, for their geometry
  int first_id;

  /// The cell of a position in the domain, with the block's id in place of its number. The index
  /// counts only if the block is this rank's.
  MESHPACK_INLINE Cell find(const Vec<3>& x) const { return cuts ? search(x) : compute(x); }

  MESHPACK_INLINE int owner(int id) const { return count_below(last_ids, ranks, id); }

  MESHPACK_INLINE Cell compute(const Vec<3>& x) const {
    // In cells from the block's corner. All steps after the first are exact.
    Vec<3> place{};
    int root = 0;
    MESHPACK_UNROLL
    for (int axis = 2; axis >= 0; --axis) {
      if (axes[axis].active) place[axis] = (x[axis] - axes[axis].lower) * inverse_spacing[axis];
      const int passed = min(static_cast<int>(place[axis]) / shape.cells[axis], roots[axis] - 1);
      place[axis] -= passed * shape.cells[axis];
      root = root * roots[axis] + passed;
    }
    int node = nodes[root];
    while (node < 0) {
      int child = 0;
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const int half = 2 * place[axis] >= shape.cells[axis];
        place[axis] = 2 * place[axis] - half * shape.cells[axis];
        child |= half << axis;
      }
      node = nodes[~node + child];
    }
    Cell cell{node, shape.ghosts};
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      cell.index[axis] += min(static_cast<int>(place[axis]), shape.cells[axis] - 1);
    return cell;
  }

  /// It compares with the very faces that the blocks have, so no rounding can misplace a particle.
  MESHPACK_INLINE Cell search(const Vec<3>& x) const {
    const Real* next_cuts = cuts;
    int root = 0;
    int root_count = 1;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      root += root_count * count_up_to(next_cuts + 1, roots[axis] - 1, x[axis]);
      root_count *= roots[axis];
      next_cuts += roots[axis];
    }
    int node = nodes[root];
    while (node < 0) {
      const Real* const middle = next_cuts + std::ptrdiff_t{3} * ((~node - root_count) / 8);
      int child = 0;
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        child |= int{axes[axis].active && x[axis] >= middle[axis]} << axis;
      node = nodes[~node + child];
    }
    Cell cell{node, shape.ghosts};
    if (node < first_id || node >= first_id + own_blocks.blocks()) return cell;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Real* const faces = column_of(own_blocks.geometry(node - first_id), axis, column::face);
      cell.index[axis] +=
          count_up_to(faces + shape.ghosts[axis] + 1, shape.cells[axis] - 1, x[axis]);
    }
    return cell;
  }
};

/// Keeps the device's copy of the tree that the last Locator was made for.
class LocatorTables {
 public:
  /// Valid for work on `stream` until this is called with another mesh.
  Locator locator(const Stream& stream, Fields& fields);

 private:
  std::optional<Mesh> mesh_;
  Table<int> table_{"particle locator"};
  Table<Real> cuts_{"cuts of the particle locator"};
};

}  // namespace meshpack::detail
