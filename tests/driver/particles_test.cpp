#include <gtest/gtest.h>

#include "tube.hpp"

namespace meshpack::test {
namespace {

struct PlaceOnTheLeft {
  KOKKOS_FUNCTION void operator()(const Particle& p, std::int64_t n) const {
    p.move_to({(static_cast<Real>(n) + 0.5) / 1200, 0, 0});
  }
};

struct Drift {
  Real distance;
  KOKKOS_FUNCTION void operator()(const Particle& p) const {
    p.move_to(p.position() + Vec<3>{distance, 0, 0});
  }
};

TEST(SimulationParticles, AreSeededPushedAndMigratedBeforeEachAfterStep) {
  const Species drifting("drifting"), none("none");
  int steps = 0;
  const int status = run_tube([&](Simulation& sim) {
    add_dye(sim);
    sim.add_particles(none);
    sim.add_particles(
        drifting, {.seed = [&](ParticleSet& set) { set.add(sim.stream(), 600, PlaceOnTheLeft{}); },
                   .push =
                       [&](ParticleSet& set, Real dt) {
                         for_each_particle(sim.stream(), "drift", set.pack(sim.stream()),
                                           Drift{3 * dt});
                       }});
    EXPECT_THROW(sim.add_particles(Species("none")), Error);
    EXPECT_THROW(sim.add_particles(Species("dear"), {.cost = -1}), Error);
    EXPECT_THROW(sim.particles(none), Error);
    sim.after_step([&](Real) {
      ++steps;
      const std::int64_t own = sim.particles(drifting).pack(sim.stream()).size();
      EXPECT_NEAR(sim.communicator().all_reduce(own, Reduction::sum),
                  min(600.0, 1200 * (1 - 3 * sim.time())), 0.501);
      EXPECT_EQ(sim.particles(none).total(sim.stream()), 0);
      EXPECT_THROW(sim.particles(Species("none")), Error);
    });
  });
  EXPECT_EQ(status, 0);
  EXPECT_GT(steps, 10);
}

}  // namespace
}  // namespace meshpack::test
