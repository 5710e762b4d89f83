#pragma once

#include <concepts>
#include <string>

#include <meshpack/exchange/ghost_exchange.hpp>
#include <meshpack/exchange/march.hpp>
#include <meshpack/exchange/metric.hpp>

namespace meshpack {
namespace detail {

/// What the sweeps of a user's functions share. `Update` takes a cell and its divergence.
template <class FluxVec, class Update, class Metric>
struct OwnSweep {
  using Flux = FluxVec;
  Pack carrier;
  Update finish;

  MESHPACK_INLINE const Pack& out() const { return carrier; }
  MESHPACK_INLINE Flux corrected(const Cell& cell, int axis, const Flux& own) const {
    return corrected_flux(carrier, cell, axis, own);
  }
  template <class Fluxes>
  MESHPACK_INLINE Peak update(const Cell& cell, const Fluxes& fluxes) const {
    finish(cell, Metric(carrier, cell.block).divergence(cell.index, fluxes));
    return 0;
  }
  MESHPACK_INLINE void expect([[maybe_unused]] const Cell& cell) const {
    if constexpr (requires { finish.expect(cell); }) finish.expect(cell);
  }
  MESHPACK_INLINE bool has_peak() const { return false; }
  MESHPACK_INLINE void report(int, Peak) const {}
};

template <class State, class Stencil, class Cache, class FaceFlux, class Update,
          class Metric = CartesianMetric>
struct StencilSweep
    : OwnSweep<AsVec<std::invoke_result_t<FaceFlux, const Stencil&, Cell, Axis>>, Update, Metric> {
  using Cached = typename Stencil::value_type;
  static constexpr SweepForm form{.depth = Stencil::depth,
                                  .reads_beside = Stencil::reach == Reach::all,
                                  .registers = Stencil::depth * Cached::size > 15 ? 168 : 128};
  NeighborhoodPack in;
  Cache to_cached;
  FaceFlux face_flux;

  MESHPACK_INLINE const Real* locate(const Cell& cell) const { return in.address(cell); }
  MESHPACK_INLINE State load(const Real* address) const {
    return in.template load<State::size>(address);
  }
  MESHPACK_INLINE void prefetch(const Real* address) const {
    prefetch_state<State>(address, in.component_stride());
  }
  MESHPACK_INLINE Cached cache(const State& state, const Cell& cell) const {
    if constexpr (file_is_checked) in.template load<State::size>(cell);  // which checks the ghosts
    return as_vec(to_cached(state, cell));
  }
  template <class Line, class Beside>
  MESHPACK_INLINE auto flux(int axis, const Cell& cell, const FaceValues<Cached>&, Real,
                            const Line& line, const Beside& beside) const {
    const Stencil stencil(Internal{}, axis,
                          Metric(in.pack(), cell.block).inverse_distances(cell.index, axis), line,
                          beside);
    return as_vec(face_flux(stencil, cell, static_cast<Axis>(axis)));
  }
};

/// A sweep's flux, as `share_fluxes` takes one.
template <class Sweep>
struct FluxOf {
  Sweep sweep;

  MESHPACK_INLINE typename Sweep::Flux operator()(const Cell& cell, Axis axis) const {
    return flux_by_itself(sweep, cell, axis);
  }
};

/// Throws unless a tile loop can read a stencil of so many components through `in`.
void check_tile_loop(const NeighborhoodPack& in, const Pack& out, int components, int depth,
                     Reach reach);

}  // namespace detail

/// Queues one kernel for a finite-volume update of your own, which runs as the Solver's does. It
/// calls, on the device and in no order:
///
///     cache(State values, Cell cell)                 about once for each cell: what faces read
///     flux(const Stencil& cells, Cell cell, Axis axis)  about once for each lower face
///     update(Cell cell, Vec<N> divergence)           once for each cell; it may write that cell
///
/// If `update` has a member `expect(Cell)`, a GPU calls that a little earlier, to prefetch.
/// `State` is a Vec of the first components of `in`, whose ghosts must be filled, and `Stencil` a
/// FaceStencil of what `cache` returns. The first two must have no side effect, and must not read
/// what `update` writes. Fluxes are corrected at level interfaces through the ghosts of `out`,
/// which is one field of N or more components, not that of `in`, and is skipped where it has no
/// storage. Collective; waits for messages as a ghost fill does. It refuses a mesh that is not one
/// of those that it is `On`.
template <class State, class Stencil, Meshes On = Meshes::uniform,
          std::invocable<State, Cell> Cache, std::invocable<const Stencil&, Cell, Axis> Flux,
          class Update>
void for_each_tile(const Stream& stream, const std::string& label, GhostExchange& ghosts,
                   const NeighborhoodPack& in, const Pack& out, const Cache& cache,
                   const Flux& flux, const Update& update) {
  detail::check_tile_loop(in, out, State::size, Stencil::depth, Stencil::reach);
  detail::check_meshes(On, out.mesh().spec(), "the tile loop '" + label + "'");
  const auto run = [&]<class Metric>(std::type_identity<Metric>) {
    using Sweep = detail::StencilSweep<State, Stencil, Cache, Flux, Update, Metric>;
    const Sweep sweep{{out, update}, in, cache, flux};
    ghosts.share_fluxes(stream, out, detail::FluxOf<Sweep>{sweep});
    detail::march(stream, label, sweep, {nullptr, out.blocks()});
  };
  if constexpr (On != Meshes::curved) {
    if (out.mesh().spec().uniform()) return run(std::type_identity<detail::CartesianMetric>{});
  }
  if constexpr (On != Meshes::uniform) run(std::type_identity<detail::CurvedMetric>{});
}

}  // namespace meshpack
