#pragma once

#include <concepts>
#include <string>

#include <meshpack/exchange/tile_loop.hpp>
#include <meshpack/field/loops.hpp>

namespace meshpack {
namespace detail {

struct StoreDivergence {
  Pack out;

  template <int N>
  MESHPACK_INLINE void operator()(const Cell& cell, const Vec<N>& divergence) const {
    out.store(cell, divergence);
  }
};

/// The flux reads its own packs, so nothing is cached.
template <class FaceFlux, class Update = StoreDivergence, class Metric = CartesianMetric>
struct DivergenceSweep : OwnSweep<typename AverageFluxes<FaceFlux>::State, Update, Metric> {
  using Cached = Vec<1>;
  static constexpr SweepForm form{.depth = 0,
                                  .registers = DivergenceSweep::Flux::size > 2 ? 128 : 64};
  FaceFlux face_flux;

  MESHPACK_INLINE int locate(const Cell&) const { return 0; }
  MESHPACK_INLINE Cached load(int) const { return {}; }
  MESHPACK_INLINE void prefetch(int) const {}
  MESHPACK_INLINE Cached cache(const Cached&, const Cell&) const { return {}; }
  template <class... Unused>
  MESHPACK_INLINE auto flux(int axis, const Cell& cell, const Unused&...) const {
    return as_vec(face_flux(cell, static_cast<Axis>(axis)));
  }
};

}  // namespace detail

/// Calls `update(cell, divergence)` once for each cell of `out`, with the divergence of
/// `flux(cell, axis)` as a Vec. The flux is a number or a Vec, goes through the cell's lower face,
/// and must not read `out`, nor anything that `update` writes. Fluxes are corrected at level
/// interfaces, so the integral of the divergence is what leaves the domain. `out` is one field, and
/// loses its ghost cells. It finds each flux about once; `for_each_tile` also caches what they
/// read. Collective; waits for messages as a ghost fill does.
template <std::invocable<Cell, Axis> Flux, class Update>
void flux_divergence(const Stream& stream, const std::string& label, GhostExchange& ghosts,
                     const Pack& out, const Flux& flux, const Update& update) {
  ghosts.share_fluxes(stream, out, flux);
  const detail::BlockList all{nullptr, out.blocks()};
  if (out.mesh().spec().uniform()) {
    detail::march(stream, label, detail::DivergenceSweep<Flux, Update>{{out, update}, flux}, all);
  } else {
    using Sweep = detail::DivergenceSweep<Flux, Update, detail::CurvedMetric>;
    detail::march(stream, label, Sweep{{out, update}, flux}, all);
  }
}

/// The same, and sets `out` to the divergence.
template <std::invocable<Cell, Axis> Flux>
void flux_divergence(const Stream& stream, const std::string& label, GhostExchange& ghosts,
                     const Pack& out, const Flux& flux) {
  flux_divergence(stream, label, ghosts, out, flux, detail::StoreDivergence{out});
}

}  // namespace meshpack
