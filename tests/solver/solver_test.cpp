#include <thread>

#include <gmock/gmock.h>

#include <meshpack/exchange/exchanger.hpp>
#include <meshpack/exec/recording.hpp>
#include <meshpack/solver/block_groups.hpp>

#include "laws.hpp"
#include "support/meshes.hpp"
#include "support/tools_counter.hpp"

namespace meshpack::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;
using ShallowState = Shallow::State;

struct Problem {
  Problem(const Communicator& ranks, const MeshSpec& spec, const SolverOptions& options,
          const Shallow& law = {}, PackPolicy policy = PackPolicy::managed)
      : fields(Mesh(ranks, spec), policy),
        u(fields.add(stream, "u", {.components = 2})),
        solver(stream, ghosts, u, law, options) {
    set_interior(fields, u, rough);
  }

  void take_steps(int count) {
    Real dt = solver.stable_time_step(stream);
    for (int step = 0; step < count; ++step)
      dt = solver.advance(stream, std::exchange(time, time + dt), dt);
  }

  Stream stream;
  Fields fields;
  GhostExchange ghosts{fields};
  Field u;
  Solver solver;
  Real time = 0;
};

template <class Method>
FaceValues<ShallowState> reference_sides(const Shallow& law, const ShallowState* cells) {
  FaceValues<ShallowState> sides;
  for (int n = 0; n < 2; ++n) {
    Vec<2 * Method::radius + 1> values;
    for (int cell = 0; cell < values.size; ++cell) values[cell] = cells[cell][n];
    sides.lower[n] = Method{}(values).lower;
    sides.upper[n] = Method{}(values).upper;
  }
  if (law.admissible(sides.lower) && law.admissible(sides.upper)) return sides;
  return {cells[Method::radius], cells[Method::radius]};
}

/// The rate of change of `field` by the book: every ghost filled, then each face on its own.
template <class Method>
std::vector<ShallowState> reference_rates(Problem& problem, const Shallow& law, Real time) {
  problem.ghosts.fill(problem.stream, problem.fields.pack(problem.stream, problem.u));
  HostField host(problem.fields, problem.u);
  const BlockShape shape = problem.fields.mesh().block_shape();
  std::vector<ShallowState> rates;
  host.for_each(
      shape.interior(), [&](int block, const Index3& index, const BlockGeometry& geometry) {
        const auto primitive = [&](const Index3& at) {
          return law.to_primitive({host(block, at, 0), host(block, at, 1)});
        };
        ShallowState rate = law.source(primitive(index), geometry.center(index), time);
        for (int face = 0; face < 6; ++face) {
          const auto axis = static_cast<Axis>(face / 2);
          if (!shape.active(axis)) continue;
          ShallowState cells[2 * Method::radius + 2];
          for (int n = 0; n < 2 * Method::radius + 2; ++n)
            cells[n] = primitive(index + (face % 2 + n - Method::radius - 1) * axis);
          const ShallowState flux = law.flux(axis, reference_sides<Method>(law, cells).upper,
                                             reference_sides<Method>(law, cells + 1).lower);
          rate += (face % 2 == 0 ? 1 : -1) / geometry.spacing[axis] * flux;
        }
        rates.push_back(rate);
      });
  return rates;
}

/// One step from a Butcher tableau, whose last row holds the weights.
void reference_step(Problem& problem, const Shallow& law, const SolverOptions& options, Real dt) {
  const std::vector<std::vector<Real>> tableaus[] = {
      {{1}}, {{1}, {0.5, 0.5}}, {{0.5}, {0, 1}}, {{1}, {0.25, 0.25}, {1. / 6, 1. / 6, 2. / 3}}};
  const HostField start(problem.fields, problem.u);
  std::vector<std::vector<ShallowState>> rates;
  Real time = problem.time;
  for (const std::vector<Real>& row : tableaus[static_cast<int>(options.integrator)]) {
    const Reconstruction method = options.integrator == Integrator::vl2 && rates.empty()
                                      ? Reconstruction::dc
                                      : options.scheme.reconstruction;
    rates.push_back(method == Reconstruction::dc
                        ? reference_rates<detail::PiecewiseConstant>(problem, law, time)
                    : method == Reconstruction::plm
                        ? reference_rates<detail::PiecewiseLinear>(problem, law, time)
                    : method == Reconstruction::ppm
                        ? reference_rates<detail::PiecewiseParabolic>(problem, law, time)
                        : reference_rates<detail::WenoZ>(problem, law, time));
    HostField next = start;
    time = problem.time;
    for (std::size_t stage = 0; stage < row.size(); ++stage) {
      const ShallowState* rate = rates[stage].data();
      next.for_each(problem.fields.mesh().block_shape().interior(),
                    [&](int block, const Index3& index, const BlockGeometry&) {
                      for (int n = 0; n < 2; ++n)
                        next(block, index, n) += dt * row[stage] * (*rate)[n];
                      ++rate;
                    });
      time += dt * row[stage];
    }
    next.upload();
  }
}

TEST(Solver, AgreesWithAPlainImplementationForEveryMethodAndBlockShape) {
  std::mt19937 random(6);
  const Shallow law{.forcing = 0.3};
  for (int trial = 0; trial < 27; ++trial) {
    SCOPED_TRACE(trial);
    const SolverOptions options{.scheme = {static_cast<Reconstruction>((trial + trial / 4) % 4)},
                                .integrator = static_cast<Integrator>(trial % 4),
                                .cfl = 0.2};
    MeshSpec spec = random_spec(random, {"periodic", "outflow", "reflecting"});
    while (spec.ghosts < ghosts_needed(options.scheme.reconstruction))
      spec = random_spec(random, {"periodic", "outflow"});
    // These are cut into several tiles, with ragged last ones.
    if (trial >= 24)
      spec = {.cells = trial == 24   ? Index3{900, 1, 1}
                       : trial == 25 ? Index3{61, 31, 1}
                                     : Index3{33, 17, 35},
              .ghosts = 3};
    Problem fused(Communicator::world(), spec, options, law);
    Problem plain(Communicator::world(), spec, options, law);
    fused.time = plain.time = 2;
    const Real dt = fused.solver.stable_time_step(fused.stream);
    const Real next_dt = fused.solver.advance(fused.stream, fused.time, dt);
    reference_step(plain, law, options, dt);
    EXPECT_THAT(all_values(fused.fields, fused.u),
                testing::Pointwise(testing::DoubleNear(1e-12), all_values(plain.fields, plain.u)));
    EXPECT_EQ(next_dt, fused.solver.stable_time_step(fused.stream));
  }
}

TEST(Solver, TimeStepIsTheLeastCrossingTimeAndFloorsHold) {
  Problem problem(Communicator::world(), periodic_spec({8, 16, 1}, {4, 8, 1}), {.cfl = 0.4},
                  {.least_depth = 3});
  set_interior(problem.fields, problem.u, [](const Vec<3>&, int n) { return n == 0 ? 2 : 1; });
  EXPECT_DOUBLE_EQ(problem.solver.stable_time_step(problem.stream), 0.4 / 16 / 2.5);
  problem.take_steps(1);
  EXPECT_EQ(integral(problem.fields, problem.u), 3);
}

TEST(Solver, ConservesOnRefinedMeshesWithTheBitsOfOneRankHoweverItIsScheduled) {
  std::mt19937 random(8);
  const Communicator world = Communicator::world();
  for (int trial = 0; trial < 8; ++trial) {
    SCOPED_TRACE(trial);
    const MeshSpec spec = random_spec(random, {"periodic"}, trial % 3);
    SolverOptions options{.scheme = {static_cast<Reconstruction>(spec.ghosts - 1)},
                          .integrator = static_cast<Integrator>(trial % 4),
                          .cfl = 0.2,
                          .replay = false};
    Problem alone(Communicator(), spec, options);
    const Real before = integral(alone.fields, alone.u, 1);
    alone.take_steps(5);
    EXPECT_NEAR(integral(alone.fields, alone.u, 1) / before, 1, 1e-14);

    options.pack_size = trial;
    options.replay = true;
    if (trial % 2 == 1) options.streams = StreamPool(3);
    Problem shared(world, spec, options, {}, PackPolicy::unmanaged);
    for (int step = 0; step < 5; ++step) {
      // A different rank is late each time, so messages arrive in different orders.
      if (world.rank() == (step + trial) % world.size())
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
      shared.take_steps(1);
    }
    EXPECT_TRUE(all_values(shared.fields, shared.u) == all_values(alone.fields, alone.u));
  }
}

TEST(Solver, WaitsForBoundariesThatAWideProlongationDelays) {
  const MeshSpec spec{.cells = {48, 12, 1},
                      .block_cells = {6, 6, 1},
                      .max_level = 1,
                      .regions = {{{0.4, 0, 0}, {0.45, 0.1, 1}, 1}}};
  Problem shared(Communicator::world(), spec, {.pack_size = 1});
  Problem alone(Communicator(), spec, {});
  for (Problem* problem : {&shared, &alone}) {
    problem->ghosts.set_prolongation(problem->u, ConservativeProlongation<5>{});
    problem->take_steps(2);
  }
  EXPECT_TRUE(all_values(shared.fields, shared.u) == all_values(alone.fields, alone.u));
}

TEST(Solver, ARankThatOnlySendsInTheFirstPhaseHoldsNobodyUp) {
  // On two ranks, one has both fine blocks and the other both coarse ones.
  const MeshSpec spec{.cells = {12, 1, 1},
                      .block_cells = {4, 1, 1},
                      .max_level = 1,
                      .regions = {{{0, 0, 0}, {0.3, 1, 1}, 1}}};
  Problem shared(Communicator::world(), spec, {});
  Problem alone(Communicator(), spec, {});
  for (Problem* problem : {&shared, &alone}) problem->take_steps(2);
  EXPECT_EQ(all_values(shared.fields, shared.u), all_values(alone.fields, alone.u));
}

TEST(Solver, APackWaitsOnlyForTheMessagesThatItNeeds) {
  const Communicator world = Communicator::world();
  if (world.size() < 3) GTEST_SKIP() << "needs two peers";
  Problem problem(world, periodic_spec({12 * world.size(), 1, 1}, {4, 1, 1}), {.pack_size = 1});
  detail::GhostFill& fill =
      problem.ghosts.exchanger(detail::internal)
          .ghost_fill(problem.stream, problem.fields.pack(problem.stream, problem.u),
                      {Reach::faces, true});
  const std::vector<detail::BlockGroup> groups =
      detail::group_blocks(problem.fields, problem.u, fill.messages(), Reach::faces, 1);
  ASSERT_EQ(groups.size(), 3U);
  EXPECT_THAT(groups[0].blocks, testing::ElementsAre(1));
  EXPECT_THAT(groups[0].needs.messages, testing::IsEmpty());
  EXPECT_THAT(groups[1].needs.messages, testing::ElementsAre(0));
  EXPECT_THAT(groups[2].needs.messages, testing::ElementsAre(1));
  EXPECT_THAT(problem.solver.step_graph(problem.stream).to_dot(),
              HasSubstr("stage 2: update pack 2"));
  if (!detail::device_is_host) return;

  const std::vector<detail::BlockGroup> chosen =
      detail::group_blocks(problem.fields, problem.u, fill.messages(), Reach::faces, 0);
  ASSERT_EQ(chosen.size(), 2U);
  EXPECT_TRUE(chosen[0].needs.none());
  EXPECT_THAT(chosen[1].blocks, testing::ElementsAre(0, 2));
  EXPECT_TRUE(chosen[1].needs.levels);
}

ToolsCounts steady_step_counts(const Communicator& ranks, int blocks_per_side, bool replay) {
  const int side = 4 * blocks_per_side;
  Problem problem(ranks, {.cells = {side, side, side}, .block_cells = {4, 4, 4}},
                  {.replay = replay});
  problem.take_steps(3);
  const ToolsCounter counter;
  problem.solver.advance(problem.stream, problem.time, 1e-4);
  return counter.counts();
}

TEST(Solver, ASteadyStepAllocatesNothingWaitsOnceAndLaunchesAsMuchForFewBlocksAsForMany) {
  const Communicator world = Communicator::world();
  EXPECT_EQ(steady_step_counts(world, 4, true).allocations, 0);
  if (world.size() > 1) return;
  const ToolsCounts few = steady_step_counts(world, 2, false);
  const ToolsCounts many = steady_step_counts(world, 16, false);
  // The boundaries and the update, twice; a checked fill has two kernels more.
  EXPECT_EQ(few.launches, detail::checks_requested() ? 8 : 4);
  EXPECT_EQ(many.launches, few.launches);
  EXPECT_EQ(many.allocations, 0);
  EXPECT_LE(many.fences, 1);
  const ToolsCounts replayed = steady_step_counts(world, 2, true);
  EXPECT_EQ(replayed.launches, Recording::supported ? 0 : few.launches);
  EXPECT_LE(replayed.fences, 1);
}

TEST(Solver, NamesThePlaceAndTheVariableOfANaNOnEveryRank) {
  Problem problem(Communicator::world(), periodic_spec({16, 4, 1}, {4, 4, 1}), {});
  set_interior(problem.fields, problem.u, [](const Vec<3>& x, int n) {
    return n == 1 && x[0] > 0.95 && x[1] > 0.8 ? std::nan("") : 1;
  });
  EXPECT_THAT(
      [&] { problem.solver.stable_time_step(problem.stream); },
      ThrowsMessage<Error>(AllOf(HasSubstr("u_1 is NaN"), HasSubstr("(0.96875, 0.875, 0.5)"))));
  EXPECT_THAT([&] { problem.solver.advance(problem.stream, 0, 1e-3); },
              ThrowsMessage<Error>(HasSubstr("is NaN")));
}

TEST(Solver, RefusesWhatItCannotDoAndCleansUp) {
  const Stream stream;
  Fields fields(Mesh(Communicator::world(), {.cells = {8, 1, 1}}));
  GhostExchange ghosts(fields);
  const Field u = fields.add(stream, "u", {.components = 2});
  EXPECT_THROW(Solver(stream, ghosts, fields.add(stream, "scalar"), Shallow{}), Error);
  EXPECT_THROW(Solver(stream, ghosts, u, Shallow{}, {.scheme = {Reconstruction::ppm}}), InputError);
  EXPECT_THROW(Solver(stream, ghosts, u, Shallow{}, {.cfl = 0}), InputError);
  EXPECT_THROW(Solver(stream, ghosts, u, Shallow{}).advance(stream, 0, -1), Error);
  EXPECT_EQ(fields.all().size(), 2U);
}

TEST(Solver, FirstOrderFluxCorrectionKeepsAThinLayerPositiveAndConserves) {
  MeshSpec spec = periodic_spec({32, 16, 1}, {8, 8, 1}, 1);
  spec.regions = {{{0.5, 0, 0}, {0.7, 0.4, 1}, 1}};
  for (const bool correct : {false, true}) {
    Problem problem(
        Communicator::world(), spec,
        {.scheme = {.first_order_flux_correct = correct}, .integrator = Integrator::rk1},
        {.least_depth = -1});
    // A steep ramp that drains away from its thin end, on a level interface.
    set_interior(problem.fields, problem.u, [](const Vec<3>& x, int n) {
      return std::pow(1e-30, 4 * std::abs(x[0] - 0.75)) * (n == 0 ? 1 : x[0] < 0.75 ? 30 : -30);
    });
    const Real before = integral(problem.fields, problem.u);
    problem.solver.advance(problem.stream, 0, 0.6 / 64 / 31);
    EXPECT_NEAR(integral(problem.fields, problem.u) / before, 1, 1e-14);
    const std::vector<Real> values = all_values(problem.fields, problem.u);
    Real least = 1;
    for (std::size_t n = 0; n < values.size(); n += 2) least = min(least, values[n]);
    EXPECT_EQ(least > 0, correct);
  }
}

}  // namespace
}  // namespace meshpack::test
