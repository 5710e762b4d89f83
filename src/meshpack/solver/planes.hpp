#pragma once

#include <utility>

#include <meshpack/exec/launch.hpp>
#include <meshpack/solver/edge_field.hpp>
#include <meshpack/solver/reconstruction.hpp>
#include <meshpack/solver/stage.hpp>

// What the fused stages on a CPU share: planes of scratch, the loops over them, and the launch.

namespace meshpack::detail {

/// The most cells in a plane, halo included. Being constant, it makes components constant offsets;
/// being no power of two, it spreads them over the cache's sets.
inline constexpr int plane_capacity = 776;

template <int N>
struct Plane {
  Real* values;

  MESHPACK_INLINE Vec<N> operator[](int cell) const {
    Vec<N> state;
    MESHPACK_UNROLL
    for (int n = 0; n < N; ++n) state[n] = values[n * plane_capacity + cell];
    return state;
  }
  MESHPACK_INLINE void set(int cell, const Vec<N>& state) const {
    MESHPACK_UNROLL
    for (int n = 0; n < N; ++n) values[n * plane_capacity + cell] = state[n];
  }
  MESHPACK_INLINE Plane operator+(int cells) const { return {values + cells}; }
};

/// The loops over planes. They are kept apart and out of line, which keeps their dependency chains
/// short and compiles each once.
template <class Law>
struct PlaneLoops {
  using State = typename Law::State;
  using States = Plane<State::size>;

  template <class Method>
  [[gnu::noinline, gnu::flatten]] static void find_edges(
      const Law law, const Vec<2 * Method::radius + 1, States> cells, int count, States lower,
      States upper) {
    MESHPACK_VECTORIZE
    for (int n = 0; n < count; ++n) {
      State window[2 * Method::radius + 1];
      MESHPACK_UNROLL
      for (int cell = 0; cell < cells.size; ++cell) window[cell] = cells[cell][n];
      const Edges<State> edges = reconstruct<Method>(law, window);
      lower.set(n, edges.lower);
      upper.set(n, edges.upper);
    }
  }

  template <int Normal>
  [[gnu::noinline, gnu::flatten]] static void find_fluxes(const Law law, States left, States right,
                                                          int count, States fluxes) {
    MESHPACK_VECTORIZE
    for (int n = 0; n < count; ++n) fluxes.set(n, flux_with_drift(law, Normal, left[n], right[n]));
  }

  /// Converts rows of a block, which are `from_pitch` apart, into rows that are `to_pitch` apart.
  [[gnu::noinline, gnu::flatten]] static void load_rows(const Law law, const Real* from,
                                                        std::ptrdiff_t component_stride,
                                                        int from_pitch, int length, int rows,
                                                        States to, int to_pitch) {
    for (int row = 0; row < rows; ++row, from += from_pitch, to = to + to_pitch) {
      MESHPACK_VECTORIZE
      for (int n = 0; n < length; ++n)
        to.set(n, to_primitive(law, load_state<State>(from + n, component_stride)));
    }
  }
};

/// Runs one `March` through each tile of some blocks.
template <class March, class Law>
void launch_marches(const Stream& stream, const Law& law, const Stage& stage,
                    const BlockList& list) {
  // The tiles depend on the block's shape alone, and so do the bits, whatever the compiler fuses.
  const BlockShape& shape = stage.out.shape();
  const BoxPieces tiling = BoxPieces::tiles(shape.interior(), March::tile_extent(shape));
  constexpr std::size_t bytes = March::scratch_values * sizeof(Real);
  // A core's speed wavers, so a thread that has finished its own tiles takes over others'.
  Kokkos::TeamPolicy<ExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>> policy(
      stream.space(), list.count * tiling.size(), 1);
  policy.set_chunk_size(1);
  policy.set_scratch_size(1, Kokkos::PerTeam(bytes + 64));
  Kokkos::parallel_for("meshpack: fused stage", policy, [&](const Team& team) {
    auto* const scratch = static_cast<Real*>(team.team_scratch(1).get_shmem_aligned(bytes, 64));
    const int block = list.blocks[team.league_rank() / tiling.size()];
    March(law, stage, block, tiling[team.league_rank() % tiling.size()], scratch).run();
  });
}

}  // namespace meshpack::detail
