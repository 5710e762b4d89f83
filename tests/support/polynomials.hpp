#pragma once

#include "support/staggered.hpp"

namespace meshpack::test {

inline constexpr Centering all_centerings[] = {Centering::cell, Centering::face, Centering::edge,
                                               Centering::node};

/// A product of polynomials of one degree along each axis, as point values or as averages over
/// elements. It is also the boundary condition that sets them.
struct Polynomial {
  int degree;
  bool averages = false;

  KOKKOS_FUNCTION Real at(const Vec<3>& x, const Vec<3>& widths, int component) const {
    Real product = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const Real half = averages ? widths[axis] / 6 : 0;
      const Real middle = x[axis] / 3 - 0.1 * (axis + component % 5);
      // The mean of t^k from a to b is the sum of a^i b^(k - i), over k + 1.
      Real power = 1;
      Real mixed = 1;
      Real sum = 1;
      for (int k = 1; k <= degree; ++k) {
        power *= middle + half;
        mixed = mixed * (middle - half) + power;
        sum += mixed / (k + 1);
      }
      product *= sum;
    }
    return product;
  }

  KOKKOS_FUNCTION void operator()(const Pack& u, const GhostCell& ghost) const {
    const Index3 along =
        Index3{1, 1, 1} - detail::stagger(u.shape(), u.centering(), ghost.component);
    Vec<3> widths = u.geometry(ghost.cell).spacing;
    for (int axis = 0; axis < 3; ++axis) widths[axis] *= along[axis];
    for (int n = ghost.component; n < u.variables(); n += detail::placements(u.centering()))
      u(ghost.cell, n) = at(u.position(ghost.cell, n), widths, n);
  }

  Real on(const Mesh& mesh, const Element& element) const {
    Vec<3> widths = mesh.geometry(mesh.first_id() + element.block).spacing;
    for (int axis = 0; axis < 3; ++axis) widths[axis] *= 1 - element.between[axis];
    return at(element.x, widths, element.component);
  }

  /// Leaves NaN in the ghosts.
  void set(Fields& fields, const Field& field) const {
    visit_elements(fields, field, [&](const Element& element, Real& value) {
      value = element.own ? on(fields.mesh(), element) : std::nan("");
    });
  }

  /// The largest on this rank; infinite if there is a NaN.
  Real error(Fields& fields, const Field& field, bool with_ghosts) const {
    Real largest = 0;
    visit_elements(fields, field, [&](const Element& element, Real value) {
      if (!element.own && !with_ghosts) return;
      const Real exact = on(fields.mesh(), element);
      largest = std::isnan(value) ? INFINITY
                                  : max(largest, std::abs(value - exact) / (1 + std::abs(exact)));
    });
    return largest;
  }
};

template <int Order = 2>
void set_polynomial_operators(GhostExchange& ghosts, const Field& field, int order, bool averages) {
  if constexpr (Order < 6) {
    if (order > Order) return set_polynomial_operators<Order + 1>(ghosts, field, order, averages);
  }
  if (averages) return ghosts.set_prolongation(field, ConservativeProlongation<Order>{});
  ghosts.set_prolongation(field, LagrangeProlongation<Order>{});
  ghosts.set_restriction(field, LagrangeRestriction<Order>{});
}

/// A `random_spec` with two finer levels, whose blocks have `least` cells or a few more, and any
/// depth of ghosts that they allow.
inline MeshSpec spec_with_blocks_of(int least, std::mt19937& random,
                                    const std::vector<std::string>& conditions) {
  MeshSpec spec = random_spec(random, conditions, 2);
  least = max(least + least % 2, 4);
  spec.ghosts = pick(random, 1, least / 2);
  const bool solid = spec.active(0) && spec.active(1) && spec.active(2);
  for (int axis = 0; axis < 3; ++axis) {
    if (!spec.active(axis)) continue;
    spec.block_cells[axis] = least + (solid ? 0 : 2 * pick(random, 0, 1));
    spec.cells[axis] = spec.block_cells[axis] * pick(random, 1, solid ? 2 : 3);
  }
  return spec;
}

}  // namespace meshpack::test
