#include "support/curved.hpp"

#include <gmock/gmock.h>

#include <meshpack/adapt.hpp>
#include <meshpack/analysis.hpp>
#include <meshpack/mesh/invariants.hpp>
#include <meshpack/solver.hpp>

#include "support/stepped_march.hpp"

namespace meshpack::test {
namespace {

/// A density that moves along x1 at `drift + expansion * x1`, and along the others at `sideways`.
struct Expanding {
  using State = Vec<1>;
  static constexpr Meshes meshes = Meshes::curved;
  Real drift;
  Real expansion;
  Real sideways = 0;

  KOKKOS_FUNCTION Real max_speed(int axis, State, const Context& at) const {
    return axis == 0 ? drift + expansion * at.position()[0] : sideways;
  }
  KOKKOS_FUNCTION State flux(int axis, State left, State, const Context& at) const {
    return max_speed(axis, left, at) * left;
  }
};

/// A law may have used these names for data of its own.
struct WithOwnNames : Expanding {
  Real momentum;
  int meshes;
};
static_assert(detail::momentum_of<WithOwnNames>() == -1);
static_assert(detail::meshes_of<WithOwnNames>() == Meshes::uniform);

struct RoughFlux {
  Pack u;

  KOKKOS_FUNCTION Real operator()(const Cell& cell, Axis axis) const {
    const Real place = u.geometry(cell).face(axis, cell.index[axis]);
    const bool is_end =
        Kokkos::abs(place - lower[axis]) < 1e-9 || Kokkos::abs(place - upper[axis]) < 1e-9;
    return is_end ? 0 : 2 + Kokkos::sin(dot(u.position(cell), {7, 11, 13}));
  }
  Vec<3> lower;
  Vec<3> upper;
};

struct RoughPotential {
  KOKKOS_FUNCTION Vec<3> operator()(const Vec<3>& x) const {
    return {Kokkos::sin(3 * x[1] + x[2]), Kokkos::cos(2 * x[0] - x[2]), x[0] * Kokkos::sin(x[1])};
  }
};

/// It is periodic in φ, but has many values on the axis.
struct TurningPotential {
  int azimuth;

  KOKKOS_FUNCTION Vec<3> operator()(Vec<3> x) const {
    x[azimuth] = Kokkos::sin(x[azimuth]);
    return RoughPotential{}(x);
  }
};

struct NetFlux {
  Pack faces;

  KOKKOS_FUNCTION Real operator()(const Cell& cell) const {
    return Kokkos::abs(divergence(faces, cell)) * faces.geometry(cell).cell_volume(cell.index);
  }
};

struct AsItIs {
  KOKKOS_FUNCTION Real operator()(const Vec<1>& u, const Cell&) const { return u[0]; }
};
struct GradientAcross {
  KOKKOS_FUNCTION Real operator()(const FaceGradients<Vec<1>>& u, const Cell&, Axis axis) const {
    return u.derivative(axis)[0];
  }
};

class CurvedMeshes : public testing::Test {
 protected:
  /// The mean error over the domain, after advecting from `exact(x, 0)` to the time 1. The first
  /// component, or else a scalar in a uniform density, has the profile.
  template <class Exact>
  double error_of(const MeshSpec& spec, const Expanding& law, Reconstruction method,
                  const Exact& exact, bool as_scalar = false) {
    Fields fields(Mesh(world, spec));
    GhostExchange ghosts(fields);
    const Field u = fields.add(stream, "u", {.conserved = true, .scalars = as_scalar ? 1 : 0});
    const int power = static_cast<int>(spec.coordinates);
    const auto mean = [&](const BlockGeometry& block, int i, double time) {
      double sum = 0, volume = 0;
      for (int n = 0; n <= 16; ++n) {  // Simpson's rule
        const double x = std::lerp(block.face(0, i), block.face(0, i + 1), n / 16.0);
        const double weight = (n % 16 == 0 ? 1 : 2 + 2 * (n % 2)) * std::pow(x, power);
        sum += weight * exact(x, time);
        volume += weight;
      }
      return sum / volume;
    };
    const Box interior = spec.block_shape().interior();
    HostField start(fields, u);
    start.for_each(interior, [&](int block, const Index3& index, const BlockGeometry& geometry) {
      start(block, index) = 1;
      start(block, index, int{as_scalar}) = mean(geometry, index[0], 0);
    });
    start.upload();
    Solver solver(stream, ghosts, u, law,
                  {.scheme = {method}, .integrator = Integrator::rk3, .cfl = 0.4});
    Real dt = solver.stable_time_step(stream);
    for (Real time = 0; time < 1;) {
      const Real step = min(dt, 1 - time);
      dt = solver.advance(stream, time, step);
      time += step;
    }
    HostField end(fields, u);
    double error = 0, volume = 0;
    end.for_each(interior, [&](int block, const Index3& index, const BlockGeometry& geometry) {
      volume += geometry.cell_volume(index);
      error += geometry.cell_volume(index) *
               std::abs(end(block, index, int{as_scalar}) - mean(geometry, index[0], 1));
    });
    return world.all_reduce(error, Reduction::sum) / world.all_reduce(volume, Reduction::sum);
  }

  const Stream stream{};
  const Communicator world = Communicator::world();
  std::mt19937 random{20};
};

TEST_F(CurvedMeshes, MignonesRadialAdvectionIsAsAccurateAsInAthenaPlusPlus) {
  // With 64 and 128 cells. The method is the same, and the margin is for their three digits.
  const double theirs[2][2]{{5.93e-5, 1.54e-5}, {5.56e-6, 1.61e-6}};
  for (const int power : {1, 2}) {
    const auto error = [&](int cells, Reconstruction method, bool as_scalar) {
      const MeshSpec spec{.cells = {cells, 1, 1},
                          .block_cells = {32, 1, 1},
                          .upper = {2, 1, 1},
                          .boundaries = {{{"reflecting", "outflow"}}},
                          .ghosts = 3,
                          .coordinates = static_cast<Coordinates>(power)};
      const auto exact = [&](double x, double time) {
        return std::exp(-(power + 1) * time - 100 * x * x * std::exp(-2 * time));
      };
      return error_of(spec, {0, 1}, method, exact, as_scalar);
    };
    for (const bool as_scalar : {false, true}) {
      for (const int n : {0, 1})
        EXPECT_LE(error(64 << n, Reconstruction::plm, as_scalar), 1.005 * theirs[power - 1][n]);
      EXPECT_LT(error(128, Reconstruction::ppm, as_scalar), theirs[power - 1][1] / 4);
    }
  }
}

TEST_F(CurvedMeshes, StretchedCellsKeepTheSecondOrderAcrossLevels) {
  constexpr double turn = 2 * std::numbers::pi;
  const auto error = [&](int cells) {
    MeshSpec spec = periodic_spec({cells, 1, 1}, {cells / 8, 1, 1}, 1);
    spec.spacings[0] = [](double share) { return share + 0.5 * std::sin(turn * share) / turn; };
    spec.regions = {{{0.1, 0, 0}, {0.3, 1, 1}, 1}};
    return error_of(spec, {1, 0}, Reconstruction::plm,
                    [](double x, double time) { return std::sin(turn * (x - time)); });
  };
  EXPECT_GT(std::log2(error(64) / error(128)), 1.85);
}

#ifndef KOKKOS_ENABLE_CUDA
/// With a GPU's march, which copies the tables into its scratch, stepped on the host.
struct SteppedExpanding
    : detail::KernelsOf<Expanding, detail::WeightedMethods, detail::CurvedMetric> {
  explicit SteppedExpanding(const Expanding& its_law) : KernelsOf(its_law), law(its_law) {}
  Expanding law;

  template <class Method>
  using Sweep = detail::Discretization<Expanding, Method, detail::CurvedMetric>;

  void march(const Stream&, const detail::Stage& stage,
             const detail::BlockList& list) const override {
    if (stage.reconstruction == Reconstruction::plm)
      return step_march<16, 8>(Sweep<detail::PiecewiseLinear>{{law, stage}, {}}, list);
    step_march<4, 4>(Sweep<detail::PiecewiseParabolic>{{law, stage}, {}}, list);
  }
};

TEST_F(CurvedMeshes, TheTileKernelGivesTheBitsOfTheHostKernel) {
  const Expanding law{1, 0.5, 0.7};
  for (int trial = 0; trial < 8; ++trial) {
    MeshSpec spec = random_curved_spec(random, trial % 2);
    if (trial == 0) {
      spec = {.cells = {19, 11, 7},
              .coordinates = Coordinates::spherical_polar,
              .ratios = {1.1, 0.9, 1.2}};
    }
    Fields fields(Mesh(world, spec));
    GhostExchange ghosts(fields);
    const Field host = fields.add(stream, "host");
    const Field tiled = fields.add(stream, "tiled");
    for (const Field& field : {host, tiled}) set_interior(fields, field, rough);
    const SolverOptions options{
        .scheme = {spec.ghosts > 2 ? Reconstruction::ppm : Reconstruction::plm}};
    EXPECT_EQ(Solver(stream, ghosts, host, law, options).advance(stream, 0, 1e-5),
              Solver(stream, ghosts, tiled, options, std::make_shared<SteppedExpanding>(law))
                  .advance(stream, 0, 1e-5));
    EXPECT_TRUE(all_values(fields, host) == all_values(fields, tiled)) << "trial " << trial;
  }
}
#endif

TEST_F(CurvedMeshes, DivergencesRemeshesAndAnalysesConserve) {
  for (int trial = 0; trial < 12; ++trial) {
    MeshSpec spec = random_curved_spec(random, 1 + trial % 2);
    Fields fields(Mesh(world, spec));
    GhostExchange ghosts(fields);
    const Field u = fields.add(stream, "u");
    const Field b = fields.add(stream, "b", {.centering = Centering::face, .vectors = {0}});
    const Pack out = fields.pack(stream, u);
    flux_divergence(stream, "rough", ghosts, out, RoughFlux{out, spec.lower, spec.upper});
    EXPECT_NEAR(integral(fields, u), 0, 1e-11);

    set_interior(fields, u, rough);
    const Real total = integral(fields, u);
    const Reduced profile = analyze(stream, fields, Profile{.variables = {u}});
    double binned = 0;
    for (std::size_t n = 0; n < profile.values.at("u").size(); ++n)
      binned += profile.values.at("u")[n] * profile.values.at("weight")[n];
    EXPECT_NEAR(binned / total, 1, 1e-13);
    const int level = trial % 3;
    const Reduced image = analyze(stream, fields, Projection{{u}, x3, level});
    const std::vector<double>& xs = image.dimensions.at(0).edges;
    const std::vector<double>& ys = image.dimensions.at(1).edges;
    const bool curved = spec.coordinates != Coordinates::cartesian;
    double projected = 0;
    for (std::size_t n = 0; n < image.values.at("u").size(); ++n) {
      const std::size_t i = n % (xs.size() - 1), j = n / (xs.size() - 1);
      projected += image.values.at("u")[n] * (xs[i + 1] - xs[i]) * (ys[j + 1] - ys[j]) *
                   (curved ? (xs[i] + xs[i + 1]) / 2 : 1);
    }
    if (spec.coordinates != Coordinates::spherical_polar || spec.active(1)) {
      EXPECT_NEAR(projected / total, 1, 1e-12);
    }

    const bool wraps = spec.periodic(1) || spec.periodic(2);
    if (!wraps) set_to_curl(stream, ghosts, b, RoughPotential{});
    Remesher remesher(ghosts, {.derefine_count = 0});
    for (const Tag wish : {Tag::refine, Tag::coarsen}) {
      std::vector<Tag> wishes(fields.mesh().blocks(), wish);
      for (int n = 0; n < std::ssize(wishes) && wish == Tag::refine; ++n)
        wishes[n] = (fields.mesh().first_id() + n) % 5 == 0 ? wish : Tag::keep;
      remesher.remesh(stream, {wishes});
      EXPECT_NEAR(integral(fields, u) / total, 1, 1e-13);
      const Pack faces = fields.pack(stream, b);
      EXPECT_LT(max_over_cells(stream, "div", faces, NetFlux{faces}), 1e-13);
    }
  }
}

TEST_F(CurvedMeshes, RingsRoundAPoleSplitAndMergeWholeAndConserve) {
  for (int trial = 0; trial < 8; ++trial) {
    MeshSpec spec = random_polar_spec(random, 1 + trial % 2);
    spec.regions.clear();
    for (MeshSpec::Ends& ends : spec.boundaries) std::ranges::replace(ends, "far", "outflow");
    Fields fields(Mesh(world, spec));
    GhostExchange ghosts(fields);
    const Field u = fields.add(stream, "u");
    const Field b = fields.add(stream, "b", {.centering = Centering::face, .vectors = {0}});
    set_interior(fields, u, rough);
    set_to_curl(stream, ghosts, b, TurningPotential{detail::azimuth_of(spec.coordinates)});
    const Real total = integral(fields, u);
    Remesher remesher(ghosts, {.derefine_count = 0});
    const auto remesh = [&](int chosen, Tag its, Tag others) {
      std::vector<Tag> wishes(fields.mesh().blocks(), others);
      if (fields.mesh().owns(chosen)) wishes[chosen - fields.mesh().first_id()] = its;
      remesher.remesh(stream, {wishes});
      detail::check_invariants(fields.mesh());
      EXPECT_NEAR(integral(fields, u) / total, 1, 1e-13);
      const Pack faces = fields.pack(stream, b);
      EXPECT_LT(max_over_cells(stream, "div", faces, NetFlux{faces}), 1e-13);
      return fields.mesh().finest_level();
    };
    for (int level = 1; level <= spec.max_level; ++level)
      EXPECT_EQ(remesh(0, Tag::refine, Tag::keep), level);
    EXPECT_EQ(remesh(0, Tag::keep, Tag::coarsen), spec.max_level);
    for (int level = spec.max_level - 1; level >= 0; --level)
      EXPECT_EQ(remesh(0, Tag::coarsen, Tag::coarsen), level);
  }
}

TEST_F(CurvedMeshes, ASparseFieldAtAPoleGetsStorageAllRoundIt) {
  Fields fields(Mesh(world, {.cells = {8, 24, 1},
                             .block_cells = {4, 4, 1},
                             .upper = {1, 2 * std::numbers::pi_v<Real>, 1},
                             .boundaries = {{{"polar", "outflow"}, {"periodic", "periodic"}}},
                             .coordinates = Coordinates::cylindrical}));
  const Field dye = fields.add(stream, "dye", {.sparse = Sparsity{.patience = 1}});
  fields.set_allocation(stream, dye, std::vector(fields.mesh().blocks(), true));
  set_interior(fields, dye, [](const Vec<3>& x, int) { return x[0] < 0.1 && x[1] < 0.2 ? 1 : 0; });
  SparseTracker(fields, 1).update(stream);
  for (int block = 0; block < fields.mesh().blocks(); ++block) {
    EXPECT_EQ(fields.allocated(dye, block),
              fields.mesh().key(fields.mesh().first_id() + block).position[0] == 0);
  }
}

TEST_F(CurvedMeshes, TheTileLoopFindsALaplacianOrRefuses) {
  Fields fields(Mesh(world, {.cells = {32, 32, 1},
                             .block_cells = {16, 16, 1},
                             .lower = {1, 0.5, 0},
                             .upper = {2, 1.5, 1},
                             .coordinates = Coordinates::spherical_polar,
                             .ratios = {1.02, 1, 1}}));
  GhostExchange ghosts(fields);
  const Field u = fields.add(stream, "u");
  const Field laplacian = fields.add(stream, "laplacian");
  HostField values(fields, u);
  const BlockShape shape = fields.mesh().block_shape();
  values.for_each(shape.padded(), [&](int block, const Index3& index, const BlockGeometry& at) {
    const Vec<3> x = to_cartesian(at.coordinates, at.centroid(index));
    values(block, index) = x[2] * x[2];
  });
  values.upload();
  const NeighborhoodPack in = fields.neighborhood(stream, u, Reach::all);
  const Pack out = fields.pack(stream, laplacian);
  for_each_tile<Vec<1>, FaceGradients<Vec<1>>, Meshes::curved>(stream, "laplacian", ghosts, in, out,
                                                               AsItIs{}, GradientAcross{},
                                                               detail::StoreDivergence{out});
  EXPECT_THAT(all_values(fields, laplacian), testing::Each(testing::DoubleNear(2, 0.1)));
  EXPECT_NEAR(integral(fields, laplacian) / (7.0 / 3 * (std::cos(0.5) - std::cos(1.5))), 2, 5e-3);

  EXPECT_THROW(detail::check_meshes(Meshes::uniform, fields.mesh().spec(), "it"), InputError);
  EXPECT_THROW(ghosts.set_prolongation(u, LagrangeProlongation<2>{}), InputError);
  EXPECT_THROW(Solver(stream, ghosts, u, Expanding{}, {.scheme = {Reconstruction::wenoz}}),
               InputError);
}

}  // namespace
}  // namespace meshpack::test
