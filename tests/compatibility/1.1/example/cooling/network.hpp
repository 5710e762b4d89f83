#pragma once

#include <meshpack/stiff.hpp>

#include "mixture.hpp"

namespace cooling {

/// A reaction that collisions drive above a temperature, and its slower inverse.
struct Reaction {
  Real forward;
  Real backward;
  Real threshold;
};

/// A model of hydrogen in the code's units, in which temperature is pressure over density.
struct Chemistry {
  Reaction dissociation;
  Reaction ionization;
  Real cooling_rate;
  Real cooling_exponent;
  Real floor_temperature;
};

/// The chemistry of one cell at fixed density, as a meshpack::StiffSystem.
struct Network {
  /// The mass fractions of the species, and the temperature.
  using State = mp::Vec<4>;
  Chemistry chemistry;
  Real gamma;
  Real density;

  MESHPACK_INLINE State rate(const State& y) const {
    const Real molecules = y[0];
    const Real atoms = y[1];
    const Real ions = y[2];
    const Real temperature = y[3];
    const Real speed = Kokkos::sqrt(temperature);
    const Reaction& first = chemistry.dissociation;
    const Reaction& second = chemistry.ionization;

    const Real dissociating =
        first.forward * speed * Kokkos::exp(-first.threshold / temperature) * molecules;
    const Real ionizing =
        second.forward * speed * Kokkos::exp(-second.threshold / temperature) * atoms;
    const Real to_atoms = dissociating - first.backward * atoms;
    const Real to_ions = ionizing - second.backward * ions * Kokkos::abs(ions) / speed;

    // A reaction takes its threshold energy from the gas, and its inverse radiates that away.
    const Real radiated = chemistry.cooling_rate *
                          Kokkos::pow(temperature, chemistry.cooling_exponent) *
                          (1 - chemistry.floor_temperature / temperature);
    const Real lost = radiated + first.threshold * dissociating + second.threshold * ionizing;
    return density * State{-to_atoms, to_atoms - to_ions, to_ions, -(gamma - 1) * lost};
  }
};

/// Between a cell's conserved state and its network, as a meshpack::StiffSource.
struct Reactions {
  Chemistry chemistry;
  Gas gas;

  MESHPACK_INLINE Network system(const mp::Pack& cons, const mp::Cell& cell) const {
    return {chemistry, gas.eos.gamma, total(cons.load<Species::size>(cell))};
  }

  MESHPACK_INLINE Network::State load(const mp::Pack& cons, const mp::Cell& cell) const {
    const State u = cons.load<State::size>(cell);
    const Gas::State w = gas.to_primitive(fluid_of(u));
    return Network::State{u[0], u[1], u[2], w[4]} / w[0];
  }

  /// A fraction may end below zero by the tolerance. Clipping it changes no mass.
  MESHPACK_INLINE void store(const mp::Pack& cons, const mp::Cell& cell,
                             const Network::State& y) const {
    const Gas::State u = fluid_of(cons.load<State::size>(cell));
    const Species fractions{mp::max(y[0], 0.0), mp::max(y[1], 0.0), mp::max(y[2], 0.0)};
    cons.store(cell, u[0] / total(fractions) * fractions);
    cons(cell, energy) = Gas::kinetic_energy(u) + gas.eos.energy_per_pressure * u[0] * y[3];
  }
};

}  // namespace cooling
