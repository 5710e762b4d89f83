// The Euler equations (PLM, HLLC, RK2) in a program's own kernels, against the solver, in 16^3
// blocks.
#include <meshpack/fluid_laws.hpp>

#include "median_time.hpp"

namespace mp = meshpack;
using mp::Real;
using Law = mp::fluid::Law<mp::fluid::Medium<mp::fluid::IdealGas>, mp::fluid::Hllc>;
using State = Law::State;

MESHPACK_INLINE State half_slope(const State& a, const State& b, const State& c) {
  State slope;
  MESHPACK_UNROLL
  for (int n = 0; n < State::size; ++n) {
    const Real product = (b[n] - a[n]) * (c[n] - b[n]);
    const Real quotient = mp::fast_divide(product, c[n] - a[n]);
    slope[n] = product > 0 ? quotient : 0;
  }
  return slope;
}

struct Problem {
  static constexpr Real dt = 1e-5;

  explicit Problem(const mp::MeshSpec& spec) : fields(mp::Mesh(mp::Communicator(), spec)) {}

  void start() {
    const mp::Pack state = fields.pack(stream, u);
    mp::for_each_cell(
        stream, "start", state, KOKKOS_LAMBDA(mp::Cell c) {
          const Real wave =
              0.01 * Kokkos::sin(6.283185307179586 * mp::dot(state.position(c), {1, 1, 1}));
          state.store(c, State{1 + wave, wave, wave, wave, 1 + wave});
        });
  }

  /// `to = u + keep * (from - u - dt * divergence)`, or without `keep` the first stage.
  void tile_stage(const mp::Field& from, const mp::Field& to, Real keep) {
    using Line = mp::FaceStencil<State, 2>;
    const mp::NeighborhoodPack in = fields.neighborhood(stream, from);
    const mp::Pack base = fields.pack(stream, u);
    const mp::Pack out = fields.pack(stream, to);
    const Law gas = law;
    ghosts.fill(stream, in);
    mp::for_each_tile<State, Line>(
        stream, "stage", ghosts, in, out,
        KOKKOS_LAMBDA(State conserved, mp::Cell) { return gas.to_primitive(conserved); },
        KOKKOS_LAMBDA(const Line& w, mp::Cell, mp::Axis axis) {
          return gas.flux(axis, w[-1] + half_slope(w[-2], w[-1], w[0]),
                          w[0] - half_slope(w[-1], w[0], w[1]));
        },
        KOKKOS_LAMBDA(mp::Cell c, State divergence) {
          const State old = base.load<5>(c);
          out.store(c, old + keep * (in.pack().load<5>(c) - old - dt * divergence));
        });
  }

  /// An Euler step through whole fills and stored primitives.
  void plain_stage() {
    const mp::Pack state = fields.pack(stream, u);
    const mp::Pack w = fields.pack(stream, primitives);
    const mp::Pack loss = fields.pack(stream, other);
    const Law gas = law;
    ghosts.fill(stream, state);
    mp::for_each_cell(
        stream, "primitives", state, state.padded(),
        KOKKOS_LAMBDA(mp::Cell c) { w.store(c, gas.to_primitive(state.load<5>(c))); });
    mp::flux_divergence(
        stream, "fluxes", ghosts, loss, KOKKOS_LAMBDA(mp::Cell c, mp::Axis axis) {
          const State left = w.load<5>(c - axis);
          const State right = w.load<5>(c);
          return gas.flux(axis, left + half_slope(w.load<5>(c - 2 * axis), left, right),
                          right - half_slope(left, right, w.load<5>(c + axis)));
        });
    mp::for_each_cell(
        stream, "update", state,
        KOKKOS_LAMBDA(mp::Cell c) { state.store(c, state.load<5>(c) - dt * loss.load<5>(c)); });
  }

  Law law{{{5.0 / 3}}};
  mp::Stream stream;
  mp::Fields fields;
  mp::GhostExchange ghosts{fields};
  mp::Field u = fields.add(stream, "u", {.components = 5});
  mp::Field other = fields.add(stream, u.scratch("other"));
  mp::Field primitives = fields.add(stream, u.scratch("primitives"));
};

int main(int argc, char** argv) {
  const mp::Session session(argc, argv);
  const int side = std::is_same_v<mp::ExecutionSpace, Kokkos::DefaultHostExecutionSpace> ? 64 : 256;
  mp::MeshSpec spec{.cells = {side, side, side}, .block_cells = {16, 16, 16}};
  spec.boundaries.fill({"periodic", "periodic"});
  Problem problem(spec);
  problem.start();
  mp::Solver solver(problem.stream, problem.ghosts, problem.u, problem.law);

  const double fused =
      mp::bench::median_time([&] { solver.advance(problem.stream, 0, Problem::dt); });
  const double tiled = mp::bench::median_time([&] {
    problem.tile_stage(problem.u, problem.other, 1);
    problem.tile_stage(problem.other, problem.u, 0.5);
  });
  const double plain = 2 * mp::bench::median_time([&] { problem.plain_stage(); });
  const mp::Pack whole = problem.fields.pack(problem.stream, problem.u);
  const double fill = mp::bench::median_time([&] { problem.ghosts.fill(problem.stream, whole); });

  const double cells = 1.0 * side * side * side;
  mp::bench::print_figure("the solver: zone-cycles/s", cells / fused);
  mp::bench::print_figure("for_each_tile: zone-cycles/s", cells / tiled);
  mp::bench::print_figure("for_each_tile over the solver", fused / tiled);
  mp::bench::print_figure("flux_divergence over the solver", fused / plain);
  mp::bench::print_figure("a whole ghost fill: ms", 1e3 * fill);
}
