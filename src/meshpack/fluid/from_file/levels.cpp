#include <algorithm>
#include <bit>

#include <meshpack/exchange.hpp>
#include <meshpack/fluid/from_file/levels.hpp>
#include <meshpack/fluid/from_file/sizes.hpp>

namespace meshpack::fluid::detail::from_file {
namespace {

/// The density, the momenta, and the energy without that of the magnetic field.
using GasPart = Vec<5>;

constexpr Real most_heat_to_give = 0.5;

/// A child of a coarse cell, numbered as in Children. It is the lower one where `step` is zero.
Index3 child_of(const Index3& parent, int child, const Index3& step) {
  return 2 * parent + Index3{child & step[0], child >> 1 & step[1], child >> 2 & step[2]};
}

/// Along one axis, what the upper half of a coarse cell or face has of its size.
double upper_share(const Sizes& fine, int axis, int parent, int measure) {
  const double upper = fine.factor(axis, 2 * parent + 1, measure).size;
  return upper / (fine.factor(axis, 2 * parent, measure).size + upper);
}

/// The sizes of the parts of a coarse cell or face that is split along `step`, over their mean.
Children<Real> weights_of(const Sizes& fine, const Index3& parent, const Index3& step,
                          int measure) {
  Children<Real> weights{1, 1, 1, 1, 1, 1, 1, 1};
  for (int axis = 0; axis < 3; ++axis) {
    if (step[axis] == 0) continue;
    const double upper = upper_share(fine, axis, parent[axis], measure);
    for (int child = 0; child < 8; ++child)
      weights[child] *= static_cast<Real>(2 * ((child >> axis & 1) != 0 ? upper : 1 - upper));
  }
  return weights;
}

template <class Value>
Real mean_of_children(const Index3& parent, const Index3& step, const Children<Real>& weights,
                      const Value& value) {
  Children<Real> values;
  for (int child = 0; child < 8; ++child)
    values[child] = weights[child] * value(child_of(parent, child, step));
  return MeanRestriction{}(values);
}

/// A coarse cell that is prolonged: `at` in the coarse patch, and `parent` among those that are.
struct Family {
  const Patch& coarse;
  const Sizes& coarse_sizes;
  const Sizes& fine_sizes;
  Index3 at;
  Index3 parent;
};

/// Minmod slopes along `step` about the centroid of a coarse cell, or of its faces across an axis.
/// They conserve. There is none at the rim of the patch.
class Slopes {
 public:
  Slopes(const Family& family, const Index3& step, int measure) {
    // Along each of d axes, a child goes at most this share s of the way to a neighbour's value,
    // where d (s + s²) < 1. On a uniform mesh it never goes beyond 1/4.
    constexpr double most_of_the_way[]{0, 0.6, 0.36, 0.26};
    for (int axis = 0; axis < 3; ++axis) {
      const int at = family.at[axis];
      if (step[axis] == 0 || at == 0 || at + 1 == family.coarse.region.extent[axis]) continue;
      step_[axis] = 1;
      const auto gap_above = [&](const Sizes& sizes, int index) {
        return sizes.factor(axis, index, measure).above +
               sizes.factor(axis, index + 1, measure).below;
      };
      const double between = gap_above(family.fine_sizes, 2 * family.parent[axis]) / 2;
      const double upper = upper_share(family.fine_sizes, axis, family.parent[axis], measure);
      const double steepest = most_of_the_way[dot(step, step)] / (between * max(upper, 1 - upper));
      for (int side = 0; side < 2; ++side) {
        offsets_[axis][side] = static_cast<Real>(between * (side - upper));
        inverse_gaps_[axis][side] =
            static_cast<Real>(min(1 / gap_above(family.coarse_sizes, at - 1 + side), steepest));
      }
    }
  }

  /// Of `value(index)`, which is a Vec<N>.
  template <int N, class Value>
  Children<Vec<N>> children(const Index3& at, const Value& value) const {
    const Vec<N> center = value(at);
    Vec<N> slopes[3]{};
    for (int axis = 0; axis < 3; ++axis) {
      if (step_[axis] == 0) continue;
      const Vec<N> below = inverse_gaps_[axis][0] * (center - value(at - along(step_, axis)));
      const Vec<N> above = inverse_gaps_[axis][1] * (value(at + along(step_, axis)) - center);
      for (int n = 0; n < N; ++n) {
        slopes[axis][n] =
            max(min(below[n], above[n]), Real(0)) + min(max(below[n], above[n]), Real(0));
      }
    }
    Children<Vec<N>> values;
    for (int child = 0; child < 8; ++child) {
      const auto change = [&](int axis) {
        return offsets_[axis][child >> axis & 1] * slopes[axis];
      };
      values[child] = center + ((change(0) + change(1)) + change(2));
    }
    return values;
  }

 private:
  Index3 step_{};
  Real inverse_gaps_[3][2]{};
  Real offsets_[3][2]{};  // of the children's centroids
};

void prolong_outer_faces(const Family& family, Patch& fine) {
  for (int axis = 0; axis < 3; ++axis) {
    const Index3 normal = along(fine.step, axis);
    const Index3 across = fine.step - normal;
    const Slopes slopes(family, across, axis);
    for (int side = 0; side <= fine.step[axis]; ++side) {
      const auto parts = slopes.children<1>(family.at + side * normal, [&](const Index3& face) {
        return Vec<1>{family.coarse.faces(axis, face)};
      });
      for (int child = 0; child < 8; ++child)
        fine.faces(axis, child_of(family.parent + side * normal, child, across)) = parts[child][0];
    }
  }
}

/// Interpolates the faces within a coarse cell, and then changes them so that all children have one
/// divergence; on a uniform mesh, by the least that does. Each pattern of signs in the children's
/// outflows is removed by itself, through the faces across the axes along which it changes.
void set_inner_faces(const Family& family, Patch& fine) {
  const Index3& parent = family.parent;
  const Sizes& sizes = family.fine_sizes;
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
  double outflows[8];
  double mean = 0;
  for (int child = 0; child < 8; ++child) {
    const Index3 cell = child_of(parent, child, step);
    outflows[child] = sizes.volume(cell) * sizes.divergence(fine.faces, cell);
    mean += outflows[child] / 8;
  }
  const Children<Real> weights = weights_of(sizes, parent, step, by_volume);
  for (int child = 0; child < 8; ++child) outflows[child] -= (weights[child] - 1) * mean;
  double widths[3]{1, 1, 1};
  for (int axis = 0; axis < 3; ++axis) {
    if (step[axis] != 0) widths[axis] = family.coarse_sizes.width(axis, family.at) / 2;
  }

  for (unsigned pattern = 1; pattern < 8; ++pattern) {
    if ((pattern & ~active) != 0) continue;
    double amplitude = 0;
    for (int child = 0; child < 8; ++child) amplitude += sign(pattern, child) * outflows[child] / 8;
    double eigenvalue = 0;
    for (int axis = 0; axis < 3; ++axis)
      eigenvalue += (pattern >> axis & 1) / (widths[axis] * widths[axis]);
    for_inner_faces(pattern, [&](int axis, int child, const Index3& face) {
      const double area =
          sizes.face_scale(axis, face[axis], 0) * sizes.volume(face) / sizes.depth(axis, face);
      const double change = sign(pattern, child) * amplitude / (widths[axis] * eigenvalue);
      fine.faces(axis, face) -=
          static_cast<Real>(change * (sizes.unit(axis) / widths[axis]) / area);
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
void prolong_gas(const Family& family, Patch& fine) {
  const Patch& coarse = family.coarse;
  const Index3& at = family.at;
  const Index3& parent = family.parent;
  const Layout& layout = fine.layout;
  const Index3& step = fine.step;
  const Slopes slopes(family, step, by_volume);
  const Children<Real> weights = weights_of(family.fine_sizes, parent, step, by_volume);
  Children<GasPart> gas =
      slopes.children<5>(at, [&](const Index3& cell) { return gas_part(coarse, cell); });
  Real gain = 0;  // as a share of the internal energy
  if (layout.has_energy) {
    if (!std::ranges::all_of(gas.values, [](const GasPart& u) { return heat_of(u) > 0; }))
      std::ranges::fill(gas.values, gas_part(coarse, at));
    Real heat = 0;
    for (int child = 0; child < 8; ++child) heat += weights[child] * heat_of(gas[child]) / 8;
    const Real freed = coarse.magnetic_energy(at) -
                       mean_of_children(parent, step, weights, [&](const Index3& cell) {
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

  // Slopes move a fraction by at most d s of the way to a neighbour's, and the shift that restores
  // its mass by at most d s², so it stays in bounds.
  for (int n = layout.first_scalar(); n < layout.components(); ++n) {
    const auto fraction = [&](const Index3& cell) {
      return Vec<1>{coarse.cells(n, cell) / coarse.cells(0, cell)};
    };
    const Children<Vec<1>> fractions = slopes.children<1>(at, fraction);
    const Real center = fraction(at)[0];
    Real shift = 0;
    for (int child = 0; child < 8; ++child) {
      shift += weights[child] * gas[child][0] / (8 * coarse.cells(0, at)) *
               (fractions[child][0] - center);
    }
    for (int child = 0; child < 8; ++child)
      fine.cells(n, child_of(parent, child, step)) = gas[child][0] * (fractions[child][0] - shift);
  }
}

}  // namespace

Patch restricted(const Grid& grid, const Patch& fine) {
  Patch coarse(fine.layout, grid, grid.coarser(fine.region));
  const Index3& extent = coarse.region.extent;
  const Sizes sizes(grid, fine.region);
  for_each_within(extent, [&](const Index3& parent) {
    const Children<Real> weights = weights_of(sizes, parent, fine.step, by_volume);
    for (int n = 0; n < fine.cells.components; ++n) {
      coarse.cells(n, parent) = mean_of_children(
          parent, fine.step, weights, [&](const Index3& at) { return fine.cells(n, at); });
    }
  });
  for (int axis = 0; axis < fine.faces.components; ++axis) {
    const Index3 normal = along(fine.step, axis);
    const Index3 across = fine.step - normal;
    for_each_within(extent + normal, [&](const Index3& parent) {
      coarse.faces(axis, parent) =
          mean_of_children(parent, across, weights_of(sizes, parent, across, axis),
                           [&](const Index3& at) { return fine.faces(axis, at); });
    });
  }
  coarse.center_field();
  if (!fine.layout.has_energy || !fine.layout.magnetized) return coarse;

  for_each_within(extent, [&](const Index3& parent) {
    const Real heat =
        mean_of_children(parent, fine.step, weights_of(sizes, parent, fine.step, by_volume),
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
  const Sizes coarse_sizes(grid, coarse.region);
  const Sizes fine_sizes(grid, fine.region);
  const auto for_each_family = [&](const auto& prolong) {
    for_each_within(parents.extent, [&](const Index3& parent) {
      prolong(Family{coarse, coarse_sizes, fine_sizes, first + parent, parent}, fine);
    });
  };
  if (fine.layout.magnetized) {
    for_each_family(prolong_outer_faces);
    for (const Patch& patch : known) fine.take_faces(patch);
    for_each_family(set_inner_faces);
    fine.center_field();
  }
  for_each_family(prolong_gas);
  return fine;
}

}  // namespace meshpack::fluid::detail::from_file
