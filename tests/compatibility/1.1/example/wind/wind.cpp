// A dense cloud with a dye, in a wind. The deck chooses the physics.
#include <meshpack/fluid.hpp>
namespace mp = meshpack;

void set_up(mp::Simulation& sim) {
  const mp::fluid::Gas gas(sim);
  const auto radius = sim.deck().get<mp::Real>("cloud/radius");
  const mp::fluid::Primitive wind{.density = 1, .velocity = {2, 0, 0}, .pressure = 1};
  const mp::fluid::Primitive cloud{.density = 100, .pressure = 1};

  gas.initialize(
      KOKKOS_LAMBDA(mp::Vec<3> x) { return mp::dot(x, x) < radius * radius ? cloud : wind; });
  gas.initialize_scalar(0, KOKKOS_LAMBDA(mp::Vec<3> x) { return mp::dot(x, x) < radius * radius; });
  gas.add_boundary("wind", KOKKOS_LAMBDA(mp::Vec<3>, mp::Real) { return wind; });
}

int main(int argc, char** argv) { return mp::run(argc, argv, set_up); }
