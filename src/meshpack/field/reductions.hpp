#pragma once

#include <concepts>
#include <limits>
#include <span>
#include <string>
#include <type_traits>

#include <meshpack/comm/communicator.hpp>
#include <meshpack/exec/memory.hpp>
#include <meshpack/field/loops.hpp>

namespace meshpack {
namespace detail {

/// The value that changes nothing under a reduction.
double identity_of(Reduction operation);

/// A NaN on either side is the result, so that none is lost.
MESHPACK_INLINE double combine(Reduction operation, double a, double b) {
  if (operation == Reduction::sum) return a + b;
  return a != a ? a : operation == Reduction::min ? min(a, b) : max(a, b);
}

/// Waits for the stream, then combines every rank's partial results, one row a team, in curve
/// order.
void combine_in_curve_order(const Stream& stream, const Communicator& ranks, Reduction operation,
                            const PinnedView<double**>& partials, std::span<Real> result);

template <Reduction Operation, class Body>
struct CellReduction {
  using Values = AsVec<std::invoke_result_t<Body, Cell>>;

  PackWork work;
  Body body;
  double identity;  // a float would round too much over a block
  double* partials;

  MESHPACK_FLATTEN KOKKOS_FUNCTION void operator()(const Team& team) const {
    Vec<Values::size, double> mine;
    for (int n = 0; n < Values::size; ++n) mine[n] = identity;
    const int block = work.block(team.league_rank());
    const auto include = [&](const Cell& cell) {
      const Values values = as_vec(body(Cell{cell}));
      MESHPACK_UNROLL
      for (int n = 0; n < Values::size; ++n) mine[n] = combine(Operation, mine[n], values[n]);
    };
    for_cells_of<Iterations::ordered>(team, block, work.piece(team.league_rank()), include);

    // A fixed tree over a team of fixed size, so the order of additions never varies.
    const int rank = team.team_rank();
    auto* const shared =
        static_cast<double*>(team.team_shmem().get_shmem(team.team_size() * sizeof(double)));
    MESHPACK_UNROLL
    for (int n = 0; n < Values::size; ++n) {
      shared[rank] = mine[n];
      for (int half = team.team_size() / 2; half > 0; half /= 2) {
        team.team_barrier();
        if (rank < half) shared[rank] = combine(Operation, shared[rank], shared[rank + half]);
      }
      if (rank == 0) partials[std::size_t{1} * team.league_rank() * Values::size + n] = shared[0];
      team.team_barrier();
    }
  }
};

template <Reduction Operation, class Body>
auto reduce_cells(const Stream& stream, const std::string& label, const Pack& pack,
                  const Body& body) {
  using Kernel = CellReduction<Operation, Body>;
  typename Kernel::Values result;
  const PackWork work(pack, pack.shape().interior(), 8192);
  const auto partials = allocate<PinnedView<double**>>(stream, label, work.teams(), result.size);
  const Kernel kernel{work, body, identity_of(Operation), partials.data()};
  if (work.teams() > 0) {
    auto policy = teams<PackWork::threads>(stream, work.teams());
    policy.set_scratch_size(0, Kokkos::PerTeam((PackWork::threads + 1) * sizeof(double)));
    Kokkos::parallel_for(label, policy, kernel);
  }
  combine_in_curve_order(stream, pack.mesh().communicator(), Operation, partials, result.values);
  if constexpr (is_real_vec<std::invoke_result_t<Body, Cell>>) {
    return result;
  } else {
    return result[0];
  }
}

template <class Density>
struct TimesVolume {
  Density density;
  Pack pack;

  using Value = decltype(Real{} * std::declval<std::invoke_result_t<Density, Cell>>());
  MESHPACK_INLINE Value operator()(const Cell& cell) const {
    return pack.geometry(cell).cell_volume() * density(cell);
  }
};

}  // namespace detail

/// The sum of `body(cell)`, a number or a Vec, over the interior cells of the pack's blocks on all
/// ranks. Its bits do not depend on the count of ranks or threads. Collective; waits for the
/// device.
template <std::invocable<Cell> Body>
auto sum_over_cells(const Stream& stream, const std::string& label, const Pack& pack,
                    const Body& body) {
  return detail::reduce_cells<Reduction::sum>(stream, label, pack, body);
}

/// Likewise the integral over the domain: each value is multiplied by the volume of its cell.
template <std::invocable<Cell> Body>
auto integral_over_cells(const Stream& stream, const std::string& label, const Pack& pack,
                         const Body& body) {
  return sum_over_cells(stream, label, pack, detail::TimesVolume<Body>{body, pack});
}

/// Likewise the least value, element by element; NaN if any is.
template <std::invocable<Cell> Body>
auto min_over_cells(const Stream& stream, const std::string& label, const Pack& pack,
                    const Body& body) {
  return detail::reduce_cells<Reduction::min>(stream, label, pack, body);
}

/// Likewise the greatest value, element by element; NaN if any is.
template <std::invocable<Cell> Body>
auto max_over_cells(const Stream& stream, const std::string& label, const Pack& pack,
                    const Body& body) {
  return detail::reduce_cells<Reduction::max>(stream, label, pack, body);
}

}  // namespace meshpack
