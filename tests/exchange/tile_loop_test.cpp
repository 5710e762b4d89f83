#include <gmock/gmock.h>

#include <meshpack/exchange.hpp>

#include "support/meshes.hpp"
#include "support/stepped_march.hpp"

namespace meshpack::test {

struct SquareAndPlace {
  Pack places;
  KOKKOS_FUNCTION Vec<2> operator()(const Vec<3>& u, const Cell& cell) const {
    return {u[0] * u[1], u[2] + 0.1 * places.geometry(cell).spacing[0]};
  }
};

/// It weighs every cell of its stencil differently.
template <class Stencil>
struct WeighedFlux {
  KOKKOS_FUNCTION Vec<2> operator()(const Stencil& cells, const Cell&, Axis axis) const {
    Vec<2> sum{};
    for (int n = -Stencil::depth; n < Stencil::depth; ++n)
      sum += Real(7 + n + 2 * int{axis}) * cells[n];
    if constexpr (Stencil::reach == Reach::all) {
      for (int n = 0; n < 12; ++n) {
        if (n / 4 != axis) sum += Real(n) * cells.beside(n % 2 - 1, n / 4, n % 4 < 2 ? -1 : 1);
      }
    }
    return sum;
  }
};

/// The same flux from a pack whose ghosts are all filled.
template <class Stencil>
struct PlainWeighedFlux {
  Pack u;

  KOKKOS_FUNCTION Vec<2> operator()(const Cell& cell, Axis axis) const {
    const auto cached = [&](const Cell& at) { return SquareAndPlace{u}(u.load<3>(at), at); };
    Vec<2> sum{};
    for (int n = -Stencil::depth; n < Stencil::depth; ++n)
      sum += Real(7 + n + 2 * int{axis}) * cached(cell + n * axis);
    for (int n = 0; n < 12 && Stencil::reach == Reach::all; ++n) {
      const int step = !u.shape().active(n / 4) ? 0 : n % 4 < 2 ? -1 : 1;
      if (n / 4 != axis)
        sum += Real(n) * cached(cell + (n % 2 - 1) * axis + step * static_cast<Axis>(n / 4));
    }
    return sum;
  }
};

template <class Flux>
struct PlainDivergence {
  Flux flux;
  Pack out;

  KOKKOS_FUNCTION void operator()(const Cell& cell) const {
    Vec<2> sum{};
    for (const Axis axis : out.shape().active_axes()) {
      sum += out.geometry(cell).inverse_spacing[axis] *
             (corrected_flux(out, cell + axis, axis, flux(cell + axis, axis)) -
              corrected_flux(out, cell, axis, flux(cell, axis)));
    }
    out.store(cell, sum);
  }
};

struct CountedFlux {
  DeviceView<int> calls;
  KOKKOS_FUNCTION Real operator()(const Cell&, Axis) const {
    return Real(Kokkos::atomic_fetch_add(&calls(), 1));
  }
};

namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

template <class Stencil>
void run_tile_loop(GhostExchange& ghosts, const NeighborhoodPack& in, const Pack& out) {
  for_each_tile<Vec<3>, Stencil>(Stream(), "tiles", ghosts, in, out, SquareAndPlace{out},
                                 WeighedFlux<Stencil>{}, detail::StoreDivergence{out});
}

template <class Stencil>
void check_tile_loop_against_plain_loops() {
  std::mt19937 random(81 + Stencil::depth);
  const Stream stream;
  for (int trial = 0; trial < 9; ++trial) {
    SCOPED_TRACE(trial);
    MeshSpec spec = random_spec(random, {"periodic", "reflecting"}, trial % 3);
    if (trial == 0) spec = {.cells = {50, 19, 37}};
    spec.ghosts = max(spec.ghosts, Stencil::depth);
    if (Stencil::depth > 2 && trial > 0) {
      for (const Axis axis : spec.block_shape().active_axes())
        spec.cells[axis] = 2 * (spec.block_cells[axis] = 8);
    }
    Fields fields(Mesh(Communicator::world(), spec));
    GhostExchange ghosts(fields);
    const Field u = fields.add(stream, "u", {.components = 4});
    const Field result = fields.add(stream, "result", {.components = 2});
    const Pack out = fields.pack(stream, result);
    const auto take_result = [&] {
      const std::vector<Real> values = all_values(fields, result);
      set_interior(fields, result, linear);
      return values;
    };

    set_interior(fields, u, rough);
    const NeighborhoodPack in = fields.neighborhood(stream, u, Stencil::reach);
    ghosts.fill(stream, in);
    run_tile_loop<Stencil>(ghosts, in, out);
    const std::vector<Real> tiled = take_result();
    if constexpr (detail::device_is_host) {
      const detail::StencilSweep<Vec<3>, Stencil, SquareAndPlace, WeighedFlux<Stencil>,
                                 detail::StoreDivergence>
          sweep{{out, {out}}, in, {out}, {}};
      ghosts.share_fluxes(stream, out, detail::FluxOf<decltype(sweep)>{sweep});
      step_march<8, 8>(sweep, {nullptr, out.blocks()});
      EXPECT_TRUE(take_result() == tiled);
    }

    const PlainWeighedFlux<Stencil> flux{in.pack()};
    ghosts.fill(stream, flux.u);
    ghosts.share_fluxes(stream, out, flux);
    for_each_cell(stream, "plain", out, PlainDivergence<PlainWeighedFlux<Stencil>>{flux, out});
    EXPECT_TRUE(take_result() == tiled);
    flux_divergence(stream, "divergence", ghosts, out, flux);
    EXPECT_TRUE(take_result() == tiled);
    if constexpr (detail::device_is_host) {
      ghosts.share_fluxes(stream, out, flux);
      step_march<16, 8>(detail::DivergenceSweep<PlainWeighedFlux<Stencil>>{{out, {out}}, flux},
                        {nullptr, out.blocks()});
      EXPECT_TRUE(take_result() == tiled);
    }
  }
}

TEST(TileLoop, GivesTheBitsOfPlainLoopsOnAnyMesh) {
  check_tile_loop_against_plain_loops<FaceStencil<Vec<2>, 1, Reach::all>>();
  check_tile_loop_against_plain_loops<FaceStencil<Vec<2>, 2, Reach::all>>();
  check_tile_loop_against_plain_loops<FaceStencil<Vec<2>, 4>>();
}

TEST(TileLoop, FluxDivergenceFindsEachFluxOnce) {
  const Stream stream;
  Fields fields(Mesh(Communicator(), {.cells = {16, 8, 4}}));
  GhostExchange ghosts(fields);
  const DeviceView<int> calls("calls");
  flux_divergence(stream, "count", ghosts, fields.pack(stream, fields.add(stream, "out")),
                  CountedFlux{calls});
  stream.wait();
  EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), calls)(),
            17 * 8 * 4 + 16 * 9 * 4 + 16 * 8 * 5);
}

TEST(TileLoop, RefusesWhatItCannotRead) {
  const Stream stream;
  Fields fields(Mesh(Communicator::world(), {.cells = {8, 8, 1}, .ghosts = 1}));
  GhostExchange ghosts(fields);
  const Field u = fields.add(stream, "u", {.components = 3});
  const Field pair = fields.add(stream, "pair", {.components = 2});
  const Pack out = fields.pack(stream, fields.add(stream, "out", {.components = 2}));
  const NeighborhoodPack all = fields.neighborhood(stream, u, Reach::all);
  const auto run = run_tile_loop<FaceStencil<Vec<2>, 1, Reach::all>>;
  EXPECT_THAT([&] { run(ghosts, all, all.pack()); },
              ThrowsMessage<Error>(HasSubstr("cannot write 'u'")));
  EXPECT_THAT([&] { run(ghosts, fields.neighborhood(stream, u), out); },
              ThrowsMessage<Error>(HasSubstr("Reach::all")));
  EXPECT_THAT([&] { run(ghosts, fields.neighborhood(stream, pair, Reach::all), out); },
              ThrowsMessage<Error>(HasSubstr("'pair' has 2 components")));
  EXPECT_THAT([&] { run(ghosts, all.on(stream, BlockSet::on_level(fields.mesh(), 0)), out); },
              ThrowsMessage<Error>(HasSubstr("BlockSet")));
  EXPECT_THAT(([&] { run_tile_loop<FaceStencil<Vec<2>, 4>>(ghosts, all, out); }),
              ThrowsMessage<InputError>(HasSubstr("4 ghost layers")));
}

}  // namespace
}  // namespace meshpack::test
