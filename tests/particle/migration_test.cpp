#include <algorithm>
#include <map>
#include <tuple>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "particle/dust.hpp"
#include "support/tools_counter.hpp"

namespace meshpack::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Most jumps are short, and some cross the domain several times.
MESHPACK_INLINE Vec<3> jump(std::int64_t id, int step) {
  return (noise(id, 1000 + step) < 0.1 ? 32 : 0.25) * (noise3(id, step) - Vec<3>{0.5, 0.5, 0.5});
}

MESHPACK_INLINE bool perishes(std::int64_t id, int step) { return noise(id, 2000 + step) < 0.03; }

void jiggle(Dust& dust, int step) {
  for_each_particle(
      dust.stream, "jiggle", dust.set.pack(dust.stream), KOKKOS_LAMBDA(Particle p) {
        p.move_to(p.position() + jump(p.id(), step));
        if (perishes(p.id(), step)) p.remove();
      });
}

void move_one(Dust& dust, std::int64_t id, const Vec<3>& x) {
  for_each_particle(
      dust.stream, "move", dust.set.pack(dust.stream), KOKKOS_LAMBDA(Particle p) {
        if (p.id() == id) p.move_to(x);
      });
}

/// Applies the boundaries one crossing at a time, and says whether the grain is still there.
bool bounce(const MeshSpec& spec, Grain& grain) {
  for (int axis = 0; axis < 3; ++axis) {
    Real& x = grain.x[axis];
    const Real lower = spec.lower[axis], upper = spec.upper[axis];
    while (spec.active(axis) && (x < lower || x > upper || (x == upper && spec.periodic(axis)))) {
      const std::string& end = spec.boundaries[axis][x >= upper];
      if (end == "outflow") return false;
      if (end == "periodic") {
        x += x < lower ? upper - lower : lower - upper;
      } else {
        x = 2 * (x < lower ? lower : upper) - x;
        grain.velocity[axis] *= -1;
      }
    }
  }
  return true;
}

void expect_sorted_into_cells(const Mesh& mesh, const std::vector<Grain>& grains) {
  EXPECT_TRUE(std::ranges::is_sorted(grains, {}, [](const Grain& g) {
    return std::tuple(g.block_id, g.index[2], g.index[1], g.index[0], g.id);
  }));
  for (const Grain& grain : grains) {
    ASSERT_TRUE(mesh.block_shape().interior().contains(grain.index));
    const BlockGeometry geometry = mesh.geometry(grain.block_id);
    for (int axis = 0; axis < 3; ++axis) {
      if (!mesh.spec().active(axis)) continue;
      ASSERT_NEAR(grain.x[axis], geometry.center(axis, grain.index[axis]),
                  geometry.spacing[axis] / 2 + 1e-14);
    }
  }
}

/// Without their cells, in the order of their ids.
std::vector<Grain> by_id(std::vector<Grain> grains) {
  for (Grain& grain : grains) {
    grain.block_id = 0;
    grain.index = {};
  }
  std::ranges::sort(grains, {}, &Grain::id);
  return grains;
}

TEST(Migration, RandomMotionWithRemeshingFollowsAPlainSimulation) {
  int remeshes = 0;
  for (int seed = 0; seed < 18; ++seed) {
    SCOPED_TRACE(seed);
    const MeshSpec spec = random_dust_spec(seed);
    Dust dust(Communicator::world(), spec);
    // Ids this large do not fit in one sort key with the cell.
    if (seed % 4 == 0) dust.set.store(detail::internal).set_next_id(std::int64_t{1} << 62);
    dust.scatter(1500);
    std::vector<Grain> expected = by_id(dust.grains());
    ASSERT_EQ(expected.size(), 1500U);
    for (int step = 0; step < 4; ++step) {
      jiggle(dust, step);
      std::vector<Grain> survivors;
      for (Grain grain : expected) {
        grain.x += jump(grain.id, step);
        if (!perishes(grain.id, step) && bounce(spec, grain)) survivors.push_back(grain);
      }
      expected = survivors;
      const Mesh before = dust.fields.mesh();
      dust.remesh(step);
      remeshes += dust.fields.mesh() != before;
      const std::vector<Grain> found = dust.grains();
      expect_sorted_into_cells(dust.fields.mesh(), found);
      ASSERT_TRUE(by_id(found) == expected);
    }
    EXPECT_EQ(dust.set.total(dust.stream), std::ssize(expected));
  }
  EXPECT_GT(remeshes, 20);
}

void breed(Dust& dust) {
  const Pack blocks = dust.fields.pack(dust.stream, std::span<const Field>());
  const Attribute<std::int64_t> label = dust.attributes.label;
  dust.set.add_in_cells(
      dust.stream,
      KOKKOS_LAMBDA(Cell c) { return (blocks.geometry(c.block).id + c.index[0]) % 7 / 5 * 2; },
      KOKKOS_LAMBDA(Particle p, int n) { p(label) += 10 * p.cell().index[0] + n; });
}

TEST(Migration, ParticlesBornInCellsAreNumberedAlongTheCurve) {
  Dust dust(Communicator::world(), random_dust_spec(5));
  const Mesh& mesh = dust.fields.mesh();
  const Box interior = mesh.block_shape().interior();
  std::vector<Grain> expected;
  for (int id = 0; id < mesh.total_blocks(); ++id) {
    for (int cell = 0; cell < interior.size(); ++cell) {
      const Index3 index = interior[cell];
      for (int n = 0; n < (id + index[0]) % 7 / 5 * 2; ++n)
        expected.push_back({std::ssize(expected), {}, {}, 0, 10 * index[0] + n, id, index});
    }
  }
  breed(dust);
  std::vector<Grain> found = dust.grains();
  for (Grain& grain : found) {
    const Vec<3> error = grain.x - mesh.geometry(grain.block_id).center(grain.index);
    ASSERT_LT(dot(error, error), 1e-28);
    grain.x = {};
  }
  EXPECT_GT(found.size(), 0U);
  EXPECT_TRUE(found == expected);
}

TEST(Migration, TheCountOfRanksLeavesNoTrace) {
  for (const int seed : {1, 2, 8}) {
    const auto run = [&](const Communicator& ranks) {
      Dust dust(ranks, random_dust_spec(seed));
      for (int step = 0; step < 3; ++step) {
        dust.scatter(301);
        jiggle(dust, step);
        if (step == 1) breed(dust);
        dust.remesh(step);
      }
      return dust.grains();
    };
    const std::vector<Grain> alone = run(Communicator());
    EXPECT_GT(alone.size(), 300U);
    EXPECT_TRUE(run(Communicator::world()) == alone) << seed;
  }
}

TEST(Migration, CountsAsCostsEvenOutTheRanks) {
  const Communicator ranks = Communicator::world();
  Dust dust(ranks, periodic_spec({256, 1, 1}, {2, 1, 1}));
  dust.scatter(6000, {0, 0, 0}, {0.25, 1, 1});
  dust.remesh(0);
  EXPECT_NEAR(dust.set.pack(dust.stream).size(), 6000.0 / ranks.size(), 400);
}

void remove_all(Dust& dust) {
  const ParticlePack pack = dust.set.pack(dust.stream);
  for_each_particle(
      dust.stream, "remove", pack, KOKKOS_LAMBDA(Particle p) {
        p.move_to({Kokkos::Experimental::quiet_NaN_v<Real>, 0, 0});
        p.remove();
        p.remove();
      });
  for_each_particle(
      dust.stream, "skip", pack,
      KOKKOS_LAMBDA(Particle) { Kokkos::abort("a loop met a removed particle"); });
}

TEST(Migration, ASetMayBeEmptyAndNeverReusesAnId) {
  Dust dust(Communicator::world(), periodic_spec({8, 4, 1}, {4, 4, 1}, 1));
  EXPECT_EQ(dust.grains().size(), 0U);
  dust.scatter(0);
  dust.remesh(0);
  EXPECT_EQ(dust.set.total(dust.stream), 0);
  dust.scatter(10);
  remove_all(dust);
  EXPECT_THAT(dust.set.counts(dust.stream), testing::Each(0));
  dust.scatter(1);
  EXPECT_EQ(dust.grains().at(0).id, 10);
}

TEST(Migration, PositionsAtTheEdgeOfPrecisionStayInTheDomain) {
  MeshSpec spec{.cells = {12, 12, 1}, .block_cells = {6, 6, 1}, .lower = {0.1, 0.1, 0}};
  spec.boundaries = {
      {{"periodic", "periodic"}, {"reflecting", "reflecting"}, {"outflow", "outflow"}}};
  Dust dust(Communicator::world(), spec);
  const std::vector<Real> places{std::nextafter(0.1, 0), 1, std::nextafter(1, 0), 1e300, -1e18};
  dust.scatter(std::ssize(places));
  for (int id = 0; id < std::ssize(places); ++id) move_one(dust, id, places[id] * Vec<3>{1, 1, 1});
  EXPECT_EQ(dust.set.total(dust.stream), std::ssize(places));
  expect_sorted_into_cells(dust.fields.mesh(), dust.grains());
}

TEST(Migration, APositionThatIsNotFiniteIsAnErrorOnAllRanksAndLosesNothing) {
  Dust dust(Communicator::world(), periodic_spec({16, 4, 1}, {4, 4, 1}));
  dust.scatter(100);
  const std::vector<Grain> before = dust.grains();
  const Grain last = before.back();
  for (const Vec<3>& x : {Vec<3>{0, 0, std::nan("")}, Vec<3>{-HUGE_VAL, 0, 0}}) {
    move_one(dust, last.id, x);
    EXPECT_THAT(
        [&] { dust.set.migrate(dust.stream); },
        ThrowsMessage<Error>(HasSubstr("particle " + std::to_string(last.id) + " of 'dust'")));
  }
  move_one(dust, last.id, last.x);
  EXPECT_THROW(dust.scatter(500, {}, {std::nan(""), 1, 1}), Error);
  dust.set.migrate(dust.stream);
  EXPECT_TRUE(dust.grains() == before);
}

void breed_a_negative_count(Dust& dust) {
  dust.set.add_in_cells(
      dust.stream, KOKKOS_LAMBDA(Cell c) { return c.index[0] == 2 ? -1 : 1; },
      KOKKOS_LAMBDA(Particle, int){});
}

TEST(ParticleSet, RefusesMisuse) {
  Dust dust(Communicator::world(), periodic_spec({8, 4, 1}, {4, 4, 1}, 1));
  EXPECT_THROW(Species("a/b"), Error);
  Species ions("ions");
  ions.add_real("mass");
  EXPECT_THROW(ions.add_real("position"), Error);
  EXPECT_THROW(ions.add_integer("mass"), Error);
  EXPECT_THROW(ions.add_real("charge", 0), Error);
  EXPECT_THROW(dust.scatter(-1), Error);
  EXPECT_THROW(dust.scatter(std::int64_t{1} << 40), Error);
  EXPECT_THAT([&] { breed_a_negative_count(dust); }, ThrowsMessage<Error>(HasSubstr("negative")));
  dust.scatter(5);
  EXPECT_THAT([&] { dust.species.add_real("charge"); }, ThrowsMessage<Error>(HasSubstr("before")));

  const auto is_stale = ThrowsMessage<Error>(HasSubstr("particle pack is stale"));
  ParticlePack pack = dust.set.pack(dust.stream);
  const auto copy_pack = [&] { return ParticlePack(pack).size(); };
  EXPECT_EQ(copy_pack(), pack.size());
  dust.set.migrate(dust.stream);
  EXPECT_THAT(copy_pack, is_stale);
  pack = dust.set.pack(dust.stream);
  const std::vector<Tag> tags(dust.fields.mesh().blocks(), Tag::refine);
  dust.remesher.remesh(dust.stream, {.tags = tags});
  EXPECT_THAT(copy_pack, is_stale);
}

TEST(Migration, ASteadyStepOnOneRankAllocatesNothingAndWaitsOnce) {
  Dust dust(Communicator(), periodic_spec({16, 16, 16}, {8, 8, 8}));
  dust.scatter(20'000);
  dust.set.migrate(dust.stream);
  const ToolsCounter tools;
  for (int step = 0; step < 3; ++step) {
    move_one(dust, step, {0.5, 0.5, 0.5});
    dust.set.migrate(dust.stream);
  }
  EXPECT_EQ(tools.counts().allocations, 0);
  EXPECT_LE(tools.counts().fences, 3);
}

}  // namespace
}  // namespace meshpack::test
