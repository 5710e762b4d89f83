// Gas around a point mass: a disc, Bondi's inflow and a torus. Each is a steady solution, and the
// first two also give it to a boundary of their name.
#include "frame.hpp"
#include "problems.hpp"

namespace hydro {

/// Temperature and midplane density are powers of the distance from the axis, and the rotation
/// balances gravity and the pressure (Nelson, Gressel and Umurhan 2013).
struct Disk {
  Frame frame;
  Real mass;
  Real radius;
  Real density;
  Real density_slope;
  Real temperature;  // the pressure over the density
  Real temperature_slope;
  Real least_density;

  MESHPACK_INLINE Primitive operator()(const mp::Vec<3>& x, Real = 0) const {
    const mp::Vec<3> at = frame.place(x);
    const Real axial = Kokkos::hypot(at[0], at[1]);
    const Real central = Kokkos::hypot(axial, at[2]);
    const Real heat = temperature * Kokkos::pow(axial / radius, temperature_slope);
    const Real rho =
        mp::max(least_density, density * Kokkos::pow(axial / radius, density_slope) *
                                   Kokkos::exp(mass / heat * (1 / central - 1 / axial)));
    const Real speed_squared =
        (density_slope + temperature_slope) * heat +
        mass * ((1 + temperature_slope) / axial - temperature_slope / central);
    return {rho, frame.rotation(x, Kokkos::sqrt(mp::max<Real>(speed_squared, 0)) / axial),
            rho * heat};
  }
};

/// The inflow that passes through the speed of sound (Bondi 1952). An isothermal gas has γ = 1.
struct Bondi {
  Frame frame;
  Real mass;
  Real gamma;
  Real density;  // these two far away
  Real sound_speed;

  /// In units of those two, less its value far away.
  MESHPACK_INLINE Real enthalpy(Real rho) const {
    return gamma == 1 ? Kokkos::log(rho) : (Kokkos::pow(rho, gamma - 1) - 1) / (gamma - 1);
  }

  MESHPACK_INLINE Primitive operator()(const mp::Vec<3>& x, Real = 0) const {
    const mp::Vec<3> at = frame.place(x);
    const Real distance = Kokkos::sqrt(mp::dot(at, at));
    const Real r = distance * sound_speed * sound_speed / mass;
    const Real sonic_radius = (5 - 3 * gamma) / 4;
    const Real sonic_speed = Kokkos::sqrt(1 / (2 * sonic_radius));
    const Real sonic_density =
        gamma == 1 ? Kokkos::exp(Real(1.5)) : Kokkos::pow(sonic_speed, 2 / (gamma - 1));
    const Real flux = sonic_density * sonic_speed * sonic_radius * sonic_radius / (r * r);

    // Bernoulli's sum is least at the density that makes this flux sonic, and has a root on each
    // side of it.
    Real below = 2 * Kokkos::log(flux) / (gamma + 1);
    Real beyond = below + (r > sonic_radius ? 40 : -40);
    for (int halving = 0; halving < 60; ++halving) {
      const Real middle = (below + beyond) / 2;
      const Real speed = flux / Kokkos::exp(middle);
      (speed * speed / 2 + enthalpy(Kokkos::exp(middle)) < 1 / r ? below : beyond) = middle;
    }
    const Real rho = Kokkos::exp(below);
    return {density * rho, frame.local(x, (-sound_speed * flux / rho / distance) * at),
            density * sound_speed * sound_speed * Kokkos::pow(rho, gamma) / gamma};
  }
};

/// A polytrope of one specific angular momentum (Papaloizou and Pringle 1984), whose density peaks
/// at 1, in a thin gas at rest.
struct Torus {
  Frame frame;
  Real mass;
  Real gamma;
  Real inner;
  Real center;
  Real ambient;

  MESHPACK_INLINE Real enthalpy(Real axial, Real height) const {
    const auto potential = [this](Real from_axis, Real z) {
      return mass * (center / (2 * from_axis * from_axis) - 1 / Kokkos::hypot(from_axis, z));
    };
    return mp::max<Real>(potential(inner, 0) - potential(axial, height), 0);
  }

  /// Zero outside the torus.
  MESHPACK_INLINE Real density(const mp::Vec<3>& x) const {
    const mp::Vec<3> at = frame.place(x);
    const Real axial = Kokkos::hypot(at[0], at[1]);
    if (axial <= inner) return 0;
    return Kokkos::pow(enthalpy(axial, at[2]) / enthalpy(center, 0), 1 / (gamma - 1));
  }

  MESHPACK_INLINE Primitive operator()(const mp::Vec<3>& x) const {
    const mp::Vec<3> at = frame.place(x);
    const Real axial = Kokkos::hypot(at[0], at[1]);
    const Real rho = density(x);
    const Real around = ambient * mass / Kokkos::hypot(axial, at[2]);
    if (rho <= ambient) return {.density = ambient, .pressure = around};
    return {rho, frame.rotation(x, Kokkos::sqrt(mass * center) / (axial * axial)),
            around + rho * enthalpy(axial, at[2]) * (gamma - 1) / gamma};
  }
};

namespace {

Real read_point_mass(mp::Deck& deck) {
  const Real mass = deck.get_or<Real>("gravity/GM", 0);
  deck.require("gravity/GM", mass > 0, "this problem needs a point mass");
  return mass;
}

/// Zero unless the gas is isothermal.
Real isothermal_sound_speed(const Gas& gas) {
  if (gas.converter().has_energy()) return 0;
  return gas.simulation().deck().get<Real>("hydro/iso_sound_speed");
}

}  // namespace

void set_up_disk(const Gas& gas) {
  mp::Deck& deck = gas.simulation().deck();
  const std::string block = "problem/disk/";
  const Real sound_speed = isothermal_sound_speed(gas);
  Disk disk{Frame(gas.simulation().domain()),
            read_point_mass(deck),
            read_positive(deck, block + "r0", 1, "the distance from the axis where the rest hold"),
            read_positive(deck, block + "rho0", 1, "the density in the midplane"),
            deck.get_or<Real>(block + "dslope", 0, "its power of the distance"),
            sound_speed * sound_speed};
  if (sound_speed == 0) {
    disk.temperature = read_positive(deck, block + "p0_over_r0", 0.0025,
                                     "the pressure over the density, unless isothermal");
    disk.temperature_slope = deck.get_or<Real>(block + "pslope", 0, "its power of the distance");
  }
  disk.least_density = disk.density * Real(1e-10);
  gas.initialize(disk);
  gas.add_boundary("disk", disk);
}

void set_up_bondi(const Gas& gas) {
  mp::Simulation& sim = gas.simulation();
  mp::Deck& deck = sim.deck();
  const std::string block = "problem/bondi/";
  const mp::MeshSpec& domain = sim.domain();
  Bondi flow{Frame(domain), read_point_mass(deck), 1,
             read_positive(deck, block + "rho_inf", 1, "the density far away"),
             isothermal_sound_speed(gas)};
  if (flow.sound_speed == 0) {
    flow.gamma = deck.get<Real>("hydro/gamma");
    deck.require("hydro/gamma", flow.gamma < Real(1.66), "must be below 1.66, for a sonic point");
    flow.sound_speed =
        read_positive(deck, block + "cs_inf", 1, "the speed of sound there, unless isothermal");
  }
  deck.require("job/problem_id",
               domain.coordinates == mp::Coordinates::spherical_polar ||
                   (domain.active(2) && (domain.coordinates == mp::Coordinates::cylindrical ||
                                         (domain.active(0) && domain.active(1)))),
               "needs a mesh on which the flow can converge from all sides");
  gas.initialize(flow);
  gas.add_boundary("bondi", flow);
}

void set_up_torus(const Gas& gas) {
  require_an_energy(gas);
  mp::Deck& deck = gas.simulation().deck();
  const std::string block = "problem/torus/";
  const Torus torus{
      Frame(gas.simulation().domain()),
      read_point_mass(deck),
      deck.get<Real>("hydro/gamma"),
      read_positive(deck, block + "radius_inner", 0.7, "of its inner edge"),
      read_positive(deck, block + "radius_center", 1, "where its density peaks at 1"),
      read_positive(deck, block + "density_ambient", 1e-4, "that of the gas around it")};
  deck.require(block + "radius_inner", torus.inner < torus.center && 2 * torus.inner > torus.center,
               "must be between half of radius_center and all of it, for a bound torus");
  gas.initialize(torus);
  dye(gas, KOKKOS_LAMBDA(mp::Vec<3> x) { return torus.density(x) > torus.ambient; });
  const Real strength = read_field(gas, block);
  if (strength == 0) return;
  // Loops along the surfaces of equal density, well within the torus.
  gas.initialize_vector_potential(KOKKOS_LAMBDA(mp::Vec<3> x) {
    return torus.frame.rotation(x, strength * mp::max<Real>(torus.density(x) - Real(0.2), 0));
  });
}

}  // namespace hydro
