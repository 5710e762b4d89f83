// Laws that read a Context, gradients and mass fluxes, and the Coupling around them.
#include <numbers>

#include <gmock/gmock.h>

#include "laws.hpp"
#include "support/staggered.hpp"

namespace meshpack::test {

/// All that a law can learn of a place, as plain values.
struct Setting {
  Vec<3> x;
  Vec<3> spacing;
  Real time;
  Real dt;
  Real auxiliary;

  /// A number that depends on each.
  KOKKOS_FUNCTION Real mixed() const {
    return 0.1 *
           (dot(x, {0.1, 0.2, -0.1}) + dot(spacing, {0.3, 0.1, 0.2}) + time + 50 * dt + auxiliary);
  }
};

/// Every member reads its Context, and passes it to a formula that the reference can call too.
struct Worldly {
  using State = Vec<2>;

  KOKKOS_FUNCTION static Setting of(const Context& at) {
    return {at.position(), at.spacing(), at.time(), at.dt(), at.auxiliary(1)};
  }
  KOKKOS_FUNCTION static State primitive(State u, const Setting& at) {
    return {u[0], u[1] / u[0] + at.mixed()};
  }
  KOKKOS_FUNCTION static State ideal(int axis, State left, State right, const Setting& at) {
    return (1 + at.mixed()) * Shallow{}.flux(axis, left, right);
  }
  KOKKOS_FUNCTION static State diffusive(State mean, Vec<3> of_product, State along_x2,
                                         const Setting& at) {
    return -0.01 * (1 + at.mixed()) * State{dot(of_product, {1, 2, 3}), mean[0] * along_x2[1]};
  }
  KOKKOS_FUNCTION static State gain(State w, const MassFluxes& mass, Real beside,
                                    const Setting& at) {
    return {at.mixed() * w[0], dot(mass.lower, {1, 2, 3}) - dot(mass.upper, {3, 1, 2}) + beside};
  }
  KOKKOS_FUNCTION static State floored(State u, const Setting& at) {
    return {max<Real>(u[0], 1 + at.mixed()), u[1]};
  }

  KOKKOS_FUNCTION State to_primitive(State u, const Context& at) const {
    return primitive(u, of(at));
  }
  KOKKOS_FUNCTION State flux(int axis, State left, State right, const Context& at) const {
    return ideal(axis, left, right, of(at));
  }
  KOKKOS_FUNCTION State diffusive_flux(int, const FaceGradients<State>& w,
                                       const Context& at) const {
    return diffusive(w.mean(), w.gradient([](const State& cell) { return cell[0] * cell[1]; }),
                     w.derivative(1), of(at));
  }
  KOKKOS_FUNCTION State source(State w, const MassFluxes& mass, const Context& at) const {
    return gain(w, mass, at.auxiliary(0, {1, -1, 1}), of(at));
  }
  KOKKOS_FUNCTION State repair(State u, const Context& at) const { return floored(u, of(at)); }
  KOKKOS_FUNCTION bool admissible(State w, const Context& at) const {
    return w[0] > of(at).mixed() - 1;
  }
  KOKKOS_FUNCTION Real max_speed(int axis, State, const Context& at) const {
    return 5 + axis + of(at).mixed();
  }
  KOKKOS_FUNCTION Real max_time_step(State w, const Context& at) const {
    return limit * w[0] * (2 + of(at).mixed());
  }

  Real limit = INFINITY;
};

/// An auxiliary field says where prolongation may have a slope.
struct Choosy {
  using State = Vec<2>;

  KOKKOS_FUNCTION State flux(int, State left, State) const { return left; }
  KOKKOS_FUNCTION Real max_speed(int, State) const { return 1; }
  KOKKOS_FUNCTION bool admissible(State, const Context& at) const { return at.auxiliary(0) > 0; }
};

/// Heat that flows mostly along one direction, and a gas whose energy feels a potential.
struct HeatAndGravity {
  using State = Vec<3>;  // a density, its energy, and the heat
  Real speed = 0;

  KOKKOS_FUNCTION State flux(int, State left, State) const {
    return {speed * left[0], speed * left[1], 0};
  }
  KOKKOS_FUNCTION Real max_speed(int, State) const { return speed; }
  KOKKOS_FUNCTION State diffusive_flux(int axis, const FaceGradients<State>& w) const {
    const Vec<3> gradient = w.gradient([](const State& cell) { return cell[2]; });
    return {0, 0, -0.5 * gradient[axis] - (axis < 2 ? gradient[0] + gradient[1] : 0)};
  }
  KOKKOS_FUNCTION Real max_time_step(State, const Context& at) const {
    return 0.05 * at.spacing()[0] * at.spacing()[0];
  }
  KOKKOS_FUNCTION State source(State, const MassFluxes& mass, const Context& at) const {
    Real work = 0;
    for (const Axis axis : {x1, x2, x3}) {
      work -= (mass.upper[axis] * (at.auxiliary(0, 1 * axis) - at.auxiliary(0)) +
               mass.lower[axis] * (at.auxiliary(0) - at.auxiliary(0, -1 * axis))) /
              (2 * at.spacing()[axis]);
    }
    return {0, work, 0};
  }
};

/// A field that only diffuses, with a resistivity of 1.
struct Resistive {
  using State = Vec<4>;
  static constexpr int magnetic_field = 1;

  KOKKOS_FUNCTION State flux(int, State, State) const { return {}; }
  KOKKOS_FUNCTION Real max_speed(int, State) const { return 1; }
  KOKKOS_FUNCTION Vec<3> electric_field(State) const { return {}; }
  KOKKOS_FUNCTION State diffusive_flux(int axis, const FaceGradients<State>& w) const {
    State flux{};
    for (int n = 0; n < 3; ++n) flux[1 + n] = w.derivative(n)[1 + axis] - w.derivative(axis)[1 + n];
    return flux;
  }
};

struct WavyPotential {
  KOKKOS_FUNCTION Vec<3> operator()(const Vec<3>& x) const {
    return Kokkos::sin(2 * std::numbers::pi * dot(x, {1, 1, 1})) * Vec<3>{0.1, -0.3, 0.2};
  }
};

namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using WorldlyState = Worldly::State;

struct World {
  World(const Communicator& ranks, const MeshSpec& spec, int components = 2)
      : fields(Mesh(ranks, spec)), u(fields.add(stream, "u", {.components = components})) {
    set_interior(fields, u, rough);
    set_interior(fields, first, [](const Vec<3>& x, int) { return rough(x, 5); });
    set_interior(fields, second, [](const Vec<3>& x, int) { return rough(x, 7); });
  }

  SolverOptions options(Integrator integrator = Integrator::rk2) const {
    return {.integrator = integrator, .coupling = {{first, second}}};
  }

  Stream stream;
  Fields fields;
  GhostExchange ghosts{fields};
  Field u;
  Field first = fields.add(stream, "first");
  Field second = fields.add(stream, "second");
};

/// An Euler step of Worldly by the book: every ghost filled, then each face on its own.
void worldly_euler_step(World& world, Real time, Real dt) {
  world.ghosts.fill(world.stream,
                    world.fields.pack(world.stream, {world.u, world.first, world.second}));
  HostField u(world.fields, world.u);
  HostField first(world.fields, world.first);
  HostField second(world.fields, world.second);
  HostField next = u;
  const BlockShape shape = world.fields.mesh().block_shape();
  const Index3 active = shape.refinement() - Index3{1, 1, 1};
  u.for_each(shape.interior(), [&](int block, const Index3& index, const BlockGeometry& geometry) {
    const auto in_cell = [&](const Index3& at) {
      return Setting{geometry.center(at), geometry.spacing, time, dt, second(block, at)};
    };
    const auto w = [&](const Index3& at) {
      return Worldly::primitive({u(block, at, 0), u(block, at, 1)}, in_cell(at));
    };
    const auto flux = [&](const Index3& above, int axis) {
      const Index3 normal = 1 * static_cast<Axis>(axis);
      const Index3 below = above - normal;
      Setting at = in_cell(above);
      at.x[axis] -= at.spacing[axis] / 2;
      at.auxiliary = (at.auxiliary + second(block, below)) / 2;
      WorldlyState left;
      WorldlyState right;
      for (int n = 0; n < 2; ++n) {
        left[n] = (-w(below - normal)[n] + 5 * w(below)[n] + 2 * w(above)[n]) / 6;
        right[n] = (2 * w(below)[n] + 5 * w(above)[n] - w(above + normal)[n]) / 6;
      }
      const auto derivative = [&](int along, const auto& of) {
        const Index3 step = active[along] * static_cast<Axis>(along);
        return (along == axis ? of(above) - of(below)
                              : 0.25 * (of(above + step) + of(below + step) - of(above - step) -
                                        of(below - step))) /
               at.spacing[along];
      };
      const auto product = [&](const Index3& cell) { return w(cell)[0] * w(cell)[1]; };
      return Worldly::ideal(axis, left, right, at) +
             Worldly::diffusive(
                 0.5 * (w(below) + w(above)),
                 {derivative(0, product), derivative(1, product), derivative(2, product)},
                 derivative(1, w), at);
    };
    MassFluxes mass{};
    WorldlyState rate{};
    for (const Axis axis : shape.active_axes()) {
      const WorldlyState lower = flux(index, axis);
      const WorldlyState upper = flux(index + 1 * axis, axis);
      rate += (lower - upper) / geometry.spacing[axis];
      mass.lower[axis] = lower[0];
      mass.upper[axis] = upper[0];
    }
    rate += Worldly::gain(w(index), mass, first(block, index + detail::times(active, {1, -1, 1})),
                          in_cell(index));
    Setting after = in_cell(index);
    after.time += std::exchange(after.dt, 0);
    const WorldlyState state =
        Worldly::floored(WorldlyState{u(block, index, 0), u(block, index, 1)} + dt * rate, after);
    for (int n = 0; n < 2; ++n) next(block, index, n) = state[n];
  });
  next.upload();
}

MeshSpec spec_for_open_laws(std::mt19937& random, const std::vector<std::string>& conditions,
                            int levels = 0) {
  while (true) {
    MeshSpec spec = random_spec(random, conditions, levels);
    if (spec.ghosts >= 2 && Mesh(Communicator(), spec).total_cells() < 20000) return spec;
  }
}

TEST(OpenLaw, AgreesWithAPlainImplementation) {
  std::mt19937 random(61);
  for (int trial = 0; trial < 12; ++trial) {
    SCOPED_TRACE(trial);
    const MeshSpec spec = trial == 0
                              ? MeshSpec{.cells = {33, 17, 35}}
                              : spec_for_open_laws(random, {"periodic", "outflow", "reflecting"});
    World fused(Communicator::world(), spec);
    World plain(Communicator::world(), spec);
    Solver solver(fused.stream, fused.ghosts, fused.u, Reconstructed{Worldly{}, UpwindBiased{}},
                  fused.options(Integrator::rk1));
    const Real dt = solver.advance(fused.stream, 2, 1e-3);
    worldly_euler_step(plain, 2, 1e-3);
    EXPECT_THAT(all_values(fused.fields, fused.u),
                testing::Pointwise(testing::DoubleNear(1e-12), all_values(plain.fields, plain.u)));
    EXPECT_EQ(dt, solver.stable_time_step(fused.stream));
    EXPECT_GT(solver.stable_time_step(fused.stream, 0), dt);
  }
}

TEST(OpenLaw, GivesTheBitsOfOneRankOnRefinedMeshes) {
  std::mt19937 random(62);
  for (int trial = 0; trial < 8; ++trial) {
    const MeshSpec spec = spec_for_open_laws(random, {"periodic", "outflow"}, 1 + trial % 2);
    const auto evolved = [&](const Communicator& ranks, bool stepped) {
      World world(ranks, spec);
      SolverOptions options = world.options(static_cast<Integrator>(trial % 2 == 0 ? 1 : 3));
      options.scheme.first_order_flux_correct = trial % 4 == 3;
      options.pack_size = ranks.size() > 1 ? trial : 0;
      auto kernels = detail::kernels_of(Reconstructed{Worldly{}, UpwindBiased{}});
      if constexpr (detail::device_is_host) {
        if (stepped)
          kernels = std::make_shared<
              SteppedKernels<Worldly, UpwindBiased, 8, 8, detail::OwnMethod<UpwindBiased>>>(
              Worldly{});
      }
      Solver solver(world.stream, world.ghosts, world.u, options, kernels);
      for (int step = 0; step < 4; ++step) solver.advance(world.stream, step * 1e-4, 1e-4);
      return all_values(world.fields, world.u);
    };
    EXPECT_TRUE(evolved(Communicator::world(), trial < 4) == evolved(Communicator(), false))
        << trial;
  }
}

TEST(OpenLaw, LimitsTheStepWhateverTheCflNumber) {
  World world(Communicator::world(), periodic_spec({8, 4, 1}, {4, 4, 1}));
  set_interior(world.fields, world.u, [](const Vec<3>& x, int) { return 1 + x[0]; });
  set_interior(world.fields, world.second, [](const Vec<3>&, int) { return 0; });
  const auto step = [&](Real limit, const SolverOptions& options) {
    return Solver(world.stream, world.ghosts, world.u,
                  Reconstructed{Worldly{limit}, UpwindBiased{}}, options)
        .stable_time_step(world.stream, 3);
  };
  const Setting corner{{1.0 / 16, 1.0 / 8, 0.5}, {1.0 / 8, 0.25, 1}, 3, 0, 0};
  EXPECT_DOUBLE_EQ(step(1e-5, world.options()), 1e-5 * (17.0 / 16) * (2 + corner.mixed()));
  for (const Real limit : {0.0, -1.0, std::nan("")})
    EXPECT_THAT([&] { step(limit, world.options()); },
                ThrowsMessage<Error>(HasSubstr("max_time_step")));
  // A variable that the Coupling does not give is NaN.
  EXPECT_THAT([&] { step(1, {}); }, ThrowsMessage<Error>(HasSubstr("NaN")));
}

TEST(OpenLaw, CodeRunsBeforeEachStageAndItsChangesCount) {
  const MeshSpec spec = periodic_spec({16, 8, 1}, {4, 4, 1});
  World hooked(Communicator::world(), spec);
  World plain(Communicator::world(), spec);
  std::vector<Real> seen;
  const auto prepare = [](World& world, const Field& state, Real time) {
    const Real mass = integral(world.fields, state);
    set_interior(world.fields, world.second,
                 [&](const Vec<3>& x, int) { return time * x[1] + mass; });
  };
  SolverOptions options = hooked.options(Integrator::rk2);
  options.coupling.before_stage = [&](const Stream&, const StageStart& stage) {
    seen.insert(seen.end(),
                {Real(stage.number), stage.time, stage.dt, Real(stage.state == hooked.u)});
    prepare(hooked, stage.state, stage.time);
  };
  // Without floors, the step is the mean of its start and two Euler steps.
  for (World* world : {&hooked, &plain})
    set_interior(world->fields, world->u, [](const Vec<3>& x, int n) { return 4 + rough(x, n); });
  Solver solver(hooked.stream, hooked.ghosts, hooked.u, Reconstructed{Worldly{}, UpwindBiased{}},
                options);
  constexpr Real dt = 0x1p-10;
  for (int step = 0; step < 4; ++step) {
    seen.clear();
    solver.advance(hooked.stream, step, dt, Ghosts::filled);
    EXPECT_THAT(seen, testing::ElementsAre(0, step, dt, 1, 1, step + dt, dt, 0));
    HostField start(plain.fields, plain.u);
    for (const Real time : {Real(step), step + dt}) {
      prepare(plain, plain.u, time);
      worldly_euler_step(plain, time, dt);
    }
    HostField end(plain.fields, plain.u);
    end.for_each(spec.block_shape().interior(),
                 [&](int block, const Index3& index, const BlockGeometry&) {
                   for (int n = 0; n < 2; ++n)
                     end(block, index, n) = (end(block, index, n) + start(block, index, n)) / 2;
                 });
    end.upload();
  }
  EXPECT_THAT(all_values(hooked.fields, hooked.u),
              testing::Pointwise(testing::DoubleNear(1e-12), all_values(plain.fields, plain.u)));
}

TEST(OpenLaw, GhostsAreProlongedByTheAuxiliaryFieldsOfNow) {
  std::mt19937 random(75);
  const MeshSpec spec = random_spec(random, {"periodic"}, 2);
  const auto stepped = [&](Ghosts ghosts) {
    World world(Communicator::world(), spec);
    Solver solver(world.stream, world.ghosts, world.u, Choosy{},
                  {.scheme = {Reconstruction::dc}, .coupling = {{world.first}}});
    set_interior(world.fields, world.first, [](const Vec<3>&, int) { return 1; });
    world.ghosts.fill(world.stream, world.fields.pack(world.stream, world.u));
    set_interior(world.fields, world.first, [](const Vec<3>&, int) { return -1; });
    solver.advance(world.stream, 0, 1e-4, ghosts);
    return all_values(world.fields, world.u);
  };
  EXPECT_TRUE(stepped(Ghosts::filled) == stepped(Ghosts::stale));
}

TEST(OpenLaw, AnAuxiliaryFieldCanGoAfterItsSolver) {
  std::mt19937 random(76);
  World world(Communicator::world(), random_spec(random, {"periodic"}, 2));
  Solver(world.stream, world.ghosts, world.u, Choosy{},
         {.scheme = {Reconstruction::dc}, .coupling = {{world.first}}})
      .advance(world.stream, 0, 1e-4);
  world.fields.remove(world.first);
  EXPECT_NO_THROW(world.ghosts.fill(world.stream, world.fields.pack(world.stream, world.u)));
}

TEST(OpenLaw, RefusesAuxiliaryFieldsThatItCannotRead) {
  World world(Communicator::world(), {.cells = {8, 1, 1}, .ghosts = 1});
  const auto solve_with = [&](const std::vector<Field>& auxiliary) {
    Solver(world.stream, world.ghosts, world.u, Reconstructed{Worldly{}, UpwindBiased{}},
           {.coupling = {auxiliary}});
  };
  for (const Field& field :
       {world.u, world.first, world.fields.add(world.stream, "thin", {.sparse = Sparsity{}}),
        world.fields.add(world.stream, "faces", {.centering = Centering::face})}) {
    EXPECT_THAT(([&] { solve_with({world.first, field}); }),
                ThrowsMessage<Error>(HasSubstr("auxiliary field '" + field.name())));
  }
  EXPECT_THAT([&] { solve_with({Field("absent")}); }, ThrowsMessage<Error>(HasSubstr("absent")));
  EXPECT_THAT([&] { solve_with({}); }, ThrowsMessage<InputError>(HasSubstr("needs 2 ghost")));
}

TEST(OpenLaw, ASourceOfMassFluxesConservesTheEnergyInAPotential) {
  std::mt19937 random(63);
  for (int trial = 0; trial < 4; ++trial) {
    World world(Communicator::world(), spec_for_open_laws(random, {"periodic"}), 3);
    const auto energies = [&] {
      const std::vector<Real> u = all_values(world.fields, world.u);
      const std::vector<Real> potential = all_values(world.fields, world.first);
      Vec<2, long double> sums{};
      for (std::size_t n = 0; n < potential.size(); ++n)
        sums += {u[3 * n + 1], u[3 * n] * potential[n]};
      return sums;
    };
    const auto before = energies();
    Solver solver(world.stream, world.ghosts, world.u,
                  Reconstructed{HeatAndGravity{30}, UpwindBiased{}},
                  world.options(static_cast<Integrator>(trial)));
    for (int step = 0; step < 5; ++step) solver.advance(world.stream, 0, 1e-4);
    const auto change = (energies() - before) / before[0];
    EXPECT_GT(std::abs(change[0]), 1e-6);
    EXPECT_LT(std::abs(change[0] + change[1]), 1e-14);
  }
}

MeshSpec partly_refined(int cells, int axes, int levels) {
  MeshSpec spec = periodic_spec({cells, cells, axes == 3 ? cells : 1},
                                {cells / 4, cells / 4, axes == 3 ? cells / 4 : 1}, levels);
  spec.regions.assign(levels, {{0.3, 0.3, 0.3}, {0.6, 0.4, 0.4}, 1});
  return spec;
}

TEST(OpenLaw, HeatDecaysAtSecondOrderAndIsConservedAcrossLevels) {
  constexpr Real k = 2 * std::numbers::pi;
  constexpr Real end = 2e-3;
  const auto error = [&](int cells, int levels) {
    World world(Communicator::world(), partly_refined(cells, 2, levels), 3);
    const auto exact = [&](const Vec<3>& x, Real time) {
      return 2 + std::exp(-5 * k * k * time) * std::sin(k * (x[0] + x[1]));
    };
    set_interior(world.fields, world.u, [&](const Vec<3>& x, int) { return exact(x, 0); });
    const Real before = integral(world.fields, world.u, 2);
    Solver solver(world.stream, world.ghosts, world.u,
                  Reconstructed{HeatAndGravity{}, UpwindBiased{}}, world.options());
    const int steps = static_cast<int>(std::ceil(end / solver.stable_time_step(world.stream)));
    for (int step = 0; step < steps; ++step) solver.advance(world.stream, 0, end / steps);
    EXPECT_NEAR(integral(world.fields, world.u, 2), before, 1e-14);
    Real sum = 0;
    HostField host(world.fields, world.u);
    host.for_each(world.fields.mesh().block_shape().interior(),
                  [&](int block, const Index3& index, const BlockGeometry& geometry) {
                    sum += std::abs(host(block, index, 2) - exact(geometry.center(index), end)) *
                           geometry.cell_volume();
                  });
    return Communicator::world().all_reduce(sum, Reduction::sum);
  };
  EXPECT_GT(std::log2(error(16, 0) / error(32, 0)), 1.9);
  EXPECT_GT(std::log2(error(32, 1) / error(64, 1)), 1.7);
}

TEST(OpenLaw, AResistiveFieldDecaysAtSecondOrderAndKeepsItsDivergence) {
  constexpr Real end = 1e-3;
  const auto error = [&](int cells, int levels, bool stepped = false) {
    World world(Communicator::world(), partly_refined(cells, 3, levels), 4);
    const Field b = world.fields.add(world.stream, "b", {.centering = Centering::face});
    set_to_curl(world.stream, world.ghosts, b, WavyPotential{});
    const std::vector<Real> start = all_elements(world.fields, b);
    using Method = detail::PiecewiseConstant;
    auto kernels = detail::kernels_of(Reconstructed{Resistive{}, Method{}}, b);
    if constexpr (detail::device_is_host) {
      if (stepped)
        kernels =
            std::make_shared<SteppedKernels<Resistive, Method, 8, 8, detail::OwnMethod<Method>>>(
                Resistive{}, b);
    }
    Solver solver(world.stream, world.ghosts, world.u, {}, kernels);
    for (int step = 0; step < 12; ++step) solver.advance(world.stream, 0, end / 12);
    EXPECT_LT(largest_divergence(world.fields, b, world.fields.mesh().block_shape().interior()),
              1e-13);
    const std::vector<Real> now = all_elements(world.fields, b);
    const Real decay = std::exp(-12 * std::numbers::pi * std::numbers::pi * end);
    Real sum = 0;
    for (std::size_t n = 0; n < now.size(); ++n) sum += std::abs(now[n] - decay * start[n]);
    return sum / static_cast<Real>(now.size());
  };
  const Real coarse = error(16, 0);
  EXPECT_GT(std::log2(coarse / error(32, 0)), 1.85);
  const Real refined = error(16, 1);
  EXPECT_LT(refined, 1.5 * coarse);
  EXPECT_EQ(error(16, 1, true), refined);
}

}  // namespace
}  // namespace meshpack::test
