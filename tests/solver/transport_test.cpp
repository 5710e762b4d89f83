#include <thread>

#include <gmock/gmock.h>

#include <meshpack/solver.hpp>

#include "laws.hpp"
#include "support/staggered.hpp"
#include "support/tools_counter.hpp"

namespace meshpack::test {
namespace {

/// A density and a field in a flow that depends on both, and has either sign on each axis.
struct Induction {
  using State = Vec<4>;
  static constexpr int magnetic_field = 1;
  bool admits = true;
  Real densest = 100;  ///< that it admits

  KOKKOS_FUNCTION static Real velocity(int axis, State w) {
    return (w[0] - 2) * (1 + axis) + 0.1 * w[1 + (axis + 1) % 3];
  }
  KOKKOS_FUNCTION Real max_speed(int axis, State w) const {
    return Kokkos::abs(velocity(axis, w)) + 1;
  }
  KOKKOS_FUNCTION Vec<3> electric_field(State w) const {
    return {velocity(2, w) * w[2] - velocity(1, w) * w[3],
            velocity(0, w) * w[3] - velocity(2, w) * w[1],
            velocity(1, w) * w[1] - velocity(0, w) * w[2]};
  }
  KOKKOS_FUNCTION State flux(int axis, State left, State right) const {
    State sum = max(max_speed(axis, left), max_speed(axis, right)) * (left - right);
    for (int side = 0; side < 2; ++side) {
      const State w = select(side == 0, left, right);
      sum += velocity(axis, w) * w -
             w[1 + axis] * State{0, velocity(0, w), velocity(1, w), velocity(2, w)};
    }
    return 0.5 * sum;
  }
  KOKKOS_FUNCTION bool admissible(State w) const { return admits && w[0] < densest; }
};

struct Magnetized {
  using Kernels = detail::KernelsOf<Induction>;

  Magnetized(const Communicator& ranks, const MeshSpec& spec) : fields(Mesh(ranks, spec)) {
    set_interior(fields, u, rough);
    set_to_curl(stream, ghosts, b, RoughPotential{}, {1, -0.5, 0.25});
  }

  /// Returns all values after some steps. A different rank is late for each.
  template <class Its = Kernels>
  std::vector<Real> evolve(int steps, const SolverOptions& options, const Induction& law = {}) {
    Solver solver(stream, ghosts, u, options, std::make_shared<Its>(law, b));
    const Communicator& ranks = fields.mesh().communicator();
    Real dt = solver.stable_time_step(stream);
    for (int step = 0; step < steps; ++step) {
      if (ranks.size() > 1 && ranks.rank() == step % ranks.size())
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
      dt = solver.advance(stream, 0, dt);
    }
    std::vector<Real> values = all_values(fields, u);
    for (const Real value : all_elements(fields, b)) values.push_back(value);
    values.push_back(dt);
    return values;
  }

  Stream stream;
  Fields fields;
  GhostExchange ghosts{fields};
  Field u = fields.add(stream, "u", {.components = 4, .vectors = {1}});
  Field b = fields.add(stream, "b", {.centering = Centering::face, .vectors = {0}});
};

MeshSpec small_spec(std::mt19937& random, const std::vector<std::string>& conditions, int levels,
                    int ghosts) {
  while (true) {
    MeshSpec spec = random_spec(random, conditions, levels);
    if (spec.ghosts >= ghosts && Mesh(Communicator(), spec).total_cells() < 5000) return spec;
  }
}

TEST(Transport, ConservesAndKeepsFacesInAgreementWithTheBitsOfOneRank) {
  std::mt19937 random(51);
  for (int trial = 0; trial < 8; ++trial) {
    SCOPED_TRACE(trial);
    const bool closed = trial % 2 == 0;
    SolverOptions options{.scheme = {static_cast<Reconstruction>(trial % 3)},
                          .integrator = static_cast<Integrator>(trial / 2),
                          .cfl = 0.2};
    MeshSpec spec =
        small_spec(random, {closed ? "periodic" : "outflow", closed ? "periodic" : "reflecting"}, 2,
                   1 + trial % 3);
    if (trial == 4) {
      spec = periodic_spec({8, 8, 8}, {4, 4, 4}, 2);
      spec.regions = {{{0.1, 0.4, 0.3}, {0.2, 0.45, 0.4}, 2}};
    }
    Magnetized alone(Communicator(), spec);
    const Real mass = integral(alone.fields, alone.u);
    const std::vector<Real> expected = alone.evolve(4, options);
    if (closed) {
      EXPECT_NEAR(integral(alone.fields, alone.u) / mass, 1, 1e-14);
    }
    EXPECT_LT(largest_divergence(alone.fields, alone.b, spec.block_shape().interior()), 2e-14);
    const std::vector<Real> faces = all_elements(alone.fields, alone.b);
    alone.ghosts.synchronize(alone.stream, alone.fields.pack(alone.stream, alone.b));
    EXPECT_THAT(all_elements(alone.fields, alone.b),
                testing::Pointwise(testing::DoubleNear(1e-13), faces));

    options.pack_size = trial % 3;
    options.replay = false;
    if (trial % 4 == 1) options.streams = StreamPool(3);
    EXPECT_TRUE(Magnetized(Communicator::world(), spec).evolve(4, options) == expected);
  }
}

// The kernels that redo troubled cells and edges are plain ones, so this checks the fused ones too.
TEST(Transport, CorrectingEveryCellGivesThePiecewiseConstantScheme) {
  std::mt19937 random(52);
  for (int trial = 0; trial < 6; ++trial) {
    const MeshSpec spec = trial == 0 ? periodic_spec({19, 10, 5}, {19, 10, 5})
                                     : small_spec(random, {"periodic", "outflow"}, trial % 2, 2);
    const Induction never{.admits = false};
    EXPECT_TRUE(
        Magnetized(Communicator::world(), spec)
            .evolve(2, {.scheme = {Reconstruction::plm, true}}, never) ==
        Magnetized(Communicator::world(), spec).evolve(2, {.scheme = {Reconstruction::dc}}, never))
        << "trial " << trial;
  }
}

// A block reads its neighbours in place or gets copies, depending on whose they are.
TEST(Transport, TroubleAndFacesThatDisagreeGiveTheBitsOfOneRank) {
  for (const Index3& cells : {Index3{24, 20, 1}, Index3{16, 12, 12}}) {
    for (const int levels : {0, 1}) {
      MeshSpec spec = periodic_spec(cells, {4, 4, min(cells[2], 4)}, levels);
      spec.regions.assign(levels, {{0.1, 0.4, 0.3}, {0.2, 0.45, 0.4}, 1});
      const auto evolved = [&](const Communicator& ranks, bool corrects) {
        Magnetized run(ranks, spec);
        visit_elements(run.fields, run.b, [&](const Element& face, Real& value) {
          value += 1e-3 * std::sin(run.fields.mesh().first_id() + face.block);
        });
        return run.evolve(2, {.scheme = {Reconstruction::plm, corrects}, .cfl = 0.02},
                          {.densest = 2.98});
      };
      const std::vector<Real> expected = evolved(Communicator(), true);
      EXPECT_TRUE(evolved(Communicator::world(), true) == expected);
      EXPECT_FALSE(evolved(Communicator(), false) == expected);
    }
  }
}

TEST(Transport, BlocksOfSeveralPiecesGiveTheBitsOfSmallOnes) {
  const auto evolved = [](const Index3& block_cells) {
    Magnetized run(Communicator::world(), periodic_spec({40, 40, 24}, block_cells));
    run.ghosts.synchronize(run.stream, run.fields.pack(run.stream, run.b));
    run.evolve(1, {.scheme = {Reconstruction::plm, true}, .cfl = 0.02}, {.densest = 2.98});
    std::vector<Real> values = all_values(run.fields, run.u);
    std::ranges::sort(values);
    return values;
  };
  EXPECT_TRUE(evolved({40, 40, 24}) == evolved({8, 8, 8}));
}

TEST(Transport, ASteadyStepAllocatesNothingAndLaunchesAlikeForAnyCountOfBlocks) {
  std::vector<ToolsCounts> counts;
  for (const int side : {8, 24}) {
    Magnetized run(Communicator(), periodic_spec({side, side, side}, {4, 4, 4}));
    Solver solver(run.stream, run.ghosts, run.u, run.b, Induction{}, {.replay = false});
    solver.advance(run.stream, 0, 1e-4);
    const ToolsCounter counter;
    solver.advance(run.stream, 0, 1e-4);
    counts.push_back(counter.counts());
    EXPECT_EQ(counts.back().allocations, 0);
  }
  EXPECT_EQ(counts[0].launches, counts[1].launches);
}

TEST(Transport, RefusesAFieldThatIsNotOnFaces) {
  Magnetized run(Communicator::world(), periodic_spec({8, 8, 1}, {4, 4, 1}));
  const Field edges = run.fields.add(run.stream, "e", {.centering = Centering::edge});
  EXPECT_THAT([&] { Solver(run.stream, run.ghosts, run.u, edges, Induction{}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("must be a face field")));
}

#ifndef KOKKOS_ENABLE_CUDA
template <class Method, int Width>
void check_magnetic_tiles() {
  std::mt19937 random(53 + Width);
  const SolverOptions options{.scheme = {static_cast<Reconstruction>(Method::radius)}};
  for (int trial = 0; trial < 7; ++trial) {
    const MeshSpec spec =
        trial == 0 ? MeshSpec{.cells = {19, 17, 7}, .ghosts = 3}
                   : small_spec(random, {"periodic", "reflecting"}, trial % 2, Method::radius + 1);
    EXPECT_TRUE((Magnetized(Communicator::world(), spec)
                     .evolve<SteppedKernels<Induction, Method, Width, 8>>(1, options) ==
                 Magnetized(Communicator::world(), spec).evolve(1, options)))
        << "trial " << trial;
  }
}

TEST(Transport, TheTileKernelGivesTheBitsOfTheHostKernel) {
  check_magnetic_tiles<detail::PiecewiseLinear, 16>();
  check_magnetic_tiles<detail::PiecewiseParabolic, 8>();
}
#endif

}  // namespace
}  // namespace meshpack::test
