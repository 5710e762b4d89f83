#pragma once

#include <concepts>
#include <string>

#include <meshpack/exchange/ghost_exchange.hpp>
#include <meshpack/field/loops.hpp>

namespace meshpack {

namespace detail {

template <class Flux>
struct FluxDivergence {
  Flux flux;
  Pack out;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    if (!out.allocated(cell.block)) return;
    typename AverageFluxes<Flux>::State sum{};
    for (const Axis axis : out.shape().active_axes()) {
      const auto lower = corrected_flux(out, cell, axis, as_vec(flux(cell, axis)));
      const auto upper = corrected_flux(out, cell + axis, axis, as_vec(flux(cell + axis, axis)));
      sum += out.geometry(cell).inverse_spacing[axis] * (upper - lower);
    }
    out.store(cell, sum);
  }
};

}  // namespace detail

/// Sets `out` to the divergence of `flux(cell, axis)`, which is a number or a Vec, goes through the
/// cell's lower face, and must not read `out`. Fluxes are corrected at level interfaces, so the
/// integral of `out` is what leaves the domain. `out` is one field, and loses its ghost cells.
/// Collective; waits for messages as a ghost fill does.
template <std::invocable<Cell, Axis> Flux>
void flux_divergence(const Stream& stream, const std::string& label, GhostExchange& ghosts,
                     const Pack& out, const Flux& flux) {
  ghosts.share_fluxes(stream, out, flux);
  for_each_cell(stream, label, out, detail::FluxDivergence<Flux>{flux, out});
}

}  // namespace meshpack
