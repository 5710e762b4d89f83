#include <gmock/gmock.h>

#include <meshpack/exchange.hpp>

#include "support/meshes.hpp"

namespace meshpack::test {
namespace {

struct HeatFlux {
  Pack u;
  KOKKOS_FUNCTION Real operator()(const Cell& cell, Axis axis) const {
    return (u(cell - axis) - u(cell)) * u.geometry(cell).inverse_spacing[axis];
  }
};

void diffuse(const Stream& stream, const HeatFlux& flux, const Pack& out, bool correct) {
  for_each_cell(
      stream, "diffuse", out, KOKKOS_LAMBDA(Cell cell) {
        Real change = 0;
        for (const Axis axis : out.shape().active_axes()) {
          for (int upper = 0; upper < 2; ++upper) {
            const Cell above = cell + upper * axis;
            const Real own = flux(above, axis);
            change += (1 - 2 * upper) * (correct ? corrected_flux(out, above, axis, own) : own) *
                      out.geometry(cell).inverse_spacing[axis];
          }
        }
        out(cell) = flux.u(cell) + 1e-3 * change;
      });
}

TEST(FluxCorrection, MakesAUsersSchemeConservative) {
  std::mt19937 random(4);
  const Stream stream;
  Real worst_uncorrected = 0;
  for (int trial = 0; trial < 8; ++trial) {
    Fields fields(Mesh(Communicator::world(), random_spec(random, {"periodic", "reflecting"}, 2)));
    GhostExchange ghosts(fields);
    const Field u = fields.add(stream, "u");
    const Field next = fields.add(stream, "next");
    set_interior(fields, u, rough);
    const HeatFlux flux{fields.pack(stream, u)};
    const Pack out = fields.pack(stream, next);
    ghosts.fill(stream, flux.u);
    ghosts.share_fluxes(stream, out, flux);
    diffuse(stream, flux, out, true);
    EXPECT_NEAR(integral(fields, next) / integral(fields, u), 1, 1e-14);
    diffuse(stream, flux, out, false);
    worst_uncorrected =
        max(worst_uncorrected, std::abs(integral(fields, next) / integral(fields, u) - 1));
  }
  EXPECT_GT(worst_uncorrected, 1e-6);
}

/// Its divergence is 1 and -2 for each active axis.
struct Outward {
  Pack places;
  KOKKOS_FUNCTION Vec<2> operator()(const Cell& cell, Axis axis) const {
    const Real x = places.geometry(cell).face(axis, cell.index[axis]);
    return {x, -2 * x};
  }
};

TEST(FluxDivergence, IsExactForALinearFluxOnAnyMesh) {
  std::mt19937 random(5);
  const Stream stream;
  for (int trial = 0; trial < 8; ++trial) {
    const MeshSpec spec = random_spec(random, {"outflow"}, 2);
    Fields fields(Mesh(Communicator::world(), spec));
    GhostExchange ghosts(fields);
    const Field field = fields.add(stream, "divergence", {.components = 2});
    const Pack out = fields.pack(stream, field);
    flux_divergence(stream, "divergence", ghosts, out, Outward{out});

    const int axes = spec.active(0) + spec.active(1) + spec.active(2);
    HostField host(fields, field);
    host.for_each(out.shape().interior(),
                  [&](int block, const Index3& index, const BlockGeometry&) {
                    ASSERT_NEAR(host(block, index, 0), axes, 1e-12);
                    ASSERT_NEAR(host(block, index, 1), -2 * axes, 1e-12);
                  });
  }
}

struct FixedGradient {
  KOKKOS_FUNCTION void operator()(const Pack& u, const GhostCell& ghost) const {
    u(ghost.cell) = u(ghost.mirror) + 3 * ghost.distance;
  }
};

struct ValueOf {
  Pack u;
  KOKKOS_FUNCTION Real operator()(const Cell& cell) const { return u(cell); }
};

TEST(FluxDivergence, AddsUpToWhatCrossesTheBoundaries) {
  std::mt19937 random(6);
  const Stream stream;
  for (int trial = 0; trial < 8; ++trial) {
    const MeshSpec spec = random_spec(random, {"periodic", "heater"}, 2);
    Fields fields(Mesh(Communicator::world(), spec));
    GhostExchange ghosts(fields);
    const Field u = fields.add(stream, "u");
    const Pack out = fields.pack(stream, fields.add(stream, "loss", {.derived = true}));
    ghosts.add_boundary("heater", u, FixedGradient{});
    set_interior(fields, u, rough);
    ghosts.fill(stream, fields.pack(stream, u));
    flux_divergence(stream, "loss", ghosts, out, HeatFlux{fields.pack(stream, u)});

    const Vec<3> size = spec.upper - spec.lower;
    Real heated_area = 0;
    for (const Axis axis : out.shape().active_axes())
      heated_area += spec.periodic(axis) ? 0 : 2 * size[(axis + 1) % 3] * size[(axis + 2) % 3];
    EXPECT_NEAR(integral_over_cells(stream, "loss", out, ValueOf{out}), -3 * heated_area, 1e-9);
  }
}

TEST(FluxDivergence, RefusesAFieldOfAnotherSize) {
  const Stream stream;
  Fields fields(Mesh(Communicator::world(), periodic_spec({8, 1, 1}, {4, 1, 1})));
  GhostExchange ghosts(fields);
  const Pack out = fields.pack(stream, fields.add(stream, "scalar"));
  EXPECT_THROW(flux_divergence(stream, "pair", ghosts, out, Outward{out}), Error);
}

}  // namespace
}  // namespace meshpack::test
