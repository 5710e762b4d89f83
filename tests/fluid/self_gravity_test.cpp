// Particles with mass, and hooks that move mass. tests/regression has the rest of self-gravity.
#include <numbers>

#include <gtest/gtest.h>

#include "gas_run.hpp"

namespace meshpack::test {

struct Stars {
  Species species{"stars"};
  Attribute<Real> mass = species.add_real("mass");
  Attribute<Real> velocity = species.add_vector("velocity");
};

/// The second is the first's mirror image in the middle of the box.
struct PlaceStar {
  Attribute<Real> mass;
  Attribute<Real> velocity;
  Vec<3> offset;
  Vec<3> speed;

  KOKKOS_FUNCTION void operator()(Particle p, std::int64_t n) const {
    const Real sign = n == 0 ? 1 : -1;
    p.move_to(Vec<3>{0.5, 0.5, 0.5} + sign * offset);
    p.store(velocity, sign * speed);
    p(mass) = 1;
  }
};

struct StateOfStar {
  Attribute<Real> velocity;
  int id;

  KOKKOS_FUNCTION Vec<6> operator()(Particle p) const {
    const Vec<3> x = p.position() - Vec<3>{0.5, 0.5, 0.5};
    const Vec<3> v = p.load<3>(velocity);
    return p.id() == id ? Vec<6>{x[0], x[1], x[2], v[0], v[1], v[2]} : Vec<6>{};
  }
};

/// Stars of mass 1 in a gas at rest.
class StarRun {
 public:
  StarRun(std::vector<std::string> overrides, Real density, int count, Vec<3> offset, Vec<3> speed)
      : set_up_([=, this](Simulation& sim) {
          gas_.emplace(sim).initialize(Uniform{{density, {}, density}});
          const PlaceStar place{stars_.mass, stars_.velocity, offset, speed};
          sim.add_particles(stars_.species, {.seed = [=, &sim](ParticleSet& set) {
                              set.add(sim.stream(), count, place);
                            }});
          gas_->add_massive_particles(stars_.species, stars_.mass, stars_.velocity);
        }),
        run_(with_gravity(std::move(overrides)), set_up_) {
    run_.finish();
  }

  void repeat_from(const std::string& checkpoint) {
    run_.restart(checkpoint, set_up_);
    run_.finish();
  }

  const Gas& gas() const { return *gas_; }
  Vec<6> star(int id) const {
    Simulation& sim = run_.sim();
    return sum_over_particles(sim.stream(), "star",
                              sim.particles(stars_.species).pack(sim.stream()),
                              StateOfStar{stars_.velocity, id});
  }

 private:
  static std::vector<std::string> with_gravity(std::vector<std::string> overrides) {
    overrides.insert(overrides.begin(),
                     {"gravity/self_gravity=true", "gravity/four_pi_G=1", "mesh/x3min=0",
                      "mesh/x3max=1", "mesh/nx1=16", "mesh/nx2=16"});
    return overrides;
  }

  Stars stars_;
  std::optional<Gas> gas_;
  std::function<void(Simulation&)> set_up_;
  GasRun run_;
};

TEST(SelfGravity, ABinaryKeepsItsOrbit) {
  const Real radius = 0.22;
  const Real speed = std::sqrt(1 / (16 * std::numbers::pi * radius));
  const Real quarter_turn = std::numbers::pi / 2 * radius / speed;
  const StarRun run(
      {"mesh/nx3=16", "meshblock/nx3=8", "mesh/ix1_bc=diode", "mesh/ox1_bc=diode",
       "mesh/ix2_bc=diode", "mesh/ox2_bc=diode", "mesh/ix3_bc=diode", "mesh/ox3_bc=diode",
       "gravity/multipole_order=6", "time/tlim=" + std::to_string(quarter_turn)},
      1e-9, 2, {radius, 0, 0}, {0, speed, 0});
  const Vec<6> star = run.star(0);
  EXPECT_NEAR(star[0], 0, 0.02 * radius);
  EXPECT_NEAR(star[1], radius, 0.02 * radius);
  EXPECT_NEAR(star[3], -speed, 0.03 * speed);
}

TEST(SelfGravity, AParticleFeelsOtherGravityButNotItsOwn) {
  // With a twin half a box away, it is not the balance of momentum that holds it.
  const StarRun run({"hydro/grav_acc2=1", "hydro/grav_acc3=-2", "gravity/tolerance=1e-11"}, 1e-14,
                    2, {0.25, 0, 0}, {});
  const Vec<6> exact{0.25, 0.02, -0.04, 0, 0.2, -0.4};
  for (int n = 0; n < 6; ++n) EXPECT_NEAR(run.star(0)[n], exact[n], 1e-10);
}

struct Momentum {
  Pack cons;
  KOKKOS_FUNCTION Vec<3> operator()(const Cell& cell) const { return cons.load<3>(cell, 1); }
};

TEST(SelfGravity, TheGasGainsTheMomentumThatAParticleLoses) {
  const StarRun run({"gravity/tolerance=0.5", "time/tlim=0.6"}, 1, 1, {0.11, 0.03, 0}, {1, 0.3, 0});
  const Pack cons = run.gas().simulation().pack(run.gas().cons());
  const Vec<3> of_gas =
      integral_over_cells(run.gas().simulation().stream(), "momentum", cons, Momentum{cons});
  EXPECT_GT(of_gas[0], 1e-3);
  EXPECT_NEAR(of_gas[0] + run.star(0)[3], 1, 1e-14);
  EXPECT_NEAR(of_gas[1] + run.star(0)[4], 0.3, 1e-14);
}

#if MESHPACK_HAS_HDF5
TEST(SelfGravity, ParticlesKeepTheirBitsAcrossARestart) {
  StarRun run({"output0/file_type=rst", "output0/dn=4", "output0/id=saved"}, 1, 2, {0.4, 0.03, 0},
              {1, 0.3, 0});
  const Vec<6> first = run.star(0);
  run.repeat_from("gas.saved.00001.rhdf");
  EXPECT_TRUE(run.star(0) == first);
}
#endif

struct Rippled {
  KOKKOS_FUNCTION Primitive operator()(Vec<3> x) const {
    return {2 + Kokkos::sin(2 * std::numbers::pi_v<Real> * x[0]), {}, 1};
  }
};

struct Ripple {
  Pack cons;
  KOKKOS_FUNCTION void operator()(const Cell& cell) const {
    cons(cell) = Rippled{}(cons.position(cell)).density;
  }
};

TEST(SelfGravity, MassThatAHookMovesAttractsAtOnce) {
  const auto error_after_a_step = [](bool by_hook) {
    std::optional<Gas> gas;
    GasRun run({"gravity/self_gravity=true", "gravity/four_pi_G=1", "time/tlim=1e-3"},
               [&](Simulation& sim) {
                 if (!by_hook) return gas.emplace(sim).initialize(Rippled{});
                 gas.emplace(sim).initialize(Uniform{{2, {}, 1}});
                 sim.before_step([&](Real) {
                   const Pack cons = sim.pack(gas->cons());
                   for_each_cell(sim.stream(), "ripple", cons, Ripple{cons});
                 });
               });
    run.finish();
    return error_of(*gas, Rippled{});
  };
  EXPECT_EQ(error_after_a_step(true), error_after_a_step(false));
}

}  // namespace meshpack::test
