#include <numbers>
#include <numeric>

#include <gmock/gmock.h>

#include <meshpack/solver.hpp>

#include "support/staggered.hpp"

namespace meshpack::test {
namespace {

/// u' = cos(t) u^2, which is neither linear nor autonomous.
struct Riccati {
  Pack u;
  Rate rate;
  Real time;

  KOKKOS_FUNCTION void operator()(const Cell& cell, int variable) const {
    rate.store(cell, Kokkos::cos(time) * u(cell, variable) * u(cell, variable), variable);
  }
};

void store_riccati(const Stream& stream, const Evaluation& now, const Field& field) {
  const Pack u = now.ghosts().fields().pack(stream, now.input(field));
  for_each_element(stream, "riccati", u, Riccati{u, now.rate(stream, field), now.time()});
}

/// From u(0) = 1/2 to the time 1, on cells and on edges.
Real riccati_by(const RungeKutta& method, int steps, bool as_tasks = false) {
  const Stream stream;
  Fields fields(Mesh(Communicator::world(), periodic_spec({4, 2, 1}, {2, 2, 1})));
  GhostExchange ghosts(fields);
  Equations equations{{fields.add(stream, "cells", {.components = 2}),
                       fields.add(stream, "edges", {.centering = Centering::edge})}};
  for (const Field& field : equations.fields)
    set_interior(fields, field, [](const Vec<3>&, int) { return 0.5; });
  const std::vector<Field> own = equations.fields;
  if (as_tasks) {
    equations.tasks = [&](TaskGraph& graph, const Evaluation& now) {
      for (const Field& field : own)
        graph.add(field.name(), [&](const Stream& on) { store_riccati(on, now, field); });
    };
  } else {
    equations.right_hand_side = [&](const Stream& on, const Evaluation& now) {
      for (const Field& field : own) store_riccati(on, now, field);
    };
  }
  {
    MethodOfLines lines(stream, ghosts, equations, method);
    EXPECT_EQ(std::ssize(fields.all()), 2 * method.registers());
    for (int step = 0; step < steps; ++step) lines.advance(stream, 1.0 * step / steps, 1.0 / steps);
  }
  EXPECT_EQ(fields.all(), own);
  const Real u = all_values(fields, own[0]).front();
  for (const Field& field : own)
    EXPECT_THAT(all_values(fields, field), testing::Each(testing::DoubleNear(u, 1e-14)));
  return u;
}

TEST(MethodOfLines, EachMethodHasItsOrderAndFewRegisters) {
  const std::vector<std::tuple<RungeKutta, int, int, int>> cases{
      {RungeKutta::named("rk1"), 1, 1, 2},     {RungeKutta::named("rk2"), 2, 2, 2},
      {RungeKutta::named("vl2"), 2, 2, 2},     {RungeKutta::named("rk3"), 3, 3, 3},
      {RungeKutta::named("rk4"), 4, 4, 4},     {RungeKutta::named("ssprk5_4"), 4, 5, 4},
      {RungeKutta::named("lsrk5_4"), 4, 5, 2}, {RungeKutta::rkl2(20), 2, 9, 4}};
  for (const auto& [method, order, stages, registers] : cases) {
    SCOPED_TRACE(method.name());
    const auto error = [&, &chosen = method](int steps) {
      return std::abs(riccati_by(chosen, steps) - 1 / (2 - std::sin(1.0)));
    };
    EXPECT_NEAR(std::log2(error(20) / error(40)), order, 0.25);
    EXPECT_EQ(method.stages(), stages);
    EXPECT_EQ(method.registers(), registers);
  }
  EXPECT_EQ(riccati_by(RungeKutta::named("rk4"), 3, true), riccati_by(RungeKutta::named("rk4"), 3));
}

TEST(MethodOfLines, AnyExplicitTableStepsAsItsDefinitionSays) {
  std::mt19937 random(18);
  for (int trial = 0; trial < 40; ++trial) {
    const auto entry = [&] { return pick(random, 0, 2) == 0 ? 0 : pick(random, -40, 60) / 100.0; };
    const int stages = pick(random, 1, 9);
    RungeKutta::Table a(stages);
    std::vector<double> b(stages);
    std::vector<double> rates;
    double expected = 0.5;
    for (int i = 0; i < stages; ++i) {
      double u = 0.5;
      double time = 0;
      for (int k = 0; k < i; ++k) {
        a[i].push_back(entry());
        u += a[i][k] * rates[k];
        time += a[i][k];
      }
      rates.push_back(std::cos(time) * u * u);
      b[i] = entry();
    }
    b[pick(random, 0, stages - 1)] += 1 - std::accumulate(b.begin(), b.end(), 0.0);
    for (int i = 0; i < stages; ++i) expected += b[i] * rates[i];
    EXPECT_NEAR(riccati_by(RungeKutta::butcher("random", a, b), 1), expected, 1e-11) << trial;
  }
}

struct HeatFlux {
  NeighborhoodPack u;

  KOKKOS_FUNCTION Real operator()(const Cell& cell, Axis axis) const {
    return (u(cell - axis) - u(cell)) * u.pack().geometry(cell).inverse_spacing[axis];
  }
};

struct LoseDivergence {
  Rate rate;

  KOKKOS_FUNCTION void operator()(const Cell& cell, const Vec<1>& divergence) const {
    rate.store(cell, -divergence);
  }
};

TEST(MethodOfLines, Rkl2DiffusesFarBeyondTheEulerLimitAndConservesAcrossLevels) {
  constexpr Real k = 2 * std::numbers::pi;
  MeshSpec spec = periodic_spec({32, 16, 1}, {8, 8, 1}, 1);
  spec.regions = {{.lower = {0.3, 0.1, 0}, .upper = {0.4, 0.2, 1}, .level = 1}};
  const Stream stream;
  Fields fields(Mesh(Communicator::world(), spec));
  GhostExchange ghosts(fields);
  const Field heat = fields.add(stream, "heat");
  set_interior(fields, heat, [](const Vec<3>& x, int) { return 2 + std::sin(k * x[0]); });
  const Real total = integral(fields, heat);
  const Real dt = 40 * std::pow(fields.mesh().least_spacing(), 2) / 2.5;
  const auto diffuse = [&](const Stream& on, const Evaluation& now) {
    const Rate rate = now.rate(on, heat);
    flux_divergence(on, "heat", ghosts, rate.pack(), HeatFlux{now.neighborhood(on, heat)},
                    LoseDivergence{rate});
  };
  MethodOfLines lines(stream, ghosts, {{heat}, diffuse}, RungeKutta::rkl2(40));
  for (int step = 0; step < 5; ++step) lines.advance(stream, step * dt, dt);

  EXPECT_NEAR(integral(fields, heat), total, 1e-14);
  HostField host(fields, heat);
  host.for_each(spec.block_shape().interior(), [&](int block, const Index3& index,
                                                   const BlockGeometry& geometry) {
    const Real exact = std::exp(-k * k * 5 * dt) * std::sin(k * geometry.center(index)[0]);
    EXPECT_NEAR(host(block, index), 2 + exact, 0.01);
  });
}

struct SignedCurl {
  Pack of;
  Real sign;

  KOKKOS_FUNCTION Real operator()(const Cell& cell, int axis) const {
    return sign * curl(of, cell, axis);
  }
};

/// The distance of E from a standing wave, and the divergence of B.
struct MaxwellErrors {
  Pack e;
  Pack b;
  Real time;

  KOKKOS_FUNCTION static Vec<3> exact(const Vec<3>& x, Real t) {
    constexpr Real k = 2 * std::numbers::pi;
    return Kokkos::sin(k * (x[0] + x[1])) * Kokkos::cos(std::numbers::sqrt2 * k * t) *
           Vec<3>{1, -1, 2};
  }
  KOKKOS_FUNCTION Vec<2> operator()(const Cell& cell) const {
    const Vec<3> error = cell_mean(e, cell) - exact(e.position(cell), time);
    return {Kokkos::sqrt(dot(error, error)), Kokkos::abs(divergence(b, cell))};
  }
};

TEST(MethodOfLines, MaxwellsEquationsConvergeAndKeepDivBAcrossLevels) {
  const auto errors = [](int cells) {
    MeshSpec spec = periodic_spec({cells, cells, 1}, {cells / 4, cells / 4, 1}, 1);
    spec.regions = {{.lower = {0.3, 0.1, 0}, .upper = {0.4, 0.2, 1}, .level = 1}};
    const Stream stream;
    Fields fields(Mesh(Communicator::world(), spec));
    GhostExchange ghosts(fields);
    const Field e = fields.add(stream, "e", {.centering = Centering::edge});
    const Field b = fields.add(stream, "b", {.centering = Centering::face});
    set_elements(fields, e, [](const Vec<3>& x, int n) { return MaxwellErrors::exact(x, 0)[n]; });
    const auto rates = [&](const Stream& on, const Evaluation& now) {
      for (const auto& [to, from, sign] : {std::tuple(b, e, -1.0), std::tuple(e, b, 1.0)}) {
        now.rate(on, to).store_all(on, "curl", SignedCurl{now.pack(on, from), sign});
      }
    };
    MethodOfLines lines(stream, ghosts, {{e, b}, rates}, RungeKutta::named("rk3"));
    for (int step = 0; step < cells / 2; ++step) lines.advance(stream, 0, 0.25 / cells);
    const Pack edges = fields.pack(stream, e);
    return integral_over_cells(stream, "errors", edges,
                               MaxwellErrors{edges, fields.pack(stream, b), 0.125});
  };
  const Vec<2> coarse = errors(16);
  const Vec<2> fine = errors(32);
  EXPECT_GT(std::log2(coarse[0] / fine[0]), 1.8);
  EXPECT_LT(fine[1], 1e-13);
}

struct RateOfOne {
  KOKKOS_FUNCTION Real operator()(const Cell&) const { return 1; }
};

TEST(MethodOfLines, RefusesBadTablesAndEquationsByName) {
  const auto refuses = [](const std::function<void()>& attempt, const std::string& cause) {
    EXPECT_THAT(attempt, testing::ThrowsMessage<Error>(testing::HasSubstr(cause)));
  };
  refuses([] { RungeKutta::named("rk9"); }, "ssprk5_4");
  refuses([] { RungeKutta::butcher("a", {{1}}, {1}); }, "not explicit");
  refuses([] { RungeKutta::butcher("a", {{}, {0, 1}}, {0, 1}); }, "not explicit");
  refuses([] { RungeKutta::butcher("a", {{}, {NAN}}, {0, 1}); }, "not finite");
  refuses([] { RungeKutta::butcher("a", {{}, {1}}, {1}); }, "2 and 1 stages");
  refuses([] { RungeKutta::butcher("a", {{}, {1}}, {0.5, 0.6}); }, "1.1 steps");
  refuses([] { RungeKutta::shu_osher("a", {{0.9}}, {{1}}); }, "adds up to 0.9");
  refuses([] { RungeKutta::rkl2(1e9); }, "250000");

  const Stream stream;
  Fields fields(Mesh(Communicator(), periodic_spec({4, 1, 1}, {4, 1, 1})));
  GhostExchange ghosts(fields);
  const Field u = fields.add(stream, "u");
  const Field mask = fields.add(stream, "mask", {.integer = true});
  const auto idle = [](const Stream&, const Evaluation&) {};
  const auto step = [&](const Equations& equations) {
    return [&, equations] {
      MethodOfLines(stream, ghosts, equations, RungeKutta::named("rk2")).advance(stream, 0, 1);
    };
  };
  refuses(step({{u}}), "either a right_hand_side or tasks");
  refuses(step({{u, u}, idle}), "'u' twice");
  refuses(step({{mask}, idle}), "'mask' holds integers");
  refuses(step({.fields = {u}, .right_hand_side = idle, .ghosts = 5}), "5 layers");
  refuses(step({{u}, idle}), "'u' no rate");
  refuses(step({{u}, [&](const Stream& on, const Evaluation& now) { now.rate(on, u); }}),
          "no rate for some values of field 'u'");
  EXPECT_EQ(fields.all().size(), 2U);
  for (const Field& field : {fields.add(stream, "two", {.components = 2}),
                             fields.add(stream, "nodes", {.centering = Centering::node})}) {
    const auto store_one = [&](const Stream& on, const Evaluation& now) {
      now.rate(on, field).store_all(on, "one", RateOfOne{});
    };
    refuses(step({{field}, store_one}), field.staggered() ? "is staggered" : "its rate has 1");
  }
}

}  // namespace
}  // namespace meshpack::test
