#include <gtest/gtest.h>

#include "problem.hpp"

namespace meshpack::test::elliptic {
namespace {

/// Has smooth waves, a narrow peak where the mesh is refined, and noise.
void set_broad_source(EllipticProblem& p) {
  const Vec<3> size = p.fields.mesh().spec().upper;
  p.set(p.f, [&](const Vec<3>& x) {
    const Vec<3> r = x - 0.3 * size;
    return std::sin(2 * pi * x[0]) * std::cos(2 * pi * x[1] / size[1]) +
           std::sin(2 * pi * x[2] / size[2]) + 10 * std::exp(-200 * dot(r, r)) +
           0.1 * rough(100 * x, 0);
  });
}

/// What each of five V(2,2) cycles leaves of the residual.
std::vector<Real> cycle_factors(const MeshSpec& spec, const EllipticEnds& ends) {
  EllipticProblem p(spec, ends);
  set_broad_source(p);
  std::vector<Real> factors;
  for (Real residual = 1; factors.size() < 5; residual *= factors.back())
    factors.push_back(p.solve(once(EllipticMethod::v_cycles)).residual / residual);
  return factors;
}

struct BoxCase {
  Index3 cells;
  Index3 block;
  int levels = 0;
};

template <class Check>
void for_each_box(std::initializer_list<BoxCase> cases, const Check& check) {
  for (const BoxCase& box : cases) {
    for (const int kind : {0, 1, 2}) {
      SCOPED_TRACE(testing::Message() << box.cells[0] << " cells along x1, ends of kind " << kind);
      check(cycle_factors(box_spec(box.cells, box.block, kind == 0, box.levels),
                          kind == 2 ? all_neumann : EllipticEnds{}));
    }
  }
}

TEST(EllipticConvergence, EveryCycleLeavesSevenHundredthsOnAUniformMesh) {
  for_each_box(
      {{{16, 16, 16}, {4, 4, 4}},
       {{32, 32, 32}, {8, 8, 8}},
       {{21, 21, 15}, {7, 7, 5}},
       {{64, 8, 12}, {16, 2, 6}},
       {{160, 160, 1}, {16, 16, 1}},
       {{75, 1, 85}, {15, 1, 17}},
       {{999, 1, 1}, {37, 1, 1}},
       {{24, 1, 1}, {1, 1, 1}}},
      [](const std::vector<Real>& factors) { EXPECT_LT(std::ranges::max(factors), 0.07); });
}

TEST(EllipticConvergence, EveryCycleLeavesFifteenHundredthsOnARefinedMesh) {
  for_each_box(
      {{{16, 16, 16}, {8, 8, 8}, 2},
       {{18, 12, 12}, {6, 6, 4}, 1},
       {{32, 32, 1}, {16, 16, 1}, 6},
       {{60, 60, 1}, {10, 12, 1}, 3},
       {{64, 1, 1}, {8, 1, 1}, 8}},
      [](const std::vector<Real>& factors) { EXPECT_LT(std::ranges::max(factors), 0.15); });
}

TEST(EllipticConvergence, LongCellsCoarsenAcrossTheirLengthFirst) {
  MeshSpec spec = box_spec({32, 32, 8}, {8, 8, 8}, false);
  spec.upper = {1, 8, 4};
  EXPECT_LT(std::ranges::max(cycle_factors(spec, {})), 0.1);
}

TEST(EllipticConvergence, KrylovMethodsCrossAJumpOfTenThousand) {
  for (const Real inside : {1e4, 1e-4}) {
    for (const EllipticMethod method : {EllipticMethod::cg, EllipticMethod::bicgstab}) {
      EllipticProblem p(box_spec({48, 48, 1}, {8, 8, 1}, false, 2));
      set_broad_source(p);
      p.set(p.b, [&](const Vec<3>& x) {
        return std::hypot(x[0] - 0.45, x[1] - 0.5) < 0.26 ? inside : 1;
      });
      p.equation.b = p.b;
      const EllipticResult result = p.solve({.method = method, .tolerance = 1e-7});
      EXPECT_LE(result.residual, 1e-7);
      EXPECT_LE(result.iterations, method == EllipticMethod::cg ? 30 : 12);
    }
  }
}

TEST(EllipticConvergence, AStartFromTheLastSolutionSavesIterations) {
  for (const EllipticMethod method :
       {EllipticMethod::v_cycles, EllipticMethod::cg, EllipticMethod::bicgstab}) {
    EllipticProblem p(box_spec({32, 32, 1}, {8, 8, 1}, true, 1));
    set_broad_source(p);
    p.equation.a = 1;
    const int cold = p.solve({.method = method}).iterations;
    p.equation.a = 1 + 1e-7;
    EXPECT_GE(cold, 3);
    EXPECT_EQ(p.solve({.method = method}).iterations, 1);
  }
}

}  // namespace
}  // namespace meshpack::test::elliptic
