#include <cmath>
#include <cstdio>
#include <numbers>

#include <fmt/core.h>

#include <meshpack/fluid/options.hpp>

namespace meshpack::fluid::detail {
namespace {

constexpr const char* helium_key = "hydro/He_mass_fraction";
constexpr std::pair<const char*, double Units::*> unit_keys[] = {
    {"units/code_length_cgs", &Units::length},
    {"units/code_mass_cgs", &Units::mass},
    {"units/code_time_cgs", &Units::time}};

Real read_not_negative(Deck& deck, const std::string& key, Real fallback, const char* help) {
  const Real value = deck.get_or(key, fallback, help);
  deck.require(key, value >= 0, "cannot be negative");
  return value;
}

bool read_magnetized(Simulation& sim, Magnetism magnetism) {
  std::vector<std::string> names{"euler", "mhd", "glmmhd"};
  if (magnetism == Magnetism::never) names.resize(1);
  if (magnetism == Magnetism::always) names.erase(names.begin());
  const std::string name = sim.deck().choose_name("hydro/fluid", names, names[0], "the equations");
  if (name == "glmmhd" && sim.communicator().rank() == 0)
    std::puts("fluid = glmmhd: running constrained transport, which needs no divergence cleaning");
  return name != "euler";
}

void read_eos(Deck& deck, Options& options) {
  if (options.has_own_eos) return;
  const char* const help = "the adiabatic index";
  if (deck.choose_name("hydro/eos", {"adiabatic", "isothermal"}, "adiabatic",
                       "the equation of state") == "isothermal") {
    options.isothermal_sound_speed =
        read_positive(deck, "hydro/iso_sound_speed", {}, "that of an isothermal gas");
    if (deck.has("hydro/gamma")) deck.get<Real>("hydro/gamma", help);
    options.gamma = 1;
    return;
  }
  options.gamma = deck.get<Real>("hydro/gamma", help);
  deck.require("hydro/gamma", options.gamma > 1, "must be above 1");
}

std::string read_riemann(Deck& deck, const Options& options) {
  const std::string best = options.magnetized ? "hlld" : "hllc";
  std::string name = deck.choose_name("hydro/riemann", {"hlle", best, "l" + best, "llf", "none"},
                                      best, "the Riemann solver");
  deck.require("hydro/riemann",
               name != "l" + best || !(options.isothermal() || options.has_own_eos),
               "needs an adiabatic ideal gas; take hlle, which has no carbuncle either");
  return name;
}

Units read_units(Deck& deck) {
  Units units{};
  for (const auto& [key, member] : unit_keys) {
    units.*member = deck.get_or(key, -1.0, "a unit of the code; temperatures need all three");
    deck.require(key, units.*member > 0 || !deck.has(key), "must be positive");
  }
  const double helium = units.helium_fraction =
      deck.get_or(helium_key, -1.0, "the rest is hydrogen; temperatures need it");
  deck.require(helium_key, (helium >= 0 && helium <= 1) || !deck.has(helium_key),
               "must be from 0 to 1");
  return units;
}

/// Only an adiabatic ideal gas has a temperature that follows from its energy.
const Units& units_of_heat(const Deck& deck, const Options& options, const std::string& key) {
  deck.require(key, !options.isothermal(), "cannot be used with hydro/eos = isothermal");
  deck.require(key, !options.has_own_eos, "cannot be used with this program's equation of state");
  return options.units(deck, key);
}

Floors read_floors(Deck& deck, const Options& options) {
  Floors floors{deck.get_or<Real>("hydro/dfloor", -1, "the least density; negative for none"),
                deck.get_or<Real>("hydro/pfloor", -1, "the least pressure; negative for none")};
  const double kelvins =
      deck.get_or("hydro/Tfloor", -1.0, "the least temperature in K; negative for none");
  if (kelvins > 0)
    floors.pressure_per_density =
        kelvins / units_of_heat(deck, options, "hydro/Tfloor").temperature();
  return floors;
}

GravityOptions read_gravity(Deck& deck) {
  GravityOptions gravity;
  for (int axis = 0; axis < 3; ++axis) {
    gravity.uniform[axis] =
        deck.get_or<Real>(fmt::format("hydro/grav_acc{}", axis + 1), 0, "a uniform acceleration");
  }
  gravity.point_mass = read_not_negative(deck, "gravity/GM", 0, "of a point mass at the origin");
  gravity.softening =
      read_not_negative(deck, "gravity/softening", 0, "the length in its Plummer potential");
  return gravity;
}

std::optional<SelfGravityOptions> read_self_gravity(Deck& deck, const Units& units) {
  const std::string process = "gravity/self_gravity";
  const bool is_on = deck.get_or(process, false, "whether the gas attracts itself");
  if (!deck.has(process)) return {};
  const std::string constant_key = "gravity/four_pi_G";
  const bool has_units = units.length > 0 && units.mass > 0 && units.time > 0;
  SelfGravityOptions self{};
  if (deck.has(constant_key) || (is_on && !has_units)) {
    self.four_pi_g = read_positive(deck, constant_key, {}, "the block units can give it instead");
  } else {
    constexpr double newton = 6.6743e-8;  // in cgs
    self.four_pi_g = static_cast<Real>(4 * std::numbers::pi * newton * units.density() *
                                       units.time * units.time);
  }
  const std::string tolerance_key = "gravity/tolerance";
  const Real tolerance = deck.get_or<Real>(
      tolerance_key, -1, "the residual's norm over the source's; negative for truncation error");
  deck.require(tolerance_key, tolerance != 0, "cannot be zero");
  if (tolerance > 0) self.tolerance = tolerance;
  const std::string order_key = "gravity/multipole_order";
  self.degree = deck.get_or(order_key, 12, "the highest l at the ends of an isolated mesh");
  deck.require(order_key, self.degree >= 0 && self.degree <= 32, "must be from 0 to 32");
  return is_on ? std::optional(self) : std::nullopt;
}

/// The keys of a process that the deck switches off are checked too, and so raise no warning. If it
/// has forgotten the switch, they do.
Real read_coefficient(Deck& deck, const std::string& process, const std::string& key, bool is_on,
                      const char* help) {
  if (!is_on && !(deck.has(process) && deck.has(key))) return 0;
  const auto value = deck.get<Real>(key, help);
  deck.require(key, value >= 0, "cannot be negative");
  return is_on ? value : 0;
}

Real read_fixed_process(Deck& deck, const std::string& process, const char* kind,
                        const std::string& key, const char* help) {
  const bool is_on = deck.choose_name(process, {"none", kind}, "none", "its kind") != "none";
  deck.choose_name(process + "_coeff", {"fixed"}, "fixed", "how its coefficient varies");
  return read_coefficient(deck, process, key, is_on, help);
}

void read_conduction(Deck& deck, const Options& options, Diffusivities& of) {
  const std::string process = "diffusion/conduction";
  const std::string kind = deck.choose_name(process, {"none", "isotropic", "anisotropic"}, "none",
                                            "its kind; the last is along the magnetic field");
  const bool is_on = kind != "none";
  of.along_field = kind == "anisotropic";
  deck.require(process, !is_on || !options.isothermal(),
               "cannot be used with hydro/eos = isothermal");
  deck.require(process, !of.along_field || options.magnetized, "needs a magnetic field");
  of.spitzer = deck.choose_name(process + "_coeff", {"fixed", "spitzer"}, "fixed",
                                "how its coefficient varies") == "spitzer" &&
               is_on;
  const std::string spitzer_key = "diffusion/spitzer_cond_in_erg_by_s_K_cm";
  const double spitzer = deck.get_or(spitzer_key, 4.6e-7, "Spitzer's conductivity over T^2.5");
  deck.require(spitzer_key, spitzer >= 0, "cannot be negative");
  of.saturation =
      5 * read_positive(deck, "diffusion/conduction_sat_phi", 0.3,
                        "Spitzer's flux saturates at 5 times this, times rho (p/rho)^1.5");
  of.thermal = read_coefficient(deck, process, "diffusion/thermal_diff_coeff_code",
                                is_on && !of.spitzer, "the fixed thermal diffusivity");
  if (!of.spitzer) return;
  const Units& units = units_of_heat(deck, options, process + "_coeff");
  of.thermal = spitzer * std::pow(units.temperature(), 3.5) /
               (units.pressure() * units.velocity() * units.length);
}

DiffusionOptions read_diffusion(Deck& deck, const Options& options) {
  DiffusionOptions diffusion;
  Diffusivities& of = diffusion.of;
  of.viscous = read_fixed_process(deck, "diffusion/viscosity", "isotropic",
                                  "diffusion/mom_diff_coeff_code", "the kinematic viscosity");
  read_conduction(deck, options, of);
  of.ohmic = read_fixed_process(deck, "diffusion/resistivity", "ohmic",
                                "diffusion/ohm_diff_coeff_code", "the magnetic diffusivity");
  deck.require("diffusion/resistivity", of.ohmic == 0 || options.magnetized,
               "needs a magnetic field");

  diffusion.super_steps = deck.choose_name("diffusion/integrator", {"unsplit", "rkl2"}, "unsplit",
                                           "in each stage, or in super-steps of its own") == "rkl2";
  constexpr Real most = 100'000;
  const std::string ratio_key = "diffusion/rkl2_max_dt_ratio";
  const Real ratio =
      deck.get_or(ratio_key, diffusion.most_ratio,
                  "the most unsplit steps that a step may span; negative for 100000");
  deck.require(ratio_key, ratio != 0 && ratio <= most, "cannot be zero, or above 100000");
  diffusion.most_ratio = ratio < 0 ? most : ratio;
  const std::string cfl_key = "diffusion/cfl";
  diffusion.cfl = deck.get_or(cfl_key, diffusion.cfl,
                              "an unsplit step over the longest stable one; by default time/cfl");
  deck.require(cfl_key, (diffusion.cfl > 0 && diffusion.cfl <= 1) || !deck.has(cfl_key),
               "must be above 0, and at most 1");
  return diffusion;
}

std::optional<CoolingOptions> read_cooling(Deck& deck, const Options& options) {
  const std::string process = "cooling/enable_cooling";
  const bool is_on =
      deck.choose_name(process, {"none", "tabular"}, "none", "optically thin cooling") != "none";
  const char* const method = "Townsend's, which is exact";
  if (is_on) {
    deck.choose_name("cooling/integrator", {"townsend"}, "townsend", method);
  } else {
    deck.get_or("cooling/integrator", "townsend", method);
  }
  CoolingOptions cooling{
      .lambda_unit =
          deck.get_or("cooling/lambda_units_cgs", 1.0, "the table's unit, in erg cm^3/s"),
      .cfl = deck.get_or<Real>("cooling/cfl", 0.1,
                               "the longest step, in cooling times; not positive for no limit")};
  deck.require("cooling/lambda_units_cgs", cooling.lambda_unit > 0, "must be positive");
  if (is_on || (deck.has(process) && deck.has("cooling/table_filename")))
    cooling.table =
        deck.get_path("cooling/table_filename", "rows of log10 T in K and log10 Lambda");
  if (!is_on) return {};
  units_of_heat(deck, options, process);
  return cooling;
}

void check_mesh(Simulation& sim, const Options& options) {
  const Deck& deck = sim.deck();
  const Coordinates coordinates = sim.domain().coordinates;
  for (int axis = 1; axis < 3; ++axis) {
    const bool is_angle = coordinates == Coordinates::spherical_polar ||
                          (coordinates == Coordinates::cylindrical && axis == 1);
    deck.require(fmt::format("hydro/grav_acc{}", axis + 1),
                 !is_angle || options.gravity.uniform[axis] == 0, "cannot act along an angle");
  }
  require_uniform(sim, "hydro/riemann", options.riemann.starts_with("lhll"));
  require_uniform(sim, "hydro/reconstruction",
                  options.scheme.reconstruction == Reconstruction::wenoz);
  if (options.has_own_eos && !sim.domain().uniform())
    throw InputError(
        "an equation of state of your own cannot yet run on a curved or stretched mesh");
}

}  // namespace

void require_uniform(Simulation& sim, const std::string& key, bool is_used) {
  sim.deck().require(key, !is_used || sim.domain().uniform(),
                     "cannot yet be used on a curved or stretched mesh");
}

Real read_positive(Deck& deck, const std::string& key, std::optional<Real> fallback,
                   const char* help) {
  const Real value = fallback ? deck.get_or(key, *fallback, help) : deck.get<Real>(key, help);
  deck.require(key, value > 0, "must be positive");
  return value;
}

bool Options::has_units() const {
  return given_units.length > 0 && given_units.mass > 0 && given_units.time > 0 &&
         given_units.helium_fraction >= 0;
}

const Units& Options::units(const Deck& deck, const std::string& purpose) const {
  const std::string cause = "must be set for " + purpose;
  for (const auto& [key, member] : unit_keys) deck.require(key, given_units.*member > 0, cause);
  deck.require(helium_key, given_units.helium_fraction >= 0, cause);
  return given_units;
}

Options read_options(Simulation& sim, Magnetism magnetism, bool has_own_eos) {
  Deck& deck = sim.deck();
  Options options{.magnetized = read_magnetized(sim, magnetism), .has_own_eos = has_own_eos};
  read_eos(deck, options);
  options.scalars = deck.get_or("hydro/nscalars", 0, "how many passive scalars the gas carries");
  deck.require("hydro/nscalars", options.scalars >= 0 && options.scalars <= 1000,
               "must be from 0 to 1000");
  options.riemann = read_riemann(deck, options);
  options.scheme = sim.read_scheme("hydro");
  options.given_units = read_units(deck);
  options.floors = read_floors(deck, options);
  options.gravity = read_gravity(deck);
  options.self_gravity = read_self_gravity(deck, options.given_units);
  options.diffusion = read_diffusion(deck, options);
  options.cooling = read_cooling(deck, options);
  check_mesh(sim, options);
  return options;
}

}  // namespace meshpack::fluid::detail
