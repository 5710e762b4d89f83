#include <algorithm>
#include <cmath>

#include "dust.hpp"
#include "support/messages.hpp"

namespace meshpack::test {
namespace {

/// Each pair of ids adds 2^70 and takes it away, so only an exact sum keeps the rest.
struct GrainTerms {
  KOKKOS_FUNCTION static Vec<2> of(std::int64_t id, const Vec<3>& x) {
    const Real huge = id % 4 == 0 ? 0x1p70 : -0x1p70;
    return {id % 4 < 2 ? huge : noise(id, 5), x[0] - 7};
  }
  KOKKOS_FUNCTION Vec<2> operator()(const Particle& p) const { return of(p.id(), p.position()); }
};

struct GrainCoordinate {
  KOKKOS_FUNCTION Real operator()(const Particle& p) const { return p.position()[0] + 7; }
};

struct GrainIsInClass {
  KOKKOS_FUNCTION bool operator()(const Particle& p, int n) const { return p.id() % 3 == n; }
};

struct RemoveOneGrainInSeven {
  KOKKOS_FUNCTION void operator()(const Particle& p) const {
    if (p.id() / 4 % 7 == 3) p.remove();
  }
};

TEST(ParticleReductions, AreExactAndSkipTheRemoved) {
  for (const int count : {4, 1000, 20'004}) {
    SCOPED_TRACE(count);
    Dust dust(Communicator::world(), random_dust_spec(count));
    const Stream& stream = dust.stream;
    dust.scatter(count);
    Vec<2> sum{};  // of multiples of 1/1024
    Vec<2> greatest{-INFINITY, -INFINITY};
    Real least = INFINITY;
    std::vector<Real> classes(3);
    for (const Grain& grain : dust.grains()) {
      if (grain.id / 4 % 7 == 3) continue;
      const Vec<2> terms = GrainTerms::of(grain.id, grain.x);
      sum += {grain.id % 4 < 2 ? 0 : terms[0], terms[1]};
      for (int n = 0; n < 2; ++n) greatest[n] = max(greatest[n], terms[n]);
      least = min(least, grain.x[0] + 7);
      ++classes[grain.id % 3];
    }
    const ParticlePack pack = dust.set.pack(stream);
    for_each_particle(stream, "remove", pack, RemoveOneGrainInSeven{});
    EXPECT_EQ(sum_over_particles(stream, "sum", pack, GrainTerms{}), sum);
    EXPECT_EQ(max_over_particles(stream, "max", pack, GrainTerms{}), greatest);
    EXPECT_EQ(min_over_particles(stream, "min", pack, GrainCoordinate{}), least);

    MemoryPool memory;
    CollectiveFuture later =
        reduce_over_particles<Reduction::min>(stream, memory, "min", pack, GrainCoordinate{});
    CollectiveFuture counts = reduce_over_particles(stream, memory, "n", pack, 3, GrainIsInClass{});
    EXPECT_EQ(later.get(), least);
    EXPECT_TRUE(std::ranges::equal(counts.values(), classes));
    const PinnedView<Real*> view("classes", 3);
    reduce_over_particles(stream, memory, "n", pack, view, GrainIsInClass{});
    stream.wait();
    EXPECT_THAT(classes, testing::ElementsAre(view(0), view(1), view(2)));
    EXPECT_THAT([&] { reduce_over_particles(stream, memory, "sum", pack, view, GrainTerms{}); },
                testing::ThrowsMessage<Error>(mentions("reduce_over_particles has 2 results")));
  }
}

TEST(ParticleReductions, OfNoParticleAndOfAStalePack) {
  Dust dust(Communicator::world(), random_dust_spec(1));
  const Stream& stream = dust.stream;
  const ParticlePack pack = dust.set.pack(stream);
  EXPECT_EQ(sum_over_particles(stream, "sum", pack, GrainTerms{}), Vec<2>{});
  EXPECT_EQ(min_over_particles(stream, "min", pack, GrainCoordinate{}), INFINITY);
  EXPECT_EQ(max_over_particles(stream, "max", pack, GrainTerms{})[1], -INFINITY);
  dust.set.migrate(stream);
  EXPECT_THAT([&] { sum_over_particles(stream, "sum", pack, GrainTerms{}); },
              testing::ThrowsMessage<Error>(mentions("stale")));
  EXPECT_THAT([&] { sum_over_particles(stream, "sum", ParticlePack(), GrainTerms{}); },
              testing::ThrowsMessage<Error>(mentions("empty")));
}

}  // namespace
}  // namespace meshpack::test
