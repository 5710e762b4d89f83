#pragma once

#include <meshpack/solver/discretization.hpp>
#include <meshpack/solver/face_update.hpp>

// The solver's work on the few faces, edges and cells that the marches leave, one thread to each:
// fluxes at level interfaces, and first-order flux correction.

namespace meshpack::detail {

/// The flux of the state through one face, as `average_fluxes` takes it.
template <class Numerics>
struct InterfaceFlux {
  using State = typename Numerics::State;
  Numerics numerics;
  bool uses_marks;

  MESHPACK_INLINE State operator()(const Cell& cell, int axis) const {
    const auto flux = numerics.flux_by_itself(cell, axis, uses_marks);
    const State own = load_state<State>(flux.values, 1);
    if constexpr (HasPotential<decltype(numerics.law)>) {
      if (has_source(numerics.law)) return own + own[0] * excess_potential(cell, axis);
    }
    return own;
  }

  /// Over the mean of the faces that make up the coarse one, which is all that the coarse cell's
  /// source accounts for.
  MESHPACK_INLINE State excess_potential(const Cell& cell, int axis) const {
    const BlockShape& shape = numerics.out().shape();
    const auto to_sibling = [&](int turn) {
      const Index3 step = next_along(shape, (axis + turn) % 3);
      return dot(cell.index - shape.ghosts, step) % 2 == 0 ? step : -step;
    };
    const auto on_face = [&](const Index3& offset) {
      return numerics.law.potential(numerics.before(cell + offset, axis));
    };
    const Index3 a = to_sibling(1);
    const Index3 b = to_sibling(2);
    if constexpr (Numerics::curved) {
      return on_face({}) - coarse_potential(cell, a + b - next_along(shape, axis));
    } else {
      return on_face({}) -
             Real(0.25) * ((on_face({}) + on_face(a + b)) + (on_face(a) + on_face(b)));
    }
  }

  /// Where cells differ, that mean would belong to another place than the coarse cell expects. This
  /// interpolates to the middle between the coarse centroids, in the box of cells that `reach`
  /// spans.
  MESHPACK_INLINE State coarse_potential(const Cell& cell, const Index3& reach) const {
    const BlockGeometry& block = numerics.out().geometry(cell);
    const auto of_parent = [&](int axis, int index) {
      return block.entry(Internal{}, axis, column::centroid,
                         parent_row(numerics.out().shape(), axis, index));
    };
    const Vec<3> near = block.centroid(cell.index);
    const Vec<3> far = block.centroid(cell.index + reach);
    Vec<3> shares{};  // of the far cells
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (reach[axis] == 0) continue;
      const int index = cell.index[axis];
      const Real middle = (of_parent(axis, index) + of_parent(axis, index + reach[axis])) / 2;
      shares[axis] = (middle - near[axis]) / (far[axis] - near[axis]);
    }
    State sum{};
    for (int n = 0; n < 8; ++n) {
      const Index3 corner{n & 1, n >> 1 & 1, n >> 2};
      const auto weight = [&](int axis) {
        return corner[axis] != 0 ? shares[axis] : 1 - shares[axis];
      };
      sum += (weight(0) * weight(1) * weight(2)) *
             numerics.law.potential(numerics.before(cell + times(corner, reach)));
    }
    return sum;
  }
};

/// A mark is 1 in the round that makes it, and then fades, so that a round redoes only what has
/// changed. In the ghosts of another level a fresh one is still its cell's share of a coarse one:
/// an eighth on a uniform mesh, and about 1/64 where an axis meets the origin.
inline constexpr Real faded_mark = Real(1) / (1 << 24);
inline constexpr Real fresh_marks = Real(1) / (1 << 16);

/// Positive if any of a cell's faces is to be of first order.
MESHPACK_INLINE Real marks_near(const Stage& stage, const Cell& cell) {
  Real marks_around = stage.marks(cell);
  for (int axis = 0; axis < 3; ++axis) {
    const Index3 step = next_along(stage.out.shape(), axis);
    marks_around += stage.marks(cell - step) + stage.marks(cell + step);
  }
  return marks_around;
}

/// Queues a kernel that adds those cells to the stage's tally.
void count_redone_cells(const Stream& stream, const Stage& stage);

/// Adds the cells whose new state is not admissible to the marked ones.
template <class Law, class Metric>
struct MarkTroubledCells {
  BlockWork work;
  NewState<Law, Metric> cells;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Stage& stage = cells.stage;
    work.share(team, [&](int block, const Box& piece) {
      if (!stage.out.allocated(block)) return;
      for_each_index<Iterations::ordered>(team, piece, [&](const Index3& index) {
        const Cell cell{block, index};
        Real& mark = stage.marks.pack()(cell);
        if (mark > 0) mark = faded_mark;
        if (mark > 0 || cells.is_admissible(stage.out.load<Law::State::size>(cell), cell)) return;
        mark = 1;
        Kokkos::atomic_store(&stage.control->has_new_marks, 1);
      });
    });
  }
};

/// Redoes the cells at and beside fresh marks, and the edges of the freshly marked ones.
template <class Numerics>
struct RedoTroubledCells {
  using Flux = typename Numerics::Flux;
  BlockWork work;
  Numerics numerics;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Stage& stage = numerics.stage;
    work.share(team, [&](int block, const Box& piece) {
      if (!stage.out.allocated(block)) return;
      for_each_index<Iterations::ordered>(team, piece,
                                          [&](const Index3& index) { redo_cell({block, index}); });
      if constexpr (Numerics::magnetized) {
        for (int along = 0; along < 3; ++along) {
          for_each_index<Iterations::ordered>(
              team, elements_of(stage.faces.edges, piece, along),
              [&](const Index3& index) { redo_edge({block, index}, along); });
        }
      }
    });
  }

  MESHPACK_INLINE void redo_cell(const Cell& cell) const {
    const Stage& stage = numerics.stage;
    const BlockShape& shape = stage.out.shape();
    if (!(marks_near(stage, cell) > fresh_marks)) return;

    Flux fluxes[6] = {};
    MESHPACK_NO_UNROLL
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      if (!shape.active(axis)) continue;
      const Cell above = cell + (face % 2) * static_cast<Axis>(axis);
      fluxes[face] = numerics.corrected(above, axis, numerics.flux_by_itself(above, axis, true));
    }
    numerics.update(cell, [&](int axis, int side) { return fluxes[2 * axis + side]; });
  }

  MESHPACK_INLINE void redo_edge(const Cell& cell, int along) const {
    const Stage& stage = numerics.stage;
    const BlockShape& shape = stage.out.shape();
    const int across[2] = {(along + 1) % 3, (along + 2) % 3};
    const Index3 back[2] = {-next_along(shape, across[0]), -next_along(shape, across[1])};
    Real marks_around = 0;
    for (int n = 0; n < 4; ++n)
      marks_around += stage.marks(cell + (n % 2) * back[0] + (n / 2) * back[1]);
    if (!(marks_around > fresh_marks)) return;

    Flux fluxes[4] = {};
    Real in_cells[4];
    MESHPACK_NO_UNROLL
    for (int n = 0; n < 4; ++n) {
      if (shape.active(across[n / 2]))
        fluxes[n] = numerics.flux_by_itself(cell + (n % 2) * back[1 - n / 2], across[n / 2], true);
      const Cell around = cell + (n % 2) * back[0] + (n / 2) * back[1];
      in_cells[n] =
          numerics.cell_field(CellsAround<Numerics>{numerics, around, 0}(0), around)[along];
    }
    stage.faces.edges(cell, along) = numerics.edge_value(
        along, shape.ghosts,
        [&](int axis, const Index3& offset, int n) {
          return fluxes[2 * (axis == across[1]) + !(offset == Index3{})][Numerics::induction(n)];
        },
        [&](int, const Index3& offset) {
          return in_cells[-offset[across[0]] - 2 * offset[across[1]]];
        });
  }
};

}  // namespace meshpack::detail
