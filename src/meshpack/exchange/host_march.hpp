#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include <meshpack/exchange/staged_tables.hpp>
#include <meshpack/exchange/sweep.hpp>

// A sweep on a CPU. A thread marches a tile along x3 through planes of scratch that stay in its
// cache. A plane is one flat array, so the costly loops run over whole planes and stay vectorised
// however short a block's rows are. The few places between rows are computed and ignored.

namespace meshpack::detail {

/// The most cells in a plane, halo included. Being constant, it makes components constant offsets;
/// being no power of two, it spreads them over the cache's sets.
inline constexpr int plane_capacity = 776;

template <class State>
struct Plane {
  Real* values;

  MESHPACK_INLINE State operator[](int n) const {
    return load_state<State>(values + n, plane_capacity);
  }
  MESHPACK_INLINE void set(int n, const State& state) const {
    store_state(values + n, plane_capacity, state);
  }
  MESHPACK_INLINE Plane operator+(int places) const { return {values + places}; }
};

/// Where the cells of a plane lie in its array.
struct PlaneLayout {
  Index3 corner;
  int pitch;

  int place(const Index3& index) const {
    return (index[1] - corner[1]) * pitch + index[0] - corner[0];
  }
};

/// The places from the first cell of a flat box to its last.
struct PlaneRun {
  PlaneRun(const PlaneLayout& its_layout, int its_block, const Box& its_box)
      : layout(its_layout),
        block(its_block),
        box(its_box),
        first(layout.place(box.lower)),
        end(layout.place(box.upper - Index3{1, 1, 1}) + 1),
        rows_per_place(divide_up(1 << 20, layout.pitch)) {}

  /// At a place between rows it is the nearest in the box. Multiplying vectorises; dividing does
  /// not.
  Cell cell(int place) const {
    const int row = (place * rows_per_place) >> 20;
    const int i = layout.corner[0] + place - row * layout.pitch;
    return {block,
            {min(max(i, box.lower[0]), box.upper[0] - 1), layout.corner[1] + row, box.lower[2]}};
  }

  PlaneLayout layout;
  int block;
  Box box;
  int first;
  int end;
  int rows_per_place;
};

/// One thread's march through one tile. Its loops are kept apart and out of line, which keeps their
/// dependency chains short and compiles each once.
template <class Sweep>
class HostMarch {
  using Plan = MarchPlan<Sweep>;
  using Cached = typename Sweep::Cached;
  using Flux = typename Sweep::Flux;
  static constexpr bool tells_axes_apart = Sweep::form.sets_edges || Sweep::form.weighs_cells;
  using Cells = Plane<Cached>;
  using Fluxes = Plane<Flux>;
  static constexpr int depth = Plan::depth;
  static constexpr int halo = max(Plan::halo, 1);
  static constexpr int window = Plan::behind + 1 + Plan::ahead;
  static_assert(halo <= 8, "a stencil can reach at most eight cells");

 public:
  static constexpr std::size_t scratch_values =
      (std::size_t{window + 4} * Cached::size + 6 * Flux::size + 7) * plane_capacity;

  /// The extent of a tile whose planes fit.
  static Index3 tile_extent(const BlockShape& shape) {
    const int rows = min(shape.cells[1], 16);
    const int tall = plane_capacity / (rows + 2 * halo);
    const int most = Plan::corners ? tall - 2 * halo : min(tall, plane_capacity / rows - 2 * halo);
    return {max(most / 16 * 16, 8), rows, 32};
  }

  HostMarch(const Sweep& sweep, int block, const Box& tile, Real* scratch)
      : sweep_(sweep), plan_(sweep, block, tile), block_(block) {
    // Without corners, only the sweep along x1 has rows with halos, in a copy.
    const Index3 reach = halo * plan_.active;
    wide_ = {tile.lower - Index3{reach[0], Plan::corners ? reach[1] : 0, 0},
             tile.extent()[0] + 2 * reach[0]};
    layout_ = Plan::corners ? wide_ : PlaneLayout{tile.lower - reach[1] * x2, tile.extent()[0]};
    const auto take = [&](int arrays) {
      return std::exchange(scratch, scratch + arrays * plane_capacity);
    };
    for (Cells& plane : ring_) plane = {take(Cached::size)};
    for (Cells* plane : {&rows_, &lower_, &upper_, &z_left_}) *plane = {take(Cached::size)};
    inputs_ = take(1);
    for (int axis = 0; axis < 3; ++axis) {
      here_.flux[axis] = {take(Flux::size)};
      below_.flux[axis] =
          axis == 2 || Plan::overlap > 0 ? Fluxes{take(Flux::size)} : here_.flux[axis];
      if (plan_.active[axis] != 0) continue;
      const int places = max(wide_.place(plan_.cells.upper), layout_.place(plan_.cells.upper));
      for (int n = 0; n < 2 * Flux::size; ++n)
        std::fill_n((n % 2 == 0 ? here_ : below_).flux[axis].values + n / 2 * plane_capacity,
                    min(places, plane_capacity), 0);
    }
    here_.field = {take(3)};
    below_.field = {take(3)};
  }

  void run() {
    for (int k = plan_.first_step(); k <= plan_.last_step(); ++k) {
      std::swap(here_, below_);
      if (depth > 0 && k + Plan::ahead <= plan_.last_plane()) load_plane(k + Plan::ahead);
      if (plan_.has_z_values(k)) sweep_z(k);
      if (plan_.updates(k - 1)) update(k - 1);
      if (!plan_.has_side_fluxes(k)) continue;
      if (plan_.active[1] != 0) sweep_y(k);
      if (plan_.active[0] != 0) sweep_x(k);
      if constexpr (Plan::overlap > 0) {
        find_cell_field(sweep_, {layout_, block_, on_plane(plan_.cells, k)}, plane(k), here_.field);
        set_edges<0>(k);
        set_edges<1>(k);
        set_edges<2>(k);
      }
    }
    if (sweep_.has_peak()) sweep_.report(block_, peak_);
  }

 private:
  /// What a step leaves of one plane.
  struct Layer {
    Fluxes flux[3];  // through each cell's lower faces
    Plane<Vec<3>> field;
  };

  /// The cells around the faces of a run.
  struct Surroundings {
    Vec<max(2 * depth, 1), Cells> line;
    Vec<3, Cells> planes;  // before the faces' own, that one, and after it
    Index3 steps;          // to the next cell in a plane
    Cells left;
    Cells right;
    const Real* inputs;
  };

  Cells plane(int k) const { return ring_[(k + window) % window]; }
  static Box on_plane(Box box, int k) {
    box.lower[2] = k;
    box.upper[2] = k + 1;
    return box;
  }

  /// Calls `visit(part)` for the parts of a flat box that lie in one direction from the block.
  template <class Visit>
  void for_each_part(const Box& box, const Visit& visit) const {
    const Box interior = sweep_.out().shape().interior();
    const auto cut = [&](int axis, int n) {
      const int at = n == 0   ? box.lower[axis]
                     : n == 1 ? interior.lower[axis]
                     : n == 2 ? interior.upper[axis]
                              : box.upper[axis];
      return std::clamp(at, box.lower[axis], box.upper[axis]);
    };
    for (int j = 0; j < 3; ++j) {
      for (int i = 0; i < 3 && cut(1, j) < cut(1, j + 1); ++i) {
        if (cut(0, i) < cut(0, i + 1))
          visit(Box{{cut(0, i), cut(1, j), box.lower[2]},
                    {cut(0, i + 1), cut(1, j + 1), box.upper[2]}});
      }
    }
  }

  /// Calls `body(i, j)` for a part's cells, counted from its corner, along its longer side.
  template <class Body>
  static void along_lines(const Box& part, const Body& body) {
    const int length = part.extent()[0];
    const int rows = part.extent()[1];
    if (length <= halo) {
      for (int i = 0; i < length; ++i) {
        MESHPACK_VECTORIZE
        for (int j = 0; j < rows; ++j) body(i, j);
      }
      return;
    }
    for (int j = 0; j < rows; ++j) {
      MESHPACK_VECTORIZE
      for (int i = 0; i < length; ++i) body(i, j);
    }
  }

  [[gnu::noinline]] MESHPACK_FLATTEN static void load_part(const Sweep& __restrict sweep, int block,
                                                           const Box part, int pitch, Cells to) {
    const Cell corner{block, part.lower};
    const auto from = sweep.locate(corner);
    const int stride = sweep.out().strides()[1];
    along_lines(part, [&](int i, int j) {
      to.set(j * pitch + i,
             sweep.cache(sweep.load(from + (j * stride + i)), corner + Index3{i, j, 0}));
    });
  }

  void load(const Box& box, const PlaneLayout& layout, Cells to) const {
    for_each_part(box, [&](const Box& part) {
      load_part(sweep_, block_, part, layout.pitch, to + layout.place(part.lower));
    });
  }

  void load_plane(int k) const {
    const Index3 around = (Plan::corners ? halo : 0) * plan_.active;
    load(on_plane({plan_.tile.lower - around, plan_.tile.upper + around}, k), layout_, plane(k));
  }

  void load_halo(int axis, int k, const PlaneLayout& layout, Cells to) const {
    for (const int first : {plan_.tile.lower[axis] - depth, plan_.tile.upper[axis]}) {
      Box box = on_plane(plan_.tile, k);
      box.lower[axis] = first;
      box.upper[axis] = first + depth;
      load(box, layout, to);
    }
  }

  void sweep_x(int k) const {
    if constexpr (!Plan::corners && depth > 0) {
      const Box tile = plan_.tile;
      for (int j = tile.lower[1]; j < tile.upper[1]; ++j) {
        const Cells from = plane(k) + layout_.place({tile.lower[0], j, k});
        const Cells to = rows_ + wide_.place({tile.lower[0], j, k});
        const int length = tile.extent()[0];
        MESHPACK_VECTORIZE
        for (int i = 0; i < length; ++i) to.set(i, from[i]);
      }
      load_halo(0, k, wide_, rows_);
    }
    sweep_sideways<0>(k, wide_, Plan::corners ? plane(k) : rows_);
  }

  void sweep_y(int k) const {
    if (!Plan::corners) load_halo(1, k, layout_, plane(k));
    sweep_sideways<1>(k, layout_, plane(k));
  }

  template <int Normal>
  void sweep_sideways(int k, const PlaneLayout& layout, Cells cells) const {
    const int step = Normal == 0 ? 1 : layout.pitch;
    const Box faces = on_plane(plan_.faces(Normal), k);
    Surroundings around = surroundings(k, upper_ + -step);
    for (int n = 0; n < 2 * depth; ++n) around.line[n] = cells + (n - depth) * step;
    if constexpr (Plan::reconstructs)
      find_face_values<tells_axes_apart ? Normal : 0>(
          sweep_, {layout, block_, {faces.lower - 1 * Axis{Normal}, faces.upper}}, around, lower_,
          upper_);
    find_fluxes<Normal>({layout, block_, faces}, around);
  }

  void sweep_z(int k) {
    const PlaneRun run(layout_, block_, on_plane(plan_.cells, k));
    Surroundings around = surroundings(k, z_left_);
    for (int n = 0; n < 2 * depth; ++n) around.line[n] = plane(k + n - depth);
    if constexpr (Plan::reconstructs)
      find_face_values<tells_axes_apart ? 2 : 0>(sweep_, run, around, lower_, upper_);
    if (plan_.has_z_flux(k)) find_fluxes<2>(run, around);
    std::swap(z_left_, upper_);
  }

  Surroundings surroundings(int k, Cells left) const {
    const Index3& active = plan_.active;
    return {{},
            {plane(k - active[2]), plane(k), plane(k + active[2])},
            {active[0], active[1] * layout_.pitch, 0},
            left,
            lower_,
            inputs_};
  }

  /// One copy of it serves all axes, unless the sweep tells them apart.
  template <int Normal>
  [[gnu::noinline]] MESHPACK_FLATTEN static void find_face_values(const Sweep& __restrict sweep,
                                                                  const PlaneRun run,
                                                                  const Surroundings around,
                                                                  Cells lower, Cells upper) {
    const auto find = [&](int n, const Cell& place, const auto&... metric) {
      Cached cells[2 * depth - 1];
      MESHPACK_UNROLL
      for (int cell = 0; cell < 2 * depth - 1; ++cell) cells[cell] = around.line[cell + 1][n];
      const FaceValues<Cached> own = sweep.face_values(Normal, cells, place, metric...);
      lower.set(n, own.lower);
      upper.set(n, own.upper);
    };
    using RowMetric = TabulatedMetric<TablesOfRow<Sweep::form.columns>>;
    if constexpr (Sweep::form.weighs_cells && Normal < 2) {  // a row's weights need no gather
      for (Index3 first = run.box.lower; first[1] < run.box.upper[1]; ++first[1]) {
        const int start = run.layout.place(first);
        const int length = run.box.extent()[0];
        const RowMetric metric(sweep.out(), {run.block, first});
        MESHPACK_VECTORIZE
        for (int i = 0; i < length; ++i) find(start + i, Cell{run.block, first} + i * x1, metric);
      }
    } else if constexpr (Sweep::form.weighs_cells) {
      const RowMetric metric(sweep.out(), {run.block, run.box.lower});
      MESHPACK_VECTORIZE
      for (int n = run.first; n < run.end; ++n) find(n, run.cell(n), metric);
    } else {
      MESHPACK_VECTORIZE
      for (int n = run.first; n < run.end; ++n) find(n, run.cell(n));
    }
  }

  template <int Normal>
  void find_fluxes(const PlaneRun& run, const Surroundings& around) const {
    const Fluxes fluxes = here_.flux[Normal];
    if constexpr (Plan::reads_faces) load_inputs(Normal, run);
    flux_loop<Normal>(sweep_, run, around, fluxes);
    if (sweep_.out().geometry(block_).finer_faces == 0) return;
    for (const int face : {plan_.tile.lower[Normal], plan_.tile.upper[Normal]}) {
      Box sheet = run.box;
      sheet.lower[Normal] = face;
      sheet.upper[Normal] = face + 1;
      sheet = intersection(sheet, run.box);
      if (!meets_finer(sweep_.out(), {block_, sheet.lower}, Normal)) continue;
      for (int n = 0; n < sheet.size(); ++n) {
        const int place = run.layout.place(sheet[n]);
        fluxes.set(place, sweep_.corrected({block_, sheet[n]}, Normal, fluxes[place]));
      }
    }
  }

  void load_inputs(int axis, const PlaneRun& run) const {
    for_each_part(run.box, [&](const Box& part) {
      const Real* const from = sweep_.face_input({block_, part.lower}, axis);
      Real* const to = inputs_ + run.layout.place(part.lower);
      along_lines(part, [=, pitch = run.layout.pitch, stride = sweep_.face_strides()[1]](
                            int i, int j) { to[j * pitch + i] = from[j * stride + i]; });
    });
  }

  template <int Normal>
  [[gnu::noinline]] MESHPACK_FLATTEN static void flux_loop(const Sweep& __restrict sweep,
                                                           const PlaneRun run,
                                                           const Surroundings around,
                                                           Fluxes fluxes) {
    const auto find = [&](int n, const Cell& cell) {
      FaceValues<Cached> sides{};
      if constexpr (Plan::reconstructs) sides = {around.left[n], around.right[n]};
      const auto line = [&](int m) { return around.line[depth + m][n]; };
      const auto beside = [&](int m, int along = 0, int step = 0) {
        const Index3 offset =
            m * Axis{Normal} + (along != Normal ? step : 0) * static_cast<Axis>(along);
        return around.planes[1 + offset[2]][n + dot(offset, around.steps)];
      };
      fluxes.set(n, sweep.flux(Normal, cell, sides, Plan::reads_faces ? around.inputs[n] : 0, line,
                               beside));
    };
    if constexpr (depth > 0) {
      MESHPACK_VECTORIZE
      for (int n = run.first; n < run.end; ++n) find(n, run.cell(n));
    } else {  // it reads packs, which vectorises along rows only
      for (int j = run.box.lower[1]; j < run.box.upper[1]; ++j) {
        const int origin = run.layout.place({0, j, 0});
        const int end = run.box.upper[0];
        MESHPACK_VECTORIZE
        for (int i = run.box.lower[0]; i < end; ++i)
          find(origin + i, {run.block, {i, j, run.box.lower[2]}});
      }
    }
  }

  void update(int k) {
    const Box tile = on_plane(plan_.tile, k);
    const int first = layout_.place(tile.lower);
    const Fluxes x = below_.flux[0] + wide_.place(tile.lower);
    const Fluxes y = below_.flux[1] + first;
    peak_ = max(peak_, update_rows(sweep_, block_, tile,
                                   {x, x + plan_.active[0], y, y + plan_.active[1] * layout_.pitch,
                                    below_.flux[2] + first, here_.flux[2] + first},
                                   {wide_.pitch, layout_.pitch, layout_.pitch}));
  }

  [[gnu::noinline]] MESHPACK_FLATTEN static Peak update_rows(const Sweep& __restrict sweep,
                                                             int block, const Box tile,
                                                             const Vec<6, Fluxes> sides,
                                                             const Index3 pitches) {
    Peak peak = 0;
    const int length = tile.extent()[0];
    for (int j = 0; j < tile.extent()[1]; ++j) {
      const Cell first{block, tile.lower + j * x2};
      const auto flux = [&](int i, int axis, int side) {
        return sides[2 * axis + side][j * pitches[axis] + i];
      };
      if constexpr (requires { sweep.update_row(first, length, flux); }) {
        peak = max(peak, sweep.update_row(first, length, flux));
      } else {
        MESHPACK_VECTORIZE
        for (int i = 0; i < length; ++i) {
          peak = max(peak, sweep.update(first + i * x1,
                                        [&](int axis, int side) { return flux(i, axis, side); }));
        }
      }
    }
    return peak;
  }

  [[gnu::noinline]] MESHPACK_FLATTEN static void find_cell_field(const Sweep& __restrict sweep,
                                                                 const PlaneRun run, Cells cells,
                                                                 Plane<Vec<3>> field) {
    MESHPACK_VECTORIZE
    for (int n = run.first; n < run.end; ++n) field.set(n, sweep.cell_field(cells[n], run.cell(n)));
  }

  template <int Along>
  [[gnu::noinline]] MESHPACK_FLATTEN void set_edges(int k) const {
    const Box edges = plan_.edges(Along);
    if (k < edges.lower[2] || k >= edges.upper[2]) return;
    const Layer layers[2] = {below_, here_};
    const Index3 steps{plan_.active[0], plan_.active[1] * layout_.pitch, 0};
    const int length = edges.extent()[0];
    const auto set_rows = [&](const Index3 active) {
      for (int j = edges.lower[1]; j < edges.upper[1]; ++j) {
        const Cell first{block_, {edges.lower[0], j, k}};
        const int start = layout_.place(first.index);
        Real* const row = sweep_.edges(first) + Along * sweep_.edge_stride();
        MESHPACK_VECTORIZE
        for (int i = 0; i < length; ++i) {
          row[i] = sweep_.edge_value(
              Along, active,
              [&](int axis, const Index3& offset, int n) {
                return layers[1 + offset[2]]
                    .flux[axis]
                    .values[Sweep::induction(n) * plane_capacity + start + i + dot(offset, steps)];
              },
              [&](int along, const Index3& offset) {
                return layers[1 + offset[2]]
                    .field.values[along * plane_capacity + start + i + dot(offset, steps)];
              });
        }
      }
    };
    // The loop vectorises only if the compiler knows which axes are active.
    if (plan_.active[(Along + 1) % 3] != 0 && plan_.active[(Along + 2) % 3] != 0)
      set_rows({1, 1, 1});
    else
      set_rows(plan_.active);
  }

  const Sweep& sweep_;
  Plan plan_;
  int block_;
  PlaneLayout layout_;
  PlaneLayout wide_;  // of the fluxes along x1
  Cells ring_[window];
  Cells rows_;
  Cells lower_;
  Cells upper_;
  Cells z_left_;
  Real* inputs_;
  Layer here_;
  Layer below_;
  Peak peak_ = 0;
};

template <class Sweep>
void march_on_host(const Stream& stream, const std::string& label, const Sweep& sweep,
                   const BlockList& blocks) {
  using Part = typename SweepWork<Sweep>::Part;
  // The tiles depend on the block's shape alone, and so do the bits, whatever the compiler fuses.
  const BlockShape& shape = sweep.out().shape();
  const SweepWork<Sweep> work{
      sweep, blocks, BoxPieces::tiles(shape.interior(), HostMarch<Part>::tile_extent(shape))};
  constexpr std::size_t bytes = HostMarch<Part>::scratch_values * sizeof(Real);
  // A core's speed wavers, so a thread that has finished its own tiles takes over others'.
  Kokkos::TeamPolicy<ExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>> policy(stream.space(),
                                                                               work.teams(), 1);
  policy.set_chunk_size(1);
  policy.set_scratch_size(1, Kokkos::PerTeam(bytes + 64));
  Kokkos::parallel_for(label, policy, [&](const Team& team) {
    auto* const scratch = static_cast<Real*>(team.team_scratch(1).get_shmem_aligned(bytes, 64));
    work.run(team.league_rank(), [&](const Part& part, int block, const Box& tile) {
      HostMarch<Part>(part, block, tile, scratch).run();
    });
  });
}

}  // namespace meshpack::detail
