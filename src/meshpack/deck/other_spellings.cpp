#include <algorithm>

#include <fmt/core.h>

#include <meshpack/deck/names.hpp>
#include <meshpack/deck/other_spellings.hpp>
#include <meshpack/deck/text.hpp>

namespace meshpack::detail {
namespace {

constexpr std::string_view of_athena = "Athena++'s";
constexpr std::string_view of_athenak = "AthenaK's";
constexpr std::string_view of_athenapk = "AthenaPK's";
constexpr std::string_view of_both_athenas = "Athena++'s and AthenaK's";

/// Spaces separate alternatives, and `N` stands for a block's number.
struct OtherKey {
  std::string_view codes;
  std::string_view blocks;
  std::string_view keys;  // `*` for any
  std::string_view ours;  // with a final `/` if the key keeps its name
  std::string_view note{};
  std::string_view gate{};
};

constexpr std::string_view gas_blocks = "hydro mhd";
constexpr std::string_view source_blocks = "hydro mhd hydro_srcterms mhd_srcterms";
constexpr std::string_view region_keys = "level x1min x1max x2min x2max x3min x3max";
constexpr std::string_view region_note = "with parthenon/mesh/refinement = static or adaptive";
constexpr std::string_view viscous_note = "with diffusion/viscosity = isotropic";
constexpr std::string_view thermal_note = "with diffusion/conduction = isotropic";
constexpr std::string_view ohmic_note = "with diffusion/resistivity = ohmic";
constexpr std::string_view power_note = "which fixes the acceleration, not the power";
constexpr std::string_view band_note =
    "the peak of a spectrum of fixed shape, not an end of a band";

// clang-format off
constexpr OtherKey other_keys[] = {
    {of_athenak, "job", "basename", "parthenon/job/problem_id"},
    {of_athenak, "problem", "pgen_name", "job/problem_id"},
    {of_both_athenas, "time", "cfl_number", "parthenon/time/cfl"},
    {of_athenak, "time", "ndiag", "parthenon/time/ncycle_out"},
    {of_athenapk, "hydro", "max_dt", "parthenon/time/dt_ceil"},
    {of_both_athenas, "outputN", "variable", "parthenon/outputN/variables",
     "a list of names, such as prim and cons"},
    {of_both_athenas, "outputN", "dcycle", "parthenon/outputN/dn"},

    {of_athenak, "mesh_refinement", "refinement", "parthenon/mesh/"},
    {of_athenak, "mesh_refinement", "num_levels", "parthenon/mesh/numlevel"},
    {of_athenak, "mesh_refinement", "refinement_interval", "parthenon/mesh/derefine_count",
     "which delays only coarsening"},
    {of_athenak, "refined_regionN", region_keys, "parthenon/static_refinementN/", region_note,
     "mesh/refinement"},
    {of_athena, "refinementN", region_keys, "parthenon/static_refinementN/", region_note,
     "mesh/refinement"},
    {of_athenak, "amr_criterionN", "method", "parthenon/refinementN/",
     "for a threshold of density, take refinement/type = maxdensity", "mesh/refinement"},
    {of_athenak, "amr_criterionN", "variable", "parthenon/refinementN/field", "", "mesh/refinement"},
    {of_athenak, "amr_criterionN", "value_max", "parthenon/refinementN/refine_tol",
     "the indicators are scaled differently", "mesh/refinement"},

    {of_athena, "time", "xorder", "hydro/reconstruction", "1 is dc, 2 is plm and 3 is ppm"},
    {of_athenak, gas_blocks, "reconstruct", "hydro/reconstruction", "for ppm4 and ppmx, take ppm"},
    {of_athenak, gas_blocks, "rsolver", "hydro/riemann"},
    {of_athenak, gas_blocks, "fofc", "hydro/first_order_flux_correct"},
    {of_athenak, "mhd", "eos", "hydro/", "ideal is adiabatic"},
    {of_athenak, "mhd", "iso_sound_speed", "hydro/", "with hydro/eos = isothermal", "hydro/eos"},
    {of_athenak, "mhd", "tfloor", "hydro/", "in K, not in the code's units"},
    {of_athenak, "mhd", "*", "hydro/"},
    {of_both_athenas, gas_blocks, "sfloor", ""},
    {of_athenak, source_blocks, "const_accel const_accel_val const_accel_dir", "hydro/grav_acc1",
     "or grav_acc2 or grav_acc3: the acceleration along that axis"},
    {of_athena, "problem", "gm", "gravity/GM"},
    {of_both_athenas, "problem", "four_pi_g", "gravity/four_pi_G"},
    {of_both_athenas, "gravity", "threshold", "gravity/tolerance", "it is relative to the source"},
    {of_both_athenas, "units", "length_cgs", "units/code_length_cgs"},
    {of_both_athenas, "units", "mass_cgs", "units/code_mass_cgs"},
    {of_both_athenas, "units", "time_cgs", "units/code_time_cgs"},
    {of_athenak, "units", "mu", "hydro/He_mass_fraction",
     "which is Y in 1/mu = 2 (1 - Y) + 3 Y / 4"},
    {of_athenak, source_blocks, "ism_cooling", "cooling/enable_cooling",
     "no curve is built in: take tabular, and give a table"},

    {of_athena, "problem", "nu_iso", "diffusion/mom_diff_coeff_code", viscous_note,
     "diffusion/viscosity"},
    {of_athenak, gas_blocks, "nu_iso viscosity", "diffusion/mom_diff_coeff_code", viscous_note,
     "diffusion/viscosity"},
    {of_athena, "problem", "kappa_iso", "diffusion/thermal_diff_coeff_code", thermal_note,
     "diffusion/conduction"},
    {of_athena, "problem", "kappa_aniso", "diffusion/thermal_diff_coeff_code",
     "with diffusion/conduction = anisotropic", "diffusion/conduction"},
    {of_athenak, gas_blocks, "alpha_iso", "diffusion/thermal_diff_coeff_code", thermal_note,
     "diffusion/conduction"},
    {of_athenak, gas_blocks, "conductivity", "diffusion/thermal_diff_coeff_code",
     "the conductivity over the density, with diffusion/conduction = isotropic",
     "diffusion/conduction"},
    {of_athena, "problem", "eta_ohm", "diffusion/ohm_diff_coeff_code", ohmic_note,
     "diffusion/resistivity"},
    {of_athenak, "mhd", "eta_ohm ohmic_resistivity", "diffusion/ohm_diff_coeff_code", ohmic_note,
     "diffusion/resistivity"},
    {of_athena, "time", "sts_integrator", "diffusion/integrator", "rkl2, or unsplit"},
    {of_athena, "time", "sts_max_dt_ratio", "diffusion/rkl2_max_dt_ratio"},

    {of_both_athenas, "turbulence turb_driving", "tcorr", "problem/turbulence/corr_time"},
    {of_both_athenas, "turbulence turb_driving", "dedt", "problem/turbulence/accel_rms", power_note},
    {of_both_athenas, "turbulence turb_driving", "nlow nhigh", "problem/turbulence/kpeak", band_note},
    {of_athena, "turbulence", "f_shear", "problem/turbulence/sol_weight"},
    {of_athena, "turbulence", "rseed", "problem/turbulence/"},
    {of_athenapk, "tracers", "initial_num_tracers_per_cell", "tracers/count",
     "in all, not in each cell"},

    {of_both_athenas, "problem", "xshock", "problem/ID/x_discont"},
    {of_both_athenas, "problem", "dl", "problem/ID/rho_l"},
    {of_both_athenas, "problem", "dr", "problem/ID/rho_r"},
    {of_both_athenas, "problem", "pl", "problem/ID/pres_l"},
    {of_both_athenas, "problem", "pr", "problem/ID/pres_r"},
    {of_both_athenas, "problem", "ul", "problem/ID/u_l"},
    {of_both_athenas, "problem", "ur", "problem/ID/u_r"},
    {of_both_athenas, "problem", "bxl bxr", "problem/ID/bx"},
    {of_both_athenas, "problem", "byl", "problem/ID/by_l"},
    {of_both_athenas, "problem", "byr", "problem/ID/by_r"},
    {of_both_athenas, "problem", "bzl", "problem/ID/bz_l"},
    {of_both_athenas, "problem", "bzr", "problem/ID/bz_r"},
    {of_athena, "problem", "pamb", "problem/blast/pressure_ambient"},
    {of_athena, "problem", "damb", "problem/blast/density_ambient"},
    {of_athena, "problem", "radius", "problem/blast/radius_outer"},
    {of_athena, "problem", "ramp", "problem/blast/radius_inner", "which is radius - ramp"},
    {of_athenak, "problem", "outer_radius", "problem/blast/radius_outer"},
    {of_athenak, "problem", "inner_radius", "problem/blast/radius_inner"},
    {of_both_athenas, "problem", "prat", "problem/blast/pressure_ratio"},
    {of_both_athenas, "problem", "drat", "problem/blast/density_ratio"},
    {of_both_athenas, "problem", "*", "problem/ID/"}};
// clang-format on

struct OtherChoice {
  std::string_view keys;  // in any block
  std::string_view words;
  std::string_view ours;  // whichever of these is on offer
  bool is_the_same;
};

constexpr OtherChoice other_choices[] = {
    {"eos", "ideal", "adiabatic", true},
    {"ix1_bc ox1_bc ix2_bc ox2_bc ix3_bc ox3_bc", "reflect", "reflecting", true},
    {"reconstruction", "1", "dc", true},
    {"reconstruction", "2 2c 2m", "plm", false},
    {"reconstruction", "3 3c ppm4 ppmx limo3", "ppm", false},
    {"reconstruction", "weno3 wenomz teno", "wenoz", false},
    {"riemann", "roe", "hlld hllc", false},
    {"integrator", "rk12 rk45", "townsend", false},
    {"integrator", "rkl1", "rkl2", false},
    {"integrator", "none", "unsplit", false},
    {"file_type", "ath5 bin tab vtk", "hdf5", false},
    {"method", "slope", "derivative_order_1", false},
    {"method", "second_deriv", "derivative_order_2", false},
    {"problem_id", "shock_tube", "sod brio_wu", false},
    {"problem_id", "linear_wave", "linear_wave_mhd", false},
    {"problem_id", "implode", "lw_implode", true},
    {"problem_id", "rt", "rayleigh_taylor", false}};

bool is_among(std::string_view word, std::string_view words) {
  return word.find(' ') == std::string_view::npos &&
         fmt::format(" {} ", words).find(fmt::format(" {} ", word)) != std::string::npos;
}

}  // namespace

bool Counterpart::is(std::string_view identity) const {
  if (key.empty()) return false;
  if (!key.starts_with("problem/ID/")) return key_identity(key) == identity;
  return identity.starts_with("problem/") && std::ranges::count(identity, '/') == 2 &&
         identity.ends_with(key.substr(key.rfind('/')));
}

std::string Counterpart::describe(std::string_view name) const {
  const std::string remark = note.empty() ? "" : fmt::format(" ({})", note);
  if (key.empty()) return fmt::format("{}, and has no counterpart here{}", codes, remark);
  return fmt::format("{} spelling of {}{}", codes, name, remark);
}

std::vector<Counterpart> counterparts_of(std::string_view identity) {
  const std::size_t slash = identity.rfind('/');
  const std::string_view key = identity.substr(slash + 1);
  std::string block(identity.substr(0, slash));
  const std::string number = block.substr(block.find_last_not_of("0123456789") + 1);
  if (!number.empty()) block.replace(block.size() - number.size(), number.size(), "N");

  std::vector<Counterpart> found;
  for (const OtherKey& other : other_keys) {
    if (!is_among(block, other.blocks) || (other.keys != "*" && !is_among(key, other.keys)))
      continue;
    std::string ours(other.ours);
    if (const std::size_t mark = ours.find("N/"); mark != std::string::npos)
      ours.replace(mark, 1, number);
    if (ours.ends_with('/')) ours += key;
    found.push_back({other.codes, std::move(ours), other.note, other.gate});
  }
  return found;
}

std::string advice_on_choice(std::string_view identity, std::string_view word,
                             const std::vector<std::string>& choices) {
  for (const OtherChoice& other : other_choices) {
    if (!is_among(identity.substr(identity.rfind('/') + 1), other.keys) ||
        !is_among(lower_case(word), other.words))
      continue;
    for (const std::string& choice : choices) {
      if (!is_among(choice, other.ours)) continue;
      return other.is_the_same ? fmt::format("; {} is called {} here", word, choice)
                               : fmt::format("; the nearest to {} is {}", word, choice);
    }
  }
  return "";
}

}  // namespace meshpack::detail
