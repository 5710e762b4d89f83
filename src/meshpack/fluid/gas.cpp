#include <algorithm>

#include <fmt/core.h>

#include <meshpack/fluid/gas.hpp>

namespace meshpack::fluid::detail {
namespace {

Field declare_cons(Simulation& sim, const Options& options) {
  FieldProperties cons{.component_names = {"density", "momentum_density_1", "momentum_density_2",
                                           "momentum_density_3"},
                       .vectors = {1},
                       .conserved = true,
                       .scalars = options.scalars};
  std::vector<std::string>& names = cons.component_names;
  if (!options.isothermal()) names.emplace_back("total_energy_density");
  if (options.magnetized) {
    cons.vectors.push_back(static_cast<int>(names.size()));
    for (int axis = 1; axis <= 3; ++axis) names.push_back(fmt::format("magnetic_field_{}", axis));
  }
  cons.components = static_cast<int>(names.size());
  return sim.add_field("cons", cons);
}

struct NoField {
  MESHPACK_INLINE Vec<3> operator()(const Vec<3>&) const { return {}; }
};

void set_initial_faces(const GasState& gas) {
  Simulation& sim = gas.sim;
  if (gas.set_curl) {
    gas.set_curl();
  } else {
    set_to_curl(sim.stream(), sim.ghosts(), *gas.faces, NoField{});
  }
  if (!gas.add_to_faces) return;
  gas.add_to_faces();
  sim.ghosts().synchronize(sim.stream(), sim.pack(*gas.faces));  // levels may disagree
  const Real divergence = relative_divergence(sim.stream(), sim.pack(*gas.faces));
  if (divergence <= (MESHPACK_SINGLE_PRECISION ? 1e-3 : 1e-8)) return;
  throw InputError(fmt::format(
      "the initial magnetic field has a divergence, of up to {:.3g} times its strength over a "
      "cell's width; give it by initialize_vector_potential",
      divergence));
}

void set_initial_state(const GasState& gas) {
  if (gas.sim.restarted()) return;
  if (gas.faces && (gas.set_curl || gas.add_to_faces)) set_initial_faces(gas);
  if (gas.set_cells) gas.set_cells();
  for (const auto& set : gas.set_scalars) set();
}

}  // namespace

void check_scalar(const GasState& gas, int number) {
  if (number < 0) throw Error(fmt::format("there is no scalar {}", number));
  gas.sim.deck().require("hydro/nscalars", number < gas.options.scalars,
                         fmt::format("this problem needs at least {}", number + 1));
}

void add_massive_particles(GasState& gas, const MassiveParticles& particles) {
  gas.sim.deck().require("gravity/self_gravity", gas.options.self_gravity.has_value(),
                         "must be true for particles with mass");
  if (!gas.sim.domain().uniform())
    throw InputError("particles with mass need a uniform Cartesian mesh");
  if (std::ranges::count(gas.massive_particles, particles.species, &MassiveParticles::species) > 0)
    throw Error(fmt::format("the particles '{}' have mass already", particles.species.name()));
  gas.massive_particles.push_back(particles);
}

std::shared_ptr<GasState> declare_gas(Simulation& sim, Magnetism magnetism, bool has_own_eos,
                                      const std::function<ChosenKernels(const Options&)>& choose) {
  const Options options = read_options(sim, magnetism, has_own_eos);
  sim.accept_any_mesh();
  auto gas = std::make_shared<GasState>(
      GasState{sim, options, choose(options), declare_cons(sim, options), std::nullopt});
  if (options.magnetized)
    gas->faces = sim.add_field("face_field", {.centering = Centering::face, .vectors = {0}});
  add_walls(*gas);
  add_outputs(*gas);
  add_refinement(*gas);
  sim.initialize([gas] { set_initial_state(*gas); });
  sim.after_set_up([gas] {
    add_gravity(*gas);
    add_cooling(*gas);
    add_diffusion(*gas);
    gas->kernels.evolve(*gas);
    start_from_file_if_asked(*gas);
  });
  return gas;
}

}  // namespace meshpack::fluid::detail
