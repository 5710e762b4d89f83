#include "problems.hpp"

#include <cmath>
#include <numbers>

#include "../hydro/blast.hpp"

namespace mhd {

void set_up_blast(const Problem& problem) {
  mp::Deck& deck = problem.sim.deck();
  const auto strength =
      deck.get_or<Real>("problem/blast/b0", 0, "the strength of the uniform field");
  const Real angle =
      std::numbers::pi / 180 *
      deck.get_or<Real>("problem/blast/angle", 0, "its angle from x1 towards x2, in degrees");
  const mp::Vec<3> field{strength * std::cos(angle), strength * std::sin(angle), 0};
  problem.sim.initialize(problem.faces, KOKKOS_LAMBDA(mp::Vec<3>) { return field; });
  const hydro::Blast blast(problem.sim);
  problem.set_gas(blast);
  hydro::dye(problem.sim, problem.cons, KOKKOS_LAMBDA(mp::Vec<3> x) { return blast.share_at(x); });
}

// The defaults are those of Brio and Wu (1988), who have gamma = 2.
void set_up_brio_wu(const Problem& problem) {
  mp::Deck& deck = problem.sim.deck();
  const std::string block = "problem/brio_wu/";
  const hydro::State left = hydro::read_side(deck, block, "l", 1, 1);
  const hydro::State right = hydro::read_side(deck, block, "r", 0.125, 0.1);
  const auto normal = deck.get_or<Real>(block + "bx", 0.75, "the field along the tube");
  const auto read_field = [&](const std::string& side, Real fallback) {
    return mp::Vec<3>{normal, deck.get_or(block + "by_" + side, fallback, "the field along x2"),
                      deck.get_or<Real>(block + "bz_" + side, 0, "the field along x3")};
  };
  const mp::Vec<3> field_left = read_field("l", 1);
  const mp::Vec<3> field_right = read_field("r", -1);
  const Real split = hydro::read_discontinuity(problem.sim, block);
  problem.sim.initialize(
      problem.faces,
      KOKKOS_LAMBDA(mp::Vec<3> x) { return mp::select(x[0] < split, field_left, field_right); });
  problem.set_gas(KOKKOS_LAMBDA(mp::Vec<3> x) { return mp::select(x[0] < split, left, right); });
  hydro::dye(problem.sim, problem.cons, KOKKOS_LAMBDA(mp::Vec<3> x) { return x[0] < split; });
}

// Gardiner and Stone (2005): a weak loop about the x3 axis, carried along the box's diagonal.
void set_up_field_loop(const Problem& problem) {
  hydro::require_a_plane(problem.sim);
  mp::Deck& deck = problem.sim.deck();
  const std::string block = "problem/field_loop/";
  const Real radius = hydro::read_positive(deck, block + "rad", 0.3, "the radius of the loop");
  const auto amplitude = deck.get_or<Real>(block + "amp", 1e-3, "the strength of the field in it");
  const auto flow = deck.get_or<Real>(block + "vflow", 1, "the speed of the gas");
  const mp::MeshSpec& box = problem.sim.domain();
  const mp::Vec<3> middle = 0.5 * (box.lower + box.upper);
  const mp::Vec<3> sides = box.upper - box.lower;
  const mp::Vec<3> v = flow / std::sqrt(mp::dot(sides, sides)) * sides;
  problem.set_field(
      {}, KOKKOS_LAMBDA(mp::Vec<3> x) {
        const Real distance = Kokkos::hypot(x[0] - middle[0], x[1] - middle[1]);
        return mp::Vec<3>{0, 0, amplitude * mp::max(radius - distance, Real(0))};
      });
  problem.set_gas(KOKKOS_LAMBDA(mp::Vec<3>) { return hydro::State{1, v[0], v[1], v[2], 1}; });
  hydro::dye(
      problem.sim, problem.cons, KOKKOS_LAMBDA(mp::Vec<3> x) {
        return Kokkos::hypot(x[0] - middle[0], x[1] - middle[1]) < radius;
      });
}

// Stone et al. (2008), moved so that the unit square is centred on the origin.
void set_up_orszag_tang(const Problem& problem) {
  hydro::require_a_plane(problem.sim);
  constexpr Real pi = std::numbers::pi;
  const Real scale = 1 / (4 * pi * std::sqrt(4 * pi));
  problem.set_field(
      {}, KOKKOS_LAMBDA(mp::Vec<3> x) {
        return mp::Vec<3>{0, 0,
                          scale * (Kokkos::cos(4 * pi * x[0]) - 2 * Kokkos::cos(2 * pi * x[1]))};
      });
  problem.set_gas(KOKKOS_LAMBDA(mp::Vec<3> x) {
    return hydro::State{25 / (36 * pi), Kokkos::sin(2 * pi * x[1]), -Kokkos::sin(2 * pi * x[0]), 0,
                        5 / (12 * pi)};
  });
  hydro::dye(problem.sim, problem.cons, KOKKOS_LAMBDA(mp::Vec<3> x) { return x[1] < 0; });
}

}  // namespace mhd
