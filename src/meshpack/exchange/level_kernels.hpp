#pragma once

#include <meshpack/exchange/family.hpp>
#include <meshpack/field/fraction.hpp>

// The kernels for operators of cell fields that read Children or a Cross.

namespace meshpack::detail {

/// A scalar's densities in the children of a cell, whose own densities are known. The fraction is
/// linear with minmod slopes, shifted so that the scalar is conserved, and flattened as far as that
/// would make a new extremum.
template <class Family = UniformFamily>
MESHPACK_INLINE Children<Real> prolong_scalar(const Cross<Vec<1>>& fraction,
                                              const Children<Real>& density,
                                              const Family& family = {}) {
  const Real center = fraction.center[0];
  Real least = center;
  Real most = center;
  MESHPACK_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    least = min(least, min(fraction.lower[axis][0], fraction.upper[axis][0]));
    most = max(most, max(fraction.lower[axis][0], fraction.upper[axis][0]));
  }
  const Children<Vec<1>> linear = family.linear(fraction);
  Children<Real> change;
  MESHPACK_UNROLL
  for (int child = 0; child < 8; ++child) change[child] = linear[child][0] - center;
  const Real shift = family.mean(times(density, change)) / family.mean(density);
  Real rise = 0;
  Real fall = 0;
  MESHPACK_UNROLL
  for (int child = 0; child < 8; ++child) {
    change[child] -= shift;
    rise = max(change[child], rise);
    fall = max(-change[child], fall);
  }
  const Real share = min<Real>(rise > most - center ? (most - center) / rise : 1,
                               fall > center - least ? (center - least) / fall : 1);
  Children<Real> scalar;
  MESHPACK_UNROLL
  for (int child = 0; child < 8; ++child)
    scalar[child] = density[child] * (rise + fall > 0 ? center + share * change[child] : center);
  return scalar;
}

template <class Operator>
struct RestrictTransfer {
  static constexpr bool thread_has_siblings = false;
  Operator restrict_cells;
  LevelArguments arguments;

  MESHPACK_INLINE void operator()(const Team& team, const Transfer& transfer) const {
    const Pack& source = arguments.source.pack();
    const int variables = source.variables();
    prefetch_small_box(arguments.source.address({transfer.from.block, transfer.from.corner}),
                       times(transfer.extent, source.shape().refinement()), source.strides(),
                       variables, arguments.source.component_stride());
    const int own =
        std::same_as<Operator, MeanRestriction> ? variables : variables - arguments.scalars;
    for (int n = 0; n < own; n += Operator::State::size) apply(team, transfer, restrict_cells, n);
    if constexpr (!std::same_as<Operator, MeanRestriction>) {
      for (int n = own; n < variables; ++n) apply(team, transfer, MeanRestriction{}, n);
    }
  }

  template <class Its>
  MESHPACK_INLINE void apply(const Team& team, const Transfer& transfer, const Its& its,
                             int first) const {
    using State = typename Its::State;
    const NeighborhoodPack& source = arguments.source;
    const Index3 refinement = source.pack().shape().refinement();
    const Index3& strides = source.pack().strides();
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
      target.store(index, its(fine));
    });
  }
};

/// An operator with a member `in` is called through it, and so learns the coarse cell and the time.
template <class Operator>
concept KnowsItsCell = requires(const Operator& prolong, Cross<typename Operator::State> coarse) {
  prolong.in(Internal{}, coarse, Cell{}, Real{});
};

/// On a curved or stretched mesh, an operator without that member stands for the default one.
template <class Operator, class Family = UniformFamily>
struct ProlongTransfer {
  using State = typename Operator::State;
  static constexpr bool thread_has_siblings = true;
  Operator prolong;
  LevelArguments arguments;

  MESHPACK_INLINE void operator()(const Team& team, const Transfer& transfer) const {
    const Index3 refinement = arguments.source.pack().shape().refinement();
    const Box coarse_cells = parents_of(transfer, refinement);
    const int own = arguments.source.pack().variables() - arguments.scalars;
    for (int first = 0; first < own; first += State::size) {
      const auto target =
          arguments.endpoints.target<State::size>(transfer, arguments.first_variable + first);
      if (!target.first.data) return;
      for_each_index<Iterations::ordered>(team, coarse_cells, [&](const Index3& index) {
        const Cell cell{transfer.from.block, index};
        const Children<State> fine = children_of(cell, first);
        for_each_child(transfer, refinement, index,
                       [&](int child, const Index3& at) { target.store(at, fine[child]); });
        if (first == 0 && arguments.scalars > 0) prolong_scalars(transfer, cell, fine);
      });
    }
  }

  template <int N>
  MESHPACK_INLINE Cross<Vec<N>> cross_around(const Cell& cell, int first) const {
    const NeighborhoodPack& source = arguments.source;
    Cross<Vec<N>> coarse;
    coarse.center = source.load<N>(cell, first);
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Index3 step = source.pack().shape().active(axis) * static_cast<Axis>(axis);
      coarse.lower[axis] = source.load<N>(cell - step, first);
      coarse.upper[axis] = source.load<N>(cell + step, first);
    }
    return coarse;
  }

  MESHPACK_INLINE Family family_of(const Cell& cell) const {
    return {arguments.source.pack(), cell};
  }

  MESHPACK_INLINE Children<State> children_of(const Cell& cell, int first) const {
    const Cross<State> coarse = cross_around<State::size>(cell, first);
    if constexpr (KnowsItsCell<Operator>) {
      return prolong.in(Internal{}, coarse, cell, arguments.time.now(), family_of(cell),
                        arguments.angular - first);
    } else if constexpr (Family::curved) {
      Children<State> fine = family_of(cell).linear(coarse);
      family_of(cell).keep_angular_momentum(fine, coarse.center, arguments.angular - first);
      return fine;
    } else {
      return prolong(coarse);
    }
  }

  MESHPACK_INLINE void prolong_scalars(const Transfer& transfer, const Cell& cell,
                                       const Children<State>& fine) const {
    const Pack& pack = arguments.source.pack();
    Children<Real> density;
    MESHPACK_UNROLL
    for (int child = 0; child < 8; ++child) {
      density[child] = fine[child][0];
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        if (!pack.shape().active(axis)) density[child] = density[child & ~(1 << axis)];
      }
    }
    const Cross<Vec<1>> coarse = cross_around<1>(cell, 0);
    for (int n = pack.variables() - arguments.scalars; n < pack.variables(); ++n) {
      Cross<Vec<1>> fraction = cross_around<1>(cell, n);
      fraction.center = {fraction_of(fraction.center[0], coarse.center[0])};
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        fraction.lower[axis] = {fraction_of(fraction.lower[axis][0], coarse.lower[axis][0])};
        fraction.upper[axis] = {fraction_of(fraction.upper[axis][0], coarse.upper[axis][0])};
      }
      const Children<Real> scalar = prolong_scalar(fraction, density, family_of(cell));
      const auto target = arguments.endpoints.target<1>(transfer, arguments.first_variable + n);
      for_each_child(transfer, pack.shape().refinement(), cell.index,
                     [&](int child, const Index3& at) { target.store(at, {scalar[child]}); });
    }
  }
};

/// Queues one of the kernels that restrict or prolong.
template <class Kernel>
void cross_levels(const Stream& stream, const char* label, const TransferRange& transfers,
                  const Kernel& kernel) {
  const Box siblings{{}, kernel.arguments.endpoints.pack.shape().refinement()};
  for_each_transfer(stream, label, transfers, kernel,
                    Kernel::thread_has_siblings ? siblings.size() : 1);
}

template <template <class...> class Kernel, class Operator>
LevelLauncher level_launcher(const char* label, const Operator& level_operator) {
  return
      [=](const Stream& stream, const TransferRange& transfers, const LevelArguments& arguments) {
        cross_levels(stream, label, transfers, Kernel<Operator>{level_operator, arguments});
      };
}

}  // namespace meshpack::detail
