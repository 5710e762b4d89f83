// The wave equation by a scheme of its own: fourth-order finite differences on point values, RK4.
#include <numbers>

#include <meshpack/meshpack.hpp>

namespace mp = meshpack;
using mp::Real;

constexpr int phi = 0;
constexpr int pi = 1;

// d(phi)/dt = pi, and d(pi)/dt is the Laplacian of phi.
void store_rates(const mp::Stream& stream, const mp::NeighborhoodPack& u, const mp::Rate& rate) {
  rate.store_all(
      stream, "wave", KOKKOS_LAMBDA(mp::Cell cell) {
        const mp::Vec<3> inverse = u.pack().geometry(cell).inverse_spacing;
        Real laplacian = 0;
        MESHPACK_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
          const mp::Vec<5> f = u.line<2>(cell, axis, phi);
          const Real near = f[1] + f[3] - 2 * f[2];
          const Real far = f[0] + f[4] - 2 * f[2];
          laplacian += (16 * near - far) * (inverse[axis] * inverse[axis]);
        }
        return mp::Vec<2>{u(cell, pi), laplacian * (Real(1) / 12)};
      });
}

void set_up(mp::Simulation& sim) {
  const mp::MeshSpec& domain = sim.domain();
  mp::Vec<3> k{};
  for (int axis = 0; axis < 3; ++axis) {
    if (domain.active(axis))
      k[axis] = 2 * std::numbers::pi / (domain.upper[axis] - domain.lower[axis]);
  }
  const Real frequency = std::sqrt(mp::dot(k, k));

  const mp::Field u = sim.add_field("u", {.components = 2, .component_names = {"phi", "pi"}});
  sim.initialize(
      u, KOKKOS_LAMBDA(mp::Vec<3> x) {
        return mp::Vec<2>{Kokkos::sin(mp::dot(k, x)), -frequency * Kokkos::cos(mp::dot(k, x))};
      });

  // A second derivative costs two orders of the values between levels.
  sim.set_prolongation(u, mp::LagrangeProlongation<6>{});
  sim.set_restriction(u, mp::LagrangeRestriction<6>{});

  sim.evolve({.fields = {u},
              .right_hand_side =
                  [u](const mp::Stream& stream, const mp::Evaluation& now) {
                    store_rates(stream, now.neighborhood(stream, u), now.rate(stream, u));
                  },
              .time_scale = [](const mp::Stream&,
                               mp::Fields& fields) { return fields.mesh().least_spacing(); },
              .ghosts = 2},
             mp::RungeKutta::named("rk4"));
}

int main(int argc, char** argv) { return mp::run(argc, argv, set_up); }
