#pragma once

#include <optional>
#include <string>

#include <meshpack/driver.hpp>
#include <meshpack/fluid/floors.hpp>
#include <meshpack/fluid/states.hpp>
#include <meshpack/fluid/units.hpp>

// The deck's keys for a gas. Every error names its key.

namespace meshpack::fluid::detail {

/// All in the code's units; a process that is off has a coefficient of zero.
struct Diffusivities {
  Real viscous = 0;
  Real thermal = 0;
  Real ohmic = 0;
  bool along_field = false;
  /// Then the thermal diffusivity is `thermal` (p / rho)^2.5 / rho, and the flux saturates at
  /// `saturation` rho (p / rho)^1.5.
  bool spitzer = false;
  Real saturation = 0;

  bool any() const { return viscous > 0 || thermal > 0 || ohmic > 0; }
};

struct DiffusionOptions {
  Diffusivities of;
  bool super_steps = false;
  Real most_ratio = 100;
  Real cfl = -1;  ///< negative for that of the deck's time block
};

struct CoolingOptions {
  std::filesystem::path table;
  double lambda_unit;
  Real cfl;
};

struct GravityOptions {
  Vec<3> uniform{};
  Real point_mass = 0;  ///< times G
  Real softening = 0;
};

struct SelfGravityOptions {
  Real four_pi_g;
  std::optional<Real> tolerance;
  int degree;  ///< of the multipole expansion
};

struct Options {
  bool magnetized = false;
  bool has_own_eos = false;
  Real gamma = 0;
  Real isothermal_sound_speed = 0;  ///< zero for a gas that has an energy
  int scalars = 0;
  std::string riemann;
  Scheme scheme;
  Floors floors;
  Units given_units{};  ///< not positive where the deck is silent
  GravityOptions gravity;
  std::optional<SelfGravityOptions> self_gravity;
  DiffusionOptions diffusion;
  std::optional<CoolingOptions> cooling;

  bool isothermal() const { return isothermal_sound_speed > 0; }
  bool has_units() const;
  /// Throws unless the deck has all of them, which `purpose` needs.
  const Units& units(const Deck& deck, const std::string& purpose) const;
};

Options read_options(Simulation& sim, Magnetism magnetism, bool has_own_eos);

/// Rejects a key that `is_used` on a mesh that is not uniform and Cartesian.
void require_uniform(Simulation& sim, const std::string& key, bool is_used = true);

/// With no fallback, the key is required.
Real read_positive(Deck& deck, const std::string& key, std::optional<Real> fallback,
                   const char* help);

}  // namespace meshpack::fluid::detail
