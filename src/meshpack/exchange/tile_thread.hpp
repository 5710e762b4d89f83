#pragma once

#include <meshpack/exchange/staged_tables.hpp>
#include <meshpack/exchange/sweep.hpp>
#include <meshpack/exchange/tile_shape.hpp>

// A sweep on a GPU. A team marches a tile along x3. Each thread has a column, whose stencil stays
// in its registers, and a face along x1 and one along x2. One plane's cached cells and fluxes meet
// in team scratch; a sweep that reads beside its lines keeps three planes of cells there.

namespace meshpack::detail {

/// One thread's part in the march.
template <class Sweep, int Width, int Height>
class TileThread {
  using Plan = MarchPlan<Sweep>;
  using Cached = typename Sweep::Cached;
  using Flux = typename Sweep::Flux;
  using Cursor = decltype(std::declval<const Sweep&>().locate(Cell{}));
  using Loaded = decltype(std::declval<const Sweep&>().load(Cursor{}));

  static constexpr int depth = Plan::depth;
  static constexpr int halo = Plan::halo;
  static constexpr int overlap = Plan::overlap;
  static constexpr int window = Plan::behind + 1 + Plan::ahead;
  static constexpr int inductions = [] {
    if constexpr (overlap > 0)
      return Sweep::inductions;
    else
      return 1;
  }();
  /// Whether a cell's face values along x1 and x2 are found once, at the price of a barrier, or
  /// once for each of its faces.
  static constexpr bool shares =
      Plan::reconstructs && (depth > 2 || (depth > 1 && overlap > 0) || Sweep::form.weighs_cells);

  // The arrays in scratch, by their cells or faces in a plane.
  static constexpr int pitch = Width + 2 * halo;
  static constexpr int plane_size = pitch * (Height + 2 * halo);
  static constexpr int columns = (Width + 2 * overlap) * (Height + 2 * overlap);
  static constexpr int x_faces = (Width + 1) * (Height + 2 * overlap);
  static constexpr int y_faces = (Width + 2 * overlap) * (Height + 1);
  static constexpr int planes = depth == 0 ? 0 : Plan::reads_beside ? 3 : 1;
  static constexpr int cell_values = planes * Cached::size * plane_size;
  static constexpr int flux_values = Flux::size * (x_faces + y_faces);
  /// What edges read of the columns takes the cells' place if nothing reads those any more.
  static constexpr int edge_values = overlap * (inductions + 3) * columns;
  static constexpr bool reuses_cells =
      overlap > 0 && shares&& planes == 1 && edge_values <= cell_values &&
      sizeof(Real) * (cell_values + flux_values + edge_values) > scratch_limit;
  static constexpr int plane_values = cell_values + flux_values + (reuses_cells ? 0 : edge_values);
  /// The tables follow, if there is room.
  using Tables = StagedTables<Sweep::form.columns, Width, Height>;
  static constexpr bool stages_tables =
      Tables::size() > 0 && sizeof(Real) * (plane_values + Tables::size()) <= scratch_limit;

 public:
  /// A thread for each column and face, with or without an overlap on the upper sides.
  static constexpr int threads_for(int upper_overlap) {
    const int across = overlap + upper_overlap * overlap;
    const int tasks = max(
        (Width + across) * (Height + across),
        max((Width + 1 + shares) * (Height + across), (Width + across) * (Height + 1 + shares)));
    return 32 * divide_up(tasks, 32);
  }
  static constexpr int threads = threads_for(1);
  static constexpr int fewest_threads = threads_for(0);
  static constexpr std::size_t scratch_bytes =
      sizeof(Real) * (plane_values + (stages_tables ? Tables::size() : 0));
  static constexpr TileShape shape =
      tile_shape(Width, Height, threads, scratch_bytes,
                 Width == 16 ? Sweep::form.registers : Sweep::form.narrow_registers);

  /// The order of the work. `each(f)` calls `f(thread)`; a test steps a whole team through it.
  template <class Each, class Barrier>
  MESHPACK_INLINE static void march(const Plan& plan, const Each& each, const Barrier& barrier) {
    if (stages_tables) barrier();
    for (int k = plan.first_step();; ++k) {
      each([k](TileThread& thread) { thread.load(k); });  // the loads fly while the team gathers
      if (Plan::reads_beside || plan.has_side_fluxes(k - 1)) barrier();
      if (overlap > 0 && plan.has_side_fluxes(k - 1)) {
        each([k](TileThread& thread) { thread.set_edges(k - 1); });
        if (reuses_cells) barrier();
      }
      each([k](TileThread& thread) { thread.advance_column(k); });
      if (k == plan.last_step()) return;
      if (k < plan.cells.lower[2]) continue;
      each([k](TileThread& thread) { thread.load_side_inputs(k); });
      barrier();
      MESHPACK_UNROLL
      for (int axis = 0; axis < 2; ++axis) {
        if constexpr (shares) {
          each([k, axis](TileThread& thread) { thread.share_face_values(axis, k); });
          barrier();
        }
        if (overlap > 0 && axis == 1) each([k](TileThread& thread) { thread.share_column(k); });
        each([k, axis](TileThread& thread) { thread.find_side_flux(axis, k); });
      }
    }
  }

  MESHPACK_INLINE TileThread(const Sweep& sweep, const Plan& plan, int block, int rank,
                             int team_size, Real* scratch)
      : sweep_(sweep),
        plan_(plan),
        scratch_(scratch),
        block_(block),
        column_(deal(rank, plan.cells)) {
    const BlockGeometry& geometry = sweep.out().geometry(block);
    const Index3 extent = plan.tile.extent();
    if (column_ && min(column_.i(), column_.j()) >= 0) {
      column_.raise(Spot::past_overlap);
      if (column_.i() < extent[0]) column_.raise(Spot::within(0));
      if (column_.j() < extent[1]) column_.raise(Spot::within(1));
      if (geometry.meets_finer(2, false) || geometry.meets_finer(2, true))
        column_.raise(Spot::at_interface);
    }
    MESHPACK_UNROLL
    for (int axis = 0; axis < 2; ++axis) {
      Box faces = plan.faces(axis);
      faces.lower[axis] -= shares * plan.active[axis];
      Spot& face = face_[axis];
      face = deal(rank, faces);
      const int index = axis == 0 ? face.i() : face.j();
      if (face && index >= 0) face.raise(Spot::past_overlap);
      if (face && index < extent[axis]) face.raise(Spot::within(axis));
      if (face && meets_finer(sweep.out(), cell(face, 0), axis)) face.raise(Spot::at_interface);
      // Nothing flows along an inactive axis.
      for (int n = rank; n < Flux::size * flux_size(axis) && plan.active[axis] == 0; n += team_size)
        scratch[cell_values + axis * Flux::size * x_faces + n] = 0;
    }
    MESHPACK_UNROLL
    for (int round = 0; round < halo_rounds; ++round)
      halo_[round] = halo_cell((round + 1) * team_size - 1 - rank);
    if constexpr (stages_tables) staged_metric().fill(sweep.out().shape(), rank, team_size);
  }

  MESHPACK_INLINE Peak peak() const { return peak_; }

 private:
  static constexpr int halo_cells = Plan::corners
                                        ? plane_size - (Width + overlap) * (Height + overlap)
                                        : 2 * halo * (Width + Height);
  static constexpr int halo_rounds = max(divide_up(halo_cells, fewest_threads), 1);

  /// A place in a plane, from the tile's corner, or none. With its flags it takes one register.
  class Spot {
   public:
    static constexpr int at_interface = 1 << 16;
    /// Whether it lies beyond the tile's lower overlap, and before its upper end along an axis.
    static constexpr int past_overlap = 1 << 17;
    MESHPACK_INLINE static constexpr int within(int axis) { return 1 << (18 + axis); }

    Spot() = default;
    MESHPACK_INLINE Spot(int i, int j) : code_((j + bias) * 256 + i + bias) {}

    MESHPACK_INLINE explicit operator bool() const { return code_ != 0; }
    MESHPACK_INLINE int i() const { return (code_ & 255) - bias; }
    MESHPACK_INLINE int j() const { return (code_ >> 8 & 255) - bias; }
    MESHPACK_INLINE void raise(int flag) { code_ |= flag; }
    MESHPACK_INLINE bool is(int flag) const { return (code_ & flag) == flag; }

   private:
    static constexpr int bias = 16;
    int code_ = 0;
  };

  /// Threads take whole rows of the tile first, which keeps a warp's reads in one run and gives a
  /// thread the faces of its own column. The last ones take what lies beside those rows.
  MESHPACK_INLINE Spot deal(int rank, const Box& box) const {
    const Index3 lower = box.lower - plan_.tile.lower;
    const Index3 upper = box.upper - plan_.tile.lower;
    const int rows = upper[1] - lower[1];
    int i = rank % Width;
    int row = rank / Width;
    if (row >= rows) {
      row = rank - Width * rows;
      i = upper[0] > Width ? Width : -1;
      if (row >= rows && i == Width) {
        row -= rows;
        i = -1;
      }
    }
    if (row >= rows || i < lower[0] || i >= upper[0]) return {};
    return {i, row < upper[1] ? row : -1};
  }

  /// Halo cell number `n` is beside a row of the columns, or in a row before or after them.
  MESHPACK_INLINE Spot halo_cell(int n) const {
    const Index3 lower = plan_.cells.lower - plan_.tile.lower;
    const Index3 upper = plan_.cells.upper - plan_.tile.lower;
    const Index3 count = upper - lower;
    const Index3 reach = halo * plan_.active;
    const Index3 all = plan_.tile.extent() + 2 * reach;
    const auto around = [&](int axis, int layer) {
      return layer - reach[axis] + (layer - reach[axis] < lower[axis] ? 0 : count[axis]);
    };
    const int per_row = all[0] - count[0];
    if (n < per_row * count[1]) return {around(0, n % per_row), lower[1] + n / per_row};
    n -= per_row * count[1];
    const int length = Plan::corners ? all[0] : count[0];
    if (n >= length * (all[1] - count[1])) return {};
    return {n % length - (Plan::corners ? reach[0] : 0), around(1, n / length)};
  }

  MESHPACK_INLINE Cell cell(const Spot& spot, int k) const {
    return {block_, {plan_.tile.lower[0] + spot.i(), plan_.tile.lower[1] + spot.j(), k}};
  }
  MESHPACK_INLINE Real* cached(const Spot& spot, int k) const {
    const int plane = planes == 3 ? (k + 24) % 3 : 0;
    return scratch_ + plane * Cached::size * plane_size + (spot.j() + halo) * pitch + spot.i() +
           halo;
  }
  MESHPACK_INLINE static constexpr int flux_size(int axis) { return axis == 0 ? x_faces : y_faces; }
  MESHPACK_INLINE static constexpr int flux_pitch(int axis) {
    return Width + (axis == 0 ? 1 : 2 * overlap);
  }
  MESHPACK_INLINE Real* fluxes(int axis, const Spot& spot) const {
    return scratch_ + cell_values + axis * Flux::size * x_faces +
           (spot.j() + overlap * (1 - axis)) * flux_pitch(axis) + spot.i() + overlap * axis;
  }
  MESHPACK_INLINE static constexpr int next_face(int axis) { return axis == 0 ? 1 : flux_pitch(1); }
  MESHPACK_INLINE Real* for_edges(int array) const {
    return scratch_ + (reuses_cells ? 0 : cell_values + flux_values) + array * columns +
           (column_.j() + overlap) * (Width + 2 * overlap) + column_.i() + overlap;
  }

  MESHPACK_INLINE TabulatedMetric<Tables> staged_metric() const {
    return {sweep_.out().geometry(block_), plan_.tile, scratch_ + plane_values};
  }
  MESHPACK_INLINE FaceValues<Cached> face_values(int axis, const Cached* cells,
                                                 const Cell& cell) const {
    if constexpr (stages_tables) {
      return sweep_.face_values(axis, cells, cell, staged_metric());
    } else {
      return sweep_.face_values(axis, cells, cell);
    }
  }
  template <class Fluxes>
  MESHPACK_INLINE Peak update(const Cell& cell, const Fluxes& fluxes) const {
    if constexpr (stages_tables) {
      return sweep_.update(cell, fluxes, staged_metric());
    } else {
      return sweep_.update(cell, fluxes);
    }
  }

  /// The plane that goes into scratch at a step, and whether its halo does.
  MESHPACK_INLINE static int stored(int k) { return k + Plan::reads_beside; }
  MESHPACK_INLINE bool stores_halo(int k) const {
    const int more = Plan::reads_beside * plan_.active[2];
    return depth > 0 && plan_.cells.lower[2] - more <= stored(k) &&
           stored(k) < plan_.cells.upper[2] + more;
  }
  /// The plane that a column loads. To load the last one again is cheaper than to ask each time.
  MESHPACK_INLINE int newest(int k) const { return min(k + Plan::ahead, plan_.last_plane()); }

  /// Whether a cursor that has come up from the plane below may have left its region.
  MESHPACK_INLINE bool starts_region(int plane) const {
    const Box interior = sweep_.out().shape().interior();
    return plane == interior.lower[2] || plane == interior.upper[2];
  }

  MESHPACK_INLINE Loaded follow(Cursor& cursor, const Cell& cell, bool afresh) const {
    if (afresh || starts_region(cell.index[2])) cursor = sweep_.locate(cell);
    const Loaded loaded = sweep_.load(cursor);
    cursor = cursor + sweep_.out().strides()[2];
    if (overlap == 0)
      sweep_.prefetch(cursor);  // a step with edges is long enough to hide its loads
    return loaded;
  }

  /// The same for what a sweep reads on the faces along an axis.
  MESHPACK_INLINE void load_input(int axis, [[maybe_unused]] const Spot& spot,
                                  [[maybe_unused]] int k, [[maybe_unused]] bool wanted) {
    inputs_[axis] = 0;
    if constexpr (Plan::reads_faces) {
      if (!wanted) return;
      const Real*& cursor = input_cursor_[axis];
      if (k <= plan_.tile.lower[2] || starts_region(k))
        cursor = sweep_.face_input(cell(spot, k), axis);
      inputs_[axis] = read_only(cursor);
      cursor += sweep_.face_strides()[2];
      prefetch(cursor);
    }
  }

  MESHPACK_INLINE bool updates(int k) const {
    return column_.is(Spot::within(0) | Spot::within(1)) && plan_.updates(k);
  }

  MESHPACK_INLINE void load(int k) {
    loaded_ = {};
    if (column_)
      loaded_ = follow(cursor_, cell(column_, newest(k)),
                       k == plan_.first_step() || k + Plan::ahead > plan_.last_plane());
    MESHPACK_UNROLL
    for (int round = 0; round < halo_rounds; ++round) {
      halo_loaded_[round] = {};
      if (halo_[round] && stores_halo(k))
        halo_loaded_[round] =
            follow(halo_cursor_[round], cell(halo_[round], stored(k)), !stores_halo(k - 1));
    }
    load_input(2, column_, k, column_ && plan_.has_z_flux(k));
    if (updates(k - 1)) sweep_.expect(cell(column_, k - 1));
  }

  MESHPACK_INLINE void load_side_inputs(int k) {
    MESHPACK_UNROLL
    for (int axis = 0; axis < 2; ++axis)
      load_input(axis, face_[axis], k, face_[axis].is(Spot::past_overlap));
  }

  /// Caches what was loaded, finds the flux below plane k, and finishes the cell under that.
  MESHPACK_INLINE void advance_column(int k) {
    MESHPACK_UNROLL
    for (int round = 0; round < halo_rounds; ++round) {
      if (halo_[round] && stores_halo(k)) {
        store_state(cached(halo_[round], stored(k)), plane_size,
                    sweep_.cache(halo_loaded_[round], cell(halo_[round], stored(k))));
      }
    }
    if (!column_) return;
    const Cell here = cell(column_, k);
    if constexpr (depth > 0) {
      MESHPACK_UNROLL
      for (int n = 0; n + 1 < window; ++n) line_[n] = line_[n + 1];
      // What is in scratch need not stay in registers.
      MESHPACK_UNROLL
      for (int n = -1; n < Plan::reads_beside; ++n) {
        if (Plan::behind > 0 && !reuses_cells)
          line_[max(Plan::behind + n, 0)] = load_state<Cached>(cached(column_, k + n), plane_size);
      }
      line_[window - 1] = sweep_.cache(loaded_, cell(column_, newest(k)));
      store_state(cached(column_, stored(k)), plane_size, line_[Plan::behind + Plan::reads_beside]);
    }

    const Flux below = z_flux_;
    if (plan_.has_z_values(k)) {
      FaceValues<Cached> sides{z_left_, {}};
      if constexpr (Plan::reconstructs) {
        const FaceValues<Cached> own = face_values(2, line_ + (Plan::behind + 1 - depth), here);
        sides.upper = own.lower;
        z_left_ = own.upper;
      }
      if (plan_.has_z_flux(k))
        z_flux_ = flux(2, column_, k, sides, [&](int n) { return line_[Plan::behind + n]; });
    }
    if (updates(k - 1)) {
      peak_ = max(peak_, update(here - x3, [&](int axis, int side) {
                    if (axis == 2) return side == 0 ? below : z_flux_;
                    return load_state<Flux>(fluxes(axis, column_) + side * next_face(axis),
                                            flux_size(axis));
                  }));
    }
  }

  template <class Line>
  MESHPACK_INLINE Flux flux(int axis, const Spot& spot, int k, const FaceValues<Cached>& sides,
                            const Line& line) const {
    const Flux own = sweep_.flux(
        axis, cell(spot, k), sides, inputs_[axis], line, [&](int n, int along = 0, int step = 0) {
          const Index3 offset =
              n * static_cast<Axis>(axis) +
              (along != axis ? step * plan_.active[along] : 0) * static_cast<Axis>(along);
          return load_state<Cached>(cached(spot, k + offset[2]) + offset[1] * pitch + offset[0],
                                    plane_size);
        });
    return spot.is(Spot::at_interface) ? sweep_.corrected(cell(spot, k), axis, own) : own;
  }

  /// The cell that is `n` on from a spot along x1 or x2.
  MESHPACK_INLINE Cached along(int axis, const Spot& spot, int k, int n) const {
    return load_state<Cached>(cached(spot, k) + n * (axis == 0 ? 1 : pitch), plane_size);
  }

  MESHPACK_INLINE FaceValues<Cached> face_values(int axis, const Spot& spot, int k,
                                                 int shift) const {
    Cached cells[2 * depth - 1];
    MESHPACK_UNROLL
    for (int n = 0; n < 2 * depth - 1; ++n) cells[n] = along(axis, spot, k, shift + n + 1 - depth);
    return face_values(axis, cells, cell(spot, k) + shift * static_cast<Axis>(axis));
  }

  /// A cell keeps its lower values, and leaves the upper ones where that face's flux will go.
  MESHPACK_INLINE void share_face_values(int axis, int k) {
    const Spot& spot = face_[axis];
    lower_ = {};
    if (!spot) return;
    const FaceValues<Cached> own = face_values(axis, spot, k, 0);
    lower_ = own.lower;
    if (spot.is(Spot::within(axis)))
      store_state(fluxes(axis, spot) + next_face(axis), flux_size(axis), own.upper);
  }

  MESHPACK_INLINE void find_side_flux(int axis, int k) const {
    const Spot& spot = face_[axis];
    if (!spot.is(Spot::past_overlap)) return;
    FaceValues<Cached> sides{};
    if constexpr (shares) {
      sides = {load_state<Cached>(fluxes(axis, spot), flux_size(axis)), lower_};
    } else if constexpr (Plan::reconstructs) {
      sides = {face_values(axis, spot, k, -1).upper, face_values(axis, spot, k, 0).lower};
    }
    store_state(fluxes(axis, spot), flux_size(axis),
                flux(axis, spot, k, sides, [&](int n) { return along(axis, spot, k, n); }));
  }

  /// Leaves what the edges around this thread's column read of it.
  MESHPACK_INLINE void share_column([[maybe_unused]] int k) const {
    if constexpr (overlap > 0) {
      if (!column_) return;
      const Cached own = reuses_cells ? line_[Plan::behind] : along(0, column_, k, 0);
      MESHPACK_UNROLL
      for (int n = 0; n < inductions; ++n) *for_edges(n) = z_flux_[Sweep::induction(n)];
      store_state(for_edges(inductions), columns, sweep_.cell_field(own, cell(column_, k)));
    }
  }

  /// Sets the lower edges of this thread's cell on plane k, and keeps what the next plane's need.
  MESHPACK_INLINE void set_edges([[maybe_unused]] int k) {
    if constexpr (overlap > 0) {
      if (!column_.is(Spot::past_overlap)) return;
      const auto induction = [&](int axis, const Index3& offset, int n) {
        if (axis == 2) return for_edges(n)[offset[1] * (Width + 2) + offset[0]];
        if (offset[2] != 0) return below_induction_[axis][n];
        return fluxes(axis, column_)[Sweep::induction(n) * flux_size(axis) +
                                     offset[1] * flux_pitch(axis) + offset[0]];
      };
      const auto cell_field = [&](int along, const Index3& offset) {
        if (offset[2] != 0) return below_field_[along % 2][1 + offset[0] + offset[1]];
        return for_edges(inductions + along)[offset[1] * (Width + 2) + offset[0]];
      };
      if (k >= plan_.tile.lower[2]) {
        Real* const edges = sweep_.edges(cell(column_, k));
        MESHPACK_UNROLL
        for (int along = 0; along < 3; ++along) {
          const Real value = sweep_.edge_value(along, plan_.active, induction, cell_field);
          if (along == 2 ? k < plan_.tile.upper[2] : column_.is(Spot::within(along)))
            edges[along * sweep_.edge_stride()] = value;
        }
      }
      MESHPACK_UNROLL
      for (int axis = 0; axis < 2; ++axis) {
        MESHPACK_UNROLL
        for (int n = 0; n < inductions; ++n) below_induction_[axis][n] = induction(axis, {}, n);
        below_field_[axis] = {cell_field(axis, -1 * static_cast<Axis>(1 - axis)),
                              cell_field(axis, {})};
      }
    }
  }

  const Sweep& sweep_;
  const Plan& plan_;
  Real* scratch_;
  int block_;
  Spot column_;
  Spot face_[2];
  Spot halo_[halo_rounds];
  Cursor cursor_{};  // these are at the next plane to load
  Cursor halo_cursor_[halo_rounds] = {};
  const Real* input_cursor_[3] = {};
  Real inputs_[3] = {};

  Loaded loaded_{};
  Loaded halo_loaded_[halo_rounds] = {};
  Cached line_[window] = {};  // along x3, the newest last
  Cached z_left_{};
  Flux z_flux_{};
  Cached lower_{};
  Vec<inductions> below_induction_[2] = {};
  Vec<2> below_field_[2] = {};
  Peak peak_ = 0;
};

}  // namespace meshpack::detail
