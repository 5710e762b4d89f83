#include <cmath>

#include <gtest/gtest.h>

#include "particle/dust.hpp"
#include "support/curved.hpp"

namespace meshpack::test {
namespace {

constexpr Cloud clouds[] = {Cloud::nearest_point, Cloud::in_cell, Cloud::triangular};

/// Mass and momentum. Some meshes get the signs in a mirror as a parity.
Field add_moments(Dust& dust) {
  if (dust.fields.mesh().total_blocks() % 2 == 1) {
    return dust.fields.add(
        dust.stream, "moments",
        {.components = 4, .parity = {{1, 1, 1}, {-1, 1, 1}, {1, -1, 1}, {1, 1, -1}}});
  }
  return dust.fields.add(dust.stream, "moments", {.components = 4, .vectors = {1}});
}

void deposit_moments(Dust& dust, const Field& field, const DepositOptions& options) {
  const DustAttributes a = dust.attributes;
  dust.set.deposit(
      dust.stream, field,
      KOKKOS_LAMBDA(Particle p) {
        return p(a.mass) * Vec<4>{1, p(a.velocity, 0), p(a.velocity, 1), p(a.velocity, 2)};
      },
      options);
}

/// The shares of the cells below, at and above a particle that is `d` from its cell's centre.
Vec<3> shares(Cloud cloud, Real d) {
  if (cloud == Cloud::nearest_point) return {0, 1, 0};
  if (cloud == Cloud::in_cell) return d < 0 ? Vec<3>{-d, 1 + d, 0} : Vec<3>{0, 1 - d, d};
  return {(0.5 - d) * (0.5 - d) / 2, 0.75 - d * d, (0.5 + d) * (0.5 + d) / 2};
}

/// The share of the cell at an offset from a particle's.
Real weight_of(const Mesh& mesh, const Grain& grain, Cloud cloud, const Index3& offset) {
  const BlockGeometry geometry = mesh.geometry(grain.block_id);
  const Vec<3> d = detail::times(grain.x - geometry.center(grain.index), geometry.inverse_spacing);
  Real weight = 1;
  for (int axis = 0; axis < 3; ++axis)
    weight *=
        shares(mesh.spec().active(axis) ? cloud : Cloud::nearest_point, d[axis])[1 + offset[axis]];
  return weight;
}

/// Mass and momentum on one grid as fine as the mesh may become.
class FinestGrid {
 public:
  explicit FinestGrid(const Mesh& mesh)
      : mesh_(mesh),
        cells_(detail::times(mesh.spec().cells, width(0))),
        amounts_(Box{{}, cells_}.size()) {}

  void deposit(const Grain& grain, Cloud cloud) {
    const MeshSpec& spec = mesh_.spec();
    for (int n = 0; n < 27; ++n) {
      const Index3 offset = detail::all_directions()[n];
      Vec<4> amount = weight_of(mesh_, grain, cloud, offset) * grain.mass *
                      Vec<4>{1, grain.velocity[0], grain.velocity[1], grain.velocity[2]};
      Box box = covered(grain.block_id, grain.index + offset);
      for (int axis = 0; axis < 3; ++axis) {
        if (box.lower[axis] >= 0 && box.upper[axis] <= cells_[axis]) continue;
        const int back = offset[axis] * (spec.periodic(axis) ? cells_[axis] : box.extent()[axis]);
        box.lower[axis] -= back;
        box.upper[axis] -= back;
        if (spec.boundaries[axis][offset[axis] > 0] == "reflecting") amount[1 + axis] *= -1;
      }
      for (int m = 0; amount[0] != 0 && m < box.size(); ++m) at(box[m]) += amount / box.size();
    }
  }

  /// In the order of `all_values`.
  std::vector<Real> densities() {
    std::vector<Real> values;
    const Box interior = mesh_.block_shape().interior();
    for (int id = 0; id < mesh_.total_blocks(); ++id) {
      const Real volume = mesh_.geometry(id).cell_volume();
      for (int n = 0; n < interior.size(); ++n) {
        const Box box = covered(id, interior[n]);
        Vec<4> sum{};
        for (int m = 0; m < box.size(); ++m) sum += at(box[m]);
        for (int v = 0; v < 4; ++v) values.push_back(sum[v] / volume);
      }
    }
    return values;
  }

 private:
  Index3 width(int level) const {
    Index3 cells{};
    for (int axis = 0; axis < 3; ++axis)
      cells[axis] = mesh_.spec().active(axis) ? 1 << (mesh_.spec().max_level - level) : 1;
    return cells;
  }

  Box covered(int id, Index3 index) const {
    const BlockShape& shape = mesh_.block_shape();
    const BlockKey& key = mesh_.key(id);
    for (int axis = 0; axis < 3; ++axis)
      index[axis] += static_cast<int>(key.position[axis]) * shape.cells[axis] - shape.ghosts[axis];
    const Index3 lower = detail::times(index, width(key.level));
    return {lower, lower + width(key.level)};
  }

  Vec<4>& at(const Index3& index) {
    return amounts_[dot(index, {1, cells_[0], cells_[0] * cells_[1]})];
  }

  Mesh mesh_;
  Index3 cells_;
  std::vector<Vec<4>> amounts_;
};

void expect_plain_deposit(Dust& dust, const Field& field, Cloud cloud) {
  FinestGrid grid(dust.fields.mesh());
  long double mass = 0;
  for (const Grain& grain : dust.grains()) {
    grid.deposit(grain, cloud);
    mass += grain.mass;
  }
  deposit_moments(dust, field, {.cloud = cloud});
  EXPECT_NEAR(integral(dust.fields, field), mass, 1e-13 * mass);
  const std::vector<Real> expected = grid.densities();
  const std::vector<Real> found = all_values(dust.fields, field);
  const Real tolerance = 1e-12 * std::ranges::max(expected);
  for (std::size_t n = 0; n < found.size(); ++n) ASSERT_NEAR(found[n], expected[n], tolerance) << n;
}

TEST(Deposit, MatchesAPlainOneAndConservesMassOnRandomMeshes) {
  for (int seed = 0; seed < 12; ++seed) {
    Dust dust(Communicator::world(), random_dust_spec(seed));
    const Field field = add_moments(dust);
    dust.scatter(500);
    for (const RefinedRegion& spot : dust.fields.mesh().spec().regions)
      dust.scatter(300, spot.lower - Vec<3>{0.4, 0.4, 0.4}, spot.lower + Vec<3>{0.4, 0.4, 0.4});
    for (const Cloud cloud : clouds) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", cloud " << static_cast<int>(cloud));
      expect_plain_deposit(dust, field, cloud);
    }
  }
}

TEST(Deposit, TakesNoParticlesOrAllInOneCell) {
  Dust dust(Communicator::world(), periodic_spec({8, 8, 8}, {4, 4, 4}));
  const Field field = add_moments(dust);
  set_interior(dust.fields, field, rough);
  expect_plain_deposit(dust, field, Cloud::triangular);
  dust.scatter(3000, {0.875, 0.5, 0}, {1, 0.625, 0.125});
  for (const Cloud cloud : clouds) expect_plain_deposit(dust, field, cloud);
  const Real once = integral(dust.fields, field);
  deposit_moments(dust, field, {.add = true});
  EXPECT_NEAR(integral(dust.fields, field), 2 * once, 1e-13 * once);
}

TEST(Deposit, HasTheSameBitsOnAnyCountOfRanks) {
  for (const int seed : {1, 2, 5}) {
    const auto run = [&](const Communicator& ranks) {
      Dust dust(ranks, random_dust_spec(seed));
      const Field field = add_moments(dust);
      const Vec<3> spot = dust.fields.mesh().spec().regions[0].lower;
      dust.scatter(2000);
      dust.scatter(2000, spot, spot + Vec<3>{0.05, 0.05, 0.05});
      dust.remesh(0);
      deposit_moments(dust, field, {.cloud = Cloud::triangular});
      return all_values(dust.fields, field);
    };
    EXPECT_TRUE(run(Communicator::world()) == run(Communicator())) << seed;
  }
}

TEST(Deposit, RefusesFieldsThatDoNotFit) {
  Dust dust(Communicator::world(), periodic_spec({8, 1, 1}, {4, 1, 1}));
  const Field scalar = dust.fields.add(dust.stream, "scalar");
  const Field sparse =
      dust.fields.add(dust.stream, "sparse", {.components = 4, .sparse = Sparsity()});
  const Field nodes =
      dust.fields.add(dust.stream, "nodes", {.components = 4, .centering = Centering::node});
  EXPECT_THROW(Interpolator<1>(dust.fields.pack(dust.stream, nodes)), Error);
  const Field mask = dust.fields.add(dust.stream, "mask", {.components = 4, .integer = true});
  for (const Field& field : {scalar, sparse, nodes, mask, Field("absent", {.components = 4})})
    EXPECT_THROW(deposit_moments(dust, field, {}), Error) << field.name();
  EXPECT_THROW(Interpolator<2>(dust.fields.pack(dust.stream, scalar)), Error);
}

/// Puts the field's second component into each particle's mass.
template <Cloud Shape>
void sample(Dust& dust, const Field& field) {
  const Interpolator<1, Shape> value(dust.fields.pack(dust.stream, field), 1);
  const Attribute<Real> mass = dust.attributes.mass;
  for_each_particle(
      dust.stream, "sample", dust.set.pack(dust.stream),
      KOKKOS_LAMBDA(Particle p) { p.store(mass, value(p)); });
}

TEST(Interpolator, WeighsTheCellsAroundAParticle) {
  for (int seed = 0; seed < 9; ++seed) {
    Dust dust(Communicator::world(), random_dust_spec(seed));
    const Mesh& mesh = dust.fields.mesh();
    const Field field = dust.fields.add(dust.stream, "field", {.components = 2});
    HostField host(dust.fields, field);
    host.for_each(mesh.block_shape().padded(),
                  [&](int block, Index3 index, const BlockGeometry& g) {
                    host(block, index, 1) = rough(g.center(index), 0);
                  });
    host.upload();
    // No particle is on a face, where the nearest point is either cell.
    dust.scatter(200, mesh.spec().lower + Vec<3>{1e-7, 1e-7, 1e-7}, mesh.spec().upper);
    for (const Cloud cloud : clouds) {
      if (cloud == Cloud::nearest_point) sample<Cloud::nearest_point>(dust, field);
      if (cloud == Cloud::in_cell) sample<Cloud::in_cell>(dust, field);
      if (cloud == Cloud::triangular) sample<Cloud::triangular>(dust, field);
      for (const Grain& grain : dust.grains()) {
        const BlockGeometry geometry = mesh.geometry(grain.block_id);
        Real expected = 0;
        for (int n = 0; n < 27; ++n) {
          const Index3 offset = detail::all_directions()[n];
          expected += weight_of(mesh, grain, cloud, offset) *
                      rough(geometry.center(grain.index + offset), 0);
        }
        ASSERT_NEAR(grain.mass, expected, 1e-12) << seed << ", cloud " << static_cast<int>(cloud);
      }
    }
  }
}

TEST(CurvedParticles, AreFoundReadLinearFieldsAndDepositAllTheirMass) {
  std::mt19937 random(20);
  const Vec<3> slope{1, -2, 3};
  for (int trial = 0; trial < 12; ++trial) {
    SCOPED_TRACE(trial);
    Dust dust(Communicator::world(), random_curved_spec(random, trial % 3));
    const Field moments = add_moments(dust);
    const Field linear = dust.fields.add(dust.stream, "linear", {.components = 2});
    dust.scatter(600, {-4, -4, -4}, {7, 7, 7});
    dust.remesh(trial);
    const Mesh mesh = dust.fields.mesh();
    const Vec<3> lower = mesh.spec().lower;
    dust.scatter(1, lower, lower);
    const BlockGeometry last = mesh.geometry(mesh.total_blocks() - 1);
    const Index3 first = mesh.block_shape().ghosts;
    const Vec<3> corner{last.face(0, first[0]), last.face(1, first[1]), last.face(2, first[2])};
    dust.scatter(1, corner, corner);

    double mass = 0;
    for (const Grain& grain : dust.grains()) mass += grain.mass;
    for (const Cloud cloud : clouds) {
      deposit_moments(dust, moments, {.cloud = cloud});
      EXPECT_NEAR(integral(dust.fields, moments), mass, 1e-13 * mass);
    }

    HostField host(dust.fields, linear);
    host.for_each(mesh.block_shape().padded(),
                  [&](int block, Index3 index, const BlockGeometry& g) {
                    host(block, index, 1) = dot(slope, g.centroid(index));
                  });
    host.upload();
    sample<Cloud::in_cell>(dust, linear);
    ASSERT_EQ(dust.set.total(dust.stream), 602);
    for (const Grain& grain : dust.grains()) {
      const BlockGeometry block = mesh.geometry(grain.block_id);
      Vec<3> x = block.centroid(grain.index);
      for (const Axis axis : mesh.block_shape().active_axes()) {
        x[axis] = grain.x[axis];
        ASSERT_LE(block.face(axis, grain.index[axis]), x[axis]);
        ASSERT_LT(x[axis], block.face(axis, grain.index[axis] + 1));
      }
      ASSERT_NEAR(grain.mass, dot(slope, x), 1e-12);
    }
  }
}

MeshSpec ball_spec() {
  return {
      .cells = {8, 8, 1},
      .block_cells = {4, 4, 1},
      .upper = {1, std::numbers::pi, 2 * std::numbers::pi},
      .boundaries = {{{"reflecting", "reflecting"}, {"polar", "polar"}, {"outflow", "outflow"}}},
      .coordinates = Coordinates::spherical_polar,
      .ratios = {1.2, 0.9, 1}};
}

TEST(CurvedParticles, KeepTheirPlacesAndVelocitiesInSpaceAcrossThePoles) {
  MeshSpec flat = ball_spec();  // where nothing moves them
  flat.coordinates = Coordinates::cartesian;
  flat.lower[1] = -20;
  flat.upper[1] = 20;
  flat.boundaries[1].fill("outflow");
  Dust given(Communicator::world(), flat);
  Dust dust(Communicator::world(), ball_spec());
  for (Dust* each : {&given, &dust}) each->scatter(200, {0.1, -12, 0}, {0.9, 12, 6});
  std::vector<Grain> starts = given.grains();
  std::ranges::sort(starts, {}, &Grain::id);
  ASSERT_EQ(dust.set.total(dust.stream), 200);
  const auto in_space = [](const Grain& grain, const Vec<3>& unit) {
    constexpr Coordinates system = Coordinates::spherical_polar;
    return Vec<2>{dot(to_cartesian(system, grain.x), unit),
                  dot(grain.velocity, to_local(system, grain.x, unit))};
  };
  for (const Grain& grain : dust.grains()) {
    ASSERT_TRUE(grain.x[1] >= 0 && grain.x[1] <= std::numbers::pi);
    const Vec<2> change = in_space(grain, {1, 2, 3}) - in_space(starts[grain.id], {1, 2, 3});
    ASSERT_LT(dot(change, change), 1e-26);
  }
}

/// On a lattice that has the same volume for each particle.
void fill_ball_evenly(Dust& dust, int side) {
  const DustAttributes a = dust.attributes;
  dust.set.add(
      dust.stream, side * side, KOKKOS_LAMBDA(Particle p, std::int64_t n) {
        const std::int64_t row = n / side;
        p.move_to({Kokkos::cbrt((n % side + Real(0.5)) / side),
                   Kokkos::acos(1 - 2 * (row + Real(0.5)) / side), 0});
        p(a.mass) = Real(1) / (side * side);
      });
}

TEST(CurvedParticles, SpreadEvenlyGiveAnEvenDensityUpToTheAxis) {
  MeshSpec spec = ball_spec();
  spec.cells = {4, 4, 1};
  spec.ratios = {0.8, 1.1, 1};
  Dust dust(Communicator::world(), spec);
  const Field field = add_moments(dust);
  fill_ball_evenly(dust, 300);
  for (const Cloud cloud : {Cloud::in_cell, Cloud::triangular}) {
    deposit_moments(dust, field, {.cloud = cloud});
    const std::vector<Real> values = all_values(dust.fields, field);
    for (std::size_t n = 0; n < values.size(); n += 4)
      ASSERT_NEAR(values[n] * 4 * std::numbers::pi / 3, 1, 5e-3) << n;
  }
}

TEST(CurvedParticles, GiveTheirShareAndTheirMomentumToTheCellAcrossTheAxis) {
  Dust dust(
      Communicator::world(),
      {.cells = {4, 8, 1},
       .block_cells = {4, 4, 1},
       .upper = {1, 2 * std::numbers::pi, 1},
       .boundaries = {{{"polar", "outflow"}, {"periodic", "periodic"}, {"outflow", "outflow"}}},
       .coordinates = Coordinates::cylindrical});
  const Field field = add_moments(dust);
  const Vec<3> x{0, std::numbers::pi / 8, 0.5};
  dust.scatter(1, x, x);
  const Grain grain = dust.grains().front();
  deposit_moments(dust, field, {});
  const std::vector<Real> values = all_values(dust.fields, field);
  const Real half = grain.mass / 2 / (std::numbers::pi / 16 / 8);
  for (int n = 0; n < 4; ++n) {  // in the first cell of each block
    const Real expected = half * (n == 0 ? 1 : grain.velocity[n - 1]);
    EXPECT_NEAR(values[n], expected, 1e-12);
    EXPECT_NEAR(values[4 * 16 + n], n == 1 || n == 2 ? -expected : expected, 1e-12);
  }
}

/// A vortex about the origin, whose angular velocity falls with the radius.
Real angular_velocity(const Vec<3>& x) { return 2 / (1 + x[0] * x[0] + x[1] * x[1]); }

template <Cloud Shape>
void midpoint_step(Dust& dust, const Field& flow, Real dt) {
  const Interpolator<3, Shape> velocity(dust.fields.pack(dust.stream, flow));
  for_each_particle(
      dust.stream, "push", dust.set.pack(dust.stream), KOKKOS_LAMBDA(Particle p) {
        const Vec<3> x = p.position();
        p.move_to(x + dt * velocity(p.block(), x + dt / 2 * velocity(p)));
      });
  dust.set.migrate(dust.stream);
}

/// The mean distance from the exact orbits, which pass through two levels.
template <Cloud Shape>
Real orbit_error(int cells) {
  Dust dust(Communicator::world(), {.cells = {cells, cells, 1},
                                    .block_cells = {cells / 4, cells / 4, 1},
                                    .lower = {-1, -1, 0},
                                    .max_level = 1,
                                    .regions = {{{0.1, 0.1, 0}, {0.4, 0.4, 1}, 1}}});
  const Field flow = dust.fields.add(dust.stream, "flow", {.components = 3});
  set_interior(dust.fields, flow, [](const Vec<3>& x, int axis) {
    return angular_velocity(x) * Vec<3>{-x[1], x[0], 0}[axis];
  });
  dust.ghosts.fill(dust.stream, dust.fields.pack(dust.stream, flow));
  dust.scatter(100, {-0.5, -0.5, 0}, {0.5, 0.5, 1});
  std::vector<Vec<3>> starts(100);
  for (const Grain& grain : dust.grains()) starts[grain.id] = grain.x;
  for (int step = 0; step < cells; ++step) midpoint_step<Shape>(dust, flow, 2.0 / cells);
  EXPECT_EQ(dust.set.total(dust.stream), 100);
  Real error = 0;
  for (const Grain& grain : dust.grains()) {
    const Vec<3> x = starts[grain.id];
    const Real angle = std::atan2(x[1], x[0]) + 2 * angular_velocity(x);
    const Real radius = std::hypot(x[0], x[1]);
    error +=
        std::hypot(grain.x[0] - radius * std::cos(angle), grain.x[1] - radius * std::sin(angle));
  }
  return error / 100;
}

TEST(Interpolator, OrbitsInAVortexConvergeAtSecondOrder) {
  for (const auto error : {orbit_error<Cloud::in_cell>, orbit_error<Cloud::triangular>}) {
    const Real fine = error(64);
    EXPECT_LT(fine, 2e-3);
    EXPECT_GT(std::log2(error(32) / fine), 1.85);
  }
}

}  // namespace
}  // namespace meshpack::test
