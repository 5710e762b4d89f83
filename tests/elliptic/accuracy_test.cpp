#include <gtest/gtest.h>

#include "problem.hpp"

namespace meshpack::test::elliptic {
namespace {

using Errors = EllipticProblem::Errors;

/// From one resolution to twice that. The greatest error is slower to reach its order, and on an
/// axis it has a logarithm.
template <class ErrorsAt>
void expect_second_order(const ErrorsAt& errors_at, Real least_order_of_greatest) {
  const Errors coarse = errors_at(1);
  const Errors fine = errors_at(2);
  EXPECT_GT(std::log2(coarse.integral / fine.integral), 1.85);
  EXPECT_GT(std::log2(coarse.greatest / fine.greatest), least_order_of_greatest);
}

Index3 scaled(int factor, const Index3& cells) {
  return {cells[0] > 1 ? factor * cells[0] : 1, cells[1] > 1 ? factor * cells[1] : 1,
          cells[2] > 1 ? factor * cells[2] : 1};
}

TEST(EllipticAccuracy, SinesAreOfSecondOrderAndOneFullCycleFindsThem) {
  const auto wave = [](const Vec<3>& x) { return std::sin(2 * pi * (x[0] + x[1] - x[2]) + 1); };
  for (const Index3& cells : {Index3{32, 1, 1}, Index3{24, 1, 24}, Index3{12, 12, 12}}) {
    for (const int levels : {0, 2}) {
      SCOPED_TRACE(testing::Message() << cells[0] << " cells, " << levels << " levels");
      const int axes = 1 + (cells[1] > 1) + (cells[2] > 1);
      const auto error_at = [&](int factor) {
        const Index3 block{4, min(cells[1], 4), min(cells[2], 4)};
        EllipticProblem p(box_spec(scaled(factor, cells), scaled(factor, block), true, levels));
        p.set(p.f, [&](const Vec<3>& x) { return (3 + 2 * axes * 4 * pi * pi) * wave(x); });
        p.equation.a = 3;
        p.equation.b = 2;
        p.solve(once(EllipticMethod::full_multigrid));
        const Real after_one = p.error(wave);
        EXPECT_LE(p.solve().residual, 1e-8);
        EXPECT_LT(after_one, 2 * p.error(wave));
        return p.errors(wave);
      };
      expect_second_order(error_at, 1.85);
    }
  }
}

/// u = exp(k · x), for a b that is linear in x. It is given on the lower ends and the upper one of
/// x1, and its flux on the others.
struct Exponential {
  Coordinates coordinates;
  Vec<3> k;
  Real slope;  // of b

  KOKKOS_FUNCTION Real u(const Vec<3>& x) const {
    return Kokkos::exp(dot(k, to_cartesian(coordinates, x)));
  }
  KOKKOS_FUNCTION Real b(const Vec<3>& x) const {
    return 1 + slope * to_cartesian(coordinates, x)[0];
  }
  Real f(const Vec<3>& x, Real a) const { return (a - b(x) * dot(k, k) - slope * k[0]) * u(x); }
  KOKKOS_FUNCTION Real operator()(const Vec<3>& x, Axis axis, int outward) const {
    return outward < 0 || axis == x1 ? u(x) : b(x) * u(x) * to_local(coordinates, x, k)[axis];
  }
};

constexpr EllipticEnds mixed_ends{{{EllipticEnd::dirichlet, EllipticEnd::dirichlet},
                                   {EllipticEnd::dirichlet, EllipticEnd::neumann},
                                   {EllipticEnd::dirichlet, EllipticEnd::neumann}}};

Errors exponential_error(const MeshSpec& spec, const Exponential& exact,
                         const EllipticOptions& options = {}) {
  EllipticProblem p(spec, mixed_ends);
  p.solver.set_boundary_values(exact);
  const auto a = [&](const Vec<3>& x) { return exact.slope * x[0]; };
  p.set(p.f, [&](const Vec<3>& x) { return exact.f(x, a(x)); });
  if (exact.slope != 0) {
    p.set(p.a, a);
    p.set(p.b, [&](const Vec<3>& x) { return exact.b(x); });
    p.equation = {p.u, p.f, p.a, p.b};
  }
  p.solve(options);
  return p.errors([&](const Vec<3>& x) { return exact.u(x); });
}

TEST(EllipticAccuracy, BoundaryValuesAndVariableCoefficientsInEverySystem) {
  for (const Coordinates system :
       {Coordinates::cartesian, Coordinates::cylindrical, Coordinates::spherical_polar}) {
    SCOPED_TRACE(static_cast<int>(system));
    const auto error_at = [&](int factor) {
      MeshSpec spec = box_spec(scaled(factor, {8, 8, 8}), scaled(factor, {4, 4, 4}), false, 1);
      spec.coordinates = system;
      spec.lower = {0.5, 0.3, 0};
      spec.upper = {1.5, 1.3, 1};
      spec.regions = {{{0.6, 0.4, 0.6}, {0.7, 0.5, 0.7}, 1}};
      spec.ratios = {std::pow(1.1, 1.0 / factor), 1, std::pow(0.95, 1.0 / factor)};
      return exponential_error(spec, {system, {0.8, -0.5, 0.6}, 0.5});
    };
    expect_second_order(error_at, 1.5);
  }
}

TEST(EllipticAccuracy, OneFullCycleHonoursBoundaryValues) {
  const MeshSpec spec = box_spec({96, 80, 1}, {12, 10, 1}, false, 1);
  const Exponential exact{Coordinates::cartesian, {2, -1, 0}, 0};
  EXPECT_LT(exponential_error(spec, exact, once(EllipticMethod::full_multigrid)).greatest,
            2.5 * exponential_error(spec, exact).greatest);
}

/// The potential of spheres of unit mass and radius 0.3, for ∇²Φ = 4πρ.
struct PlummerSpheres {
  Coordinates coordinates;
  Vec<3> centers[2];

  KOKKOS_FUNCTION Real sum(const Vec<3>& x, Real power) const {
    Real total = 0;
    for (const Vec<3>& center : centers) {
      const Vec<3> r = to_cartesian(coordinates, x) - center;
      total += Kokkos::pow(dot(r, r) + Real(0.09), power);
    }
    return total;
  }
  KOKKOS_FUNCTION Real operator()(const Vec<3>& x, Axis = x1, int = 0) const {
    return -sum(x, -0.5);
  }
};

Errors plummer_error(const MeshSpec& spec, const PlummerSpheres& spheres) {
  EllipticProblem p(spec);
  p.solver.set_boundary_values(spheres);
  p.set(p.f, [&](const Vec<3>& x) { return -0.27 * spheres.sum(x, -2.5); });
  p.solve({.tolerance = 1e-6});
  return p.errors(spheres);
}

TEST(EllipticAccuracy, TwoPlummerSpheresAcrossLevels) {
  const auto error_at = [](int factor) {
    return plummer_error(box_spec(scaled(factor, {8, 8, 8}), scaled(factor, {4, 4, 4}), false, 2),
                         {Coordinates::cartesian, {{0.3, 0.3, 0.3}, {0.55, 0.6, 0.5}}});
  };
  expect_second_order(error_at, 1.8);
}

TEST(EllipticAccuracy, PlummerSpheresOnAxesAndAtTheOrigin) {
  struct Case {
    Coordinates system;
    Index3 cells;
    Vec<3> upper;
    Vec<3> center;
  };
  for (const Case& one :
       {Case{Coordinates::spherical_polar, {16, 1, 1}, {1, pi, 2 * pi}, {}},
        Case{Coordinates::spherical_polar, {16, 16, 1}, {1, pi, 2 * pi}, {0, 0, 0.2}},
        Case{Coordinates::cylindrical, {16, 1, 16}, {1, 2 * pi, 1}, {0, 0, 0.4}},
        Case{Coordinates::cylindrical, {8, 16, 8}, {0.6, 2 * pi, 0.6}, {0.1, 0, 0.3}}}) {
    SCOPED_TRACE(testing::Message() << static_cast<int>(one.system) << ", " << one.cells[1]);
    const auto error_at = [&](int factor) {
      MeshSpec spec{.cells = scaled(factor, one.cells),
                    .block_cells = scaled(factor, {4, min(one.cells[1], 4), min(one.cells[2], 4)}),
                    .upper = one.upper,
                    .max_level = 1,
                    .regions = {{{0, 0, 0}, {0.1, 0.1, 0.1}, 1}},
                    .coordinates = one.system};
      spec.boundaries[static_cast<int>(one.system)].fill("periodic");
      return plummer_error(spec, {one.system, {one.center, one.center}});
    };
    expect_second_order(error_at, 1.3);
  }
}

/// The boundary values of `linear`, for b = 3.
struct PlaneEnds {
  KOKKOS_FUNCTION Real operator()(const Vec<3>& x, Axis axis, int outward) const {
    const Vec<3> slopes{1, -2, 0.5};
    return outward < 0 || axis == x1 ? 20 + dot(x, slopes) : 3 * slopes[axis];
  }
};

TEST(EllipticAccuracy, APlaneIsExactAndItsGhostsContinueIt) {
  EllipticProblem p(box_spec({8, 8, 8}, {4, 4, 4}, false, 2), mixed_ends);
  p.solver.set_boundary_values(PlaneEnds{});
  p.equation = {.u = p.u, .f = 0, .b = 3};
  p.solve({.tolerance = 1e-11});
  const BlockShape shape = p.fields.mesh().block_shape();
  HostField u(p.fields, p.u);
  Real worst = 0;
  for (const Index3& direction : {Index3{}, -1 * x1, 1 * x1, -1 * x2, 1 * x2, -1 * x3, 1 * x3}) {
    u.for_each(shape.region(direction),
               [&](int block, const Index3& index, const BlockGeometry& geometry) {
                 worst = max(worst, std::abs(u(block, index) - linear(geometry.center(index), 0)));
               });
  }
  EXPECT_LT(worst, 1e-8);
}

struct UnitInflow {
  KOKKOS_FUNCTION Real operator()(const Vec<3>&, Axis axis, int outward) const {
    return axis == x2 && outward > 0 ? 1 : 0;
  }
};

TEST(EllipticAccuracy, LayersWithAJumpOfTenThousandAreExact) {
  // A unit flux enters at x2 = 1, and crosses them in turn.
  const auto b = [](const Vec<3>& x) { return x[1] < 0.375 ? 1e4 : 1; };
  const auto exact = [](const Vec<3>& x) {
    return min(x[1], 0.375) / 1e4 + max(x[1] - 0.375, 0.0);
  };
  EllipticEnds ends = all_neumann;
  ends[1][0] = EllipticEnd::dirichlet;
  for (const EllipticMethod method : {EllipticMethod::cg, EllipticMethod::bicgstab}) {
    EllipticProblem p(box_spec({32, 32, 1}, {4, 4, 1}, false), ends);
    p.solver.set_boundary_values(UnitInflow{});
    p.set(p.b, b);
    p.equation = {.u = p.u, .f = 0, .b = p.b};
    EXPECT_LT(p.solve({.method = method, .tolerance = 1e-10}).iterations, 25);
    EXPECT_LT(p.error(exact), 1e-9);
  }
}

}  // namespace
}  // namespace meshpack::test::elliptic
