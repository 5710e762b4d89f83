// One right-hand side serves the law's stages and RKL2's.
#include <algorithm>

#include <meshpack/fluid/gas_state.hpp>

namespace meshpack::fluid::detail {

struct SetOhmicField {
  Pack faces;
  Pack edges;
  Real diffusivity;

  MESHPACK_INLINE void operator()(const Cell& cell, int along) const {
    edges(cell, along) = diffusivity * curl(faces, cell, along);
  }
};

struct Induction {
  Pack edges;

  MESHPACK_INLINE Real operator()(const Cell& cell, int axis) const {
    return -curl(edges, cell, axis);
  }
};

namespace {

void store_diffusive_rates(const GasState& gas, const std::optional<Field>& ohmic_field,
                           const Stream& stream, const Evaluation& now) {
  const Diffusivities& of = gas.options.diffusion.of;
  const TiedWalls walls(gas.sim.domain());
  const NeighborhoodPack in = now.neighborhood(stream, gas.cons, Reach::all);
  const Pack edges = ohmic_field ? gas.sim.fields().pack(stream, *ohmic_field) : in.pack();
  if (ohmic_field) {
    for_each_element(stream, "meshpack: Ohmic field", edges,
                     SetOhmicField{now.pack(stream, *gas.faces), edges, of.ohmic});
    walls.ground(stream, edges);
    now.ghosts().synchronize(stream, edges);
    now.rate(stream, *gas.faces).store_all(stream, "meshpack: Ohmic induction", Induction{edges});
  }
  gas.kernels.medium->diffuse(stream, now.ghosts(),
                              {of, walls, in, edges, now.rate(stream, gas.cons)});
}

/// With the greatest diffusivity on the finest level, since neighbours share theirs.
Real diffusive_time_scale(const GasState& gas) {
  Simulation& sim = gas.sim;
  const DiffusionOptions& options = gas.options.diffusion;
  const Diffusivities& of = options.of;
  Real greatest = max(4 * of.viscous / 3, of.ohmic);
  if (of.thermal > 0)
    greatest = max(greatest,
                   gas.kernels.medium->thermal_diffusivity(sim.stream(), sim.pack(gas.cons), of));
  const Mesh& mesh = sim.fields().mesh();
  const Vec<3> spacing = mesh.spacing(mesh.finest_level());
  Real rate = 0;
  for (const Axis axis : mesh.block_shape().active_axes())
    rate += 2 * greatest / (spacing[axis] * spacing[axis]);
  // The driver scales the time scale of a term by its own number, but not that of a super-step.
  const Real drivers = sim.deck().get_or("parthenon/time/cfl", SolverOptions().cfl);
  return (options.cfl > 0 ? options.cfl : drivers) / (options.super_steps ? 1 : drivers) / rate;
}

}  // namespace

void add_diffusion(GasState& gas) {
  Simulation& sim = gas.sim;
  const DiffusionOptions& options = gas.options.diffusion;
  if (!options.of.any()) return;
  Equations equations{.fields = {gas.cons}};
  std::optional<Field> ohmic_field;
  if (options.of.ohmic > 0) {
    equations.fields.push_back(*gas.faces);
    ohmic_field = gas.faces->scratch("Ohmic field", Centering::edge);
    sim.initialize([&sim, field = *ohmic_field] {
      if (std::ranges::count(sim.fields().all(), field) == 0) sim.fields().add(sim.stream(), field);
    });
  }
  equations.right_hand_side = [&gas, ohmic_field](const Stream& stream, const Evaluation& now) {
    store_diffusive_rates(gas, ohmic_field, stream, now);
  };
  equations.time_scale = [&gas](const Stream&, Fields&) { return diffusive_time_scale(gas); };
  if (options.super_steps) {
    sim.super_step(equations, options.most_ratio);
  } else {
    gas.coupling.terms.push_back(equations);
  }
}

}  // namespace meshpack::fluid::detail
