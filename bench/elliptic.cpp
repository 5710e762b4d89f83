// Times the elliptic solver on Poisson's equation, in a periodic box of cubic cells:
//
//   bench_elliptic NX1 NX2 NX3 BLOCK [LEVELS]
//
// Each further level covers the middle half of the one before.
#include <limits>
#include <numbers>
#include <string>

#include <meshpack/elliptic.hpp>

#include "median_time.hpp"

namespace meshpack::bench {

MeshSpec box(int count, char** arguments) {
  MeshSpec spec{.max_level = count > 4 ? std::stoi(arguments[4]) : 0};
  spec.boundaries.fill({"periodic", "periodic"});
  for (int axis = 0; axis < 3; ++axis) {
    spec.cells[axis] = std::stoi(arguments[axis]);
    spec.block_cells[axis] = std::stoi(arguments[3]);
    spec.upper[axis] = static_cast<Real>(spec.cells[axis]) / spec.cells[0];
  }
  for (int level = 1; level <= spec.max_level; ++level) {
    const Real half = Real(0.49) / (1 << level);
    spec.regions.push_back(
        {(Real(0.5) - half) * spec.upper, (Real(0.5) + half) * spec.upper, level});
  }
  return spec;
}

void measure(const MeshSpec& spec) {
  const Stream stream;
  const Communicator ranks = Communicator::world();
  Fields fields(Mesh(ranks, spec));
  GhostExchange ghosts(fields);
  const Field field = fields.add(stream, "u", {.components = 3});
  const Pack pack = fields.pack(stream, field);
  const EllipticEquation equation{{field, 0}, {field, 1}};
  Vec<3> k{};
  for (int axis = 0; axis < 3; ++axis) k[axis] = 2 * std::numbers::pi_v<Real> / spec.upper[axis];
  // The source has a mean, as a density does. The last component is the exact solution.
  const auto start = KOKKOS_LAMBDA(Cell cell) {
    const Real wave = Kokkos::sin(dot(k, pack.position(cell)));
    pack.store<3>(cell, {0, dot(k, k) * (2 + wave), wave});
  };
  const auto error = KOKKOS_LAMBDA(Cell cell) {
    return Kokkos::abs(pack(cell, 0) - pack(cell, 2));
  };

  EllipticSolver solver(ghosts);
  EllipticResult result;
  const auto milliseconds = [&](const EllipticOptions& options) {
    return 1e3 * median_time([&] { for_each_cell(stream, "start", pack, start); },
                             [&] { result = solver.solve(stream, equation, options); }, ranks);
  };
  const auto print = [&](const std::string& name, double value) {
    if (ranks.rank() == 0) print_figure(name.c_str(), value);
  };
  print("cells", static_cast<double>(fields.mesh().total_cells()));
  constexpr Real any = std::numeric_limits<Real>::infinity();
  for (const int sweeps : {1, 2}) {
    const std::string cycle = sweeps == 1 ? "V(1,1)" : "V(2,2)";
    const double one =
        milliseconds({.method = EllipticMethod::v_cycles, .tolerance = any, .sweeps = sweeps});
    const double all = milliseconds({.method = EllipticMethod::v_cycles, .sweeps = sweeps});
    print(cycle + " and its residual: ms", (all - one) / (result.iterations - 1));
    print(cycle + " leaves", std::pow(result.residual, 1.0 / result.iterations));
    const Real truncation = max_over_cells(stream, "error", pack, error);
    print("a solve by one full cycle of " + cycle + ": ms",
          milliseconds(
              {.method = EllipticMethod::full_multigrid, .tolerance = any, .sweeps = sweeps}));
    print("its error over the truncation's, with " + cycle,
          max_over_cells(stream, "error", pack, error) / truncation);
  }
  const auto bytes = [&] {
    return 1.0 * solver.bytes_reserved() * ranks.size() / fields.mesh().total_cells();
  };
  print("multigrid: bytes a cell", bytes());
  print("a solve to the default tolerance: ms", milliseconds({}));
  print("the same by CG: ms", milliseconds({.method = EllipticMethod::cg}));
  print("with CG: bytes a cell", bytes());
}

}  // namespace meshpack::bench

int main(int argc, char** argv) {
  const meshpack::MpiSession mpi;
  const meshpack::Session session(argc, argv);
  if (argc != 5 && argc != 6) {
    std::fprintf(stderr, "usage: %s NX1 NX2 NX3 BLOCK [LEVELS]\n", argv[0]);
    return 2;
  }
  meshpack::bench::measure(meshpack::bench::box(argc - 1, argv + 1));
}
