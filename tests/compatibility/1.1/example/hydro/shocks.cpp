#include <cmath>
#include <limits>
#include <numbers>

#include "blast.hpp"
#include "problems.hpp"

namespace hydro {
namespace {

/// On a wedge or a sheet, which stands for its copies too, a uniform field can only be along z.
bool goes_all_round(const mp::MeshSpec& domain) {
  constexpr Real pi = std::numbers::pi;
  const bool spherical = domain.coordinates == mp::Coordinates::spherical_polar;
  const int phi = spherical ? 2 : 1;
  const bool has_pole = domain.active(1) && (domain.lower[1] == 0 || domain.upper[1] == pi);
  return domain.active(phi) && domain.upper[phi] - domain.lower[phi] > 2 * pi - 1e-5 &&
         (!spherical || has_pole);
}

}  // namespace

void set_up_sod(const Gas& gas) {
  mp::Deck& deck = gas.simulation().deck();
  const std::string block = "problem/sod/";
  const Primitive left = read_side(deck, block, "l", 1, 1);
  set_up_tube(gas, block, left, read_side(deck, block, "r", 0.125, 0.1));
}

void set_up_blast(const Gas& gas) {
  mp::Deck& deck = gas.simulation().deck();
  mp::Vec<3> field{};
  if (gas.faces()) {
    const Real strength = read_field(gas, "problem/blast/");
    const Real angle =
        std::numbers::pi / 180 *
        deck.get_or<Real>("problem/blast/angle", 0, "its angle from x1 towards x2, in degrees");
    field = {strength * std::cos(angle), strength * std::sin(angle), 0};
  }
  const mp::MeshSpec& domain = gas.simulation().domain();
  const Frame frame(domain);
  if (gas.faces() && !frame.is_cartesian()) {
    const bool turns = goes_all_round(domain);
    const Real along_z = turns ? 0 : read_field(gas, "problem/blast/");
    const mp::Vec<3> across = turns ? field : mp::Vec<3>{};
    gas.initialize_vector_potential(KOKKOS_LAMBDA(mp::Vec<3> x) {
      const mp::Vec<3> at = frame.place(x);
      return frame.rotation(x, along_z / 2) +
             frame.local(x, {0, 0, across[0] * at[1] - across[1] * at[0]});
    });
    field = {};
  }
  const Blast blast(gas.simulation(), field);
  gas.initialize(blast);
  dye(gas, KOKKOS_LAMBDA(mp::Vec<3> x) { return blast.share_at(x); });
}

void set_up_lw_implode(const Gas& gas) {
  mp::Simulation& sim = gas.simulation();
  require_a_plane(sim);
  mp::Deck& deck = sim.deck();
  const std::string block = "problem/lw_implode/";
  const Primitive inside{
      .density = read_positive(deck, block + "d_in", 0.125, "density in the corner"),
      .pressure = read_positive(deck, block + "p_in", 0.14, "pressure in the corner")};
  const Primitive outside{
      .density = read_positive(deck, block + "d_out", 1, "density elsewhere"),
      .pressure = read_positive(deck, block + "p_out", 1, "pressure elsewhere")};
  // The membrane passes through cell centres. The nudge keeps rounding from choosing their side.
  const Real nudge = mp::max(1e-10, 8 * std::numeric_limits<Real>::epsilon());
  const mp::MeshSpec& box = sim.domain();
  const Real membrane = box.lower[0] + box.lower[1] + (0.5 + nudge) * (box.upper[1] - box.lower[1]);
  gas.initialize(KOKKOS_LAMBDA(mp::Vec<3> x) { return x[0] + x[1] < membrane ? inside : outside; });
  dye(gas, KOKKOS_LAMBDA(mp::Vec<3> x) { return x[0] + x[1] < membrane; });
}

}  // namespace hydro
