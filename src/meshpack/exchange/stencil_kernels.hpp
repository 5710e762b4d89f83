#pragma once

#include <meshpack/exchange/level_operators.hpp>

// The kernels for operators that read a LevelStencil, on fields of any centring.

namespace meshpack::detail {

template <class Operator>
struct StencilRestriction {
  using State = typename Operator::State;
  static constexpr bool thread_has_siblings = false;
  Operator restriction;
  LevelArguments arguments;

  MESHPACK_INLINE void operator()(const Team& team, const Transfer& transfer) const {
    const Pack& pack = arguments.endpoints.pack;
    for (int first = transfer.axis; first < arguments.variables;
         first += State::size * placements(pack.centering())) {
      const auto target =
          arguments.endpoints.target<State::size>(transfer, arguments.first_variable + first);
      if (!target.first.data) return;
      for_each_index<Iterations::ordered>(team, {{}, transfer.extent}, [&](const Index3& index) {
        const Index3 child = transfer.from.corner + times(pack.shape().refinement(), index);
        target.store(index, restriction(LevelStencil<State>(Internal{}, arguments, first,
                                                            {transfer.from.block, child},
                                                            box_around(child, transfer.axis))));
      });
    }
  }

  /// The fine block's ghosts are not filled yet. Its surface is restricted while blocks still
  /// synchronize, and only the elements in line with a child are certain to have the same owner.
  MESHPACK_INLINE Box box_around(const Index3& child, int component) const {
    const Pack& pack = arguments.endpoints.pack;
    const Box own = pack.elements(component);
    const Index3 between = stagger(pack.shape(), pack.centering(), component);
    const bool on_surface = !Box{own.lower + between, own.upper - between}.contains(child);
    Box box{{}, {1, 1, 1}};
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (!pack.shape().active(axis) || (on_surface && between[axis] != 0)) continue;
      const int width = 2 * Operator::radius + 2 - between[axis];
      box.lower[axis] =
          min(max(child[axis] - Operator::radius, own.lower[axis]), own.upper[axis] - width) -
          child[axis];
      box.upper[axis] = box.lower[axis] + width;
    }
    return box;
  }
};

template <class Operator>
struct StencilProlongation {
  using State = typename Operator::State;
  static constexpr bool thread_has_siblings = true;
  Operator prolong;
  LevelArguments arguments;

  MESHPACK_INLINE void operator()(const Team& team, const Transfer& transfer) const {
    const Pack& pack = arguments.endpoints.pack;
    const Index3 refinement = pack.shape().refinement();
    const Index3 reach = int{Operator::radius} * (refinement - Index3{1, 1, 1});
    const Box box{-reach, reach + Index3{1, 1, 1}};
    const Box parents = parents_of(transfer, refinement);
    for (int first = transfer.axis; first < arguments.variables;
         first += State::size * placements(pack.centering())) {
      const auto target =
          arguments.endpoints.target<State::size>(transfer, arguments.first_variable + first);
      if (!target.first.data) return;
      for_each_index<Iterations::ordered>(team, parents, [&](const Index3& index) {
        const Children<State> fine = prolong(
            LevelStencil<State>(Internal{}, arguments, first, {transfer.from.block, index}, box));
        for_each_child(transfer, refinement, index,
                       [&](int child, const Index3& at) { target.store(at, fine[child]); });
      });
    }
  }
};

/// A restriction of Children as one of a stencil. Where there is no upper child, it sees the lower
/// one twice.
template <class Operator>
struct OfChildren {
  using State = typename Operator::State;
  static constexpr int radius = 0;
  Operator restrict_children;

  MESHPACK_INLINE State operator()(const LevelStencil<State>& fine) const {
    Children<State> children;
    MESHPACK_UNROLL
    for (int child = 0; child < 8; ++child)
      children[child] = fine(child_offset(child, fine.box().upper));
    return restrict_children(children);
  }
};

}  // namespace meshpack::detail
