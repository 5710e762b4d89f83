#pragma once

#include <meshpack/deck.hpp>

namespace meshpack::fluid {

/// What the code's units are in cgs, for a fully ionized gas of hydrogen and helium.
struct Units {
  static constexpr double hydrogen_mass = 1.6737e-24;  ///< in g
  static constexpr double boltzmann = 1.380649e-16;    ///< in erg/K

  double length;
  double mass;
  double time;
  double helium_fraction;  ///< by mass

  double density() const { return mass / (length * length * length); }
  double velocity() const { return length / time; }
  double pressure() const { return density() * velocity() * velocity(); }
  /// In K, of a gas whose pressure equals its density in the code.
  double temperature() const {
    const double molecular_weight = 1 / (2 * (1 - helium_fraction) + 0.75 * helium_fraction);
    return molecular_weight * hydrogen_mass * velocity() * velocity() / boltzmann;
  }
};

}  // namespace meshpack::fluid
