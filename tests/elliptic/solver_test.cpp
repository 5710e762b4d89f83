#include <meshpack/adapt.hpp>

#include "problem.hpp"
#include "support/curved.hpp"
#include "support/messages.hpp"

namespace meshpack::test::elliptic {
namespace {

/// Solves one of the problems that a seed stands for.
std::vector<Real> random_solution(unsigned seed, const Communicator& ranks) {
  std::mt19937 random(seed);
  const int levels = pick(random, 0, 2);
  const MeshSpec spec = seed % 3 == 0
                            ? random_curved_spec(random, min(levels, 1))
                            : random_spec(random, {"periodic", "outflow", "outflow"}, levels);
  EllipticEnds ends{};
  for (auto& axis : ends)
    axis = {static_cast<EllipticEnd>(pick(random, 0, 1)),
            static_cast<EllipticEnd>(pick(random, 0, 1))};
  EllipticProblem p(spec, ends, ranks);
  p.set(p.f, [](const Vec<3>& x) { return rough(x, 0); });
  p.set(p.b, [](const Vec<3>& x) { return rough(0.1 * x, 1); });
  p.equation.a = pick(random, 0, 1);
  if (pick(random, 0, 1) == 0) p.equation.b = p.b;
  p.solve(once(EllipticMethod::full_multigrid, 1));
  const EllipticResult result = p.solve(
      {.method = seed % 2 == 0 ? EllipticMethod::cg : EllipticMethod::bicgstab, .tolerance = 1e-4});
  std::vector<Real> values = all_values(p.fields, p.u);
  values.push_back(result.residual);
  return values;
}

TEST(EllipticSolver, AnyMeshConvergesWithTheBitsOfOneRank) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    EXPECT_TRUE(random_solution(seed, Communicator::world()) ==
                random_solution(seed, Communicator()));
  }
}

TEST(EllipticSolver, FollowsRemeshesAndRemembersNothing) {
  EllipticProblem p(box_spec({16, 16, 1}, {4, 4, 1}, false, 3));
  Remesher remesher(p.ghosts, {.derefine_count = 0});
  for (int round = 0; round < 6; ++round) {
    std::vector<Tag> tags;
    for (int id = p.fields.mesh().first_id(); p.fields.mesh().owns(id); ++id)
      tags.push_back(round % 3 == 2 ? Tag::coarsen : id % 11 == 3 ? Tag::refine : Tag::keep);
    EXPECT_TRUE(remesher.remesh(p.stream, {.tags = tags}));
    p.set(p.f, [](const Vec<3>& x) { return rough(x, 0); });
    p.equation.a = round < 3 ? 0 : 1;
    for (int again = 0; again < 4; ++again) p.solve();  // a GPU then replays its cycles
    const std::vector<Real> followed = all_values(p.fields, p.u);
    EllipticSolver(p.ghosts).solve(p.stream, p.equation);
    EXPECT_TRUE(followed == all_values(p.fields, p.u));
  }
}

TEST(EllipticSolver, ASingularProblemLosesItsMean) {
  EllipticProblem p(box_spec({48, 1, 1}, {8, 1, 1}, false, 1), all_neumann);
  for (const Real amplitude : {1.0, 1e-9}) {
    p.set(p.f, [&](const Vec<3>& x) { return 0.7 + amplitude * std::cos(pi * x[0]); });
    EXPECT_NEAR(p.solve().removed_mean, integral(p.fields, p.f), 1e-14);
    EXPECT_NEAR(integral(p.fields, p.u), 0, 1e-14 * amplitude);
    EXPECT_LT(p.error([&](const Vec<3>& x) { return amplitude * std::cos(pi * x[0]) / (pi * pi); }),
              1e-4 * amplitude);
  }
  p.equation.f = 0.7;
  p.solve();
  EXPECT_LT(p.error([](const Vec<3>&) { return 0; }), 1e-16);
}

TEST(EllipticSolver, ImplicitDiffusionInPlaceConservesAcrossLevels) {
  std::mt19937 random(5);
  EllipticProblem p(random_curved_spec(random, 1), all_neumann);
  p.set(p.u, [](const Vec<3>& x) { return rough(x, 0); });
  p.set(p.b, [](const Vec<3>& x) { return x[0] < 1.3 ? 1e-3 * rough(x, 1) : 0; });
  const Real before = integral(p.fields, p.u);
  p.equation = {p.u, p.u, 1, p.b};
  p.solve({.tolerance = 1e-13});
  EXPECT_NEAR(integral(p.fields, p.u), before, 1e-12 * before);
  EXPECT_GT(p.error([](const Vec<3>& x) { return rough(x, 0); }), 0.01);
}

/// u + u' - u'' in differences of fourth order, which is not symmetric.
struct WideOperator {
  Pack in;
  Pack out;

  KOKKOS_FUNCTION void operator()(const Cell& cell) const {
    const Real over_h = in.geometry(cell).inverse_spacing[0];
    const auto at = [&](int steps) { return in(cell + steps * x1); };
    out(cell) = at(0) + (8 * (at(1) - at(-1)) - at(2) + at(-2)) * over_h / 12 -
                (16 * (at(1) + at(-1)) - at(2) - at(-2) - 30 * at(0)) * over_h * over_h / 12;
  }
};

TEST(EllipticSolver, AnOwnOperatorKeepsItsOrder) {
  const auto wave = [](const Vec<3>& x) { return std::sin(2 * pi * x[0]); };
  std::vector<Real> errors;
  for (const int cells : {16, 32}) {
    EllipticProblem p(periodic_spec({cells, 4, 1}, {4, 4, 1}));
    p.set(p.f, [&](const Vec<3>& x) {
      return (1 + 4 * pi * pi) * wave(x) + 2 * pi * std::cos(2 * pi * x[0]);
    });
    p.equation.a = 1;
    p.equation.own_operator = EllipticOperator{
        p.a, p.b, [&](const Stream& stream) {
          const Pack in = p.fields.pack(stream, p.a);
          p.ghosts.fill(stream, in);
          for_each_cell(stream, "wide", in, WideOperator{in, p.fields.pack(stream, p.b)});
        }};
    EXPECT_LT(p.solve().iterations, 10);
    errors.push_back(p.error(wave));
  }
  EXPECT_GT(errors[0] / errors[1], 15);
}

TEST(EllipticSolver, EveryRankHearsOfAFailureAndUIsKept) {
  EllipticProblem p(box_spec({16, 16, 1}, {4, 4, 1}, false, 1));
  const auto fine = [](const Vec<3>& x) { return rough(x, 0); };
  const auto with = [&](Real bad) {
    return [=](const Vec<3>& x) { return x[0] > 0.95 && x[1] > 0.95 ? bad : fine(x); };
  };
  const auto expect_error = [&](const EllipticEquation& equation, const EllipticOptions& options,
                                const auto&... parts) {
    EXPECT_THAT([&] { p.solver.solve(p.stream, equation, options); },
                testing::ThrowsMessage<Error>(mentions(parts...)));
  };
  p.set(p.u, fine);
  p.set(p.f, fine);
  p.set(p.a, with(std::nan("")));
  p.set(p.b, with(-1));
  for (const EllipticMethod method :
       {EllipticMethod::v_cycles, EllipticMethod::cg, EllipticMethod::bicgstab}) {
    expect_error({p.u, p.f}, {.method = method, .most_iterations = 2}, "'u' did not converge",
                 "2 iterations");
    expect_error({p.u, p.a}, {.method = method}, "source", "NaN");
    expect_error({p.a, p.f}, {.method = method}, "NaN", "starts from");
  }
  expect_error({p.u, p.f}, {.tolerance = 1e-30, .most_iterations = 20}, "rounding");
  expect_error({p.u, p.f, p.a}, {}, "coefficient a", "'a'", "1 cell");
  expect_error({p.u, p.f, 0, p.b}, {}, "coefficient b");
  expect_error({p.u, p.f, -2}, {}, "coefficient a", "-2");
  expect_error({1, p.f}, {}, "must be a field");
  expect_error({{p.u, 1}, p.f}, {}, "component 1");
  expect_error({p.u, Field("stray")}, {}, "'stray'", "not been added");
  expect_error({p.u, p.fields.add(p.stream, "faces", {.centering = Centering::face})}, {},
               "dense cell field");
  expect_error({p.u, p.f}, {.sweeps = 0}, "sweep");
  expect_error({p.u, p.f}, {.tolerance = 0}, "tolerance");
  expect_error(
      {.u = p.u, .f = p.f, .own_operator = EllipticOperator{p.a, p.b, [](const Stream&) {}}},
      {.method = EllipticMethod::v_cycles}, "only cg and bicgstab");
  EXPECT_EQ(p.error(fine), 0);
  EXPECT_LE(p.solve().residual, 1e-8);
}

}  // namespace
}  // namespace meshpack::test::elliptic
