#include "tracers.hpp"

#include <string>

#include "chart.hpp"

namespace hydro {

/// Where the tracers start.
struct TracerBox {
  mp::Vec<3> lower, upper;
};

/// What a tracer records of the gas around it.
struct TracerAttributes {
  mp::Attribute<Real> density, velocity, pressure;
};

TracerBox read_tracer_box(mp::Deck& deck, const mp::MeshSpec& domain) {
  TracerBox box{domain.lower, domain.upper};
  for (int axis = 0; axis < 3; ++axis) {
    const std::string key = "tracers/x" + std::to_string(axis + 1);
    Real& lower = box.lower[axis];
    Real& upper = box.upper[axis];
    lower = deck.get_or(key + "min", lower, "the lower end of the box that they start in");
    upper = deck.get_or(key + "max", upper, "its upper end");
    deck.require(key + "min", lower >= domain.lower[axis] && lower <= domain.upper[axis],
                 "must be within the mesh");
    deck.require(key + "max", upper >= lower && upper <= domain.upper[axis],
                 "must be within the mesh, and not below " + key + "min");
  }
  return box;
}

/// The coordinate below which lies a share of the box's volume.
KOKKOS_INLINE_FUNCTION Real with_volume_below(mp::Coordinates coordinates, const TracerBox& box,
                                              int axis, double share) {
  const Real lower = box.lower[axis];
  const Real upper = box.upper[axis];
  const bool spherical = coordinates == mp::Coordinates::spherical_polar;
  const auto between = [&](double a, double b) { return a + share * (b - a); };
  if (axis == 0 && coordinates != mp::Coordinates::cartesian) {
    const double power = spherical ? 3 : 2;
    const Real radius =
        Kokkos::pow(between(Kokkos::pow(lower, power), Kokkos::pow(upper, power)), 1 / power);
    return Kokkos::clamp(radius, lower, upper);
  }
  if (axis == 1 && spherical) {
    const Real angle = Kokkos::acos(between(Kokkos::cos(lower), Kokkos::cos(upper)));
    return Kokkos::clamp(angle, lower, upper);
  }
  return lower + share * (upper - lower);
}

/// An additive recurrence covers the box more evenly than random points would, for any count. In d
/// dimensions, its strides are the inverse powers of the root of x^(d+1) = x + 1.
void scatter_tracers(const mp::Simulation& sim, mp::ParticleSet& tracers, std::int64_t count,
                     const TracerBox& box) {
  const mp::MeshSpec& domain = sim.domain();
  const double roots[] = {1.618033988749895, 1.324717957244746, 1.2207440846057596};
  const double root = roots[domain.active(0) + domain.active(1) + domain.active(2) - 1];
  mp::Vec<3, double> strides{};
  double stride = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (domain.active(axis)) strides[axis] = stride /= root;
  }
  const mp::Coordinates coordinates = domain.coordinates;
  tracers.add(
      sim.stream(), count, KOKKOS_LAMBDA(mp::Particle p, std::int64_t n) {
        mp::Vec<3> x{};
        for (int axis = 0; axis < 3; ++axis) {
          const double turns = 0.5 + static_cast<double>(n) * strides[axis];
          x[axis] = with_volume_below(coordinates, box, axis, turns - Kokkos::floor(turns));
        }
        p.move_to(x);
      });
}

/// Heun's method, from the velocity that each tracer recorded after the step before.
void push_tracers(const Gas& gas, mp::ParticleSet& tracers, const TracerAttributes& a, Real dt) {
  mp::Simulation& sim = gas.simulation();
  const mp::Stream& stream = sim.stream();
  const mp::Pack pack = sim.pack(gas.cons());
  sim.ghosts().fill(stream, pack, sim.time());
  const auto converter = gas.converter();
  const mp::Interpolator<4> motion(pack);  // the density and the momenta
  const mp::Interpolator<1> energy(pack, converter.has_energy() ? 4 : 0);
  const Chart chart(sim.domain());
  mp::for_each_particle(
      stream, "push tracers", tracers.pack(stream), KOKKOS_LAMBDA(mp::Particle p) {
        const mp::Vec<3> start = chart.point(p.position());
        const mp::Vec<3> before = chart.rate(p.position(), p.load<3>(a.velocity));
        const mp::Vec<3> guess = chart.in_reach(pack, p, chart.position(start + dt * before, p));
        const mp::Vec<4> u = motion(p.block(), guess);
        const mp::Vec<3> after = chart.rate(guess, (1 / u[0]) * mp::Vec<3>{u[1], u[2], u[3]});
        p.move_to(chart.position(start + dt / 2 * (before + after), p));

        const mp::Vec<3> x = chart.in_reach(pack, p, p.position());
        const mp::Vec<4> there = motion(p.block(), x);
        const Primitive w = converter.primitive(
            {there[0], {there[1], there[2], there[3]}, energy(p.block(), x)[0]});
        p(a.density) = w.density;
        p.store(a.velocity, chart.carried(w.velocity, x, p.position()));
        p(a.pressure) = w.pressure;
      });
}

void add_tracers(const Gas& gas) {
  mp::Simulation& sim = gas.simulation();
  mp::Deck& deck = sim.deck();
  const auto count =
      deck.get_or<std::int64_t>("tracers/count", 0, "how many particles follow the gas");
  deck.require("tracers/count", count >= 0, "cannot be negative");
  const double cost = deck.get_or("tracers/cost", 1.0, "of one, in cells, for the load balance");
  deck.require("tracers/cost", cost >= 0 && cost <= 1e6, "must be from 0 to 1e6");
  const TracerBox box = read_tracer_box(deck, sim.domain());
  if (count == 0) return;

  mp::Species species("tracers");
  const TracerAttributes attributes{species.add_real("density"), species.add_vector("velocity"),
                                    species.add_real("pressure")};
  const auto push = [=](mp::ParticleSet& tracers, Real dt) {
    push_tracers(gas, tracers, attributes, dt);
  };
  const auto seed = [=, &sim](mp::ParticleSet& tracers) {
    scatter_tracers(sim, tracers, count, box);
    push(tracers, 0);
  };
  sim.add_particles(species, {.seed = seed, .push = push, .cost = cost});
}

}  // namespace hydro
