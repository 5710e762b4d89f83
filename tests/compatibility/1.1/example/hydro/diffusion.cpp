// Steps, rings and Gaussians that diffuse, in a gas of density 1.
#include <cmath>
#include <numbers>

#include "problems.hpp"

namespace hydro {

/// The solution along x1 at the time `t0` after a point.
struct Gaussian {
  Real height;
  Real spread;

  MESHPACK_INLINE Real operator()(const mp::Vec<3>& x) const {
    return height * Kokkos::exp(-x[0] * x[0] / spread);
  }
};

Gaussian read_gaussian(mp::Deck& deck, const std::string& coefficient, Real factor) {
  const Real age =
      read_positive(deck, "problem/diffusion/t0", 0.5, "a Gaussian's age at the start");
  const auto area = deck.get_or<Real>("problem/diffusion/amp", 1e-6, "its integral");
  const Real spread = 4 * factor * age * read_positive(deck, "diffusion/" + coefficient, {}, "");
  return {area / std::sqrt(std::numbers::pi_v<Real> * spread), spread};
}

// Sharma and Hammett (2007): a warm patch spreads along circular field lines, and no further.
void set_up_ring(const Gas& gas, int first) {
  const int a = first;
  const int b = (first + 1) % 3;
  mp::Simulation& sim = gas.simulation();
  sim.deck().require(
      "problem/diffusion/iprob", gas.faces() && sim.domain().active(a) && sim.domain().active(b),
      "needs a magnetic field, and more than one cell along both of the ring's axes");
  const mp::fluid::IdealGas eos = gas.converter().eos;
  gas.initialize(KOKKOS_LAMBDA(mp::Vec<3> x) {
    const bool warm = Kokkos::abs(Kokkos::hypot(x[a], x[b]) - 0.6) < 0.1 &&
                      Kokkos::abs(Kokkos::atan2(x[b], x[a])) < std::numbers::pi / 12;
    return Primitive{.density = 1, .pressure = eos.pressure(1, warm ? 12 : 10)};
  });
  gas.initialize_vector_potential(KOKKOS_LAMBDA(mp::Vec<3> x) {
    mp::Vec<3> potential{};
    potential[(a + 2) % 3] = Kokkos::hypot(x[a], x[b]);
    return potential;
  });
}

void set_up_diffusion(const Gas& gas) {
  mp::Deck& deck = gas.simulation().deck();
  const std::string block = "problem/diffusion/";
  const int form = deck.get_or(block + "iprob", 30,
                               "0 to 2 a step of heat along that axis; 20 to 22 a ring; a Gaussian "
                               "of 10 heat, 30 shear, 40 field");
  const bool is_step = form >= 0 && form <= 2;
  const bool is_ring = form >= 20 && form <= 22;
  deck.require(block + "iprob", is_step || is_ring || form == 10 || form == 30 || form == 40,
               "must be 0 to 2, 10, 20 to 22, 30 or 40");
  deck.require(block + "iprob", form != 40 || gas.faces(), "needs a magnetic field");
  if (form < 30) require_an_energy(gas);
  if (is_ring) return set_up_ring(gas, form - 20);

  const int axis = is_step ? form : 0;
  mp::Vec<3> field{};
  if (gas.faces()) {
    field[axis] =
        deck.get_or<Real>(block + "Bx", 0, "a uniform field, along the step or Gaussian of heat");
    field[(axis + 1) % 3] = deck.get_or<Real>(block + "By", 0, "and across it");
  }
  const mp::fluid::IdealGas eos = gas.converter().eos;
  const Real gamma = eos.gamma;
  const Gaussian bump = is_step      ? Gaussian{0, 1}
                        : form == 10 ? read_gaussian(deck, "thermal_diff_coeff_code", gamma - 1)
                        : form == 30 ? read_gaussian(deck, "mom_diff_coeff_code", 1)
                                     : read_gaussian(deck, "ohm_diff_coeff_code", 1);
  gas.initialize(KOKKOS_LAMBDA(mp::Vec<3> x) {
    if (form == 30) return Primitive{1, {0, bump(x), 0}, 1 / gamma};
    if (form == 40) return Primitive{1, {}, 1 / gamma, {0, bump(x), 0}};
    return Primitive{1,
                     {},
                     eos.pressure(1, form == 10    ? 1 + bump(x)
                                     : x[axis] > 0 ? 12
                                                   : 10),
                     field};
  });
}

}  // namespace hydro
