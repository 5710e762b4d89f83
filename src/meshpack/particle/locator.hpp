#pragma once

#include <optional>

#include <meshpack/exec/table.hpp>
#include <meshpack/particle/particle_pack.hpp>

namespace meshpack::detail {

/// What an end of the domain does to a particle that crosses it.
enum class End { open, periodic, reflecting };

/// One axis of the domain. An inactive one confines nothing.
struct DomainAxis {
  enum class Fate { kept, mirrored, lost };

  Real lower, upper;
  End below, above;
  bool active;

  /// Brings a finite coordinate back inside, however far it has gone.
  MESHPACK_INLINE Fate confine(Real& x) const {
    if (!active || (x >= lower && x < upper)) return Fate::kept;
    const Real length = upper - lower;
    if (below == End::periodic) {
      x -= Kokkos::floor((x - lower) / length) * length;
      if (!(x >= lower && x < upper)) x = lower;  // by rounding
      return Fate::kept;
    }
    if (x == upper) return Fate::kept;
    const Real laps =
        x < lower ? Kokkos::floor((x - lower) / length) : Kokkos::ceil((x - upper) / length);
    const bool meets_below = laps < 0 || laps > 1;
    const bool meets_above = laps > 0 || laps < -1;
    if ((meets_below && below == End::open) || (meets_above && above == End::open))
      return Fate::lost;
    const Real rest = x - lower - laps * length;
    const bool mirrored = laps != 2 * Kokkos::floor(laps / 2);
    x = min(max(mirrored ? upper - rest : lower + rest, lower), upper);
    return mirrored ? Fate::mirrored : Fate::kept;
  }
};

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

  /// The cell of a position in the domain, with the block's id in place of its number.
  MESHPACK_INLINE Cell find(const Vec<3>& x) const {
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

  MESHPACK_INLINE int owner(int id) const { return count_below(last_ids, ranks, id); }
};

/// Keeps the device's copy of the tree that the last Locator was made for.
class LocatorTables {
 public:
  /// Valid for work on `stream` until this is called with another mesh.
  Locator locator(const Stream& stream, const Mesh& mesh);

 private:
  std::optional<Mesh> mesh_;
  Table<int> table_{"particle locator"};
};

}  // namespace meshpack::detail
