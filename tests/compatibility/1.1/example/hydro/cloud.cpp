// A dense cloud at the origin, in a hot wind of the same pressure that blows along x2.
#include <cmath>

#include "problems.hpp"

namespace hydro {

void set_up_cloud(const Gas& gas) {
  mp::Simulation& sim = gas.simulation();
  require_a_plane(sim);
  require_an_energy(gas);
  mp::Deck& deck = sim.deck();
  const std::string block = "problem/cloud/";
  const auto read = [&](const char* key, double fallback, const char* help) {
    const double value = deck.get_or(block + key, fallback, help);
    deck.require(block + key, value > 0, "must be positive");
    return value;
  };
  const double radius_cgs = read("r0_cgs", 3.0857e20, "the cloud's radius");
  const double cloud_density_cgs = read("rho_cloud_cgs", 1e-25, "its density");
  const double wind_density_cgs = read("rho_wind_cgs", 1e-27, "the wind's density");
  const double temperature = read("T_wind_cgs", 2e6, "its temperature");
  const double speed_cgs = read("v_wind_cgs", 3e7, "its speed");
  const double beta =
      gas.faces() ? deck.get_or(block + "plasma_beta", -1.0,
                                "the gas's pressure over the field's; negative for no field")
                  : -1;
  const bool aligned =
      gas.faces() &&
      deck.choose_name(block + "mag_field_angle", {"transverse", "aligned"}, "transverse",
                       "the field's direction, to the wind") == "aligned";

  const mp::fluid::Units& units = gas.units();
  const Real radius = radius_cgs / units.length;
  const Real cloud_density = cloud_density_cgs / units.density();
  Primitive wind{.density = static_cast<Real>(wind_density_cgs / units.density())};
  wind.velocity[1] = speed_cgs / units.velocity();
  wind.pressure = wind.density * temperature / units.temperature();
  if (beta > 0) wind.magnetic_field[aligned ? 1 : 0] = std::sqrt(2 * wind.pressure / beta);

  const Real depth = sim.domain().active(2) ? 1 : 0;
  const auto inside = KOKKOS_LAMBDA(mp::Vec<3> x)->Real {
    return (1 - Kokkos::tanh(10 * (Kokkos::hypot(x[0], x[1], depth * x[2]) / radius - 1))) / 2;
  };
  // Each place has a share of cloud, which is at rest, and the rest is wind.
  gas.initialize(KOKKOS_LAMBDA(mp::Vec<3> x) {
    const Real share = inside(x);
    Primitive w = wind;
    w.density = share * cloud_density + (1 - share) * wind.density;
    w.velocity = (1 - share) * wind.density / w.density * wind.velocity;
    return w;
  });
  dye(
      gas, KOKKOS_LAMBDA(mp::Vec<3> x) {
        const Real share = inside(x);
        return share * cloud_density / (share * cloud_density + (1 - share) * wind.density);
      });
  gas.add_boundary(
      "cloud_inflow_x2", KOKKOS_LAMBDA(mp::Vec<3>, Real) { return wind; },
      KOKKOS_LAMBDA(mp::Vec<3>, Real, int scalar) { return scalar % 2; });
  gas.add_history(
      "cloud_mass", KOKKOS_LAMBDA(Primitive w, mp::Vec<3>) {
        return w.density > cloud_density / 3 ? w.density : 0;
      });
}

}  // namespace hydro
