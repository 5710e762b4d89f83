// Chooses among the laws that this build has: those whose MESHPACK_FLUID_* is 1.
#include <meshpack/fluid/built_kernels.hpp>
#include <meshpack/fluid/gas.hpp>

namespace meshpack::fluid::detail {
namespace {

template <bool IsBuilt, class Gas, class Riemann>
ChosenKernels kernels_if([[maybe_unused]] const Deck& deck, [[maybe_unused]] const std::string& law,
                         [[maybe_unused]] const Gas& gas, [[maybe_unused]] const Riemann& riemann) {
  if constexpr (IsBuilt) {
    return kernels_for(gas, riemann);
  } else {
    deck.reject("hydro/riemann", "this build lacks the kernels for that solver in this gas; add " +
                                     law + " to CMake's MESHPACK_FLUID_LAWS");
  }
}

ChosenKernels choose_ideal_gas(const Deck& deck, const Options& options) {
  const std::string& name = options.riemann;
  const Hlle hlle = hlle_as(name);
  if (options.isothermal()) {
    const Isothermal eos{options.isothermal_sound_speed};
    if (!options.magnetized)
      return kernels_if<MESHPACK_FLUID_ISOTHERMAL_HLLE>(deck, "isothermal_hlle",
                                                        IsothermalEuler{eos}, hlle);
    const IsothermalMhd gas{eos};
    if (name == "hlld")
      return kernels_if<MESHPACK_FLUID_ISOTHERMALMHD_HLLD>(deck, "isothermalmhd_hlld", gas, Hlld{});
    return kernels_if<MESHPACK_FLUID_ISOTHERMALMHD_HLLE>(deck, "isothermalmhd_hlle", gas, hlle);
  }
  if (options.magnetized) {
    const Mhd gas{{options.gamma}};
    if (name == "hlld") return kernels_if<MESHPACK_FLUID_MHD_HLLD>(deck, "mhd_hlld", gas, Hlld{});
    if (name == "lhlld")
      return kernels_if<MESHPACK_FLUID_MHD_LHLLD>(deck, "mhd_lhlld", gas, LowDissipation<Hlld>{});
    return kernels_if<MESHPACK_FLUID_MHD_HLLE>(deck, "mhd_hlle", gas, hlle);
  }
  const Euler gas{{options.gamma}};
  if (name == "hllc") return kernels_if<MESHPACK_FLUID_EULER_HLLC>(deck, "euler_hllc", gas, Hllc{});
  if (name == "lhllc")
    return kernels_if<MESHPACK_FLUID_EULER_LHLLC>(deck, "euler_lhllc", gas, LowDissipation<Hllc>{});
  return kernels_if<MESHPACK_FLUID_EULER_HLLE>(deck, "euler_hlle", gas, hlle);
}

}  // namespace

std::shared_ptr<GasState> declare_ideal_gas(Simulation& sim, Magnetism magnetism) {
  return declare_gas(sim, magnetism, false, [&sim](const Options& options) {
    return choose_ideal_gas(sim.deck(), options);
  });
}

}  // namespace meshpack::fluid::detail
