#include "problems.hpp"

#include <numbers>
#include <string>

#include "blast.hpp"

namespace hydro {

void set_up_sod(mp::Simulation& sim, const mp::Field& cons, const IdealGas& gas) {
  const std::string block = "problem/sod/";
  const State left = gas.to_conserved(read_side(sim.deck(), block, "l", 1, 1));
  const State right = gas.to_conserved(read_side(sim.deck(), block, "r", 0.125, 0.1));
  const Real split = read_discontinuity(sim, block);
  sim.initialize(
      cons, KOKKOS_LAMBDA(mp::Vec<3> x) { return mp::select(x[0] < split, left, right); });
  dye(sim, cons, KOKKOS_LAMBDA(mp::Vec<3> x) { return x[0] < split; });
}

void set_up_blast(mp::Simulation& sim, const mp::Field& cons, const IdealGas& gas) {
  const Blast blast(sim);
  sim.initialize(cons, KOKKOS_LAMBDA(mp::Vec<3> x) { return gas.to_conserved(blast(x)); });
  dye(sim, cons, KOKKOS_LAMBDA(mp::Vec<3> x) { return blast.share_at(x); });
}

// Lecoanet et al. (2016), equation 8, moved so that the box is centred on the origin.
void set_up_kh(mp::Simulation& sim, const mp::Field& cons, const IdealGas& gas) {
  require_a_plane(sim);
  mp::Deck& deck = sim.deck();
  const std::string block = "problem/kh/";
  deck.require(block + "iprob", deck.get_or(block + "iprob", 4, "the variant") == 4,
               "only 4, the set-up of Lecoanet et al., is known");
  const auto amplitude = deck.get_or<Real>(block + "amp", 0.01, "of the seed in the x2 velocity");
  const auto flow = deck.get_or<Real>(block + "vflow", 1, "the speed of the two streams");
  const auto boost = deck.get_or<Real>(block + "vboost", 0, "added to the x1 velocity");
  const auto contrast =
      deck.get_or<Real>(block + "drho_rho0", 0, "the middle stream's excess density");
  deck.require(block + "drho_rho0", contrast > -1, "must be above -1");
  constexpr Real layer_width = 0.05;
  constexpr Real seed_width = 0.2;
  constexpr Real two_pi = 2 * std::numbers::pi;

  const auto twice_inside = KOKKOS_LAMBDA(mp::Vec<3> x)->Real {
    return Kokkos::tanh(Real(x[1] + 0.5) / layer_width) -
           Kokkos::tanh(Real(x[1] - 0.5) / layer_width);
  };
  sim.initialize(
      cons, KOKKOS_LAMBDA(mp::Vec<3> x) {
        const Real below = x[1] + 0.5;
        const Real above = x[1] - 0.5;
        const Real middle = twice_inside(x);
        const Real envelope = Kokkos::exp(-below * below / (seed_width * seed_width)) +
                              Kokkos::exp(-above * above / (seed_width * seed_width));
        const Real seed = -amplitude * Kokkos::sin(two_pi * x[0]) * envelope;
        return gas.to_conserved(
            {1 + contrast * middle / 2, flow * (middle - 1) + boost, seed, 0, 10});
      });
  dye(sim, cons, KOKKOS_LAMBDA(mp::Vec<3> x) { return 1 - twice_inside(x) / 2; });
}

void set_up_lw_implode(mp::Simulation& sim, const mp::Field& cons, const IdealGas& gas) {
  require_a_plane(sim);
  mp::Deck& deck = sim.deck();
  const std::string block = "problem/lw_implode/";
  const State inside =
      gas.to_conserved({read_positive(deck, block + "d_in", 0.125, "density in the corner"), 0, 0,
                        0, read_positive(deck, block + "p_in", 0.14, "pressure in the corner")});
  const State outside =
      gas.to_conserved({read_positive(deck, block + "d_out", 1, "density elsewhere"), 0, 0, 0,
                        read_positive(deck, block + "p_out", 1, "pressure elsewhere")});
  // The membrane passes through cell centres. The nudge keeps rounding from choosing their side.
  const mp::MeshSpec& box = sim.domain();
  const Real membrane = box.lower[0] + box.lower[1] +
                        (0.5 + mp::max(1e-10, 8 * rounding)) * (box.upper[1] - box.lower[1]);
  sim.initialize(
      cons,
      KOKKOS_LAMBDA(mp::Vec<3> x) { return mp::select(x[0] + x[1] < membrane, inside, outside); });
  dye(sim, cons, KOKKOS_LAMBDA(mp::Vec<3> x) { return x[0] + x[1] < membrane; });
}

}  // namespace hydro
