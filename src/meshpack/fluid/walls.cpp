// The boundaries `diode` and `conducting`. They only turn momenta round, so they suit any gas.
#include <meshpack/fluid/gas_state.hpp>

namespace meshpack::fluid::detail {

/// Outflow where the gas leaves, and a mirror where it would enter, which lets no mass through.
struct Diode {
  MESHPACK_INLINE void operator()(const Pack& u, const GhostCell& ghost) const {
    const int normal = 1 + int{ghost.axis};
    const bool enters = ghost.outward * u(ghost.nearest, normal) < 0;
    for (int n = 0; n < u.variables(); ++n) {
      const Real value = u(enters ? ghost.mirror : ghost.nearest, n);
      u(ghost.cell, n) = enters && n == normal ? -value : value;
    }
  }
};

struct NoSlip {
  MESHPACK_INLINE void operator()(const Pack& u, const GhostCell& ghost) const {
    for (int n = 0; n < u.variables(); ++n)
      u(ghost.cell, n) = n >= 1 && n <= 3 ? -u(ghost.mirror, n) : u(ghost.mirror, n);
  }
};

struct CopyFaces {
  bool mirrors;

  MESHPACK_INLINE void operator()(const Pack& b, const GhostCell& ghost) const {
    b(ghost.cell, ghost.component) = b(mirrors ? ghost.mirror : ghost.nearest, ghost.component);
  }
};

struct GroundEdges {
  TiedWalls walls;
  Pack edges;
  int normal;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    if (!walls.hold(edges.geometry(cell), cell, normal)) return;
    for (int along = 0; along < 3; ++along) {
      if (along != normal && edges.elements(along).contains(cell.index)) edges(cell, along) = 0;
    }
  }
};

TiedWalls::TiedWalls(const MeshSpec& domain) : lower_(domain.lower), upper_(domain.upper) {
  for (int end = 0; end < 6; ++end) {
    if (domain.active(end / 2) && domain.boundaries[end / 2][end % 2] == "conducting")
      ends_ |= 1 << end;
  }
}

void TiedWalls::ground(const Stream& stream, const Pack& edges) const {
  for (int end = 0; end < 6; ++end) {
    const int axis = end / 2;
    if (!has(axis, end % 2)) continue;
    Box plane = edges.elements();
    if (end % 2 == 1) plane.lower[axis] = plane.upper[axis] - 1;
    plane.upper[axis] = plane.lower[axis] + 1;
    for_each_cell(stream, "meshpack: tie field lines", edges, plane,
                  GroundEdges{*this, edges, axis});
  }
}

void add_walls(GasState& gas) {
  Simulation& sim = gas.sim;
  sim.add_boundary("diode", gas.cons, Diode{});
  sim.add_boundary("conducting", gas.cons, NoSlip{});
  if (!gas.faces) return;
  sim.add_boundary("diode", *gas.faces, CopyFaces{false});
  sim.add_boundary("conducting", *gas.faces, CopyFaces{true});
  // The mirror stops the flow, but upwinding along the wall would still leave an electric field.
  gas.coupling.constrain_edges = [&sim](const Stream& stream, const Pack& edges) {
    TiedWalls(sim.domain()).ground(stream, edges);
  };
}

}  // namespace meshpack::fluid::detail
