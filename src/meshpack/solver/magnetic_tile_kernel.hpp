#pragma once

#include <meshpack/solver/cell_kernels.hpp>
#include <meshpack/solver/edge_field.hpp>
#include <meshpack/solver/tile_shape.hpp>

// The fused stage of a magnetized law on a GPU. A team marches along x3 with one thread for each
// column of a tile and of its rim, since an edge needs the fluxes on all four sides. One plane's
// fluxes meet in team scratch. It writes the fluid's new state and the edges' electric field.

namespace meshpack::detail {

/// One thread's part in the march. After `find_fluxes` and after `use_fluxes` the team meets at a
/// barrier; they are separate calls so that a test can step a whole team on a CPU.
template <class Law, class Method, int Width, int Height>
class MagneticTileThread {
 public:
  using State = typename Law::State;

 private:
  static constexpr int pitch = Width + 2;
  static constexpr int columns = pitch * (Height + 2);
  static constexpr int field = Law::magnetic_field;
  // The arrays in scratch: the x1 and x2 fluxes, the induction and the drift along x3, and the
  // electric field in the cells.
  static constexpr int z_arrays = 2 * State::size;
  static constexpr int center_arrays = z_arrays + 3;

 public:
  static constexpr int threads = divide_up(columns, 32) * 32;
  static constexpr std::size_t scratch_bytes = sizeof(Real) * columns * (center_arrays + 3);
  static constexpr TileShape shape{.width = Width,
                                   .height = Height,
                                   .threads = threads,
                                   .scratch_bytes = scratch_bytes,
                                   .resident = 384 / threads};  // a thread has 168 registers

  MESHPACK_INLINE MagneticTileThread(const FaceFlux<Law>& flux, const Stage& stage, int block,
                                     const Box& tile, int rank, Real* scratch)
      : flux_(flux),
        stage_(stage),
        mine_(scratch + rank),
        block_(block),
        tile_(tile),
        i_(tile.lower[0] + rank % pitch - active(0)),
        j_(tile.lower[1] + rank / pitch - active(1)),
        present_(i_ < tile.upper[0] + active(0) && j_ < tile.upper[1] + active(1)) {}

  MESHPACK_INLINE int first_step() const { return tile_.lower[2] - active(2); }
  MESHPACK_INLINE int last_step() const { return tile_.upper[2] - 1 + active(2); }

  /// Finds the fluxes through the lower faces of this thread's cell on plane k.
  MESHPACK_INLINE void find_fluxes(int k) {
    if (!present_) return;
    const Cell here{block_, {i_, j_, k}};
    const Vec<3> electric = flux_.law.electric_field(flux_.primitive(here));
    store_state(mine_ + center_arrays * columns, columns, electric);
    // One copy of the Riemann solver serves all axes, which saves registers and compile time.
    MESHPACK_NO_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Index3 normal = 1 * static_cast<Axis>(axis);
      z_flux_ = {};
      if (dot(normal, stage_.out.shape().ghosts) == 0 || dot(normal, here.index - tile_.lower) < 0)
        continue;
      z_flux_ = flux_.template by<Method>(here, axis);
      if (axis < 2) store_state(mine_ + axis * State::size * columns, columns, z_flux_);
    }
    store_state(mine_ + z_arrays * columns, columns,
                Vec<3>{z_flux_[field], z_flux_[field + 1], z_flux_[field + 2]});
  }

  /// Sets the lower edges of that cell, and finishes the last cell whose fluxes are all known.
  MESHPACK_INLINE void use_fluxes(int k) {
    if (!present_ || i_ < tile_.lower[0] || j_ < tile_.lower[1]) return;
    const Cell here{block_, {i_, j_, k}};
    if (k >= tile_.lower[2]) set_edges(here);
    MESHPACK_UNROLL
    for (int axis = 0; axis < 2; ++axis) {
      below_drift_[axis] = shared(axis * State::size + field + axis, {});
      below_induction_[axis] = shared(axis * State::size + field + 2, {});
      below_center_[axis][0] = shared(center_arrays + axis, -1 * static_cast<Axis>(1 - axis));
      below_center_[axis][1] = shared(center_arrays + axis, {});
    }
    if (k < tile_.lower[2] || i_ == tile_.upper[0] || j_ == tile_.upper[1]) return;

    if (!active(2)) return update(here, sideways_inflow(here));
    const State z_flux = corrected(here, 2, z_flux_);
    if (k > tile_.lower[2]) {
      update(here - x3, sideways_ + inflow(below_flux_, z_flux,
                                           stage_.out.geometry(block_).inverse_spacing[2]));
    }
    below_flux_ = z_flux;
    if (k < tile_.upper[2]) sideways_ = sideways_inflow(here);
  }

 private:
  MESHPACK_INLINE bool active(int axis) const { return stage_.out.shape().active(axis); }

  MESHPACK_INLINE const Real& shared(int array, const Index3& offset) const {
    return mine_[array * columns + offset[0] * active(0) + offset[1] * active(1) * pitch];
  }

  MESHPACK_INLINE State corrected(const Cell& above, int axis, const State& flux) const {
    if (stage_.out.geometry(block_).finer_faces == 0) return flux;
    return corrected_flux(stage_.out, above, axis, flux);
  }

  MESHPACK_INLINE void set_edges(const Cell& here) const {
    MESHPACK_UNROLL
    for (int along = 0; along < 3; ++along) {
      if (!edges_of_tile(stage_, tile_, along).contains(here.index)) continue;
      stage_.faces.edges(here, along) = edge_field<Law>(
          stage_.out.shape().ghosts, along,
          [&](int axis, const Index3& offset, int n) {
            if (axis == 2) return shared(z_arrays + n - field, offset);
            if (offset[2] == 0) return shared(axis * State::size + n, offset);
            return n == field + axis ? below_drift_[axis] : below_induction_[axis];
          },
          [&](const Index3& offset) {
            if (offset[2] == 0) return shared(center_arrays + along, offset);
            return below_center_[along % 2][1 + offset[0] + offset[1]];
          });
    }
  }

  MESHPACK_INLINE State sideways_inflow(const Cell& here) const {
    State sum{};
    MESHPACK_UNROLL
    for (int axis = 0; axis < 2; ++axis) {
      if (!active(axis)) continue;
      const Index3 normal = 1 * static_cast<Axis>(axis);
      const auto flux = [&](const Index3& offset) {
        return corrected(here + offset, axis,
                         load_state<State>(&shared(axis * State::size, offset), columns));
      };
      sum += inflow(flux({}), flux(normal), stage_.out.geometry(block_).inverse_spacing[axis]);
    }
    return sum;
  }

  MESHPACK_INLINE void update(const Cell& cell, const State& rate) const {
    const std::ptrdiff_t stride = stage_.in.component_stride();
    store_fluid<Law>(
        &stage_.out(cell), stride,
        CellUpdate<Law>(stage_)(flux_.law, load_state<State>(&stage_.in.pack()(cell), stride),
                                load_state<State>(&stage_.base(cell), stride), rate,
                                stage_.out.geometry(block_), cell.index));
  }

  const FaceFlux<Law>& flux_;
  const Stage& stage_;
  Real* mine_;
  int block_;
  Box tile_;
  int i_;
  int j_;
  bool present_;
  State z_flux_{};
  // What is left of the plane below.
  State below_flux_{};
  State sideways_{};
  Real below_drift_[2] = {};
  Real below_induction_[2] = {};
  Real below_center_[2][2] = {};
};

template <class Law, class Method, int Width, int Height>
struct MagneticTileKernel {
  using Thread = MagneticTileThread<Law, Method, Width, Height>;

  FaceFlux<Law> flux;
  Stage stage;
  const int* blocks;
  BoxPieces tiles;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    void* const scratch = team.team_shmem().get_shmem(std::size_t{Thread::scratch_bytes});
    Thread thread(flux, stage, blocks[team.league_rank() / tiles.size()],
                  tiles[team.league_rank() % tiles.size()], team.team_rank(),
                  static_cast<Real*>(scratch));
    for (int k = thread.first_step(); k <= thread.last_step(); ++k) {
      thread.find_fluxes(k);
      team.team_barrier();
      thread.use_fluxes(k);
      team.team_barrier();
    }
  }
};

template <class Law, class Method, int Width, int Height>
void launch_magnetic_tiles(const Stream& stream, const FaceFlux<Law>& flux, const Stage& stage,
                           const BlockList& list) {
  using Thread = MagneticTileThread<Law, Method, Width, Height>;
  const BoxPieces tiles =
      tiles_to_march(this_device().limits, Thread::shape, stage.out.shape().interior(), list.count);
  auto policy = teams<Thread::threads, Thread::shape.resident>(stream, list.count * tiles.size());
  policy.set_scratch_size(0, Kokkos::PerTeam(Thread::scratch_bytes + 8));
  Kokkos::parallel_for(
      "meshpack: fused magnetic stage", policy,
      MagneticTileKernel<Law, Method, Width, Height>{flux, stage, list.blocks, tiles});
}

template <class Law, class Method>
void launch_magnetic_tile_stage(const Stream& stream, const FaceFlux<Law>& flux, const Stage& stage,
                                const BlockList& list) {
  using Wide = MagneticTileThread<Law, Method, 16, 8>;
  using Narrow = MagneticTileThread<Law, Method, 8, 8>;
  static_assert(Narrow::scratch_bytes <= scratch_limit,
                "this law has too many components for a GPU's team scratch");
  if constexpr (Wide::scratch_bytes <= scratch_limit) {
    if (wide_tile_wins(this_device().limits, stage.out.shape().cells, Wide::shape, Narrow::shape))
      return launch_magnetic_tiles<Law, Method, 16, 8>(stream, flux, stage, list);
  }
  launch_magnetic_tiles<Law, Method, 8, 8>(stream, flux, stage, list);
}

}  // namespace meshpack::detail
