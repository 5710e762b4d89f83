#pragma once

#include <climits>
#include <cstdint>
#include <functional>
#include <type_traits>

#include <meshpack/exchange/level_operators.hpp>
#include <meshpack/exec/fast_math.hpp>
#include <meshpack/field/team_loop.hpp>

namespace meshpack {

/// What an indicator sees of one cell: a quantity there and in the six neighbours, and the place.
struct Neighbors : Cross<Real> {
  Vec<3> position;
  Vec<3> spacing;
  Real time;
};

/// The largest halved central difference along an axis, over the magnitude of the value.
struct FirstDerivative {
  MESHPACK_INLINE Real operator()(const Neighbors& q) const {
    Real largest = 0;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      largest = max(largest, ::fabs(q.upper[axis] - q.lower[axis]));
    return Real(0.5) * fast_divide(largest, ::fabs(q.center) + tiny);
  }

  static constexpr Real tiny = 1e-20;
};

/// How far the value is from the mean of its two neighbours along an axis, relative to both.
struct SecondDerivative {
  MESHPACK_INLINE Real operator()(const Neighbors& q) const {
    Real largest = 0;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Real mean = Real(0.5) * (q.upper[axis] + q.lower[axis]);
      largest = max(largest, fast_divide(::fabs(mean - q.center),
                                         ::fabs(mean) + ::fabs(q.center) + FirstDerivative::tiny));
    }
    return largest;
  }
};

/// A block wishes to refine if an indicator exceeds `refine` in any cell and its level is below
/// `max_level`; to coarsen if the indicator is under `coarsen` in every cell.
struct Thresholds {
  Real refine = 0.5;
  Real coarsen = 0.05;
  int max_level = INT_MAX;
};

namespace detail {

/// The bits of a block's verdict, which criteria and cells add to in any order.
inline constexpr int wants_refining = 1;
inline constexpr int resists_coarsening = 2;

/// One component of a field, as a criterion's quantity.
struct Component {
  using State = Vec<1>;
  MESHPACK_INLINE Real operator()(const State& value) const { return value[0]; }
};

struct TagArguments {
  NeighborhoodPack field;
  int first_component;
  Thresholds thresholds;
  Real time;
  int* verdicts;  ///< one for each block
};

/// A team finds the quantity once in each cell of a tile and its halo, then judges from scratch.
template <class Quantity, class Indicator>
struct TagKernel {
  static constexpr int threads = 256;
  static constexpr int most_cells = 18 * 18 * 10;

  Quantity quantity;
  Indicator indicator;
  TagArguments arguments;
  BoxPieces tiles;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const NeighborhoodPack& field = arguments.field;
    const int block = team.league_rank() / tiles.size();
    const Box tile = tiles[team.league_rank() % tiles.size()];
    const Index3 halo = field.pack().shape().refinement() - Index3{1, 1, 1};
    const Index3 extent = tile.extent() + 2 * halo;
    const Index3 pitch{1, extent[0], extent[0] * extent[1]};
    Real* const values =
        static_cast<Real*>(team.team_shmem().get_shmem(most_cells * sizeof(Real))) -
        dot(tile.lower - halo, pitch);

    for (int part = 0; part < 7; ++part) {  // the tile, and a sheet beyond each face
      const Index3 normal = part == 6 ? Index3{} : 1 * static_cast<Axis>(part / 2);
      if (times(normal, halo) != normal) continue;
      const Index3 thickness = times(normal, tile.extent());
      const Box box = part % 2 == 0 ? Box{tile.lower - normal, tile.upper - thickness}
                                    : Box{tile.lower + thickness, tile.upper + normal};
      const Index3 strides = field.pack().strides();
      const Real* const first = field.address({block, box.lower}) +
                                arguments.first_component * field.component_stride() -
                                dot(box.lower, strides);
      for_each_index(team, box, [&](const Index3& index) {
        values[dot(index, pitch)] =
            quantity(field.load<Quantity::State::size>(first + dot(index, strides)));
      });
    }
    team.team_barrier();

    const BlockGeometry geometry = field.pack().geometry(block);
    const Thresholds limits = arguments.thresholds;
    int verdict = 0;
    for_each_index<Iterations::ordered>(team, tile, [&](const Index3& index) {
      const Real* const center = values + dot(index, pitch);
      Neighbors q{{*center, {}, {}}, geometry.center(index), geometry.spacing, arguments.time};
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        q.lower[axis] = center[-halo[axis] * pitch[axis]];
        q.upper[axis] = center[halo[axis] * pitch[axis]];
      }
      const Real value = indicator(q);
      verdict |= (value > limits.refine ? wants_refining : 0) |
                 (value < limits.coarsen ? 0 : resists_coarsening);
    });
    if (geometry.level >= limits.max_level) verdict &= ~wants_refining;
    if (geometry.level > limits.max_level) verdict = 0;  // finer than this criterion cares for
    if (verdict & ~Kokkos::atomic_load(arguments.verdicts + block))
      Kokkos::atomic_or(arguments.verdicts + block, verdict);
  }
};

}  // namespace detail

/// A reason to refine: an indicator, `Real(const Neighbors&)`, of a quantity that is computed from
/// a field cell by cell. Both run on the device, in one kernel for all blocks.
class Criterion {
 public:
  /// The quantity is one component of the field.
  template <std::invocable<const Neighbors&> Indicator>
  Criterion(const Field& field, int component, const Indicator& indicator,
            const Thresholds& thresholds = {})
      : Criterion(field, component, 1, thresholds, launcher(detail::Component{}, indicator)) {}

  /// The quantity is `quantity(state)`, where `Quantity::State` is a Vec of all the field's
  /// components.
  template <class Quantity, std::invocable<const Neighbors&> Indicator>
    requires std::invocable<Quantity, typename Quantity::State>
  Criterion(const Field& field, const Quantity& quantity, const Indicator& indicator,
            const Thresholds& thresholds = {})
      : Criterion(field, 0, Quantity::State::size, thresholds, launcher(quantity, indicator)) {}

 private:
  friend class Remesher;
  using Launcher = std::function<void(const Stream&, const detail::TagArguments&)>;

  Criterion(Field field, int first_component, int components, const Thresholds& thresholds,
            Launcher launch);

  template <class Quantity, class Indicator>
  static Launcher launcher(const Quantity& quantity, const Indicator& indicator) {
    return [=](const Stream& stream, const detail::TagArguments& arguments) {
      using Kernel = detail::TagKernel<Quantity, Indicator>;
      const Pack& pack = arguments.field.pack();
      const auto tiles = detail::BoxPieces::tiles(pack.shape().interior(), {16, 16, 8});
      auto policy = detail::teams<Kernel::threads>(stream, pack.blocks() * tiles.size());
      policy.set_scratch_size(0, Kokkos::PerTeam((Kernel::most_cells + 1) * sizeof(Real)));
      Kokkos::parallel_for("meshpack: tag blocks", policy,
                           Kernel{quantity, indicator, arguments, tiles});
    };
  }

  Field field_;
  int first_component_;
  Thresholds thresholds_;
  Launcher launch_;
};

}  // namespace meshpack
