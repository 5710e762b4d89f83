#pragma once

#include <meshpack/adapt/indicators.hpp>
#include <meshpack/field/fraction.hpp>
#include <meshpack/field/team_loop.hpp>

namespace meshpack::detail {

/// The bits of a block's verdict, which criteria and cells add to in any order.
inline constexpr int wants_refining = 1;
inline constexpr int resists_coarsening = 2;

/// One component of a field, as a criterion's quantity.
struct Component {
  using State = Vec<1>;
  MESHPACK_INLINE Real operator()(const State& value) const { return value[0]; }
};

/// The fraction of the passive scalar in a component.
struct ScalarFraction {
  using State = Vec<2>;  // the density and the scalar
  int component;
  MESHPACK_INLINE Real operator()(const State& u) const { return fraction_of(u[1], u[0]); }
};

struct TagArguments {
  NeighborhoodPack field;
  int first_component;
  Thresholds thresholds;
  Real time;
  int* verdicts;  ///< one for each block
};

/// A team finds the quantity once in each cell of a tile and beyond its faces, then judges the
/// cells from scratch.
template <class Quantity, class Indicator>
class TagKernel {
 public:
  static void launch(const Stream& stream, const Quantity& quantity, const Indicator& indicator,
                     const TagArguments& arguments) {
    const Pack& pack = arguments.field.pack();
    const auto tiles = BoxPieces::tiles(pack.shape().interior(), {edge, edge, depth});
    auto policy = teams<edge * edge, 4>(stream, pack.blocks() * tiles.size());
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes + 8));
    Kokkos::parallel_for("meshpack: tag blocks", policy,
                         TagKernel{quantity, indicator, arguments, tiles});
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int block = team.league_rank() / tiles.size();
    const Box tile = tiles[team.league_rank() % tiles.size()];
    const Cell corner{block, tile.lower};
    Real* const values =
        static_cast<Real*>(team.team_shmem().get_shmem(std::size_t{scratch_bytes})) +
        place({1, 1, 1});
    const Index3 halo = arguments.field.pack().shape().refinement() - Index3{1, 1, 1};
    const BlockGeometry geometry = arguments.field.pack().geometry(block);
    const Thresholds limits = arguments.thresholds;

    int verdict = 0;
    const auto judge = [&](const Index3& index, const Index3& reach) {
      Neighbors q{{values[place(index)], {}, {}},
                  geometry.center(tile.lower + index),
                  geometry.spacing,
                  arguments.time};
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const Index3 step = reach[axis] * static_cast<Axis>(axis);
        q.lower[axis] = values[place(index - step)];
        q.upper[axis] = values[place(index + step)];
      }
      const Real value = indicator(q);
      verdict |= (value > limits.refine ? wants_refining : 0) |
                 (value < limits.coarsen ? 0 : resists_coarsening);
    };
    if (!device_is_host && tile.size() == edge * edge * depth) {
      const int rank = team.team_rank();
      load_whole_tile(rank, corner, values);
      team.team_barrier();
      MESHPACK_UNROLL
      for (int k = 0; k < depth; ++k) judge({rank % edge, rank / edge, k}, {1, 1, 1});
    } else {
      load_any_tile(team, corner, tile.extent(), halo, values);
      team.team_barrier();
      for_each_index<Iterations::ordered>(team, {{}, tile.extent()},
                                          [&](const Index3& index) { judge(index, halo); });
    }

    if (geometry.level >= limits.max_level) verdict &= ~wants_refining;
    if (geometry.level > limits.max_level) verdict = 0;  // finer than this criterion cares for
    add_verdict(team, values - place({1, 1, 1}), verdict, arguments.verdicts + block);
  }

  Quantity quantity;
  Indicator indicator;
  TagArguments arguments;
  BoxPieces tiles;

 private:
  static constexpr int edge = 16;
  static constexpr int depth = 8;
  static constexpr std::size_t scratch_bytes = sizeof(Real) * (edge + 2) * (edge + 2) * (depth + 2);

  MESHPACK_INLINE static int place(const Index3& index) {
    return dot(index, {1, edge + 2, (edge + 2) * (edge + 2)});
  }

  MESHPACK_INLINE Real quantity_at(const Real* cell) const {
    const NeighborhoodPack& field = arguments.field;
    if constexpr (std::is_same_v<Quantity, ScalarFraction>) {
      return quantity({*cell, cell[quantity.component * field.component_stride()]});
    } else {
      return quantity(field.load<Quantity::State::size>(cell + arguments.first_component *
                                                                   field.component_stride()));
    }
  }

  /// Twelve cells to a thread with no branch, so that many loads are in flight at once.
  MESHPACK_INLINE void load_whole_tile(int rank, const Cell& corner, Real* values) const {
    const NeighborhoodPack& field = arguments.field;
    const Index3 column{rank % edge, rank / edge, 0};
    const int plane = rank / (2 * edge);
    const Index3 beyond[] = {column - 1 * x3,
                             column + depth * x3,
                             {rank % 2 == 0 ? -1 : edge, rank / 2 % edge, plane},
                             {rank % edge, rank / edge % 2 == 0 ? -1 : edge, plane}};
    const Real* const bottom = field.address(corner + column);
    MESHPACK_UNROLL
    for (int k = 0; k < depth; ++k)
      values[place(column + k * x3)] = quantity_at(bottom + k * field.pack().strides()[2]);
    MESHPACK_UNROLL
    for (int n = 0; n < 4; ++n)
      values[place(beyond[n])] = quantity_at(field.address(corner + beyond[n]));
  }

  MESHPACK_INLINE void load_any_tile(const Team& team, const Cell& corner, const Index3& extent,
                                     const Index3& halo, Real* values) const {
    const Index3 strides = arguments.field.pack().strides();
    prefetch_small_box(arguments.field.address(corner) +
                           arguments.first_component * arguments.field.component_stride(),
                       extent, strides, Quantity::State::size, arguments.field.component_stride());
    for (int part = 0; part < 7; ++part) {  // a sheet beyond each face, and the tile
      const Index3 normal = part == 6 ? Index3{} : 1 * static_cast<Axis>(part / 2);
      if (times(normal, halo) != normal) continue;
      const Index3 first = part % 2 == 0 ? -normal : times(normal, extent);
      const Real* const from = arguments.field.address(corner + first);
      Real* const to = values + place(first);
      for_each_index(team, {{}, extent - times(normal, extent) + normal}, [&](const Index3& index) {
        to[place(index)] = quantity_at(from + dot(index, strides));
      });
    }
  }

  /// The team agrees first, in a corner of scratch that no cell uses, so that one thread reports.
  MESHPACK_INLINE static void add_verdict(const Team& team, void* unused, int verdict,
                                          int* of_block) {
    int* const shared = static_cast<int*>(unused);
    if (team.team_rank() == 0) *shared = 0;
    team.team_barrier();
    if (verdict != 0) Kokkos::atomic_or(shared, verdict);
    team.team_barrier();
    if (team.team_rank() == 0) Kokkos::atomic_or(of_block, Kokkos::atomic_load(shared));
  }
};

}  // namespace meshpack::detail
