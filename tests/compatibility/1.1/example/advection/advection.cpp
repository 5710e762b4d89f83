// A blob of dye in a uniform flow: a whole parallel, adaptive program.
#include <meshpack/meshpack.hpp>

namespace mp = meshpack;

struct Advection {
  using State = mp::Vec<1>;
  mp::Vec<3> velocity;

  KOKKOS_FUNCTION State flux(int axis, State left, State right) const {
    return velocity[axis] * (velocity[axis] > 0 ? left : right);
  }
  KOKKOS_FUNCTION mp::Real max_speed(int axis, State) const { return Kokkos::abs(velocity[axis]); }
};

void set_up(mp::Simulation& sim) {
  const auto velocity = sim.deck().get<mp::Vec<3>>("advection/velocity", "three components");
  const mp::Field dye = sim.add_field("dye", {.conserved = true});
  sim.initialize(
      dye, KOKKOS_LAMBDA(mp::Vec<3> x) { return 1 + Kokkos::exp(-100 * mp::dot(x, x)); });
  sim.evolve(dye, Advection{velocity}, sim.read_scheme("advection"));
}

int main(int argc, char** argv) { return mp::run(argc, argv, set_up); }
