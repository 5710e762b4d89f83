#pragma once

#include <meshpack/adapt/indicators.hpp>
#include <meshpack/adapt/quantities.hpp>
#include <meshpack/adapt/verdict.hpp>

namespace meshpack::detail {

struct TagArguments {
  /// `witnesses` looks at one cell of each block in `families`, and `cells` at all of any block
  /// that this has not settled.
  enum class Pass { witnesses, cells } pass;
  Real time;
  Verdict* verdicts;       ///< one for each block
  const Verdict* earlier;  ///< the same, from the last tagging
  const int* families;     ///< the first block of each
  int family_count;
};

/// A criterion, ready for the device.
template <class Quantity, class Indicator>
struct Judge {
  Quantity quantity;
  Indicator indicator;
  Thresholds limits;
  TagArguments arguments;

  /// The indicator in a cell, given `value(offset)` of the quantity around it.
  template <class Value>
  MESHPACK_INLINE Real indicate(const BlockGeometry& geometry, const Index3& index,
                                const Index3& active, const Value& value) const {
    Neighbors q{{value(Index3{}), {}, {}},
                geometry.center(index),
                geometry.widths(index),
                arguments.time,
                active};
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Index3 step = active[axis] * static_cast<Axis>(axis);
      q.lower[axis] = value(-step);
      q.upper[axis] = value(step);
    }
    return indicator(q);
  }
};

/// A front stays near its cell for many steps. While it does, that one cell shows that its family
/// on the finest level stays as it is.
template <class Quantity, class Indicator>
struct AskWitnesses {
  Judge<Quantity, Indicator> judge;
  int siblings;

  MESHPACK_INLINE void operator()(std::int64_t n) const {
    const TagArguments& arguments = judge.arguments;
    const Pack& pack = judge.quantity.pack();
    const int first = arguments.families[n / siblings];
    const int block = first + static_cast<int>(n % siblings);
    if (arguments.earlier[block] == 0 || pack.geometry(block).level > judge.limits.max_level)
      return;
    const Cell cell{block, witness_in(arguments.earlier[block], pack.shape())};
    const Real value =
        judge.indicate(pack.geometry(block), cell.index,
                       pack.shape().refinement() - Index3{1, 1, 1}, [&](const Index3& step) {
                         return judge.quantity.at(judge.quantity.locate(cell + step), {});
                       });
    // A witness near the threshold is replaced, so no rounding can set it apart from a whole pass.
    if (!(value > judge.limits.coarsen + Kokkos::abs(judge.limits.coarsen) / 16)) return;
    constexpr Verdict stays = static_cast<Verdict>(Finding::family_stays) << finding_shift;
    for (int sibling = first; sibling < first + siblings; ++sibling) {
      Kokkos::atomic_max(arguments.verdicts + sibling,
                         sibling == block ? stays | arguments.earlier[block] : stays);
    }
  }
};

/// A team finds the quantity once in each cell of a tile and beyond its faces, then judges the
/// cells from scratch.
template <class Quantity, class Indicator, int Edge>
class JudgeCells {
 public:
  static void launch(const Stream& stream, const Judge<Quantity, Indicator>& judge) {
    const Pack& pack = judge.quantity.pack();
    const auto tiles = BoxPieces::tiles(pack.shape().interior(), {Edge, Edge, depth});
    auto policy = teams < Edge * Edge, Edge == 16 ? 4 : 1 > (stream, pack.blocks() * tiles.size());
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes + 8));
    Kokkos::parallel_for("meshpack: tag blocks", policy, JudgeCells{judge, tiles});
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int block = team.league_rank() / tiles.size();
    Verdict* const of_block = judge.arguments.verdicts + block;
    const BlockShape& shape = judge.quantity.pack().shape();
    const BlockGeometry geometry = judge.quantity.pack().geometry(block);
    const Thresholds limits = judge.limits;
    // Other tiles may be raising it, but never to this. An atomic load would serialise the team.
    const Verdict so_far = *static_cast<volatile Verdict*>(of_block);
    if (finding_in(so_far) == Finding::family_stays || geometry.level > limits.max_level) return;

    const Box tile = tiles[team.league_rank() % tiles.size()];
    const Cell corner{block, tile.lower};
    Real* const values =
        static_cast<Real*>(team.team_shmem().get_shmem(std::size_t{scratch_bytes})) +
        place({1, 1, 1});
    bool resists = false;
    Real largest = -Kokkos::Experimental::infinity_v<Real>;
    int witness = 0;  // among the cells of a whole tile
    const auto visit = [&](const Index3& index, const Index3& active) {
      const Real value =
          judge.indicate(geometry, tile.lower + index, active,
                         [&](const Index3& to) { return values[place(index + to)]; });
      resists |= !(value < limits.coarsen);
      witness = value > largest ? dot(index, {1, Edge, Edge * Edge}) : witness;
      largest = value > largest ? value : largest;
    };
    if (!device_is_host && tile.size() == Edge * Edge * depth) {
      const int rank = team.team_rank();
      load_whole_tile(rank, corner, values);
      team.team_barrier();
      MESHPACK_UNROLL
      for (int k = 0; k < depth; ++k) visit({rank % Edge, rank / Edge, k}, {1, 1, 1});
    } else {
      const Index3 active = shape.refinement() - Index3{1, 1, 1};
      load_any_tile(team, corner, tile.extent(), active, values);
      team.team_barrier();
      for_each_index<Iterations::ordered>(team, {{}, tile.extent()},
                                          [&](const Index3& index) { visit(index, active); });
    }

    const bool refines = largest > limits.refine && geometry.level < limits.max_level;
    const Verdict verdict =
        refines || resists
            ? verdict_of(refines ? Finding::wants_refining : Finding::resists_coarsening, largest,
                         tile.lower + Box{{}, {Edge, Edge, depth}}[witness], shape)
            : 0;
    report(team, values - place({1, 1, 1}), verdict, of_block);
  }

  Judge<Quantity, Indicator> judge;
  BoxPieces tiles;

 private:
  static constexpr int depth = 8;
  static constexpr std::size_t scratch_bytes = sizeof(Real) * (Edge + 2) * (Edge + 2) * (depth + 2);

  MESHPACK_INLINE static int place(const Index3& index) {
    return dot(index, {1, Edge + 2, (Edge + 2) * (Edge + 2)});
  }

  /// A dozen cells to a thread with no branch, so that many loads are in flight at once.
  MESHPACK_INLINE void load_whole_tile(int rank, const Cell& corner, Real* values) const {
    const Quantity& quantity = judge.quantity;
    const auto load = [&](const Index3& index) {
      values[place(index)] = quantity.at(quantity.locate(corner + index), {});
    };
    const Index3 column{rank % Edge, rank / Edge, 0};
    const auto bottom = quantity.locate(corner + column);
    MESHPACK_UNROLL
    for (int k = 0; k < depth; ++k) values[place(column + k * x3)] = quantity.at(bottom, k * x3);
    load(column - 1 * x3);
    load(column + depth * x3);
    MESHPACK_UNROLL
    for (int planes = 0; planes < depth; planes += Edge / 2) {
      const int plane = planes + rank / (2 * Edge);
      load({rank % 2 == 0 ? -1 : Edge, rank / 2 % Edge, plane});
      load({rank % Edge, rank / Edge % 2 == 0 ? -1 : Edge, plane});
    }
  }

  MESHPACK_INLINE void load_any_tile(const Team& team, const Cell& corner, const Index3& extent,
                                     const Index3& active, Real* values) const {
    judge.quantity.prefetch(corner, extent);
    for (int part = 0; part < 7; ++part) {  // a sheet beyond each face, and the tile
      const Index3 normal = part == 6 ? Index3{} : 1 * static_cast<Axis>(part / 2);
      if (times(normal, active) != normal) continue;
      const Index3 first = part % 2 == 0 ? -normal : times(normal, extent);
      const auto from = judge.quantity.locate(corner + first);
      Real* const to = values + place(first);
      for_each_index(team, {{}, extent - times(normal, extent) + normal}, [&](const Index3& index) {
        to[place(index)] = judge.quantity.at(from, index);
      });
    }
  }

  /// The team agrees first, in a corner of scratch that no cell uses, so that one thread reports.
  MESHPACK_INLINE static void report(const Team& team, void* unused, Verdict verdict,
                                     Verdict* of_block) {
    auto* const shared = static_cast<Verdict*>(unused);
    if (team.team_rank() == 0) *shared = 0;
    team.team_barrier();
    if (verdict != 0) Kokkos::atomic_max(shared, verdict);
    team.team_barrier();
    if (team.team_rank() == 0 && *shared != 0) Kokkos::atomic_max(of_block, *shared);
  }
};

template <class Quantity, class Indicator>
void queue_tagging(const Stream& stream, const Judge<Quantity, Indicator>& judge) {
  const BlockShape& shape = judge.quantity.pack().shape();
  if (judge.arguments.pass == TagArguments::Pass::witnesses) {
    const int siblings = Box{{}, shape.refinement()}.size();
    return launch(stream, "meshpack: ask witnesses",
                  std::int64_t{judge.arguments.family_count} * siblings,
                  AskWitnesses<Quantity, Indicator>{judge, siblings});
  }
  if constexpr (!device_is_host) {
    if (shape.cells[0] <= 8) return JudgeCells<Quantity, Indicator, 8>::launch(stream, judge);
  }
  JudgeCells<Quantity, Indicator, 16>::launch(stream, judge);
}

}  // namespace meshpack::detail
