// A uniform gas at rest, which the library's forcing stirs.
#include <cmath>
#include <numbers>

#include "problems.hpp"

namespace hydro {

void set_up_turbulence(const Gas& gas) {
  mp::Simulation& sim = gas.simulation();
  mp::Deck& deck = sim.deck();
  const std::string block = "problem/turbulence/";
  const Real density = read_positive(deck, block + "rho0", 1, "the density");
  const Real pressure = read_positive(deck, block + "p0", 1, "the pressure");
  const Real strength = read_field(gas, block);
  const int form =
      !gas.faces()
          ? 0
          : deck.get_or(block + "b_config", 0,
                        "0 uniform along x1; 1 reversed in the upper half; 2 a sine; 4 a loop");
  const mp::MeshSpec& box = sim.domain();
  deck.require(block + "b_config", form >= 0 && form <= 4 && form != 3, "must be 0, 1, 2 or 4");
  if (form > 0) require_a_plane(sim);

  // Each form has the energy of the uniform field.
  const int up = box.active(2) ? 2 : 1;
  const mp::Vec<3> middle = 0.5 * (box.lower + box.upper);
  const mp::Vec<3> sides = box.upper - box.lower;
  gas.initialize(KOKKOS_LAMBDA(mp::Vec<3> x) {
    const Real sine = Kokkos::sin(2 * std::numbers::pi * (middle[up] - x[up]) / sides[up]);
    const Real shape = form == 0   ? 1
                       : form == 1 ? (sine > 0 ? 1 : -1)
                       : form == 2 ? std::numbers::sqrt2 * sine
                                   : 0;
    return Primitive{density, {}, pressure, {strength * shape, 0, 0}};
  });
  if (form == 4) {
    const Real radius = mp::min(sides[0], sides[1]) / 4;
    const Real in_loop = strength * std::sqrt(sides[0] * sides[1] / std::numbers::pi) / radius;
    gas.initialize_vector_potential(KOKKOS_LAMBDA(mp::Vec<3> x) {
      const Real distance = Kokkos::hypot(x[0] - middle[0], x[1] - middle[1]);
      return mp::Vec<3>{0, 0, in_loop * mp::max<Real>(radius - distance, 0)};
    });
  }
  dye(gas, KOKKOS_LAMBDA(mp::Vec<3> x) { return x[0] < middle[0]; });
  gas.add_driving();

  const auto converter = gas.converter();
  const Real volume = sides[0] * sides[1] * sides[2];
  gas.add_history(
      "Ms", KOKKOS_LAMBDA(Primitive w, mp::Vec<3>) {
        return Kokkos::sqrt(mp::dot(w.velocity, w.velocity)) / converter.sound_speed(w) / volume;
      });
}

}  // namespace hydro
