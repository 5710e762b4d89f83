#pragma once

#include <meshpack/fluid/gas_state.hpp>

// Viscosity, conduction and the Ohmic flux of energy, as the parts of a tile loop.

namespace meshpack::fluid::detail {

/// The primitives, with p / rho in place of the pressure.
template <class Gas>
struct DiffusingCell {
  Gas gas;

  MESHPACK_INLINE typename Gas::State operator()(const typename Gas::State& u, const Cell&) const {
    typename Gas::State w = gas.to_primitive(u);
    if constexpr (Gas::has_energy) w[4] *= fast_reciprocal(w[0]);
    return w;
  }
};

/// Of such a cell.
template <class State>
MESHPACK_INLINE Real spitzer_diffusivity(const Diffusivities& of, const State& cell) {
  const Real heat = max<Real>(0, cell[4]);
  return of.thermal * (heat * heat) * fast_divide(Kokkos::sqrt(heat), cell[0]);
}

/// The thermal diffusivity, times how the pressure rises with the energy.
template <class Gas>
struct SpreadOfTemperature {
  Gas gas;
  Diffusivities of;
  Pack cons;

  MESHPACK_INLINE Real operator()(const Cell& cell) const {
    const auto w = DiffusingCell<Gas>{gas}(cons.load<Gas::State::size>(cell), cell);
    const Real pressure = w[0] * w[4];
    const Real step = pressure / 64;
    const Real response =
        step / (gas.eos.energy(w[0], pressure + step) - gas.eos.energy(w[0], pressure));
    return response * (of.spitzer ? spitzer_diffusivity(of, w) : of.thermal);
  }
};

/// The monotonized central slope.
MESHPACK_INLINE Real limited_mean(Real a, Real b) {
  const Real mean = Real(0.5) * (a + b);
  return max(min(mean, max<Real>(2 * min(a, b), 0)), min<Real>(2 * max(a, b), 0));
}

/// The offset to a cell's upper face; none along an inactive axis.
MESHPACK_INLINE Index3 to_upper_face(const Pack& pack, int axis) {
  return int{pack.shape().active(axis)} * static_cast<Axis>(axis);
}

/// That of the momenta and the energy. A face has the harmonic mean of its cells' densities, so
/// that a thin gas beside a dense one does not diffuse much faster than its own coefficient says.
template <class Gas>
struct DiffusiveFlux {
  using Cells = FaceGradients<typename Gas::State>;
  using Flux = Vec<3 + Gas::has_energy>;

  Diffusivities of;
  TiedWalls walls;
  Pack cons;
  Pack ohmic_field;

  MESHPACK_INLINE Flux operator()(const Cells& w, [[maybe_unused]] const Cell& cell,
                                  Axis axis) const {
    const Real density = fast_divide(2 * w[-1][0] * w[0][0], w[-1][0] + w[0][0]);
    const Vec<3> push = (-of.viscous * density) * strain(w, axis);
    Flux flux{push[0], push[1], push[2]};
    if constexpr (Gas::has_energy) {
      const auto mean = w.mean();
      flux[3] = ((push[0] * mean[1] + push[1] * mean[2]) + push[2] * mean[3]) +
                heat(w, cell, axis, density);
      if constexpr (Gas::magnetized) {
        if (of.ohmic > 0) flux[3] += poynting(field_of(mean), cell, axis);
      }
    }
    return flux;
  }

 private:
  MESHPACK_INLINE static Real along(const Vec<3>& vector, int axis) {
    return axis == 0 ? vector[0] : axis == 1 ? vector[1] : vector[2];
  }
  MESHPACK_INLINE static Vec<3> field_of(const typename Gas::State& w) {
    return {w[Gas::field], w[Gas::field + 1], w[Gas::field + 2]};
  }

  /// One row of grad v + (grad v)^T - 2/3 div v.
  MESHPACK_INLINE static Vec<3> strain(const Cells& w, int axis) {
    Vec<3> slope[3];  // by direction, then by component
    MESHPACK_UNROLL
    for (int n = 0; n < 3; ++n) {
      const auto all = w.derivative(n);
      slope[n] = {all[1], all[2], all[3]};
    }
    const Real expansion = (slope[0][0] + slope[1][1]) + slope[2][2];
    Vec<3> row;
    MESHPACK_UNROLL
    for (int n = 0; n < 3; ++n) {
      row[n] = along({slope[0][n], slope[1][n], slope[2][n]}, axis) + along(slope[n], axis);
      row[n] = n == axis ? mul_add(Real(-2.0 / 3), expansion, row[n]) : row[n];
    }
    return row;
  }

  MESHPACK_INLINE Real heat(const Cells& w, [[maybe_unused]] const Cell& cell, int axis,
                            Real density) const {
    const auto slope_of_heat = [&] {
      return Vec<3>{w.derivative(0)[4], w.derivative(1)[4], w.derivative(2)[4]};
    };
    if (!of.spitzer && !of.along_field) return -of.thermal * density * along(slope_of_heat(), axis);
    Vec<3> slope = slope_of_heat();
    if constexpr (Gas::magnetized) {
      if (of.along_field) slope = slope_along_field(w, cell, axis, slope);
      if (!of.spitzer) return -of.thermal * density * along(slope, axis);
    }
    // The flux passes smoothly into the saturated one, as in Mignone et al. (2012).
    const Real conductivity =
        Real(0.5) * density * (spitzer_diffusivity(of, w[-1]) + spitzer_diffusivity(of, w[0]));
    const Real heat_on_face = max<Real>(0, w.mean()[4]);
    const Real most = of.saturation * density * heat_on_face * Kokkos::sqrt(heat_on_face);
    const Real classical = conductivity * Kokkos::sqrt(dot(slope, slope));
    const Real share = fast_divide(most, most + classical);
    return most > 0 ? -share * conductivity * along(slope, axis) : 0;
  }

  /// The transverse slopes are limited, so that no heat flows from cold to hot (Sharma and Hammett
  /// 2007). None flows where there is no field, or into a wall.
  MESHPACK_INLINE Vec<3> slope_along_field(const Cells& w, const Cell& cell, int axis,
                                           Vec<3> slope) const {
    const BlockGeometry& block = cons.geometry(cell);
    MESHPACK_UNROLL
    for (int n = 0; n < 3; ++n) {
      const auto in_cell = [&](int side) {
        return limited_mean(w[side][4] - w.beside(side, n, -1)[4],
                            w.beside(side, n, 1)[4] - w[side][4]);
      };
      slope[n] =
          n == axis ? slope[n] : block.inverse_spacing[n] * limited_mean(in_cell(-1), in_cell(0));
    }
    const Vec<3> b = field_of(w.mean());
    const Real squared = dot(b, b);
    const Real share = fast_divide(dot(b, slope), squared);
    const bool flows =
        squared > Kokkos::Experimental::norm_min_v<Real> && !walls.hold(block, cell, axis);
    return (flows ? share : 0) * b;
  }

  MESHPACK_INLINE Real poynting(const Vec<3>& b, const Cell& cell, int axis) const {
    const int next = (axis + 1) % 3;
    const int last = (axis + 2) % 3;
    const auto on_face = [&](int component, int across) {
      return Real(0.5) * (ohmic_field(cell, component) +
                          ohmic_field(cell + to_upper_face(cons, across), component));
    };
    return on_face(next, last) * along(b, last) - on_face(last, next) * along(b, next);
  }
};

/// The cells' magnetic field follows the faces', since the stages of a super-step read it.
template <class Gas>
struct StoreDiffusion {
  using State = typename Gas::State;

  Rate rate;
  Pack ohmic_field;
  bool resists;

  MESHPACK_INLINE void expect(const Cell& cell) const { rate.expect(cell, State::size); }

  MESHPACK_INLINE void operator()(const Cell& cell,
                                  const typename DiffusiveFlux<Gas>::Flux& divergence) const {
    State rates{};
    MESHPACK_UNROLL
    for (int n = 1; n < Gas::field; ++n) rates[n] = -divergence[n - 1];
    if constexpr (Gas::magnetized) {
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        if (!resists) continue;
        rates[Gas::field + axis] =
            Real(-0.5) * (curl(ohmic_field, cell, axis) +
                          curl(ohmic_field, cell + to_upper_face(ohmic_field, axis), axis));
      }
    }
    rate.store(cell, rates);
    for (int n = State::size; n < rate.pack().variables(); ++n) rate.store(cell, Real(0), n);
  }
};

}  // namespace meshpack::fluid::detail
