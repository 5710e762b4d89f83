#pragma once

#include <concepts>
#include <functional>

#include <meshpack/exchange/transfer.hpp>
#include <meshpack/field/neighborhood_pack.hpp>

namespace meshpack {
namespace detail {

/// The one of less magnitude, or zero if their signs differ.
MESHPACK_INLINE Real minmod(Real a, Real b) {
  return max(min(a, b), Real(0)) + min(max(a, b), Real(0));
}

}  // namespace detail

/// A cell's value and its six neighbours'. Along an inactive axis they repeat the centre.
template <class T>
struct Cross {
  T center;
  Vec<3, T> lower;
  Vec<3, T> upper;
};

/// The eight fine cells of a coarse one; bit `axis` of the index says "upper half". Along an
/// inactive axis, a restriction sees the lower half twice, and a prolongation's upper half is
/// unused.
template <class State>
using Children = Vec<8, State>;

/// The default restriction: the mean, added up so that it is symmetric under mirrors and x1 <-> x2.
struct MeanRestriction {
  using State = Vec<1>;

  template <class T>
  MESHPACK_INLINE T operator()(const Children<T>& c) const {
    return Real(0.125) * (((c[0] + c[3]) + (c[1] + c[2])) + ((c[4] + c[7]) + (c[5] + c[6])));
  }
};

/// The default prolongation: linear with minmod slopes. It conserves, is exact for linear data, and
/// makes no new extremum.
struct MinmodProlongation {
  using State = Vec<1>;

  template <int N>
  MESHPACK_INLINE Children<Vec<N>> operator()(const Cross<Vec<N>>& coarse) const {
    Children<Vec<N>> children;
    MESHPACK_UNROLL
    for (int n = 0; n < N; ++n) {
      Vec<3> quarter;
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const Real below = coarse.center[n] - coarse.lower[axis][n];
        const Real above = coarse.upper[axis][n] - coarse.center[n];
        quarter[axis] = Real(0.25) * detail::minmod(below, above);
      }
      MESHPACK_UNROLL
      for (int child = 0; child < 8; ++child) {
        children[child][n] =
            coarse.center[n] +
            (((child & 1 ? quarter[0] : -quarter[0]) + (child & 2 ? quarter[1] : -quarter[1])) +
             (child & 4 ? quarter[2] : -quarter[2]));
      }
    }
    return children;
  }
};

/// Operators work on `State`, a Vec of all of a field's components; a Vec<1> is applied to each.
template <class Operator>
concept Restriction =
    requires(const Operator& restrict_cells, const Children<typename Operator::State>& fine) {
      { restrict_cells(fine) } -> std::same_as<typename Operator::State>;
    };

template <class Operator>
concept Prolongation =
    requires(const Operator& prolong, const Cross<typename Operator::State>& coarse) {
      { prolong(coarse) } -> std::same_as<Children<typename Operator::State>>;
    };

namespace detail {

/// Where child number `child` is from the first, given the mesh's refinement.
MESHPACK_INLINE Index3 child_offset(int child, const Index3& refinement) {
  return {child & (refinement[0] - 1), (child >> 1) & (refinement[1] - 1),
          (child >> 2) & (refinement[2] - 1)};
}

/// One field's share of the transfers between levels.
struct LevelArguments {
  NeighborhoodPack source;
  Endpoints endpoints;
  int first_variable;  ///< of the field, in the endpoints' pack
};

using LevelLauncher =
    std::function<void(const Stream&, const TransferRange&, const LevelArguments&)>;

template <class Operator>
struct RestrictTransfer {
  using State = typename Operator::State;
  Operator restrict_cells;
  LevelArguments arguments;

  MESHPACK_INLINE void operator()(const Team& team, const Transfer& transfer) const {
    const NeighborhoodPack& source = arguments.source;
    const Index3 refinement = source.pack().shape().refinement();
    const Index3& strides = source.pack().strides();
    for (int first = 0; first < source.pack().variables(); first += State::size) {
      const auto target =
          arguments.endpoints.target<State::size>(transfer, arguments.first_variable + first);
      if (!target.first.data) return;
      const Real* const corner = source.address({transfer.from.block, transfer.from.corner}) +
                                 first * source.component_stride();
      for_each_index(team, {{}, transfer.extent}, [&](const Index3& index) {
        Children<State> fine;
        MESHPACK_UNROLL
        for (int child = 0; child < 8; ++child) {
          fine[child] = source.load<State::size>(
              corner + dot(times(refinement, index) + child_offset(child, refinement), strides));
        }
        target.store(index, restrict_cells(fine));
      });
    }
  }
};

template <class Operator>
struct ProlongTransfer {
  using State = typename Operator::State;
  Operator prolong;
  LevelArguments arguments;

  MESHPACK_INLINE void operator()(const Team& team, const Transfer& transfer) const {
    const NeighborhoodPack& source = arguments.source;
    const Index3 refinement = source.pack().shape().refinement();
    const Box wanted{{}, transfer.extent};
    Box coarse_cells;
    for (int axis = 0; axis < 3; ++axis) {
      coarse_cells.lower[axis] = transfer.from.corner[axis] / refinement[axis];
      coarse_cells.upper[axis] =
          divide_up(transfer.from.corner[axis] + transfer.extent[axis], refinement[axis]);
    }
    for (int first = 0; first < source.pack().variables(); first += State::size) {
      const auto target =
          arguments.endpoints.target<State::size>(transfer, arguments.first_variable + first);
      if (!target.first.data) return;
      for_each_index<Iterations::ordered>(team, coarse_cells, [&](const Index3& index) {
        const Cell cell{transfer.from.block, index};
        Cross<State> coarse;
        coarse.center = source.load<State::size>(cell, first);
        MESHPACK_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
          const Index3 step = (refinement[axis] - 1) * static_cast<Axis>(axis);
          coarse.lower[axis] = source.load<State::size>(cell - step, first);
          coarse.upper[axis] = source.load<State::size>(cell + step, first);
        }
        const Children<State> fine = prolong(coarse);
        MESHPACK_UNROLL
        for (int child = 0; child < 8; ++child) {
          const Index3 offset = child_offset(child, refinement);
          const Index3 at = times(refinement, index) + offset - transfer.from.corner;
          if (offset == child_offset(child, {2, 2, 2}) && wanted.contains(at))
            target.store(at, fine[child]);
        }
      });
    }
  }
};

template <template <class> class Kernel, class Operator>
LevelLauncher level_launcher(const char* label, const Operator& level_operator) {
  return
      [=](const Stream& stream, const TransferRange& transfers, const LevelArguments& arguments) {
        for_each_transfer(stream, label, transfers, Kernel<Operator>{level_operator, arguments});
      };
}

template <Restriction Operator>
LevelLauncher restriction_launcher(const Operator& restrict_cells) {
  return level_launcher<RestrictTransfer>("meshpack: restrict", restrict_cells);
}

template <Prolongation Operator>
LevelLauncher prolongation_launcher(const Operator& prolong) {
  return level_launcher<ProlongTransfer>("meshpack: prolong", prolong);
}

}  // namespace detail
}  // namespace meshpack
