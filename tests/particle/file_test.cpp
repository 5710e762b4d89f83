#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <meshpack/file/checkpoint.hpp>

#include "particle/dust.hpp"
#include "support/shared_folder.hpp"

#if MESHPACK_HAS_HDF5

namespace meshpack::test {
namespace {

void remove_from(Dust& dust, std::int64_t id) {
  for_each_particle(
      dust.stream, "remove", dust.set.pack(dust.stream), KOKKOS_LAMBDA(Particle p) {
        if (p.id() >= id) p.remove();
      });
}

TEST(ParticleCheckpoint, KeepsEveryBitAndTheNextIdOnAnyRanks) {
  const SharedFolder folder;
  const MeshSpec spec = random_dust_spec(2);
  // The largest count takes two batches of positions.
  for (const int count : {0, 2, 1000, 180'000}) {
    SCOPED_TRACE(count);
    Dust dust(Communicator::world(), spec);
    dust.scatter(count + 5);
    remove_from(dust, count);
    write_checkpoint(dust.stream, dust.fields,
                     {.particles = {&dust.set}, .compression_level = count < 10},
                     folder / "dust.rhdf");
    dust.scatter(1);
    const std::vector<Grain> expected = dust.grains();
    for (const Communicator& ranks : {Communicator::world(), Communicator()}) {
      const CheckpointReader reader(ranks, folder / "dust.rhdf");
      EXPECT_THAT(reader.species(), testing::ElementsAre("dust"));
      Dust again(ranks, spec);
      again.scatter(3);
      reader.read_particles(again.stream, again.set);
      again.scatter(1);
      EXPECT_TRUE(again.grains() == expected);
    }
  }
}

TEST(ParticleCheckpoint, RefusesSetsThatDoNotFit) {
  const SharedFolder folder;
  Dust dust(Communicator::world(), periodic_spec({8, 1, 1}, {4, 1, 1}));
  dust.scatter(10);
  Fields other_fields(dust.fields.mesh());
  const auto write = [&](Fields& fields, std::vector<ParticleSet*> sets) {
    write_checkpoint(dust.stream, fields, {.particles = std::move(sets)}, folder / "dust.rhdf");
  };
  EXPECT_THROW(write(dust.fields, {&dust.set, &dust.set}), Error);
  EXPECT_THROW(write(other_fields, {&dust.set}), Error);
  write(dust.fields, {&dust.set});

  const CheckpointReader reader(Communicator::world(), folder / "dust.rhdf");
  const auto expect_refusal = [&](const Species& species, const char* cause) {
    ParticleSet set(dust.fields, species);
    EXPECT_THAT([&] { reader.read_particles(dust.stream, set); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(cause)));
  };
  Species charged("dust"), counted("dust");
  charged.add_real("charge");
  counted.add_integer("mass");
  expect_refusal(Species("stars"), "no particles 'stars'");
  expect_refusal(charged, "no dataset /Particles/dust/charge");
  expect_refusal(counted, "/Particles/dust/mass has another shape or type");
}

}  // namespace
}  // namespace meshpack::test

#endif
