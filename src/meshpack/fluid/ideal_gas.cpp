// Chooses among the laws that this build has: those whose MESHPACK_FLUID_* is 1.
#include <meshpack/fluid/built_kernels.hpp>
#include <meshpack/fluid/gas.hpp>

namespace meshpack::fluid::detail {
namespace {

template <bool IsBuilt, bool IsBuiltCurved, class Gas, class Riemann>
ChosenKernels kernels_if(Simulation& sim, const std::string& law, [[maybe_unused]] const Gas& gas,
                         [[maybe_unused]] const Riemann& riemann) {
  const bool uniform = sim.domain().uniform();
  if constexpr (IsBuilt) {
    if (uniform) return kernels_for(gas, riemann);
  }
  if constexpr (IsBuiltCurved) {
    if (!uniform) return kernels_for<Meshes::curved>(gas, riemann);
  }
  sim.deck().reject("hydro/riemann",
                    "this build lacks the kernels for that solver in this gas; add " + law +
                        (uniform ? "" : "_curved") + " to CMake's MESHPACK_FLUID_LAWS");
}

ChosenKernels choose_ideal_gas(Simulation& sim, const Options& options) {
  const std::string& name = options.riemann;
  const Hlle hlle = hlle_as(name);
  if (options.isothermal()) {
    const Isothermal eos{options.isothermal_sound_speed};
    if (!options.magnetized)
      return kernels_if<MESHPACK_FLUID_ISOTHERMAL_HLLE, MESHPACK_FLUID_ISOTHERMAL_HLLE_CURVED>(
          sim, "isothermal_hlle", IsothermalEuler{eos}, hlle);
    const IsothermalMhd gas{eos};
    if (name == "hlld")
      return kernels_if<MESHPACK_FLUID_ISOTHERMALMHD_HLLD,
                        MESHPACK_FLUID_ISOTHERMALMHD_HLLD_CURVED>(sim, "isothermalmhd_hlld", gas,
                                                                  Hlld{});
    return kernels_if<MESHPACK_FLUID_ISOTHERMALMHD_HLLE, MESHPACK_FLUID_ISOTHERMALMHD_HLLE_CURVED>(
        sim, "isothermalmhd_hlle", gas, hlle);
  }
  if (options.magnetized) {
    const Mhd gas{{options.gamma}};
    if (name == "hlld")
      return kernels_if<MESHPACK_FLUID_MHD_HLLD, MESHPACK_FLUID_MHD_HLLD_CURVED>(sim, "mhd_hlld",
                                                                                 gas, Hlld{});
    if (name == "lhlld")
      return kernels_if<MESHPACK_FLUID_MHD_LHLLD, false>(sim, "mhd_lhlld", gas,
                                                         LowDissipation<Hlld>{});
    return kernels_if<MESHPACK_FLUID_MHD_HLLE, MESHPACK_FLUID_MHD_HLLE_CURVED>(sim, "mhd_hlle", gas,
                                                                               hlle);
  }
  const Euler gas{{options.gamma}};
  if (name == "hllc")
    return kernels_if<MESHPACK_FLUID_EULER_HLLC, MESHPACK_FLUID_EULER_HLLC_CURVED>(
        sim, "euler_hllc", gas, Hllc{});
  if (name == "lhllc")
    return kernels_if<MESHPACK_FLUID_EULER_LHLLC, false>(sim, "euler_lhllc", gas,
                                                         LowDissipation<Hllc>{});
  return kernels_if<MESHPACK_FLUID_EULER_HLLE, MESHPACK_FLUID_EULER_HLLE_CURVED>(sim, "euler_hlle",
                                                                                 gas, hlle);
}

}  // namespace

std::shared_ptr<GasState> declare_ideal_gas(Simulation& sim, Magnetism magnetism) {
  return declare_gas(sim, magnetism, false,
                     [&sim](const Options& options) { return choose_ideal_gas(sim, options); });
}

}  // namespace meshpack::fluid::detail
