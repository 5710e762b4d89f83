#pragma once

#include <meshpack/driver.hpp>
#include <meshpack/fluid/converter.hpp>

// The kernels in which a gas runs a program's device functions.

namespace meshpack::fluid::detail {

template <class Function>
struct AddToFaces {
  Function state;
  Pack faces;

  MESHPACK_INLINE void operator()(const Cell& cell, int axis) const {
    const Primitive w = state(faces.position(cell, axis));
    faces(cell, axis) += w.magnetic_field[axis];
  }
};

/// The energy includes that of the field on the faces, so the pressure is exactly as given.
template <class Eos, class Function>
struct SetGas {
  Converter<Eos> gas;
  Function state;
  Pack cons;
  Pack faces;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    Primitive w = state(cons.position(cell));
    if (gas.magnetized) w.magnetic_field = cell_mean(faces, cell);
    gas.store(cons, cell, gas.conserved(w));
    for (int n = gas.first_scalar(); n < cons.variables(); ++n) cons(cell, n) = 0;
  }
};

template <class Fraction>
struct SetScalars {
  Fraction fraction;
  Pack cons;
  int first_component;
  int begin;
  int end;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    for (int n = begin; n < end; ++n) {
      if constexpr (std::is_invocable_v<Fraction, Vec<3>, int>) {
        cons(cell, first_component + n) = cons(cell) * fraction(cons.position(cell), n);
      } else {
        cons(cell, first_component + n) = cons(cell) * fraction(cons.position(cell));
      }
    }
  }
};

struct NoFractions {
  MESHPACK_INLINE Real operator()(const Vec<3>&, Real, int) const { return 0; }
};

template <class Eos, class Function, class Fraction>
struct GivenGas {
  Converter<Eos> gas;
  Function state;
  Fraction fraction;

  MESHPACK_INLINE void operator()(const Pack& cons, const GhostCell& ghost) const {
    const Vec<3> x = cons.position(ghost.cell);
    const Primitive w = state(x, ghost.time);
    gas.store(cons, ghost.cell, gas.conserved(w));
    for (int n = gas.first_scalar(); n < cons.variables(); ++n)
      cons(ghost.cell, n) = w.density * fraction(x, ghost.time, n - gas.first_scalar());
  }
};

template <class Function>
struct GivenFaces {
  Function state;

  MESHPACK_INLINE void operator()(const Pack& faces, const GhostCell& ghost) const {
    const Primitive w = state(faces.position(ghost.cell, ghost.component), ghost.time);
    faces(ghost.cell, ghost.component) = w.magnetic_field[ghost.component];
  }
};

/// A face has the mean of its two cells. Beside finer blocks, the ghost makes that the mean of the
/// fine faces' own, so that both sides agree on the energy of the mass that crosses. On a curved or
/// stretched mesh, both interpolate the fine cells' values to the middle between the coarse
/// centroids.
template <class Function>
struct AddPotential {
  Function function;
  Pack potential;
  Real time;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    const BlockGeometry& block = potential.geometry(cell);
    const Box interior = potential.shape().interior();
    Index3 inward{};
    int crossed = 0;
    bool meets_finer = false;
    for (int axis = 0; axis < 3; ++axis) {
      const bool above = cell.index[axis] >= interior.upper[axis];
      if (!above && cell.index[axis] >= interior.lower[axis]) continue;
      ++crossed;
      inward[axis] = above ? -1 : 1;
      meets_finer = block.meets_finer(axis, above);
    }
    if (crossed > 1) return;
    // One loop, so that the function is compiled once.
    Real sum = 0;
    for (int n = 0; n < (meets_finer ? 9 : 1); ++n) {
      Vec<3> place = block.centroid(cell.index + int{meets_finer} * inward);
      const Vec<3> middle = Real(0.5) * (place + block.centroid(cell.index));
      Real weight = !meets_finer ? 1 : n == 0 ? -1 : Real(0.25);
      for (int axis = 0; axis < 3 && n > 0; ++axis) {
        if (!potential.shape().active(axis)) continue;
        // The two halves of the cell, or those on both sides of the face.
        const auto half = [&](int upper) {
          return block.half_centroid(axis, potential.shape(), cell.index[axis],
                                     upper + inward[axis]);
        };
        const int upper = (n - 1) >> axis & 1;
        place[axis] = half(upper);
        const Real other = half(1 - upper);
        if (!block.uniform()) weight *= 2 * (middle[axis] - other) / (place[axis] - other);
      }
      sum += weight * at(place);
    }
    potential(cell) += sum;
  }

  MESHPACK_INLINE Real at(const Vec<3>& x) const {
    if constexpr (std::is_invocable_v<Function, Vec<3>, Real>) {
      return function(x, time);
    } else {
      return function(x);
    }
  }
};

template <class Function>
void add_potential(const Stream& stream, const Pack& potential, const Function& function,
                   Real time) {
  const Box interior = potential.shape().interior();
  const Index3 layer = potential.shape().refinement() - Index3{1, 1, 1};
  for_each_cell(stream, "meshpack: potential", potential,
                {interior.lower - layer, interior.upper + layer},
                AddPotential<Function>{function, potential, time});
}

/// Mass that a source adds or takes has the cell's own fractions.
template <class Eos, class Function>
struct StoreSource {
  Converter<Eos> gas;
  Function source;
  Pack cons;
  Rate rate;
  Real time;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    const Primitive w = gas.primitive(cons, cell);
    const Conserved gain = source(w, cons.position(cell), time);
    rate.store(cell, Vec<4>{gain.density, gain.momentum[0], gain.momentum[1], gain.momentum[2]});
    if (gas.has_energy()) rate.store(cell, gain.energy, 4);
    if (gas.magnetized) rate.store(cell, Vec<3>{}, 4 + gas.has_energy());
    for (int n = gas.first_scalar(); n < cons.variables(); ++n)
      rate.store(cell, gain.density * (cons(cell, n) / w.density), n);
  }
};

template <class Function>
struct Heating {
  Function heat;

  MESHPACK_INLINE Conserved operator()(const Primitive& w, const Vec<3>& x, Real time) const {
    return {.energy = static_cast<Real>(heat(w, x, time))};
  }
};

template <class Eos, class Function>
struct OfGas {
  Converter<Eos> gas;
  Function function;
  Pack cons{};

  MESHPACK_INLINE Real operator()(const Pack& cells, const Cell& cell) const {
    return function(gas.primitive(cells, cell), cells.position(cell));
  }
  MESHPACK_INLINE Real operator()(const Cell& cell) const { return (*this)(cons, cell); }
};

/// The indicator that is the quantity itself.
struct OwnValue {
  MESHPACK_INLINE Real operator()(const Neighbors& quantity) const { return quantity.center; }
};

}  // namespace meshpack::fluid::detail
