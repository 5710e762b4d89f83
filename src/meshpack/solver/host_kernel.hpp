#pragma once

#include <meshpack/solver/planes.hpp>

// The fused stage on a CPU. A thread marches a tile along x3 through planes of scratch that stay in
// its cache. A plane is one flat array, so the costly loops run over whole planes and stay
// vectorised however short a block's rows are.

namespace meshpack::detail {

/// One thread's march through one tile.
template <class Law, class Method>
class HostMarch {
 public:
  using State = typename Law::State;
  static constexpr int radius = Method::radius;
  static constexpr int depth = radius + 1;
  static constexpr int window = max(2 * radius + 1, 2);
  static constexpr std::size_t scratch_values =
      std::size_t{window + 8} * State::size * plane_capacity;

  /// The extent of a tile whose planes fit.
  static Index3 tile_extent(const BlockShape& shape) {
    const int rows = min(shape.cells[1], 16);
    return {min(plane_capacity / (rows + 2 * depth), plane_capacity / rows - 2 * depth) / 16 * 16,
            rows, 32};
  }

  HostMarch(const Law& law, const Stage& stage, int block, const Box& tile, Real* scratch)
      : law_(law),
        stage_(stage),
        block_(block),
        tile_(tile),
        nx_(tile.extent()[0]),
        ny_(tile.extent()[1]),
        wide_(nx_ + 2 * depth),
        stride_(stage.in.component_stride()) {
    const auto take = [&] {
      return States{std::exchange(scratch, scratch + State::size * plane_capacity)};
    };
    for (States& plane : ring_) plane = take() + depth * nx_;
    for (States* plane :
         {&rows_, &lower_, &upper_, &z_left_, &flux_[0], &flux_[1], &flux_[2], &z_flux_above_})
      *plane = take();
  }

  void run() {
    const int first = tile_.lower[2];
    for (int axis = 0; axis < 3; ++axis) {
      if (!active(axis)) clear(flux_[axis]);
    }
    if (active(2)) {
      for (int k = first - depth; k < first - 1 + radius; ++k) load_plane(k);
      sweep_z(first - 2);
      sweep_z(first - 1);
    } else {
      clear(z_flux_above_);
      load_plane(first);
    }
    for (int k = first; k < tile_.upper[2]; ++k) {
      if (active(2)) sweep_z(k);
      if (active(1)) sweep_y(k);
      if (active(0)) sweep_x(k);
      update(k);
    }
    if (stage_.measures) raise_fastest(stage_.control, fastest_);
  }

 private:
  using Loops = PlaneLoops<Law>;
  using States = Plane<State::size>;

  bool active(int axis) const { return stage_.out.shape().active(axis); }
  States plane(int k) const { return ring_[k % window]; }
  Cell cell(int i, int j, int k) const {
    return {block_, {tile_.lower[0] + i, tile_.lower[1] + j, k}};
  }

  void clear(States plane) const {
    for (int n = 0; n < max(wide_ * ny_, nx_ * (ny_ + 1)); ++n) plane.set(n, State{});
  }

  void load(const Cell& first, int length, int rows, States to, int pitch) const {
    Loops::load_rows(law_, stage_.in.address(first), stride_, stage_.out.strides()[1], length, rows,
                     to, pitch);
  }
  void load_plane(int k) const { load(cell(0, 0, k), nx_, ny_, plane(k), nx_); }

  /// The fluxes through `faces` consecutive faces, the first of them below `cells[0]`.
  template <int Normal>
  void sweep_flat(States cells, int step, int faces) const {
    Vec<2 * radius + 1, States> stencil;
    for (int n = 0; n < stencil.size; ++n) stencil[n] = cells + (n - depth) * step;
    Loops::template find_edges<Method>(law_, stencil, faces + step, lower_, upper_);
    Loops::template find_fluxes<Normal>(law_, upper_, lower_ + step, faces, flux_[Normal]);
  }

  // Rows with their halos lie end to end; the few faces between rows are computed and ignored.
  void sweep_x(int k) const {
    const States cells = rows_ + depth;
    const States compact = plane(k);
    for (int j = 0; j < ny_; ++j) {
      MESHPACK_VECTORIZE
      for (int i = 0; i < nx_; ++i) cells.set(j * wide_ + i, compact[j * nx_ + i]);
    }
    for (int layer = 0; layer < depth; ++layer) {
      for (const int i : {-1 - layer, nx_ + layer}) load(cell(i, 0, k), 1, ny_, cells + i, wide_);
    }
    sweep_flat<0>(cells, 1, (ny_ - 1) * wide_ + nx_ + 1);
    for (const int i : {0, nx_}) correct(0, cell(i, 0, k), {1, ny_, 1}, flux_[0] + i, wide_);
  }

  void sweep_y(int k) const {
    for (int layer = 0; layer < depth; ++layer) {
      for (const int j : {-1 - layer, ny_ + layer})
        load(cell(0, j, k), nx_, 1, plane(k) + j * nx_, nx_);
    }
    sweep_flat<1>(plane(k), nx_, (ny_ + 1) * nx_);
    for (const int j : {0, ny_}) correct(1, cell(0, j, k), {nx_, 1, 1}, flux_[1] + j * nx_, nx_);
  }

  /// Finds the flux above plane k, and keeps the one found last as the flux below.
  void sweep_z(int k) {
    load_plane(k + depth);
    Vec<2 * radius + 1, States> stencil;
    for (int n = 0; n < stencil.size; ++n) stencil[n] = plane(k + 1 - radius + n);
    Loops::template find_edges<Method>(law_, stencil, nx_ * ny_, lower_, upper_);
    std::swap(flux_[2], z_flux_above_);
    if (k + 1 >= tile_.lower[2]) {
      Loops::template find_fluxes<2>(law_, z_left_, lower_, nx_ * ny_, z_flux_above_);
      correct(2, cell(0, 0, k + 1), {nx_, ny_, 1}, z_flux_above_, nx_);
    }
    std::swap(z_left_, upper_);
  }

  /// Takes finer neighbours' fluxes for a sheet of faces, if it lies on a level interface.
  void correct(int axis, const Cell& first, const Index3& extent, States fluxes, int pitch) const {
    if (!meets_finer(stage_.out, first, axis)) return;
    for (int j = 0; j < extent[1]; ++j) {
      for (int i = 0; i < extent[0]; ++i) {
        fluxes.set(j * pitch + i,
                   corrected_flux(stage_.out, first + Index3{i, j, 0}, axis, State{}));
      }
    }
  }

  [[gnu::flatten]] void update(int k) {
    const Law law = law_;
    const CellUpdate<Law> advance(stage_);
    const BlockGeometry geometry = stage_.out.geometry(block_);
    const Vec<3> inverse = active_inverse_spacing(stage_.out, block_);
    const std::ptrdiff_t stride = stride_;
    const int nx = nx_;
    const bool repairs = stage_.repairs;
    for (int j = 0; j < ny_; ++j) {
      const Cell first = cell(0, j, k);
      const Real* const in = stage_.in.address(first);
      const Real* const base = &stage_.base(first);
      Real* const out = &stage_.out(first);
      const States x = flux_[0] + j * wide_;
      const States y = flux_[1] + j * nx;
      const States z_below = flux_[2] + j * nx;
      const States z_above = z_flux_above_ + j * nx;
      const States result = lower_ + j * nx;
      MESHPACK_VECTORIZE
      for (int i = 0; i < nx; ++i) {
        const State rate =
            (inflow(x[i], x[i + 1], inverse[0]) + inflow(y[i], y[i + nx], inverse[1])) +
            inflow(z_below[i], z_above[i], inverse[2]);
        result.set(
            i, advance(law, load_state<State>(in + i, stride), load_state<State>(base + i, stride),
                       rate, geometry, first.index + Index3{i, 0, 0}));
      }
      if (repairs)
        repair_row(law, stage_.tally, stage_.out, first, nx, result.values, plane_capacity);
      MESHPACK_VECTORIZE
      for (int i = 0; i < nx; ++i) store_state(out + i, stride, result[i]);
    }
    if (!stage_.measures) return;
    const States results = lower_;
    RateBits fastest = fastest_;
    for (int n = 0, count = nx * ny_; n < count; ++n)
      fastest = max(fastest, bits_of(crossing_rate(law, results[n], inverse)));
    fastest_ = fastest;
  }

  const Law& law_;
  const Stage& stage_;
  int block_;
  Box tile_;
  int nx_;
  int ny_;
  int wide_;
  std::ptrdiff_t stride_;
  States ring_[window];  // primitives, in rows of nx_, with halo rows before and after
  States rows_;          // primitives of one plane, in rows of wide_
  States lower_;
  States upper_;
  States z_left_;
  States flux_[3];  // through each cell's lower face
  States z_flux_above_;
  RateBits fastest_ = 0;
};

}  // namespace meshpack::detail
