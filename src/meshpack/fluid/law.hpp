#pragma once

#include <string>

#include <meshpack/fluid/floors.hpp>
#include <meshpack/fluid/gravity_source.hpp>
#include <meshpack/fluid/hlld.hpp>
#include <meshpack/fluid/low_dissipation.hpp>

namespace meshpack::fluid {

/// The equations of a Medium with a Riemann solver, as a ConservationLaw or a MagnetizedLaw.
template <class Gas, class Riemann, Meshes On = Meshes::uniform>
struct Law {
  using State = typename Gas::State;
  static constexpr int magnetic_field = Gas::field;
  static constexpr int momentum = 1;
  static constexpr Meshes meshes = On;

  Gas gas;
  Floors floors{};
  Riemann riemann{};
  detail::GravitySource gravity{};

  MESHPACK_INLINE State to_primitive(const State& u) const { return gas.to_primitive(u); }

  MESHPACK_INLINE State flux(int axis, const State& left, const State& right) const
    requires(!detail::reads_compression<Riemann>)
  {
    return turned(axis, riemann.flux(gas, turned(axis, left), turned(axis, right)));
  }
  MESHPACK_INLINE State flux(int axis, const State& left, const State& right,
                             const FaceGradients<State>& cells) const
    requires(detail::reads_compression<Riemann>)
  {
    return turned(axis, riemann.flux(gas, turned(axis, left), turned(axis, right),
                                     detail::Compression(axis, cells)));
  }

  MESHPACK_INLINE Real max_speed(int axis, const State& w) const {
    // With a negative pressure too, a negative density would pass for a sound one.
    const State along = turned(axis, w);
    const Real speed = riemann.strength() * (Kokkos::abs(along[1]) + gas.fastest_wave(along));
    return w[0] > 0 ? speed : NAN;
  }

  MESHPACK_INLINE Real stress(int a, int b, const State& w) const {
    Real flux = w[0] * w[1 + a] * w[1 + b];
    if (a == b) flux += gas.total_pressure(w);
    if constexpr (Gas::magnetized) flux -= w[Gas::field + a] * w[Gas::field + b];
    return riemann.strength() * flux;
  }

  MESHPACK_INLINE Vec<3> electric_field(const State& w) const
    requires(Gas::magnetized)
  {
    constexpr int b = Gas::field;
    return riemann.strength() * Vec<3>{w[3] * w[b + 1] - w[2] * w[b + 2],
                                       w[1] * w[b + 2] - w[3] * w[b],
                                       w[2] * w[b] - w[1] * w[b + 1]};
  }

  MESHPACK_INLINE bool has_source() const { return gravity.is_on; }
  MESHPACK_INLINE State source(const State& w, const MassFluxes& mass, const Context& at) const {
    const Vec<4> rates = gravity.rates < On != Meshes::uniform > (w, mass, at);
    State gain{0, rates[0], rates[1], rates[2]};
    if constexpr (Gas::has_energy) gain[4] = rates[3];
    return gain;
  }
  MESHPACK_INLINE State potential([[maybe_unused]] const Context& at) const {
    State carried{};
    if constexpr (Gas::has_energy) carried[4] = gravity.potential(at);
    return carried;
  }

  MESHPACK_INLINE bool admissible(const State& w) const { return w[0] > 0 && gas.pressure(w) > 0; }

  MESHPACK_INLINE bool has_repair() const {
    return floors.density > 0 || floors.pressure > 0 || floors.pressure_per_density > 0;
  }
  /// Leaves a state above the floors exactly as it is, and a NaN a NaN.
  MESHPACK_INLINE State repair(State u) const {
    if (floors.density > 0) u[0] = max(floors.density, u[0]);
    if constexpr (Gas::has_energy) {
      if (floors.pressure > 0 || floors.pressure_per_density > 0)
        u[4] = max(energy_at(u, max(floors.pressure, floors.pressure_per_density * u[0])), u[4]);
    }
    return u;
  }

  /// The cell keeps the entropy that it had, in place of its total energy; and if no mass is left,
  /// all of the gas that it had.
  MESHPACK_INLINE State rescue(State u, const State& earlier) const {
    if (u[0] <= 0) {
      MESHPACK_UNROLL
      for (int n = 0; n < 4; ++n) u[n] = earlier[n];
    }
    if constexpr (Gas::has_energy) {
      const State w = gas.to_primitive(earlier);
      const Real energy =
          energy_at(u, w[4] * Kokkos::pow(u[0] / w[0], gas.eos.adiabatic_index(w[0], w[4])));
      if (admissible(w) && Kokkos::isfinite(u[4])) u[4] = energy;
    }
    return u;
  }

  std::string diagnose(const State& u) const {
    const State w = gas.to_primitive(u);
    return detail::diagnosis(w[0], gas.pressure(w));
  }

 private:
  /// The total energy that gives a conserved state this pressure. It errs upwards, since rounding
  /// could lose a pressure that is small beside the other energies.
  MESHPACK_INLINE Real energy_at(const State& u, Real pressure) const {
    constexpr Real more = 1 + 5 * detail::rounding;
    const Real of_gas = mul_add(more, Gas::kinetic_energy(u), gas.eos.energy(u[0], pressure));
    return Gas::magnetized ? mul_add(more, Gas::magnetic_energy(u), of_gas) : of_gas;
  }

  /// Swaps the first component of each vector with that of `axis`.
  MESHPACK_INLINE static State turned(int axis, const State& s) {
    State t = s;
    MESHPACK_UNROLL
    for (int vector = 0; vector < 1 + Gas::magnetized; ++vector) {
      const int n = vector == 0 ? 1 : Gas::field;
      const Real x = s[n];
      const Real y = s[n + 1];
      const Real z = s[n + 2];
      t[n] = axis == 0 ? x : axis == 1 ? y : z;
      t[n + 1] = axis == 1 ? x : y;
      t[n + 2] = axis == 2 ? x : z;
    }
    return t;
  }
};

}  // namespace meshpack::fluid
