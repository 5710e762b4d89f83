#include "problems.hpp"

#include <cmath>
#include <numbers>

namespace mhd {

// The defaults are those of Brio and Wu (1988), who have gamma = 2.
void set_up_brio_wu(const Gas& gas) {
  mp::Deck& deck = gas.simulation().deck();
  const std::string block = "problem/brio_wu/";
  Primitive left = hydro::read_side(deck, block, "l", 1, 1);
  Primitive right = hydro::read_side(deck, block, "r", 0.125, 0.1);
  const auto normal = deck.get_or<Real>(block + "bx", 0.75, "the field along the tube");
  const auto read_field = [&](const std::string& side, Real fallback) {
    return mp::Vec<3>{normal, deck.get_or(block + "by_" + side, fallback, "the field along x2"),
                      deck.get_or<Real>(block + "bz_" + side, 0, "the field along x3")};
  };
  left.magnetic_field = read_field("l", 1);
  right.magnetic_field = read_field("r", -1);
  hydro::set_up_tube(gas, block, left, right);
}

// Gardiner and Stone (2005): a weak loop about the x3 axis, carried along the box's diagonal.
void set_up_field_loop(const Gas& gas) {
  hydro::require_a_plane(gas.simulation());
  mp::Deck& deck = gas.simulation().deck();
  const std::string block = "problem/field_loop/";
  const Real radius = hydro::read_positive(deck, block + "rad", 0.3, "the radius of the loop");
  const auto amplitude = deck.get_or<Real>(block + "amp", 1e-3, "the strength of the field in it");
  const auto flow = deck.get_or<Real>(block + "vflow", 1, "the speed of the gas");
  const mp::MeshSpec& box = gas.simulation().domain();
  const mp::Vec<3> middle = 0.5 * (box.lower + box.upper);
  const mp::Vec<3> sides = box.upper - box.lower;
  const mp::Vec<3> v = flow / std::sqrt(mp::dot(sides, sides)) * sides;
  gas.initialize_vector_potential(KOKKOS_LAMBDA(mp::Vec<3> x) {
    const Real distance = Kokkos::hypot(x[0] - middle[0], x[1] - middle[1]);
    return mp::Vec<3>{0, 0, amplitude * mp::max(radius - distance, Real(0))};
  });
  gas.initialize(KOKKOS_LAMBDA(mp::Vec<3>) { return Primitive{1, v, 1}; });
  hydro::dye(
      gas, KOKKOS_LAMBDA(mp::Vec<3> x) {
        return Kokkos::hypot(x[0] - middle[0], x[1] - middle[1]) < radius;
      });
}

// Stone et al. (2008), moved so that the unit square is centred on the origin.
void set_up_orszag_tang(const Gas& gas) {
  hydro::require_a_plane(gas.simulation());
  constexpr Real pi = std::numbers::pi;
  const Real scale = 1 / (4 * pi * std::sqrt(4 * pi));
  gas.initialize_vector_potential(KOKKOS_LAMBDA(mp::Vec<3> x) {
    return mp::Vec<3>{0, 0, scale * (Kokkos::cos(4 * pi * x[0]) - 2 * Kokkos::cos(2 * pi * x[1]))};
  });
  gas.initialize(KOKKOS_LAMBDA(mp::Vec<3> x) {
    return Primitive{25 / (36 * pi),
                     {Kokkos::sin(2 * pi * x[1]), -Kokkos::sin(2 * pi * x[0]), 0},
                     5 / (12 * pi)};
  });
  hydro::dye(gas, KOKKOS_LAMBDA(mp::Vec<3> x) { return x[1] < 0; });
}

}  // namespace mhd
