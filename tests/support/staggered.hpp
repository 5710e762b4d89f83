#pragma once

#include <meshpack/exchange.hpp>

#include "support/meshes.hpp"

namespace meshpack::test {

inline constexpr Centering staggered_centerings[] = {Centering::face, Centering::edge,
                                                     Centering::node};

/// One face, edge or node of a block, ghost or not.
struct Element {
  int block;
  Index3 index;
  int component;
  Index3 between;
  Vec<3> x;
  bool own;
};

/// Calls `visit(element, value)` on a host copy of a field, and uploads what it leaves.
template <class Visit>
void visit_elements(Fields& fields, const Field& field, const Visit& visit) {
  const BlockShape shape = fields.mesh().block_shape();
  HostField host(fields, field);
  for (int n = 0; n < field.components(); ++n) {
    const Box own = field.elements(shape, n);
    const Index3 between = own.extent() - shape.cells;
    host.for_each({{}, own.upper + shape.ghosts}, [&](int block, const Index3& index,
                                                      const BlockGeometry& geometry) {
      Vec<3> x = geometry.center(index);
      for (int axis = 0; axis < 3; ++axis) x[axis] -= 0.5 * between[axis] * geometry.spacing[axis];
      visit(Element{block, index, n, between, x, own.contains(index)}, host(block, index, n));
    });
  }
  host.upload();
}

/// Sets a block's own elements to `value(x, component)`, and its ghosts to NaN.
template <class Value>
void set_elements(Fields& fields, const Field& field, const Value& value) {
  visit_elements(fields, field, [&](const Element& element, Real& stored) {
    stored = element.own ? value(element.x, element.component) : std::nan("");
  });
}

/// The own elements of all ranks' blocks, in curve order.
inline std::vector<Real> all_elements(Fields& fields, const Field& field) {
  std::vector<std::vector<Real>> by_block(fields.mesh().blocks());
  visit_elements(fields, field, [&](const Element& element, Real value) {
    if (element.own) by_block[element.block].push_back(value);
  });
  std::vector<Real> values;
  for (const std::vector<Real>& block : by_block)
    values.insert(values.end(), block.begin(), block.end());
  return fields.mesh().communicator().all_gather<Real>(values);
}

/// The largest dx |div B| in a region of any block, with the least dx; NaN if any is.
inline Real largest_divergence(Fields& fields, const Field& faces, const Box& region) {
  HostField host(fields, faces);
  Real largest = 0;
  host.for_each(region, [&](int block, const Index3& index, const BlockGeometry& geometry) {
    Real sum = 0;
    Real width = INFINITY;
    for (int axis = 0; axis < 3; ++axis) {
      if (!fields.mesh().spec().active(axis)) continue;
      sum += (host(block, index + 1 * static_cast<Axis>(axis), axis) - host(block, index, axis)) /
             geometry.spacing[axis];
      width = min(width, geometry.spacing[axis]);
    }
    largest = std::isnan(sum) ? INFINITY : max(largest, width * std::abs(sum));
  });
  return fields.mesh().communicator().all_reduce(largest, Reduction::max);
}

/// A vector potential with no pattern, whose curl is of order one.
struct RoughPotential {
  KOKKOS_FUNCTION Vec<3> operator()(const Vec<3>& x) const {
    return 0.02 * Vec<3>{Kokkos::sin(7 * x[0] + 31 * x[1] * x[2]),
                         Kokkos::sin(23 * x[0] * x[1] + 11 * x[2]),
                         Kokkos::sin(19 * x[0] + 13 * x[1] * x[1] + 5 * x[2])};
  }
};

/// A boundary condition that continues the function `linear`.
struct ContinuedLinearly {
  KOKKOS_FUNCTION void operator()(const Pack& u, const GhostCell& ghost) const {
    const int step = u.centering() == Centering::face || u.centering() == Centering::edge ? 3 : 1;
    for (int n = ghost.component; n < u.variables(); n += step) {
      u(ghost.cell, n) =
          u(ghost.nearest, n) +
          dot(u.position(ghost.cell, n) - u.position(ghost.nearest, n), {1, -2, 0.5});
    }
  }
};

}  // namespace meshpack::test
