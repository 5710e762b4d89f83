#include <numbers>

#include "problems.hpp"

namespace hydro {

// Lecoanet et al. (2016), equation 8, moved so that the box is centred on the origin.
void set_up_kh(const Gas& gas) {
  require_a_plane(gas.simulation());
  mp::Deck& deck = gas.simulation().deck();
  const std::string block = "problem/kh/";
  deck.require(block + "iprob", deck.get_or(block + "iprob", 4, "the variant") == 4,
               "only 4, the set-up of Lecoanet et al., is known");
  const auto amplitude = deck.get_or<Real>(block + "amp", 0.01, "of the seed in the x2 velocity");
  const auto flow = deck.get_or<Real>(block + "vflow", 1, "the speed of the two streams");
  const auto boost = deck.get_or<Real>(block + "vboost", 0, "added to the x1 velocity");
  const auto contrast =
      deck.get_or<Real>(block + "drho_rho0", 0, "the middle stream's excess density");
  deck.require(block + "drho_rho0", contrast > -1, "must be above -1");
  const Real field = read_field(gas, block);
  constexpr Real layer_width = 0.05;
  constexpr Real seed_width = 0.2;
  constexpr Real two_pi = 2 * std::numbers::pi;

  const auto twice_inside = KOKKOS_LAMBDA(mp::Vec<3> x)->Real {
    return Kokkos::tanh(Real(x[1] + 0.5) / layer_width) -
           Kokkos::tanh(Real(x[1] - 0.5) / layer_width);
  };
  gas.initialize(KOKKOS_LAMBDA(mp::Vec<3> x) {
    const Real below = x[1] + 0.5;
    const Real above = x[1] - 0.5;
    const Real middle = twice_inside(x);
    const Real envelope = Kokkos::exp(-below * below / (seed_width * seed_width)) +
                          Kokkos::exp(-above * above / (seed_width * seed_width));
    const Real seed = -amplitude * Kokkos::sin(two_pi * x[0]) * envelope;
    return Primitive{
        1 + contrast * middle / 2, {flow * (middle - 1) + boost, seed, 0}, 10, {field, 0, 0}};
  });
  dye(gas, KOKKOS_LAMBDA(mp::Vec<3> x) { return 1 - twice_inside(x) / 2; });
}

// A heavy gas rests on a light one in the middle of the last active axis, and gets one mode.
void set_up_rayleigh_taylor(const Gas& gas) {
  mp::Simulation& sim = gas.simulation();
  require_a_plane(sim);
  require_an_energy(gas);
  mp::Deck& deck = sim.deck();
  const std::string block = "problem/rayleigh_taylor/";
  const Real heavy = read_positive(deck, block + "drat", 2, "the upper density; the lower is 1");
  const Real pressure = read_positive(deck, block + "p0", 2.5, "the pressure where they meet");
  const auto amplitude =
      deck.get_or<Real>(block + "amp", 0.01, "of the seed in the upward velocity");
  const Real field = read_field(gas, block);

  const mp::MeshSpec& box = sim.domain();
  const int up = box.active(2) ? 2 : 1;
  const mp::Vec<3> middle = 0.5 * (box.lower + box.upper);
  const mp::Vec<3> sides = box.upper - box.lower;
  const auto gravity = deck.get_or<Real>("hydro/grav_acc" + std::to_string(up + 1), 0);
  deck.require(block + "p0", pressure + mp::min(heavy * gravity, -gravity) * sides[up] / 2 > 0,
               "is too low to bear the gas in this gravity");
  gas.initialize(KOKKOS_LAMBDA(mp::Vec<3> x) {
    const Real height = x[up] - middle[up];
    const Real density = height > 0 ? heavy : 1;
    Primitive w{density, {}, pressure + density * gravity * height, {field, 0, 0}};
    w.velocity[up] = amplitude;
    for (int axis = 0; axis <= up; ++axis)
      w.velocity[up] *=
          (1 + Kokkos::cos(2 * std::numbers::pi * (x[axis] - middle[axis]) / sides[axis])) / 2;
    return w;
  });
  dye(gas, KOKKOS_LAMBDA(mp::Vec<3> x) { return x[up] > middle[up]; });
}

}  // namespace hydro
