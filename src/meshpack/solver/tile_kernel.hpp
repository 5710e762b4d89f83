#pragma once

#include <meshpack/exec/launch.hpp>
#include <meshpack/solver/reconstruction.hpp>
#include <meshpack/solver/stage.hpp>
#include <meshpack/solver/tile_shape.hpp>

// The fused stage on a GPU. A team marches a square tile along x3, one thread to a column. The x3
// stencil stays in registers; one plane's primitives and its x1 and x2 fluxes stay in team scratch.
// An extra warp finds the fluxes through the tile's last faces.

namespace meshpack::detail {

/// One thread's part in the march. Between `load`, `find_fluxes` and `update` the team meets at a
/// barrier; they are separate calls so that a test can step a whole team on a CPU.
template <class Law, class Method, int Edge>
class TileThread {
 public:
  using State = typename Law::State;
  static constexpr int threads = Edge * Edge + 32;

 private:
  static constexpr int radius = Method::radius;
  static constexpr int depth = radius + 1;
  static constexpr int window = max(2 * radius + 1, 2);
  static constexpr int pitch = Edge + 2 * depth;
  static constexpr int plane_size = pitch * pitch;
  static constexpr int flux_size = Edge * (Edge + 1);
  static_assert(4 * depth * Edge <= threads, "each thread loads at most one halo cell");

 public:
  static constexpr std::size_t scratch_bytes = sizeof(State) * (plane_size + 2 * flux_size);
  // So many teams leave a thread 96 registers; a parabola needs more. The paces are an H200's.
  static constexpr TileShape shape{.width = Edge,
                                   .height = Edge,
                                   .threads = threads,
                                   .scratch_bytes = scratch_bytes,
                                   .resident = (Edge == 16 ? 2 : 6) / (radius > 1 ? 2 : 1),
                                   .pace = Edge == 16 ? 16 : 15};

  MESHPACK_INLINE TileThread(const Law& law, const Stage& stage, int block, const Box& tile,
                             int rank, Real* scratch)
      : law_(law),
        stage_(stage),
        scratch_(scratch),
        block_(block),
        tile_(tile),
        i_(rank % Edge),
        j_(rank / Edge),
        at_interface_(stage.out.geometry(block).finer_faces != 0) {
    const int nx = tile.extent()[0];
    const int ny = tile.extent()[1];
    owner_ = i_ < nx && j_ < ny;
    // The first row of the extra warp takes the last face of each row and of each column.
    face_[0] = !active(0)              ? -1
               : owner_                ? j_ * (Edge + 1) + i_
               : j_ == Edge && i_ < ny ? i_ * (Edge + 1) + nx
                                       : -1;
    face_[1] = !active(1)              ? -1
               : owner_                ? j_ * Edge + i_
               : j_ == Edge && i_ < nx ? ny * Edge + i_
                                       : -1;
    choose_halo_cell(threads - 1 - rank, nx, ny);

    if (!owner_) return;
    const int newest = tile.lower[2] - 2 + radius;
    MESHPACK_UNROLL
    for (int n = window - 2 * radius; n < window; ++n) {
      if (active(2))
        column_[n] = primitive_at(stage.in.address(cell(i_, j_, newest + n - (window - 1))));
    }
  }

  /// Two steps before the tile bring the flux through its bottom.
  MESHPACK_INLINE int first_step() const { return tile_.lower[2] - (active(2) ? 2 : 0); }

  /// Advances the x3 stencil, and puts plane k into scratch.
  MESHPACK_INLINE void load(int k) {
    const bool inside = k >= tile_.lower[2];
    if (inside && halo_) {
      const Real* const halo = halo_ + k * stage_.out.strides()[2];
      store_state(scratch_ + halo_place_, plane_size, primitive_at(halo));
      prefetch_state(halo + stage_.out.strides()[2]);
    }
    if (!owner_) return;
    MESHPACK_UNROLL
    for (int n = 0; n + 1 < window; ++n) column_[n] = column_[n + 1];
    const Real* const newest = stage_.in.address(cell(i_, j_, active(2) ? k + depth : k));
    column_[window - 1] = primitive_at(newest);
    prefetch_state(newest + stage_.out.strides()[2]);
    if (inside) {
      prefetch_state(&stage_.base(cell(i_, j_, k)));
      store_state(scratch_ + place(i_, j_), plane_size,
                  select(active(2), column_[window - 1 - depth], column_[window - 1]));
    }
    if (!active(2)) return;

    const Edges<State> above = reconstruct<Method>(law_, column_ + (window - 1 - 2 * radius));
    if (k + 1 >= tile_.lower[2]) {
      const State flux = corrected(cell(i_, j_, k + 1), 2, law_.flux(2, z_left_, above.lower));
      z_inflow_ = inflow(z_flux_, flux, stage_.out.geometry(block_).inverse_spacing[2]);
      z_flux_ = flux;
    }
    z_left_ = above.upper;
  }

  MESHPACK_INLINE void find_fluxes(int k) const {
    MESHPACK_UNROLL
    for (int axis = 0; axis < 2; ++axis) {
      if (face_[axis] < 0) continue;
      const int row = axis == 0 ? Edge + 1 : Edge;
      const int i = face_[axis] % row;
      const int j = face_[axis] / row;
      const Edges<State> sides = states_at_face<Method>(law_, [&](int n) {
        return load_state<State>(scratch_ + place(i, j) + n * (axis == 0 ? 1 : pitch), plane_size);
      });
      store_state(fluxes(axis) + face_[axis], flux_size,
                  corrected(cell(i, j, k), axis, law_.flux(axis, sides.lower, sides.upper)));
    }
  }

  MESHPACK_INLINE void update(int k) {
    if (!owner_) return;
    const Cell here = cell(i_, j_, k);
    const std::ptrdiff_t stride = stage_.in.component_stride();
    const State in = stage_.in.template load<State::size>(&stage_.in.pack()(here));
    const State base = load_state<State>(&stage_.base(here), stride);
    const Vec<3> inverse = active_inverse_spacing(stage_.out, block_);
    State sideways[2] = {};
    MESHPACK_UNROLL
    for (int axis = 0; axis < 2; ++axis) {
      if (!active(axis)) continue;
      const Real* const lower = fluxes(axis) + face_[axis];
      sideways[axis] =
          inflow(load_state<State>(lower, flux_size),
                 load_state<State>(lower + (axis == 0 ? 1 : Edge), flux_size), inverse[axis]);
    }
    State out = CellUpdate<Law>(stage_)(law_, in, base, (sideways[0] + sideways[1]) + z_inflow_,
                                        stage_.out.geometry(block_), here.index);
    const State unrepaired = out;
    if (stage_.repairs) out = repair(law_, out);
    store_state(&stage_.out(here), stride, out);
    stage_.tally.note_repair(stage_.out, here, unrepaired, out);
    if (stage_.measures) fastest_ = max(fastest_, bits_of(crossing_rate(law_, out, inverse)));
  }

  MESHPACK_INLINE RateBits fastest() const { return fastest_; }

 private:
  MESHPACK_INLINE bool active(int axis) const { return stage_.out.shape().active(axis); }
  MESHPACK_INLINE Cell cell(int i, int j, int k) const {
    return {block_, {tile_.lower[0] + i, tile_.lower[1] + j, k}};
  }
  MESHPACK_INLINE static int place(int i, int j) { return (j + depth) * pitch + i + depth; }
  MESHPACK_INLINE Real* fluxes(int axis) const {
    return scratch_ + State::size * (plane_size + axis * flux_size);
  }

  MESHPACK_INLINE State primitive_at(const Real* address) const {
    return to_primitive(law_, stage_.in.template load<State::size>(address));
  }

  MESHPACK_INLINE void prefetch_state(const Real* address) const {
    MESHPACK_UNROLL
    for (int n = 0; n < State::size; ++n) prefetch(address + n * stage_.in.component_stride());
  }

  MESHPACK_INLINE State corrected(const Cell& above, int axis, const State& flux) const {
    return at_interface_ ? corrected_flux(stage_.out, above, axis, flux) : flux;
  }

  /// Halo cell number `n` is beside a row or beside a column; threads of a warp read along rows.
  MESHPACK_INLINE void choose_halo_cell(int n, int nx, int ny) {
    constexpr int per_axis = 2 * depth * Edge;
    const bool beside_row = n < per_axis;
    const int line = beside_row ? n / (2 * depth) : n % Edge;
    const int layer = beside_row ? n % (2 * depth) : (n - per_axis) / Edge;
    if (n >= 2 * per_axis || line >= (beside_row ? ny : nx) ||
        !(beside_row ? active(0) : active(1)))
      return;
    const int across = layer - depth + (layer < depth ? 0 : beside_row ? nx : ny);
    const int i = beside_row ? across : line;
    const int j = beside_row ? line : across;
    halo_ =
        stage_.in.address(cell(i, j, tile_.lower[2])) - tile_.lower[2] * stage_.out.strides()[2];
    halo_place_ = place(i, j);
  }

  const Law& law_;
  const Stage& stage_;
  Real* scratch_;
  int block_;
  Box tile_;
  int i_;
  int j_;
  bool at_interface_;
  bool owner_;
  int face_[2];                 // this thread's place among the x1 and x2 fluxes, or -1
  const Real* halo_ = nullptr;  // this thread's halo cell, on plane 0
  int halo_place_ = 0;
  State column_[window] = {};  // primitives along x3, the newest last
  State z_left_{};
  State z_flux_{};
  State z_inflow_{};
  RateBits fastest_ = 0;
};

template <class Law, class Method, int Edge>
struct TileKernel {
  using Thread = TileThread<Law, Method, Edge>;

  Law law;
  Stage stage;
  const int* blocks;
  BoxPieces tiles;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    void* const scratch = team.team_shmem().get_shmem(std::size_t{Thread::scratch_bytes});
    const int rank = team.team_rank();
    const Box tile = tiles[team.league_rank() % tiles.size()];
    Thread thread(law, stage, blocks[team.league_rank() / tiles.size()], tile, rank,
                  static_cast<Real*>(scratch));
    for (int k = thread.first_step(); k < tile.upper[2]; ++k) {
      thread.load(k);
      if (k < tile.lower[2]) continue;
      team.team_barrier();
      thread.find_fluxes(k);
      team.team_barrier();
      thread.update(k);
    }
    if (!stage.measures) return;

    // A few threads gather the team's rates, so that few contend for the one result.
    constexpr int gatherers = 8;
    auto* const rates = static_cast<RateBits*>(scratch);  // the plane's place, which is free by now
    if (rank < Edge * Edge) rates[rank] = thread.fastest();
    team.team_barrier();
    if (rank >= gatherers) return;
    RateBits fastest = 0;
    for (int n = rank; n < Edge * Edge; n += gatherers) fastest = max(fastest, rates[n]);
    raise_fastest(stage.control, fastest);
  }
};

template <class Law, class Method, int Edge>
void launch_tiles(const Stream& stream, const Law& law, const Stage& stage, const BlockList& list) {
  using Thread = TileThread<Law, Method, Edge>;
  const BoxPieces tiles =
      tiles_to_march(this_device().limits, Thread::shape, stage.out.shape().interior(), list.count);
  auto policy = teams<Thread::threads, Thread::shape.resident>(stream, list.count * tiles.size());
  policy.set_scratch_size(0, Kokkos::PerTeam(Thread::scratch_bytes + 8));
  Kokkos::parallel_for("meshpack: fused stage", policy,
                       TileKernel<Law, Method, Edge>{law, stage, list.blocks, tiles});
}

/// The edge of the tile that fits on every GPU.
template <class Law, class Method>
inline constexpr int narrow_edge =
    TileThread<Law, Method, 8>::scratch_bytes <= scratch_limit ? 8 : 4;

template <class Law, class Method>
void launch_tile_stage(const Stream& stream, const Law& law, const Stage& stage,
                       const BlockList& list) {
  using Wide = TileThread<Law, Method, 16>;
  using Narrow = TileThread<Law, Method, narrow_edge<Law, Method>>;
  static_assert(
      Narrow::scratch_bytes <= scratch_limit,
      "this law has too many components for a GPU's team scratch; evolve it as several fields");
  if constexpr (Wide::scratch_bytes <= scratch_limit) {
    if (wide_tile_wins(this_device().limits, stage.out.shape().cells, Wide::shape, Narrow::shape))
      return launch_tiles<Law, Method, 16>(stream, law, stage, list);
  }
  launch_tiles<Law, Method, narrow_edge<Law, Method>>(stream, law, stage, list);
}

}  // namespace meshpack::detail
