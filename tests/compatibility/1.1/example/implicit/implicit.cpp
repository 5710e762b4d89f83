// A spot of heat spreads between insulating walls, in implicit steps of any length.
#include <memory>

#include <meshpack/meshpack.hpp>

namespace mp = meshpack;
using mp::Real;

void set_up(mp::Simulation& sim) {
  const auto diffusivity = sim.deck().get<Real>("implicit/diffusivity");
  const auto step = sim.deck().get<Real>("implicit/dt", "the length of a step");
  const mp::Coordinates coordinates = sim.domain().coordinates;
  sim.accept_any_mesh();

  const mp::Field heat = sim.add_field("heat", {.conserved = true});
  sim.initialize(
      heat, KOKKOS_LAMBDA(mp::Vec<3> position) {
        const mp::Vec<3> x = mp::to_cartesian(coordinates, position);
        return 1 + Kokkos::exp(-100 * mp::dot(x, x));
      });

  mp::EllipticEnds walls{};
  walls.fill({mp::EllipticEnd::neumann, mp::EllipticEnd::neumann});
  std::shared_ptr<mp::EllipticSolver> solver;  // which needs the mesh, and so is made later

  // Backward Euler: u - dt D ∇²u is what u was.
  sim.limit_time_step([=] { return step; });
  sim.after_step([=, &sim](Real dt) mutable {
    if (!solver) solver = std::make_shared<mp::EllipticSolver>(sim.ghosts(), walls);
    solver->solve(sim.stream(), {.u = heat, .f = heat, .a = 1, .b = dt * diffusivity});
  });
}

int main(int argc, char** argv) { return mp::run(argc, argv, set_up); }
