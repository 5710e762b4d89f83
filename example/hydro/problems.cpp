#include "problems.hpp"

#include <numbers>
#include <optional>
#include <string>

namespace hydro {
namespace {

Real read_positive(mp::Deck& deck, const std::string& key, std::optional<Real> fallback,
                   const char* help) {
  const Real value = fallback ? deck.get_or(key, *fallback, help) : deck.get<Real>(key, help);
  deck.require(key, value > 0, "must be positive");
  return value;
}

State read_side(mp::Deck& deck, const std::string& side, Real default_density,
                Real default_pressure) {
  return {read_positive(deck, "problem/sod/rho_" + side, default_density, "density"),
          deck.get_or<Real>("problem/sod/u_" + side, 0, "velocity"), 0, 0,
          read_positive(deck, "problem/sod/pres_" + side, default_pressure, "pressure")};
}

void require_a_plane(mp::Simulation& sim) {
  sim.deck().require("job/problem_id", sim.domain().active(0) && sim.domain().active(1),
                     "needs more than one cell along x1 and x2");
}

}  // namespace

void set_up_sod(mp::Simulation& sim, const mp::Field& cons, const IdealGas& gas) {
  const State left = gas.to_conserved(read_side(sim.deck(), "l", 1, 1));
  const State right = gas.to_conserved(read_side(sim.deck(), "r", 0.125, 0.1));
  const Real middle = (sim.domain().lower[0] + sim.domain().upper[0]) / 2;
  const Real split = sim.deck().get_or("problem/sod/x_discont", middle,
                                       "where the states meet; by default the middle");
  sim.initialize(
      cons, KOKKOS_LAMBDA(mp::Vec<3> x) { return mp::select(x[0] < split, left, right); });
}

void set_up_blast(mp::Simulation& sim, const mp::Field& cons, const IdealGas& gas) {
  mp::Deck& deck = sim.deck();
  const std::string block = "problem/blast/";
  const Real ambient_pressure =
      read_positive(deck, block + "pressure_ambient", {}, "outside the blast");
  const Real pressure_ratio =
      read_positive(deck, block + "pressure_ratio", {}, "inside over outside");
  const Real ambient_density =
      read_positive(deck, block + "density_ambient", 1, "outside the blast");
  const Real density_ratio = read_positive(deck, block + "density_ratio", 1, "inside over outside");
  const Real outer =
      read_positive(deck, block + "radius_outer", {}, "where the ratios have fallen to 1");
  const Real inner = deck.get_or(block + "radius_inner", outer,
                                 "within which they hold in full; by default the outer");
  deck.require(block + "radius_inner", inner >= 0 && inner <= outer,
               "must be from 0 to radius_outer");
  mp::Vec<3> center;
  mp::Vec<3> counts;  // an inactive axis adds no distance
  for (int axis = 0; axis < 3; ++axis) {
    center[axis] =
        deck.get_or<Real>(block + "x" + std::to_string(axis + 1) + "_0", 0, "the centre");
    counts[axis] = sim.domain().active(axis) ? 1 : 0;
  }

  sim.initialize(
      cons, KOKKOS_LAMBDA(mp::Vec<3> x) {
        mp::Vec<3> offset = x - center;
        for (int axis = 0; axis < 3; ++axis) offset[axis] *= counts[axis];
        const Real radius = Kokkos::sqrt(mp::dot(offset, offset));
        const Real share = radius >= outer   ? 0
                           : radius <= inner ? 1
                                             : (outer - radius) / (outer - inner);
        const auto factor = [share](Real ratio) {
          return share == 0 ? 1 : share == 1 ? ratio : Kokkos::pow(ratio, share);
        };
        return gas.to_conserved({ambient_density * factor(density_ratio), 0, 0, 0,
                                 ambient_pressure * factor(pressure_ratio)});
      });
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

  sim.initialize(
      cons, KOKKOS_LAMBDA(mp::Vec<3> x) {
        const Real below = x[1] + 0.5;
        const Real above = x[1] - 0.5;
        const Real middle = Kokkos::tanh(below / layer_width) - Kokkos::tanh(above / layer_width);
        const Real envelope = Kokkos::exp(-below * below / (seed_width * seed_width)) +
                              Kokkos::exp(-above * above / (seed_width * seed_width));
        const Real seed = -amplitude * Kokkos::sin(two_pi * x[0]) * envelope;
        return gas.to_conserved(
            {1 + contrast * middle / 2, flow * (middle - 1) + boost, seed, 0, 10});
      });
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
  const Real membrane = box.lower[0] + box.lower[1] + (0.5 + 1e-10) * (box.upper[1] - box.lower[1]);
  sim.initialize(
      cons,
      KOKKOS_LAMBDA(mp::Vec<3> x) { return mp::select(x[0] + x[1] < membrane, inside, outside); });
}

}  // namespace hydro
