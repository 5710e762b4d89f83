#include <algorithm>
#include <bit>

#include <meshpack/exchange.hpp>
#include <meshpack/fluid/from_file/levels.hpp>

namespace meshpack::fluid::detail::from_file {
namespace {

/// The density, the momenta, and the energy without that of the magnetic field.
using GasPart = Vec<5>;

constexpr Real most_heat_to_give = 0.5;

/// A child of a coarse cell, numbered as in Children. It is the lower one where `step` is zero.
Index3 child_of(const Index3& parent, int child, const Index3& step) {
  return 2 * parent + Index3{child & step[0], child >> 1 & step[1], child >> 2 & step[2]};
}

template <class Value>
Real mean_of_children(const Index3& parent, const Index3& step, const Value& value) {
  Children<Real> values;
  for (int child = 0; child < 8; ++child) values[child] = value(child_of(parent, child, step));
  return MeanRestriction{}(values);
}

/// Limited slopes of `value(index)` along `step`. There is none at the rim of the patch.
template <class Value>
auto sloped_children(const Patch& coarse, const Index3& at, const Index3& step,
                     const Value& value) {
  Cross<decltype(value(at))> cross{value(at), {}, {}};
  for (int axis = 0; axis < 3; ++axis) {
    const bool inside =
        step[axis] != 0 && at[axis] > 0 && at[axis] + 1 < coarse.region.extent[axis];
    cross.lower[axis] = inside ? value(at - along(step, axis)) : cross.center;
    cross.upper[axis] = inside ? value(at + along(step, axis)) : cross.center;
  }
  return MinmodProlongation{}(cross);
}

void prolong_outer_faces(const Patch& coarse, const Index3& at, Patch& fine, const Index3& parent) {
  for (int axis = 0; axis < 3; ++axis) {
    const Index3 normal = along(fine.step, axis);
    const Index3 across = fine.step - normal;
    for (int side = 0; side <= fine.step[axis]; ++side) {
      const auto parts =
          sloped_children(coarse, at + side * normal, across,
                          [&](const Index3& face) { return Vec<1>{coarse.faces(axis, face)}; });
      for (int child = 0; child < 8; ++child)
        fine.faces(axis, child_of(parent + side * normal, child, across)) = parts[child][0];
    }
  }
}

/// Interpolates the faces within a coarse cell, and then changes them by the least that gives all
/// children one divergence. The patterns of signs over the children are the eigenvectors of that
/// problem, so each is removed by itself.
void set_inner_faces(Patch& fine, const Index3& parent, const Vec<3>& spacing) {
  const Index3& step = fine.step;
  const unsigned active = step[0] + 2 * step[1] + 4 * step[2];
  const auto sign = [](unsigned pattern, unsigned child) {
    return std::popcount(pattern & child) % 2 == 0 ? 1 : -1;
  };
  const auto for_inner_faces = [&](unsigned axes, const auto& visit) {
    for (int axis = 0; axis < 3; ++axis) {
      for (int child = 0; child < 8 && (axes >> axis & 1) != 0; ++child) {
        if ((child & ~(active ^ 1U << axis)) == 0)
          visit(axis, child, child_of(parent, child, step) + along(step, axis));
      }
    }
  };

  for_inner_faces(active, [&](int axis, int, const Index3& face) {
    const Index3 normal = along(step, axis);
    fine.faces(axis, face) =
        (fine.faces(axis, face - normal) + fine.faces(axis, face + normal)) / 2;
  });
  double divergences[8];
  for (int child = 0; child < 8; ++child)
    divergences[child] = divergence_at(fine.faces, child_of(parent, child, step), step, spacing);
  for (unsigned pattern = 1; pattern < 8; ++pattern) {
    if ((pattern & ~active) != 0) continue;
    double amplitude = 0;
    for (int child = 0; child < 8; ++child)
      amplitude += sign(pattern, child) * divergences[child] / 8;
    double eigenvalue = 0;
    for (int axis = 0; axis < 3; ++axis)
      eigenvalue += (pattern >> axis & 1) / (double{spacing[axis]} * spacing[axis]);
    for_inner_faces(pattern, [&](int axis, int child, const Index3& face) {
      fine.faces(axis, face) -=
          static_cast<Real>(sign(pattern, child) * amplitude / (spacing[axis] * eigenvalue));
    });
  }
}

GasPart gas_part(const Patch& patch, const Index3& at) {
  const Values& u = patch.cells;
  return {u(0, at), u(1, at), u(2, at), u(3, at),
          patch.layout.has_energy ? u(Layout::energy, at) - patch.magnetic_energy(at) : 0};
}

Real heat_of(const GasPart& u) {
  const Vec<3> momentum{u[1], u[2], u[3]};
  return u[4] - dot(momentum, momentum / u[0]) / 2;
}

/// The children's magnetic field must be set.
void prolong_gas(const Patch& coarse, const Index3& at, Patch& fine, const Index3& parent) {
  const Layout& layout = fine.layout;
  const Index3& step = fine.step;
  Children<GasPart> gas =
      sloped_children(coarse, at, step, [&](const Index3& cell) { return gas_part(coarse, cell); });
  Real gain = 0;  // as a share of the internal energy
  if (layout.has_energy) {
    if (!std::ranges::all_of(gas.values, [](const GasPart& u) { return heat_of(u) > 0; }))
      std::ranges::fill(gas.values, gas_part(coarse, at));
    Real heat = 0;
    for (const GasPart& u : gas.values) heat += heat_of(u) / 8;
    const Real freed =
        coarse.magnetic_energy(at) - mean_of_children(parent, step, [&](const Index3& cell) {
          return fine.magnetic_energy(cell);
        });
    if (heat > 0) gain = max(freed / heat, -most_heat_to_give);
  }
  for (int child = 0; child < 8; ++child) {
    const Index3 cell = child_of(parent, child, step);
    for (int n = 0; n < layout.field(); ++n) fine.cells(n, cell) = gas[child][n];
    if (layout.has_energy)
      fine.cells(Layout::energy, cell) += gain * heat_of(gas[child]) + fine.magnetic_energy(cell);
  }

  // Slopes move a fraction by at most 3/4 of the way to a neighbour's, and the shift that restores
  // its mass by at most 3/16, so it stays in bounds.
  for (int n = layout.first_scalar(); n < layout.components(); ++n) {
    const auto fraction = [&](const Index3& cell) {
      return Vec<1>{coarse.cells(n, cell) / coarse.cells(0, cell)};
    };
    const Children<Vec<1>> fractions = sloped_children(coarse, at, step, fraction);
    const Real center = fraction(at)[0];
    Real shift = 0;
    for (int child = 0; child < 8; ++child)
      shift += gas[child][0] / (8 * coarse.cells(0, at)) * (fractions[child][0] - center);
    for (int child = 0; child < 8; ++child)
      fine.cells(n, child_of(parent, child, step)) = gas[child][0] * (fractions[child][0] - shift);
  }
}

}  // namespace

Patch restricted(const Grid& grid, const Patch& fine) {
  Patch coarse(fine.layout, grid, grid.coarser(fine.region));
  const Index3& extent = coarse.region.extent;
  const auto average = [&](const Values& from, Values& to, int n, const Index3& normal) {
    const Index3 across = fine.step - normal;
    for_each_within(extent + normal, [&](const Index3& parent) {
      to(n, parent) =
          mean_of_children(parent, across, [&](const Index3& at) { return from(n, at); });
    });
  };
  for (int n = 0; n < fine.cells.components; ++n) average(fine.cells, coarse.cells, n, {});
  for (int axis = 0; axis < fine.faces.components; ++axis)
    average(fine.faces, coarse.faces, axis, along(fine.step, axis));
  coarse.center_field();
  if (!fine.layout.has_energy || !fine.layout.magnetized) return coarse;

  for_each_within(extent, [&](const Index3& parent) {
    const Real heat = mean_of_children(parent, fine.step,
                                       [&](const Index3& at) { return fine.internal_energy(at); });
    const Real lack = (1 - most_heat_to_give) * heat - coarse.internal_energy(parent);
    if (lack > 0) coarse.cells(Layout::energy, parent) += lack;
  });
  return coarse;
}

Patch prolonged(const Grid& grid, const Patch& coarse, const Region& parents,
                std::span<const Patch> known) {
  Patch fine(coarse.layout, grid, grid.finer(parents));
  const Index3 first = offset_in(coarse.region, parents);
  if (fine.layout.magnetized) {
    for_each_within(parents.extent, [&](const Index3& parent) {
      prolong_outer_faces(coarse, first + parent, fine, parent);
    });
    for (const Patch& patch : known) fine.take_faces(patch);
    const Vec<3> spacing = grid.spacing(fine.region.level);
    for_each_within(parents.extent,
                    [&](const Index3& parent) { set_inner_faces(fine, parent, spacing); });
    fine.center_field();
  }
  for_each_within(parents.extent,
                  [&](const Index3& parent) { prolong_gas(coarse, first + parent, fine, parent); });
  return fine;
}

}  // namespace meshpack::fluid::detail::from_file
