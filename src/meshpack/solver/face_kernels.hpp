#pragma once

#include <meshpack/field/staggered.hpp>
#include <meshpack/solver/cell_kernels.hpp>
#include <meshpack/solver/edge_field.hpp>

// What constrained transport does after the fused kernel, one thread to each element.

namespace meshpack::detail {

/// Queues a stage's update of the faces, by the curl of its edge field.
void advance_faces(const Stream& stream, const Stage& stage);

/// Which cells get the law's `repair` when their field is centred. A second repair of one state may
/// change it again, so only a new state gets one.
enum class Repair {
  none,
  where_changed,  ///< those whose field was out of date, or that could not take a step
  everywhere
};

/// Gives each cell the mean field of its faces, and so completes its state.
template <class Law>
struct CenterField {
  using State = typename Law::State;

  PackWork work;
  Law law;
  Pack cells;
  Pack faces;
  Repair repairs;
  RepairTally tally;
  StepControl* control;  ///< if not null, its `fastest` is raised

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int block = work.block(team.league_rank());
    const Box piece = work.piece(team.league_rank());
    const Vec<3> inverse = active_inverse_spacing(cells, block);
    RateBits fastest = 0;
    if (device_is_host && repairs != Repair::where_changed) {
      for (Index3 first = piece.lower; first[2] < piece.upper[2]; ++first[2]) {
        for (first[1] = piece.lower[1]; first[1] < piece.upper[1]; ++first[1])
          fastest = max(fastest, center_row({block, first}, piece.extent()[0], inverse));
      }
    } else {
      for_each_index<Iterations::ordered>(team, piece, [&](const Index3& index) {
        const State state = center_cell({block, index}, inverse);
        if (control) fastest = max(fastest, bits_of(crossing_rate(law, state, inverse)));
      });
    }
    if (control) raise_fastest(team, control, fastest);
  }

  /// Returns the whole state, repaired.
  MESHPACK_INLINE State center_cell(const Cell& cell, const Vec<3>& inverse) const {
    const std::ptrdiff_t stride = cells.padded().size();
    Real* const values = &cells(cell);
    State state = load_state<State>(values, stride);
    const Vec<3> mean = cell_mean(faces, cell);
    bool is_new = repairs == Repair::everywhere;
    if (repairs == Repair::where_changed) {
      is_new = !(mean == cells.load<3>(cell, Law::magnetic_field)) ||
               !Kokkos::isfinite(crossing_rate(law, state, inverse));
    }
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      values[(Law::magnetic_field + axis) * stride] = state[Law::magnetic_field + axis] =
          mean[axis];
    const State repaired = is_new ? repair(law, state) : state;
    if (!same_bits(state, repaired)) store_state(values, stride, repaired);
    tally.note_repair(cells, cell, state, repaired);
    return repaired;
  }

  /// The same in loops that vectorise, which a store that is seldom made would prevent.
  MESHPACK_INLINE RateBits center_row(const Cell& first, int length, const Vec<3> inverse) const {
    const Law own = law;
    const std::ptrdiff_t stride = cells.padded().size();
    Real* const row = &cells(first);
    for (int axis = 0; axis < 3; ++axis) {
      const Real* const lower = &faces(first, axis);
      const Real* const upper = &faces(first + next_along(faces.shape(), axis), axis);
      Real* const mean = row + (Law::magnetic_field + axis) * stride;
      MESHPACK_VECTORIZE
      for (int i = 0; i < length; ++i) mean[i] = Real(0.5) * (lower[i] + upper[i]);
    }
    if (repairs == Repair::everywhere) repair_row(own, tally, cells, first, length, row, stride);
    RateBits fastest = 0;
    if (!control) return fastest;
    for (int i = 0; i < length; ++i)
      fastest =
          max(fastest, bits_of(crossing_rate(own, load_state<State>(row + i, stride), inverse)));
    return fastest;
  }
};

/// Finds the electric field again on the edges of troubled cells, from their new fluxes.
template <class Law>
struct RedoEdges {
  using State = typename Law::State;

  FaceFlux<Law> flux;
  Pack edges;

  MESHPACK_INLINE void operator()(const Cell& cell, int along) const {
    const BlockShape& shape = edges.shape();
    const int across[2] = {(along + 1) % 3, (along + 2) % 3};
    const Index3 back[2] = {-next_along(shape, across[0]), -next_along(shape, across[1])};
    Real trouble = 0;
    for (int n = 0; n < 4; ++n)
      trouble += flux.troubled(cell + (n % 2) * back[0] + (n / 2) * back[1]);
    if (!(trouble > 0)) return;

    State fluxes[4] = {};
    Real centers[4];
    MESHPACK_NO_UNROLL
    for (int n = 0; n < 4; ++n) {
      if (shape.active(across[n / 2]))
        fluxes[n] = flux(cell + (n % 2) * back[1 - n / 2], across[n / 2]);
      centers[n] = flux.law.electric_field(
          flux.primitive(cell + (n % 2) * back[0] + (n / 2) * back[1]))[along];
    }
    edges(cell, along) = edge_field<Law>(
        shape.ghosts, along,
        [&](int axis, const Index3& offset, int n) {
          return fluxes[2 * (axis == across[1]) + !(offset == Index3{})][n];
        },
        [&](const Index3& offset) { return centers[-offset[across[0]] - 2 * offset[across[1]]]; });
  }
};

}  // namespace meshpack::detail
