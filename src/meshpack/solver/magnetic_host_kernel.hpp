#pragma once

#include <algorithm>

#include <meshpack/solver/edge_field.hpp>
#include <meshpack/solver/planes.hpp>

// The fused stage of a magnetized law on a CPU. A thread marches a tile along x3. Every plane of
// scratch covers the tile and its whole halo, since an edge needs the fluxes on all four sides. It
// writes the fluid's new state and the edges' electric field.

namespace meshpack::detail {

template <class Law, class Method>
class MagneticMarch {
 public:
  using State = typename Law::State;
  static constexpr int radius = Method::radius;
  static constexpr int depth = radius + 1;
  static constexpr int window = 2 * radius + 1;
  static constexpr std::size_t scratch_values =
      (std::size_t{window + 9} * State::size + 6) * plane_capacity;

  /// The extent of a tile whose planes fit.
  static Index3 tile_extent(const BlockShape& shape) {
    const int rows = min(shape.cells[1], 16);
    return {min((plane_capacity / (rows + 2 * depth) - 2 * depth) / 16 * 16, plane_capacity / 4),
            rows, 32};
  }

  MagneticMarch(const Law& law, const Stage& stage, int block, const Box& tile, Real* scratch)
      : law_(law),
        stage_(stage),
        block_(block),
        tile_(tile),
        active_(stage.out.shape().refinement() - Index3{1, 1, 1}),
        halo_{tile.lower - depth * active_, tile.upper + depth * active_},
        rim_{tile.lower - active_, tile.upper + active_},
        steps_{active_[0], active_[1] * halo_.extent()[0], 0},
        first_(place(rim_.lower)),
        count_(place(rim_.upper - Index3{1, 1, 1}) + 1 - first_) {
    const auto take = [&](int arrays) {
      return std::exchange(scratch, scratch + arrays * plane_capacity);
    };
    for (States& plane : ring_) plane = {take(State::size)};
    for (States* plane : {&lower_, &upper_, &z_left_}) *plane = {take(State::size)};
    for (Layer* layer : {&here_, &below_}) {
      for (States& plane : layer->flux) plane = {take(State::size)};
      layer->electric = {take(3)};
    }
    // Nothing flows along an inactive axis.
    if (stage.out.shape().refinement() == Index3{2, 2, 2}) return;
    for (const Layer* layer : {&here_, &below_})
      std::fill(layer->flux[0].values, layer->electric.values + 3 * plane_capacity, 0);
  }

  void run() {
    for (int k = halo_.lower[2]; k < rim_.lower[2] + radius * active_[2]; ++k) load_plane(k);
    for (int k = rim_.lower[2]; k < rim_.upper[2]; ++k) {
      std::swap(here_, below_);
      load_plane(k + radius * active_[2]);
      find_electric_field(law_, plane(k) + first_, count_, here_.electric + first_);
      if (active_[0] != 0) sweep_sideways<0>(k);
      if (active_[1] != 0) sweep_sideways<1>(k);
      if (active_[2] != 0) sweep_z(k);
      if (k < tile_.lower[2]) continue;
      set_edges<0>(k);
      set_edges<1>(k);
      set_edges<2>(k);
      if (k - active_[2] >= tile_.lower[2])
        update(k - active_[2], active_[2] != 0 ? below_ : here_);
    }
  }

 private:
  using Loops = PlaneLoops<Law>;
  using States = Plane<State::size>;

  struct Layer {
    States flux[3];  // through each cell's lower faces
    Plane<3> electric;
  };

  States plane(int k) const { return ring_[k % window]; }
  int place(const Index3& index) const {
    return (index[1] - halo_.lower[1]) * halo_.extent()[0] + index[0] - halo_.lower[0];
  }
  static Box on_plane(const Box& box, int k) {
    return intersection(box,
                        {{box.lower[0], box.lower[1], k}, {box.upper[0], box.upper[1], k + 1}});
  }

  void load_plane(int k) const {
    const BlockShape& shape = stage_.out.shape();
    for (int n = 0; n < all_directions().size(); ++n) {
      const Box part = intersection(on_plane(halo_, k), shape.region(all_directions()[n]));
      if (part.size() == 0) continue;
      Loops::load_rows(law_, stage_.in.address({block_, part.lower}), stage_.in.component_stride(),
                       stage_.out.strides()[1], part.extent()[0], part.extent()[1],
                       plane(k) + place(part.lower), halo_.extent()[0]);
    }
  }

  [[gnu::noinline, gnu::flatten]] static void find_electric_field(const Law law, States cells,
                                                                  int count, Plane<3> electric) {
    MESHPACK_VECTORIZE
    for (int n = 0; n < count; ++n) electric.set(n, law.electric_field(cells[n]));
  }

  /// Gives the states on both sides of each face that face's own normal field.
  void impose_normal_field(int axis, int k, States left, States right) const {
    Box faces = rim_;
    faces.lower[axis] = tile_.lower[axis];
    const int array = (Law::magnetic_field + axis) * plane_capacity;
    for (int j = faces.lower[1]; j < faces.upper[1]; ++j) {
      const Index3 first{faces.lower[0], j, k};
      const Real* const row = &stage_.faces.in({block_, first}, axis);
      for (const States side : {left, right})
        std::copy_n(row, faces.extent()[0], side.values + array + place(first));
    }
  }

  // The few faces between the rows of the rim are computed and ignored.
  template <int Normal>
  void sweep_sideways(int k) const {
    const int step = steps_[Normal];
    Vec<window, States> stencil;
    for (int n = 0; n < window; ++n) stencil[n] = plane(k) + (first_ + (n - radius) * step);
    Loops::template find_edges<Method>(law_, stencil, count_, lower_ + first_, upper_ + first_);
    impose_normal_field(Normal, k, upper_ + -step, lower_);
    Loops::template find_fluxes<Normal>(law_, upper_ + first_, lower_ + (first_ + step),
                                        count_ - step, here_.flux[Normal] + (first_ + step));
  }

  void sweep_z(int k) {
    Vec<window, States> stencil;
    for (int n = 0; n < window; ++n) stencil[n] = plane(k + n - radius) + first_;
    Loops::template find_edges<Method>(law_, stencil, count_, lower_ + first_, upper_ + first_);
    if (k >= tile_.lower[2]) {
      impose_normal_field(2, k, z_left_, lower_);
      Loops::template find_fluxes<2>(law_, z_left_ + first_, lower_ + first_, count_,
                                     here_.flux[2] + first_);
    }
    std::swap(z_left_, upper_);
  }

  template <int Along>
  [[gnu::noinline, gnu::flatten]] void set_edges(int k) const {
    const Box edges = on_plane(edges_of_tile(stage_, tile_, Along), k);
    const Layer layers[2] = {below_, here_};
    const Index3 steps = steps_;
    const int length = edges.extent()[0];
    const auto set_rows = [&](const Index3 active) {
      for (int j = edges.lower[1]; j < edges.upper[1] && edges.size() > 0; ++j) {
        const Index3 first{edges.lower[0], j, k};
        Real* const row = &stage_.faces.edges({block_, first}, Along);
        const int start = place(first);
        MESHPACK_VECTORIZE
        for (int i = 0; i < length; ++i) {
          row[i] = edge_field<Law>(
              active, Along,
              [&](int axis, const Index3& offset, int n) {
                return layers[1 + offset[2]]
                    .flux[axis]
                    .values[n * plane_capacity + start + i + dot(offset, steps)];
              },
              [&](const Index3& offset) {
                return layers[1 + offset[2]]
                    .electric.values[Along * plane_capacity + start + i + dot(offset, steps)];
              });
        }
      }
    };
    // The loop vectorises only if the compiler knows which axes are active.
    if (active_[(Along + 1) % 3] != 0 && active_[(Along + 2) % 3] != 0)
      set_rows({1, 1, 1});
    else
      set_rows(active_);
  }

  /// Finishes plane k, whose lower faces' fluxes are in `layer`.
  [[gnu::flatten]] void update(int k, const Layer& layer) const {
    const Law law = law_;
    const CellUpdate<Law> advance(stage_);
    const BlockGeometry geometry = stage_.out.geometry(block_);
    const Vec<3> inverse = active_inverse_spacing(stage_.out, block_);
    const std::ptrdiff_t stride = stage_.in.component_stride();
    const int nx = tile_.extent()[0];
    for (int j = tile_.lower[1]; j < tile_.upper[1]; ++j) {
      const Cell first{block_, {tile_.lower[0], j, k}};
      // Edges need the fluxes as they are, so those of finer neighbours go into a copy.
      States sides[3][2];
      for (int face = 0; face < 6; ++face) {
        const int axis = face / 2;
        const int upper = face % 2;
        States& side = sides[axis][upper];
        side = (axis == 2 && upper == 1 ? here_ : layer).flux[axis] +
               (place(first.index) + upper * steps_[axis]);
        if (!geometry.meets_finer(axis, upper == 1)) continue;
        const States copy = (axis == 0 ? lower_ : upper_) + (face % 2 + 2 * (axis == 2)) * nx;
        for (int i = 0; i < nx; ++i)
          copy.set(i, corrected_flux(stage_.out, first + i * x1 + upper * static_cast<Axis>(axis),
                                     axis, side[i]));
        side = copy;
      }
      const Real* const in = stage_.in.address(first);
      const Real* const base = &stage_.base(first);
      Real* const out = &stage_.out(first);
      MESHPACK_VECTORIZE
      for (int i = 0; i < nx; ++i) {
        const auto along = [&](int axis) {
          return inflow(sides[axis][0][i], sides[axis][1][i], inverse[axis]);
        };
        store_fluid<Law>(
            out + i, stride,
            advance(law, load_state<State>(in + i, stride), load_state<State>(base + i, stride),
                    (along(0) + along(1)) + along(2), geometry, first.index + Index3{i, 0, 0}));
      }
    }
  }

  const Law& law_;
  const Stage& stage_;
  int block_;
  Box tile_;
  Index3 active_;
  Box halo_;
  Box rim_;
  Index3 steps_;  // to the next cell within a plane
  int first_;     // the rim, as one run of places
  int count_;
  States ring_[window];  // primitives
  States lower_;
  States upper_;
  States z_left_;
  Layer here_;
  Layer below_;
};

}  // namespace meshpack::detail
