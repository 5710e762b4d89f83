#pragma once

#include <meshpack/fluid/built_kernels.hpp>
#include <meshpack/fluid/diffusion_kernels.hpp>

namespace meshpack::fluid::detail {

template <class Gas>
struct Primitives {
  Gas gas;

  MESHPACK_INLINE typename Gas::State operator()(const typename Gas::State& u) const {
    return gas.to_primitive(u);
  }
};

template <class Gas>
struct Pressure {
  using State = typename Gas::State;
  Gas gas;

  MESHPACK_INLINE Real operator()(const State& u) const {
    return gas.pressure(gas.to_primitive(u));
  }
};

/// The norm of the halved central differences, over the value.
struct RelativeGradient {
  MESHPACK_INLINE Real operator()(const Neighbors& p) const {
    const Vec<3> difference = p.upper - p.lower;
    const Real squared =
        max(dot(difference, difference), (rounding * rounding) * p.center * p.center);
    return fast_sqrt_ratio(squared, 4 * p.center * p.center);
  }
};

/// The density over the square of the speed of sound.
template <class Gas>
struct Softness {
  using State = typename Gas::State;
  Gas gas;

  MESHPACK_INLINE Real operator()(const State& u) const {
    const State w = gas.to_primitive(u);
    Real modulus = gas.pressure(w);
    if constexpr (Gas::has_energy) modulus *= gas.eos.adiabatic_index(w[0], w[4]);
    return w[0] * fast_divide(w[0], modulus);
  }
};

struct WidthTimesRoot {
  MESHPACK_INLINE Real operator()(const Neighbors& q) const {
    Real width = 0;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) width = max(width, q.active[axis] * q.spacing[axis]);
    return width * Kokkos::sqrt(q.center);
  }
};

/// Mass, momenta, and the kinetic, total and magnetic energies, as far as the gas has them.
template <class Gas>
struct Totals {
  using Columns = Vec<5 + Gas::has_energy + Gas::magnetized>;

  MESHPACK_INLINE Columns operator()(const typename Gas::State& u) const {
    Columns columns{u[0], u[1], u[2], u[3], Gas::kinetic_energy(u)};
    if constexpr (Gas::has_energy) columns[5] = u[4];
    if constexpr (Gas::magnetized) columns[Columns::size - 1] = Gas::magnetic_energy(u);
    return columns;
  }
};

template <class Gas>
struct ConvertCell {
  Gas gas;
  Pack cells;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    cells.store(cell, gas.to_conserved(cells.load<Gas::State::size>(cell)));
    for (int n = Gas::State::size; n < cells.variables(); ++n) cells(cell, n) *= cells(cell);
  }
};

template <class Gas>
class KernelsOfMedium : public MediumKernels {
 public:
  using State = typename Gas::State;

  explicit KernelsOfMedium(const Gas& gas) : gas_(gas) {}

  void add_outputs(Simulation& sim, const Field& cons) const override {
    std::vector<std::string> names{"density", "velocity_1", "velocity_2", "velocity_3"};
    std::vector<std::string> columns{"mass", "1-mom", "2-mom", "3-mom", "KE"};
    if (Gas::has_energy) {
      names.emplace_back("pressure");
      columns.emplace_back("tot-E");
    }
    if (Gas::magnetized) {
      for (const char* name : {"magnetic_field_1", "magnetic_field_2", "magnetic_field_3"})
        names.emplace_back(name);
      columns.emplace_back("ME");
    }
    sim.derive<State>("prim", names, cons, Primitives<Gas>{gas_}, /*fractions=*/true);
    sim.add_history<State>(columns, cons, Totals<Gas>{});
  }

  Criterion pressure_criterion(const Field& cons, const Thresholds& thresholds) const override {
    return {cons, Pressure<Gas>{gas_}, RelativeGradient{}, thresholds};
  }

  Criterion jeans_criterion(const Field& cons, const Thresholds& thresholds) const override {
    return {cons, Softness<Gas>{gas_}, WidthTimesRoot{}, thresholds};
  }

  void to_conserved(const Stream& stream, const Pack& cells) const override {
    for_each_cell(stream, "meshpack: conserved variables", cells, ConvertCell<Gas>{gas_, cells});
  }

  Real thermal_diffusivity([[maybe_unused]] const Stream& stream, [[maybe_unused]] const Pack& cons,
                           [[maybe_unused]] const Diffusivities& of) const override {
    if constexpr (Gas::has_energy) {
      if constexpr (std::same_as<decltype(gas_.eos), IdealGas>) {
        if (!of.spitzer) return (gas_.eos.gamma - 1) * of.thermal;
      }
      return max_over_cells(stream, "meshpack: thermal diffusivity", cons,
                            SpreadOfTemperature<Gas>{gas_, of, cons});
    } else {
      return 0;
    }
  }

 private:
  Gas gas_;
};

template <class Gas>
std::shared_ptr<const MediumKernels> medium_kernels(const Gas& gas) {
  return std::make_shared<KernelsOfMedium<Gas>>(gas);
}

}  // namespace meshpack::fluid::detail
