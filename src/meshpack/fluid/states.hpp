#pragma once

#include <concepts>

#include <meshpack/exec.hpp>

namespace meshpack::fluid {

/// Whether a gas has a magnetic field. The first leaves that to the key `hydro/fluid`.
enum class Magnetism { of_deck, never, always };

/// The gas at a place. An isothermal gas ignores the pressure that it is given, and one with no
/// magnetic field ignores that. The magnetic pressure is B^2 / 2.
struct Primitive {
  Real density = 0;
  Vec<3> velocity{};
  Real pressure = 0;
  Vec<3> magnetic_field{};
};

/// The same for a unit of volume. The energy is thermal, kinetic and magnetic.
struct Conserved {
  Real density = 0;
  Vec<3> momentum{};
  Real energy = 0;
  Vec<3> magnetic_field{};
};

/// Its members run on the device. Energies are thermal, and for a unit of volume.
///
///     Real pressure(Real density, Real energy) const;
///     Real energy(Real density, Real pressure) const;
///     Real adiabatic_index(Real density, Real pressure) const;  // rho c^2 / p
template <class Eos>
concept EquationOfState = std::copy_constructible<Eos> && requires(const Eos& eos, Real x) {
  { eos.pressure(x, x) } -> std::convertible_to<Real>;
  { eos.energy(x, x) } -> std::convertible_to<Real>;
  { eos.adiabatic_index(x, x) } -> std::convertible_to<Real>;
};

/// The EquationOfState with a constant index.
struct IdealGas {
  Real gamma;
  Real energy_per_pressure = 1 / (gamma - 1);

  MESHPACK_INLINE Real pressure(Real /*density*/, Real energy) const {
    return (gamma - 1) * energy;
  }
  MESHPACK_INLINE Real energy(Real /*density*/, Real pressure) const {
    return energy_per_pressure * pressure;
  }
  MESHPACK_INLINE Real adiabatic_index(Real /*density*/, Real /*pressure*/) const { return gamma; }
};

}  // namespace meshpack::fluid
