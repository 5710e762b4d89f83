// Self-gravity kicks the gas and its particles for half a step before the flow's step, and for half
// a step after. A kick moves no mass, so one solve serves two of them.
#include <meshpack/fluid/kick.hpp>
#include <meshpack/fluid/self_gravity.hpp>
#include <meshpack/fluid/self_potential.hpp>

namespace meshpack::fluid::detail {

struct StoreWholePull {
  SelfPull<true> self;
  Gradient<true> external;
  bool has_external;
  Vec<3> uniform;
  Pack out;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    const Vec<3> own = self(cell) + uniform;
    out.store(cell, has_external ? own - external(cell) : own);
  }
};

/// With the weights of the deposit, so that on one level a particle does not pull on itself.
struct KickParticle {
  Interpolator<3> pull;
  Attribute<Real> velocity;
  Real dt;

  MESHPACK_INLINE void operator()(const Particle& particle) const {
    particle.store(velocity, particle.load<3>(velocity) + dt * pull(particle));
  }
};

struct DriftParticle {
  Attribute<Real> velocity;
  Real dt;

  MESHPACK_INLINE void operator()(const Particle& particle) const {
    particle.move_to(particle.position() + dt * particle.load<3>(velocity));
  }
};

struct CellsCrossed {
  Pack blocks;
  Attribute<Real> velocity;

  MESHPACK_INLINE Real operator()(const Particle& particle) const {
    Real rate = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (!blocks.shape().active(axis)) continue;
      rate = max(rate, Kokkos::abs(particle(velocity, axis)) *
                           blocks.geometry(particle.block()).inverse_spacing[axis]);
    }
    return rate;
  }
};

struct WholePotential {
  Pack depth;
  Pack external;
  bool has_external;
  Real share_of_self;

  MESHPACK_INLINE Real operator()(const Cell& cell) const {
    return (has_external ? external(cell) : 0) - share_of_self * depth(cell);
  }
};

struct StoreWholePotential {
  WholePotential potential;
  Pack out;

  MESHPACK_INLINE void operator()(const Cell& cell) const { out(cell) = potential(cell); }
};

struct WholePotentialEnergy {
  WholePotential potential;
  Pack density;

  MESHPACK_INLINE Real operator()(const Cell& cell) const {
    return density(cell) * potential(cell);
  }
};

struct PotentialOfDepth {
  MESHPACK_INLINE Real operator()(const Vec<1>& depth) const { return -depth[0]; }
};

namespace {

class SelfGravity {
 public:
  SelfGravity(const GasState& gas, std::optional<ExternalPotential> external)
      : gas_(gas), sim_(gas.sim), potential_(gas), external_(std::move(external)) {
    if (!gas.massive_particles.empty())
      pull_ = sim_.add_field("gravity_pull", {.components = 3, .vectors = {0}, .derived = true});
  }

  SelfPotential& potential() { return potential_; }

  void advance(Real time, Real half_step) {
    is_in_a_step_ = !is_in_a_step_;
    if (!is_in_a_step_) drift_particles(2 * half_step);
    sim_.domain().uniform() ? kick_gas<true>(half_step) : kick_gas<false>(half_step);
    if (pull_) kick_particles(is_in_a_step_ ? time : static_cast<Real>(sim_.time()), half_step);
  }

  /// No particle crosses more than half a cell.
  Real longest_step() {
    Real longest = potential_.longest_step();
    for (const MassiveParticles& kind : gas_.massive_particles) {
      const Real rate = max_over_particles(sim_.stream(), "meshpack: fastest particle", pack(kind),
                                           CellsCrossed{sim_.pack(gas_.cons), kind.velocity});
      if (rate > 0) longest = min(longest, Real(0.5) / rate);
    }
    return longest;
  }

  void store_potential(const Field& field) {
    const WholePotential whole = whole_potential(1);
    const Pack out = sim_.pack(field);
    for_each_cell(sim_.stream(), "meshpack: potential", out, StoreWholePotential{whole, out});
  }

  /// Each pair of masses counts once.
  Real energy() {
    const WholePotential whole = whole_potential(0.5);
    const Pack density = sim_.pack(potential_.density());
    return integral_over_cells(sim_.stream(), "meshpack: history", density,
                               WholePotentialEnergy{whole, density});
  }

 private:
  ParticlePack pack(const MassiveParticles& kind) const {
    return sim_.particles(kind.species).pack(sim_.stream());
  }

  /// Any other pack, if there is none.
  Pack external_at(Real time) const {
    if (external_) external_->set(time);
    return sim_.pack(external_ ? external_->field : potential_.depth());
  }

  WholePotential whole_potential(Real share_of_self) {
    potential_.update();
    return {sim_.pack(potential_.depth()), external_at(sim_.time()), external_.has_value(),
            share_of_self};
  }

  template <bool Uniform>
  void kick_gas(Real dt) {
    const SelfPull<Uniform> pull = potential_.pull<Uniform>();
    const Pack cons = sim_.pack(gas_.cons);
    for_each_cell(sim_.stream(), "meshpack: self-gravity's kick", cons,
                  Kick<SelfPull<Uniform>>{pull, cons, !gas_.options.isothermal(), dt});
  }

  void drift_particles(Real dt) {
    for (const MassiveParticles& kind : gas_.massive_particles) {
      for_each_particle(sim_.stream(), "meshpack: particles' drift", pack(kind),
                        DriftParticle{kind.velocity, dt});
    }
    potential_.doubt();
  }

  void kick_particles(Real time, Real dt) {
    const SelfPull<true> self = potential_.pull<true>();
    const Stream& stream = sim_.stream();
    const Pack pull = sim_.pack(*pull_);
    for_each_cell(
        stream, "meshpack: gravity for particles", pull,
        StoreWholePull{
            self, {external_at(time)}, external_.has_value(), gas_.gravity.uniform, pull});
    sim_.ghosts().fill(stream, pull, time);
    for (const MassiveParticles& kind : gas_.massive_particles) {
      for_each_particle(stream, "meshpack: particles' kick", pack(kind),
                        KickParticle{Interpolator<3>(pull), kind.velocity, dt});
    }
  }

  const GasState& gas_;
  Simulation& sim_;
  SelfPotential potential_;
  std::optional<ExternalPotential> external_;
  std::optional<Field> pull_;
  bool is_in_a_step_ = false;
};

}  // namespace

void add_self_gravity(GasState& gas, const std::optional<ExternalPotential>& external) {
  Simulation& sim = gas.sim;
  const auto gravity = std::make_shared<SelfGravity>(gas, external);
  // A kick does speed the gas up, but its own limit on the step allows for that.
  sim.split([gravity](Real time, Real dt) { gravity->advance(time, dt); }, /*only_calms=*/true);
  sim.refresh([gravity] { gravity->potential().doubt(); });
  sim.limit_time_step([gravity] { return gravity->longest_step(); });
  sim.add_history("pot-E", [gravity] { return gravity->energy(); });
  if (external) {
    const Field whole = sim.add_field("potential", {.derived = true});
    sim.before_output([gravity, whole] { gravity->store_potential(whole); });
  } else {
    sim.derive<Vec<1>>("potential", {}, gravity->potential().depth(), PotentialOfDepth{});
    sim.before_output([gravity] { gravity->potential().update(); });
  }
}

}  // namespace meshpack::fluid::detail
