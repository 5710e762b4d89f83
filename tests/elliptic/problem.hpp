#pragma once

#include <functional>
#include <limits>
#include <numbers>

#include <meshpack/elliptic.hpp>

#include "support/meshes.hpp"

namespace meshpack::test::elliptic {

using std::numbers::pi;

inline constexpr EllipticEnds all_neumann{{{EllipticEnd::neumann, EllipticEnd::neumann},
                                           {EllipticEnd::neumann, EllipticEnd::neumann},
                                           {EllipticEnd::neumann, EllipticEnd::neumann}}};

inline EllipticOptions once(EllipticMethod method, int sweeps = 2) {
  return {.method = method, .tolerance = std::numeric_limits<Real>::infinity(), .sweeps = sweeps};
}

/// Cubic cells in a box whose x1 runs from 0 to 1, with so many levels around a point.
inline MeshSpec box_spec(const Index3& cells, const Index3& block_cells, bool periodic,
                         int levels = 0) {
  MeshSpec spec{.cells = cells, .block_cells = block_cells, .ghosts = 1, .max_level = levels};
  if (periodic) spec.boundaries.fill({"periodic", "periodic"});
  for (int axis = 1; axis < 3; ++axis)
    spec.upper[axis] = cells[axis] > 1 ? 1.0 * cells[axis] / cells[0] : 1;
  if (levels > 0) spec.regions.push_back({0.30 * spec.upper, 0.31 * spec.upper, levels});
  return spec;
}

/// A mesh with the fields of an equation, and a solver.
struct EllipticProblem {
  using Function = std::function<Real(const Vec<3>&)>;

  explicit EllipticProblem(const MeshSpec& spec, const EllipticEnds& ends = {},
                           const Communicator& ranks = Communicator::world())
      : fields(Mesh(ranks, spec)), solver(ghosts, ends) {}

  /// Sets each cell to the value at its centroid, and the ghosts to NaN.
  void set(const Field& field, const Function& value) {
    const BlockShape shape = fields.mesh().block_shape();
    HostField host(fields, field);
    host.for_each(
        shape.padded(), [&](int block, const Index3& index, const BlockGeometry& geometry) {
          host(block, index) =
              shape.interior().contains(index) ? value(geometry.centroid(index)) : std::nan("");
        });
    host.upload();
  }

  struct Errors {
    Real greatest;
    Real integral;
  };
  Errors errors(const Function& exact) {
    HostField host(fields, u);
    Errors own{};
    host.for_each(fields.mesh().block_shape().interior(), [&](int block, const Index3& index,
                                                              const BlockGeometry& geometry) {
      const Real error = std::abs(host(block, index) - exact(geometry.centroid(index)));
      own = {max(own.greatest, error), own.integral + error * geometry.cell_volume(index)};
    });
    const Communicator& ranks = fields.mesh().communicator();
    return {ranks.all_reduce(own.greatest, Reduction::max),
            ranks.all_reduce(own.integral, Reduction::sum)};
  }
  Real error(const Function& exact) { return errors(exact).greatest; }

  EllipticResult solve(const EllipticOptions& options = {}) {
    return solver.solve(stream, equation, options);
  }

  Stream stream;
  Fields fields;
  GhostExchange ghosts{fields};
  EllipticSolver solver;
  Field u = fields.add(stream, "u");
  Field f = fields.add(stream, "f");
  Field a = fields.add(stream, "a");
  Field b = fields.add(stream, "b");
  EllipticEquation equation{u, f};
};

}  // namespace meshpack::test::elliptic
