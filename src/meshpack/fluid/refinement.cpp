// The criteria of the deck's block `refinement`.
#include <cmath>
#include <numbers>

#include <meshpack/fluid/gas_state.hpp>
#include <meshpack/fluid/user_kernels.hpp>

namespace meshpack::fluid::detail {

/// The norm of the halved differences of the x2 velocity along x1, and of the x1 velocity along x2.
struct PlaneShear {
  MESHPACK_INLINE Real operator()(const Pack& cons, const Cell& cell) const {
    const auto difference = [&](Axis along, int component) {
      const auto velocity = [&](int step) {
        Cell other = cell + step * along;  // a ghost's own value does not count
        other.index[along] = min(max(other.index[along], 0), cons.padded().upper[along] - 1);
        return cons(other, component) / cons(other);
      };
      return velocity(1) - velocity(-1);
    };
    return Real(0.5) * Kokkos::hypot(difference(x1, 2), difference(x2, 1));
  }
};

void add_refinement(GasState& gas) {
  Simulation& sim = gas.sim;
  Deck& deck = sim.deck();
  const std::string type = deck.choose_name(
      "refinement/type",
      {"none", "unset", "pressure_gradient", "xyvelocity_gradient", "maxdensity", "jeans"}, "none",
      "a criterion for an adaptive mesh");
  if (type == "pressure_gradient") {
    const Real threshold = read_positive(deck, "refinement/threshold_pressure_gradient", {},
                                         "refine above this, and coarsen below a quarter of it");
    sim.add_criterion(gas.kernels.medium->pressure_criterion(gas.cons, {threshold, threshold / 4}));
  } else if (type == "xyvelocity_gradient") {
    const Real threshold = read_positive(deck, "refinement/threshold_xyvelocity_gradient", {},
                                         "refine above this, and coarsen below half of it");
    sim.add_criterion(
        {std::vector{gas.cons}, PlaneShear{}, OwnValue{}, {threshold, threshold / 2}});
  } else if (type == "maxdensity") {
    const std::string low_key = "refinement/maxdensity_deref_below";
    const Real high = read_positive(deck, "refinement/maxdensity_refine_above", {},
                                    "refine where the density is above this");
    const Real low = read_positive(deck, low_key, {}, "coarsen where it is below this throughout");
    deck.require(low_key, low < high, "must be below maxdensity_refine_above");
    sim.add_criterion({gas.cons, 0, OwnValue{}, {high, low}});
  } else if (type == "jeans") {
    const Real cells = read_positive(deck, "refinement/cells_per_jeans_length", {},
                                     "refine below this, and coarsen above 2.5 times it");
    deck.require("gravity/self_gravity", gas.options.self_gravity.has_value(),
                 "must be true for refinement/type = jeans");
    // The Jeans length is 2 pi c over the root of 4 pi G rho.
    const Real most =
        2 * std::numbers::pi_v<Real> / (cells * std::sqrt(gas.options.self_gravity->four_pi_g));
    sim.add_criterion(gas.kernels.medium->jeans_criterion(gas.cons, {most, most / Real(2.5)}));
  }
}

}  // namespace meshpack::fluid::detail
