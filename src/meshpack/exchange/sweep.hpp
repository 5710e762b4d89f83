#pragma once

#include <cstdint>

#include <meshpack/exchange/face_stencil.hpp>
#include <meshpack/exchange/flux_correction.hpp>
#include <meshpack/exchange/metric.hpp>

// A *sweep* is the numerics of a flux-form update, and knows nothing of threads. A *march* runs it
// through a tile along x3: tile_thread.hpp on a GPU, and host_march.hpp on a CPU. `flux_by_itself`
// runs it on one face. All three give the same bits.
//
// A sweep has a SweepForm `form`, the Vecs `Cached` and `Flux`, and these const members:
//
//     out()                      the pack whose cells it updates
//     locate(cell)               a cursor, to which offsets of a block's strides can be added for
//                                as long as they stay in the same direction from the block
//     load(cursor), prefetch(cursor)
//     cache(loaded, cell)        what faces read of a cell
//     face_values(axis, window, cell)
//                                of the middle one of `2 * depth - 1` cells, if it `reconstructs`
//     face_input(cell, axis)     the address of a value on the lower face, if it `reads_faces`
//     face_strides()             of those values
//     flux(axis, cell, sides, input, line, beside)
//                                through the lower face; the last two are as in FaceStencil
//     corrected(cell, axis, own) that flux, or the finer neighbours' if there are any
//     expect(cell)               prefetches what `update` will read
//     update(cell, flux)         given `flux(axis, side)`, which is zero along an inactive axis;
//                                returns a Peak
//     update_row(first, length, flux)   optional, for a CPU, with `flux(i, axis, side)`
//     has_peak(), report(block, peak)   the greatest Peak of a tile
//
// One that `sets_edges` also has:
//
//     inductions, induction(n)   how many components of a flux the edges read, and which
//     cell_field(cached, cell)   a Vec<3> that they read of each cell
//     sets_upper_edges(block)    whether those on the block's upper sides are wanted
//     edge_value(along, active, induction, cell_field)   see edge_field.hpp
//     edges(cell), edge_stride() where the three values of a cell go
//
// A sweep with `parts()` and `part(n)` stands for so many, which run side by side.

namespace meshpack::detail {

template <class State>
MESHPACK_INLINE State load_state(const Real* first, std::ptrdiff_t stride) {
  State state;
  MESHPACK_UNROLL
  for (int n = 0; n < State::size; ++n) state[n] = first[n * stride];
  return state;
}

template <class State>
MESHPACK_INLINE void store_state(Real* first, std::ptrdiff_t stride, const State& state) {
  MESHPACK_UNROLL
  for (int n = 0; n < State::size; ++n) first[n * stride] = state[n];
}

template <class State>
MESHPACK_INLINE void prefetch_state(const Real* first, std::ptrdiff_t stride) {
  MESHPACK_UNROLL
  for (int n = 0; n < State::size; ++n) prefetch(first + n * stride);
}

struct SweepForm {
  int depth;  ///< the cells that a face reads on each side; with 0, nothing is cached
  /// Whether `flux` takes `sides` from `face_values`, or else reads the `line`.
  bool reconstructs = false;
  bool reads_beside = false;
  bool reads_faces = false;
  bool sets_edges = false;
  /// The most that a thread of a GPU should take, in a wide tile and in a narrow one.
  int registers = 128;
  int narrow_registers = registers;
  /// Whether `face_values` looks weights up by the cell's index along the axis.
  bool weighs_cells = false;
  /// If there are any, a march may hand `face_values` and `update` a last argument: a metric that
  /// reads these faster.
  Columns columns{};
};

using Peak = std::int64_t;

/// Some of this rank's blocks, on the device.
struct BlockList {
  const int* blocks;  ///< or null for all
  int count;
  bool are_inner = false;  ///< whether no sweep `sets_upper_edges` of any

  MESHPACK_INLINE int operator[](int n) const { return blocks ? blocks[n] : n; }
};

template <class Sweep>
concept HasParts = requires(const Sweep& sweep) { sweep.part(0); };

template <class Sweep>
struct PartOf {
  using type = Sweep;
};
template <HasParts Sweep>
struct PartOf<Sweep> {
  using type = typename Sweep::Part;
};

/// The teams of a launch: one for each part of each tile of each block.
template <class Sweep>
struct SweepWork {
  using Part = typename PartOf<Sweep>::type;

  Sweep sweep;
  BlockList blocks;
  BoxPieces tiles;

  MESHPACK_INLINE int parts() const {
    if constexpr (HasParts<Sweep>) {
      return sweep.parts();
    } else {
      return 1;
    }
  }
  int teams() const { return blocks.count * tiles.size() * parts(); }

  /// Calls `march(part, block, tile)`. The parts of a tile are neighbours, and so share the cache.
  template <class March>
  MESHPACK_INLINE void run(int team, const March& march) const {
    const int tile = team / parts();
    const int block = blocks[tile / tiles.size()];
    if (!sweep.out().allocated(block)) return;
    if constexpr (HasParts<Sweep>) {
      march(sweep.part(team % parts()), block, tiles[tile % tiles.size()]);
    } else {
      march(sweep, block, tiles[tile % tiles.size()]);
    }
  }
};

/// What a march through one tile covers. At step k it finds the fluxes through the lower faces of
/// plane k, and finishes plane k - 1.
template <class Sweep>
struct MarchPlan {
  static constexpr int depth = Sweep::form.depth;
  static constexpr bool reconstructs = Sweep::form.reconstructs;
  static constexpr bool reads_beside = Sweep::form.reads_beside;
  static constexpr bool reads_faces = Sweep::form.reads_faces;
  /// An edge needs the fluxes on all four sides, and so those of one more layer of cells.
  static constexpr int overlap = Sweep::form.sets_edges;
  /// How far beyond the tile it reads, and whether in the corners too.
  static constexpr int halo = max(depth, reads_beside ? 1 + overlap : 0);
  static constexpr bool corners = reads_beside || overlap > 0;
  /// The planes after and before its own that a step reads.
  static constexpr int ahead = max(depth - 1, int{reads_beside});
  static constexpr int behind = max(depth - reconstructs, int{reads_beside});

  Box tile;
  Index3 active;  ///< 1 or 0
  Box cells;      ///< the tile with its overlap

  MESHPACK_INLINE MarchPlan(const Sweep& sweep, [[maybe_unused]] int block, const Box& its_tile)
      : tile(its_tile),
        active(sweep.out().shape().refinement() - Index3{1, 1, 1}),
        cells{tile.lower - overlap * active, tile.upper} {
    // Within a block, the edges on a tile's upper sides are the next tile's.
    if constexpr (overlap > 0) {
      const bool wanted = sweep.sets_upper_edges(block);
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        if (wanted && tile.upper[axis] == sweep.out().shape().interior().upper[axis])
          cells.upper[axis] += active[axis];
      }
    }
  }

  /// Step k loads plane `k + ahead`, up to the last one.
  MESHPACK_INLINE int first_step() const { return tile.lower[2] - halo * active[2] - ahead; }
  MESHPACK_INLINE int last_step() const { return cells.upper[2]; }
  MESHPACK_INLINE int last_plane() const { return tile.upper[2] - 1 + halo * active[2]; }
  MESHPACK_INLINE bool has_side_fluxes(int k) const {
    return cells.lower[2] <= k && k < cells.upper[2];
  }
  MESHPACK_INLINE bool has_z_values(int k) const {
    return active[2] != 0 && tile.lower[2] - 1 <= k && k <= tile.upper[2];
  }
  MESHPACK_INLINE bool has_z_flux(int k) const { return has_z_values(k) && k >= tile.lower[2]; }
  MESHPACK_INLINE bool updates(int k) const { return tile.lower[2] <= k && k < tile.upper[2]; }

  /// The cells whose lower faces along an axis get a flux.
  MESHPACK_INLINE Box faces(int axis) const {
    Box box = cells;
    box.lower[axis] = tile.lower[axis];
    box.upper[axis] = active[axis] != 0 ? tile.upper[axis] + 1 : box.lower[axis];
    return box;
  }
  /// The cells whose lower edges along an axis are set.
  MESHPACK_INLINE Box edges(int along) const {
    Box box{tile.lower, cells.upper};
    box.upper[along] = tile.upper[along];
    return box;
  }
};

/// The cells around one face, straight from memory, for the few faces that no march covers.
template <class Sweep>
struct CellsAround {
  const Sweep& sweep;
  Cell above;
  int axis;

  MESHPACK_INLINE auto operator()(int n, int along = 0, int step = 0) const {
    const auto side = static_cast<Axis>(along);
    const Cell cell = above + n * static_cast<Axis>(axis) +
                      (along != axis && sweep.out().shape().active(along) ? step : 0) * side;
    return sweep.cache(sweep.load(sweep.locate(cell)), cell);
  }
};

/// The flux through the lower face of a cell, for a sweep that does not reconstruct.
template <class Sweep>
MESHPACK_INLINE typename Sweep::Flux flux_by_itself(const Sweep& sweep, const Cell& cell,
                                                    int axis) {
  Real input = 0;
  if constexpr (Sweep::form.reads_faces) input = *sweep.face_input(cell, axis);
  const CellsAround<Sweep> around{sweep, cell, axis};
  return sweep.flux(axis, cell, {}, input, around, around);
}

}  // namespace meshpack::detail
