// Many materials, each a small blob on its own course. Each is a sparse field, so the memory that
// the run takes follows the volume that they occupy, not their count times the domain.
#include <cmath>
#include <numbers>
#include <string>

#include <meshpack/meshpack.hpp>

namespace mp = meshpack;

struct Drift {
  using State = mp::Vec<1>;
  mp::Vec<3> velocity;

  KOKKOS_FUNCTION State flux(int axis, State left, State right) const {
    return mp::max(velocity[axis], 0.0) * left + mp::min(velocity[axis], 0.0) * right;
  }
  KOKKOS_FUNCTION mp::Real max_speed(int axis, State) const { return Kokkos::abs(velocity[axis]); }
};

/// A smooth bump that is exactly zero beyond its radius.
struct Blob {
  mp::Vec<3> center;
  mp::Real radius;

  KOKKOS_FUNCTION mp::Real operator()(mp::Vec<3> x) const {
    const mp::Real height = mp::max(1 - mp::dot(x - center, x - center) / (radius * radius), 0.0);
    return height * height;
  }
};

void set_up(mp::Simulation& sim) {
  mp::Deck& deck = sim.deck();
  const int count = deck.get<int>("materials/count", "how many");
  const auto radius = deck.get<mp::Real>("materials/radius", "of each blob");
  const auto threshold =
      deck.get_or<mp::Real>("materials/threshold", 1e-12, "below which a block counts as empty");
  const bool sparse =
      deck.get_or("materials/sparse", true, "false stores every material everywhere");
  deck.require("materials/count", count >= 1 && count <= 1000, "must be from 1 to 1000");
  deck.require("materials/radius", radius > 0, "must be positive");
  deck.require("materials/threshold", threshold >= 0, "cannot be negative");

  mp::FieldProperties properties{.conserved = true};
  if (sparse) properties.sparse = mp::Sparsity{.threshold = threshold};
  for (int n = 0; n < count; ++n) {
    // The blobs start on a ring, and leave it along its tangents.
    const mp::Real angle = 2 * std::numbers::pi * n / count;
    const mp::Vec<3> outward{std::cos(angle), std::sin(angle), 0};
    const mp::Field material = sim.add_field("material_" + std::to_string(n), properties);
    sim.initialize(material, Blob{0.3 * outward, radius});
    sim.evolve(material, Drift{{-outward[1], outward[0], 0}});
  }
}

int main(int argc, char** argv) { return mp::run(argc, argv, set_up); }
