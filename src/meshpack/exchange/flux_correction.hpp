#pragma once

#include <functional>
#include <type_traits>

#include <meshpack/exchange/transfer.hpp>

namespace meshpack {
namespace detail {

/// Whether the lower face of `cell` along `axis` is the coarse side of a level interface.
MESHPACK_INLINE bool meets_finer(const Pack& pack, const Cell& cell, int axis) {
  const Index3 normal = 1 * static_cast<Axis>(axis);
  const int face = dot(cell.index - pack.shape().ghosts, normal);
  const bool upper = face == dot(pack.shape().cells, normal);
  return (face == 0 || upper) && pack.geometry(cell.block).meets_finer(axis, upper);
}

/// The cell of the carrier that holds the finer neighbours' flux through such a face.
MESHPACK_INLINE Cell finer_flux_holder(const Pack& carrier, const Cell& cell, int axis) {
  if constexpr (file_is_checked) check_fluxes_shared(carrier.records(Internal{}), cell);
  const Index3 normal = 1 * static_cast<Axis>(axis);
  return dot(cell.index - carrier.shape().ghosts, normal) == 0 ? cell - normal : cell;
}

}  // namespace detail

/// The flux to use through the lower face of `cell` along `axis`. Where finer blocks lie across
/// that face it is the mean of their fluxes over the area, as `GhostExchange::share_fluxes` left it
/// in `carrier`; everywhere else it is `own`.
template <int N>
MESHPACK_INLINE Vec<N> corrected_flux(const Pack& carrier, const Cell& cell, int axis,
                                      const Vec<N>& own) {
  if (!detail::meets_finer(carrier, cell, axis)) return own;
  return carrier.load<N>(detail::finer_flux_holder(carrier, cell, axis));
}

MESHPACK_INLINE Real corrected_flux(const Pack& carrier, const Cell& cell, int axis, Real own) {
  return corrected_flux(carrier, cell, axis, Vec<1>{own})[0];
}

namespace detail {

/// Queues a kernel that carries out transfers of the kind `flux`.
using FluxLauncher = std::function<void(const Stream&, const TransferRange&, const Endpoints&)>;

/// Carries out one transfer of the kind `flux`, for the variables from `first_variable` on. The
/// one of those that is `angular` is the flux of a momentum along φ.
template <class Flux>
MESHPACK_INLINE void average_fluxes(const Team& team, const Transfer& transfer,
                                    const Endpoints& endpoints, int first_variable,
                                    const Flux& flux, int angular = -1) {
  using State = AsVec<std::invoke_result_t<Flux, Cell, Axis>>;
  const auto target = endpoints.target<State::size>(transfer, first_variable);
  if (!target.first.data) return;
  const Index3 refinement = endpoints.pack.shape().refinement();
  const auto across = [&](int turn) {
    const Index3 step = 1 * static_cast<Axis>((transfer.axis + turn) % 3);
    return times(step, refinement) - step;  // nothing along an inactive axis
  };
  const Index3 a = across(1);
  const Index3 b = across(2);
  const BlockGeometry& block = endpoints.pack.geometry(transfer.from.block);
  // Four times a face's share of the coarse one.
  const auto weighted = [&](const Cell& cell, State values) {
    if (block.uniform()) return values;
    const auto weight = [&](int area) {
      return 4 * share_of_parent(block, endpoints.pack.shape(), cell.index, area + transfer.axis,
                                 7 ^ 1 << transfer.axis);
    };
    const Real plain = weight(column::area);
    const Real with_arm = weight(column::area + column::measure_columns);
    MESHPACK_UNROLL
    for (int n = 0; n < State::size; ++n) values[n] *= n == angular ? with_arm : plain;
    return values;
  };
  for_each_index<Iterations::ordered>(team, {{}, transfer.extent}, [&](const Index3& index) {
    const Cell first{transfer.from.block, transfer.from.corner + times(refinement, index)};
    // The diagonals are added first, which makes the mean symmetric. A loop keeps the code small.
    State total{};
    State diagonal{};
    MESHPACK_NO_UNROLL
    for (int face = 0; face < 4; ++face) {
      const Cell cell = first + (face % 2) * a + (face == 1 || face == 2) * b;
      diagonal += weighted(cell, as_vec(flux(cell, static_cast<Axis>(transfer.axis))));
      if (face % 2 == 0) continue;
      total += diagonal;
      diagonal = {};
    }
    target.store(index, Real(0.25) * total);
  });
}

template <class Flux>
struct AverageFluxes {
  using State = AsVec<std::invoke_result_t<Flux, Cell, Axis>>;
  Flux flux;
  Endpoints endpoints;
  int angular;

  MESHPACK_INLINE void operator()(const Team& team, const Transfer& transfer) const {
    average_fluxes(team, transfer, endpoints, 0, flux, angular);
  }
};

template <class Flux>
void average_fluxes(const Stream& stream, const TransferRange& transfers,
                    const Endpoints& endpoints, const Flux& flux, int angular = -1) {
  for_each_transfer<64>(stream, "meshpack: fluxes at level interfaces", transfers,
                        AverageFluxes<Flux>{flux, endpoints, angular});
}

}  // namespace detail
}  // namespace meshpack
