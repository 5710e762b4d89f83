#pragma once

#include <meshpack/fluid/built_kernels.hpp>
#include <meshpack/fluid/strain.hpp>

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

/// On a curved or stretched mesh, its two scale factors follow.
template <class Gas>
struct DiffusingCurvedCell {
  static constexpr int scale_factors = Gas::State::size;
  using Cached = Vec<scale_factors + 2>;

  Gas gas;
  Pack scales;

  MESHPACK_INLINE Cached operator()(const typename Gas::State& u, const Cell& cell) const {
    const typename Gas::State w = DiffusingCell<Gas>{gas}(u, cell);
    Cached all;
    MESHPACK_UNROLL
    for (int n = 0; n < Cached::size; ++n)
      all[n] = n < scale_factors ? w[n] : scales(cell, n - scale_factors);
    return all;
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

/// That of the momenta and the energy. A face has the harmonic mean of its cells' densities, so
/// that a thin gas beside a dense one does not diffuse much faster than its own coefficient says.
/// Along φ it is the flux of angular momentum, which is what is conserved.
template <class Gas, Meshes On>
struct DiffusiveFlux {
  static constexpr bool curved = On == Meshes::curved;
  static constexpr int scale_factors = DiffusingCurvedCell<Gas>::scale_factors;
  using Cached =
      std::conditional_t<curved, typename DiffusingCurvedCell<Gas>::Cached, typename Gas::State>;
  using Cells = FaceGradients<Cached>;
  using Flux = Vec<3 + Gas::has_energy>;

  Diffusivities of;
  TiedWalls walls;
  Pack cons;
  Pack ohmic_field;
  Pack scales;

  MESHPACK_INLINE Flux operator()(const Cells& w, [[maybe_unused]] const Cell& cell,
                                  Axis axis) const {
    const Real density = fast_divide(2 * w[-1][0] * w[0][0], w[-1][0] + w[0][0]);
    const Cached mean = on_face(w, cell, axis);
    const Vec<3> push = (-of.viscous * density) * strain(velocity_slopes(w, mean), axis);
    Flux flux{push[0], push[1], push[2]};
    if constexpr (curved) {
      MESHPACK_UNROLL
      for (int n = 1; n < 3; ++n)
        flux[n] *= n == azimuth_of(cons.geometry(cell)) ? mean[scale_factors + n - 1] : 1;
    }
    if constexpr (Gas::has_energy) {
      flux[3] = ((push[0] * mean[1] + push[1] * mean[2]) + push[2] * mean[3]) +
                heat(w, cell, axis, density);
      if constexpr (Gas::magnetized) {
        if (of.ohmic > 0) flux[3] += poynting(field_of(w.mean()), cell, axis);
      }
    }
    return flux;
  }

 private:
  MESHPACK_INLINE static Vec<3> field_of(const Cached& w) {
    return {w[Gas::field], w[Gas::field + 1], w[Gas::field + 2]};
  }

  /// Near an axis a face is far from halfway between the centroids.
  MESHPACK_INLINE Cached on_face(const Cells& w, [[maybe_unused]] const Cell& cell,
                                 [[maybe_unused]] Axis axis) const {
    if constexpr (curved) {
      const BlockGeometry& block = cons.geometry(cell);
      const Real below = along(block.centroid((cell - axis).index), axis);
      const Real above = along(block.centroid(cell.index), axis);
      const Real face = block.face(axis, dot(cell.index, 1 * axis));
      return w[-1] + fast_divide(face - below, above - below) * (w[0] - w[-1]);
    } else {
      return w.mean();
    }
  }

  MESHPACK_INLINE static Slopes velocity_slopes(const Cells& w,
                                                [[maybe_unused]] const Cached& mean) {
    Slopes slope;
    [[maybe_unused]] Slopes growth{};
    MESHPACK_UNROLL
    for (int n = 0; n < 3; ++n) {
      const Cached all = w.derivative(n);
      slope[n] = {all[1], all[2], all[3]};
      if constexpr (curved) {
        MESHPACK_UNROLL
        for (int scaled = n + 1; scaled < 3; ++scaled) {
          const int at = scale_factors + scaled - 1;
          const Real quotient = fast_divide(all[at], mean[at]);
          growth[n][scaled] = vanishes_between(w[-1][at], w[0][at]) ? 0 : quotient;
        }
      }
    }
    return curved ? with_turning(slope, {mean[1], mean[2], mean[3]}, growth) : slope;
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
      slope[n] = n == axis ? slope[n]
                           : inverse_step(cell, axis, n) * limited_mean(in_cell(-1), in_cell(0));
    }
    const Vec<3> b = field_of(w.mean());
    const Real squared = dot(b, b);
    const Real share = fast_divide(dot(b, slope), squared);
    const bool flows =
        squared > Kokkos::Experimental::norm_min_v<Real> && !walls.hold(block, cell, axis);
    return (flows ? share : 0) * b;
  }

  /// From cell to cell along an axis that lies in a face.
  MESHPACK_INLINE Real inverse_step(const Cell& cell, [[maybe_unused]] int normal, int axis) const {
    if constexpr (curved) {
      if (!scales.shape().active(axis)) return 0;
      const Real spans = span_across(scales, cell, axis) +
                         span_across(scales, cell - static_cast<Axis>(normal), axis);
      return spans > 0 ? 4 / spans : 0;  // a face in an axis has no length
    } else {
      return cons.geometry(cell).inverse_spacing[axis];
    }
  }

  MESHPACK_INLINE Real poynting(const Vec<3>& b, const Cell& cell, int axis) const {
    const int next = (axis + 1) % 3;
    const int last = (axis + 2) % 3;
    const auto electric = [&](int component, int across) {
      return Real(0.5) * (ohmic_field(cell, component) +
                          ohmic_field(cell + to_upper_face(cons, across), component));
    };
    return electric(next, last) * along(b, last) - electric(last, next) * along(b, next);
  }
};

/// The cells' magnetic field follows the faces', since the stages of a super-step read it.
template <class Gas, Meshes On>
struct StoreDiffusion {
  using State = typename Gas::State;

  Rate rate;
  Pack ohmic_field;
  bool resists;
  Real viscosity;
  NeighborhoodPack cons;
  Pack scales;

  MESHPACK_INLINE void expect(const Cell& cell) const { rate.expect(cell, State::size); }

  MESHPACK_INLINE void operator()(const Cell& cell,
                                  const typename DiffusiveFlux<Gas, On>::Flux& divergence) const {
    State rates{};
    MESHPACK_UNROLL
    for (int n = 1; n < Gas::field; ++n) rates[n] = -divergence[n - 1];
    if constexpr (On == Meshes::curved) {
      const int azimuth = azimuth_of(scales.geometry(cell));
      if (azimuth > 0 && viscosity > 0) {
        const Vec<2> force = viscosity * viscous_turning_force(cons, scales, cell);
        const Real inverse_arm = fast_reciprocal(scales(cell, azimuth - 1));
        rates[1] += force[0];
        rates[2] = azimuth == 1 ? inverse_arm * rates[2] : rates[2] + force[1];
        rates[3] = azimuth == 2 ? inverse_arm * rates[3] : rates[3];
      }
    }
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

template <Meshes On, class Gas>
void diffuse(const Gas& gas, const Stream& stream, GhostExchange& ghosts,
             const DiffusionPass& pass) {
  using Flux = DiffusiveFlux<Gas, On>;
  const auto cache = [&] {
    if constexpr (Flux::curved) {
      return DiffusingCurvedCell<Gas>{gas, pass.scales};
    } else {
      return DiffusingCell<Gas>{gas};
    }
  };
  for_each_tile<typename Gas::State, typename Flux::Cells, On>(
      stream, "meshpack: diffusion", ghosts, pass.in, pass.rate.pack(), cache(),
      Flux{pass.of, pass.walls, pass.in.pack(), pass.ohmic_field, pass.scales},
      StoreDiffusion<Gas, On>{pass.rate, pass.ohmic_field, pass.of.ohmic > 0, pass.of.viscous,
                              pass.in, pass.scales});
}

}  // namespace meshpack::fluid::detail
