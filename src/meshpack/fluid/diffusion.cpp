// One right-hand side serves the law's stages and RKL2's.
#include <meshpack/fluid/current.hpp>
#include <meshpack/fluid/gas_state.hpp>
#include <meshpack/fluid/strain.hpp>

namespace meshpack::fluid::detail {

struct SetOhmicField {
  Pack faces;
  Pack edges;
  Real diffusivity;

  MESHPACK_INLINE void operator()(const Cell& cell, int along) const {
    edges(cell, along) = diffusivity * curl(faces, cell, along);
  }
};

struct SetCurvedOhmicField {
  Pack faces;
  Pack scales;
  Pack edges;
  Real diffusivity;

  MESHPACK_INLINE void operator()(const Cell& cell, int along) const {
    edges(cell, along) = diffusivity * current_on_edge(faces, scales, cell, along);
  }
};

/// How fast a cell of a curved or stretched mesh follows its neighbours, for a diffusivity of 1. A
/// vector also fades where the unit vectors turn.
struct ExchangeRate {
  Pack scales;
  bool of_vector;

  MESHPACK_INLINE Real operator()(const Cell& cell) const {
    const BlockGeometry& block = scales.geometry(cell);
    Real rate = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (!scales.shape().active(axis)) continue;
      const Index3 step = 1 * static_cast<Axis>(axis);
      const auto conductance = [&](const Index3& above) {
        return block.face_area(axis, above) /
               (block.centroid(above) - block.centroid(above - step))[axis];
      };
      rate += (conductance(cell.index) + conductance(cell.index + step)) /
              (scales_of(scales, cell)[axis] * block.cell_volume(cell.index));
      if (of_vector) rate += flare(scales, cell, axis) * flare(scales, cell, axis) / 2;
    }
    return rate;
  }
};

struct Induction {
  Pack edges;

  MESHPACK_INLINE Real operator()(const Cell& cell, int axis) const {
    return -curl(edges, cell, axis);
  }
};

namespace {

class Diffusion {
 public:
  explicit Diffusion(const GasState& gas) : gas_(gas), of_(gas.options.diffusion.of) {
    Simulation& sim = gas.sim;
    if (of_.ohmic > 0)
      ohmic_field_ = add_scratch(sim, gas.faces->scratch("Ohmic field", Centering::edge));
    if (sim.domain().uniform()) return;
    at_centroids_.emplace(sim, "scale factors at centroids", ScaleFactors::At::centroids);
    if (ohmic_field_)
      at_centers_.emplace(sim, "scale factors at centres", ScaleFactors::At::centers);
  }

  void store_rates(const Stream& stream, const Evaluation& now) {
    const TiedWalls walls(gas_.sim.domain());
    const NeighborhoodPack in = now.neighborhood(stream, gas_.cons, Reach::all);
    const Pack edges = ohmic_field_ ? gas_.sim.fields().pack(stream, *ohmic_field_) : in.pack();
    if (ohmic_field_) {
      set_ohmic_field(stream, now.pack(stream, *gas_.faces), edges);
      walls.ground(stream, edges);
      now.ghosts().synchronize(stream, edges);
      now.rate(stream, *gas_.faces)
          .store_all(stream, "meshpack: Ohmic induction", Induction{edges});
    }
    const Pack scales = at_centroids_ ? at_centroids_->pack(stream) : in.pack();
    gas_.kernels.diffuse(stream, now.ghosts(),
                         {of_, walls, in, edges, scales, now.rate(stream, gas_.cons)});
  }

  /// With the greatest diffusivity in the smallest cell, since neighbours share theirs.
  Real time_scale() {
    Simulation& sim = gas_.sim;
    const DiffusionOptions& options = gas_.options.diffusion;
    Real greatest = max(4 * of_.viscous / 3, of_.ohmic);
    if (of_.thermal > 0)
      greatest = max(greatest, gas_.kernels.medium->thermal_diffusivity(sim.stream(),
                                                                        sim.pack(gas_.cons), of_));
    // The driver scales the time scale of a term by its own number, but not that of a super-step.
    const Real drivers = sim.deck().get_or("parthenon/time/cfl", SolverOptions().cfl);
    return (options.cfl > 0 ? options.cfl : drivers) / (options.super_steps ? 1 : drivers) /
           fastest_rate(greatest);
  }

 private:
  void set_ohmic_field(const Stream& stream, const Pack& faces, const Pack& edges) {
    const std::string label = "meshpack: Ohmic field";
    if (!at_centers_)
      return for_each_element(stream, label, edges, SetOhmicField{faces, edges, of_.ohmic});
    for_each_element(stream, label, edges,
                     SetCurvedOhmicField{faces, at_centers_->pack(stream), edges, of_.ohmic});
  }

  Real fastest_rate(Real diffusivity) {
    const Mesh& mesh = gas_.sim.fields().mesh();
    if (!at_centroids_) {
      const Vec<3> spacing = mesh.spacing(mesh.finest_level());
      Real rate = 0;
      for (const Axis axis : mesh.block_shape().active_axes())
        rate += 2 * diffusivity / (spacing[axis] * spacing[axis]);
      return rate;
    }
    if (measured_mesh_ != mesh) {
      const Stream& stream = gas_.sim.stream();
      const Pack scales = at_centroids_->pack(stream);
      exchange_rate_ = max_over_cells(stream, "meshpack: diffusive step", scales,
                                      ExchangeRate{scales, of_.viscous > 0 || of_.ohmic > 0});
      measured_mesh_ = mesh;
    }
    return diffusivity * exchange_rate_;
  }

  const GasState& gas_;
  Diffusivities of_;
  std::optional<Field> ohmic_field_;
  // The rest is for a curved or stretched mesh.
  std::optional<ScaleFactors> at_centroids_;
  std::optional<ScaleFactors> at_centers_;
  std::optional<Mesh> measured_mesh_;
  Real exchange_rate_ = 0;
};

}  // namespace

void add_diffusion(GasState& gas) {
  Simulation& sim = gas.sim;
  const DiffusionOptions& options = gas.options.diffusion;
  if (!options.of.any()) return;
  const auto diffusion = std::make_shared<Diffusion>(gas);
  Equations equations{.fields = {gas.cons}};
  if (options.of.ohmic > 0) equations.fields.push_back(*gas.faces);
  equations.right_hand_side = [diffusion](const Stream& stream, const Evaluation& now) {
    diffusion->store_rates(stream, now);
  };
  equations.time_scale = [diffusion](const Stream&, Fields&) { return diffusion->time_scale(); };
  if (options.super_steps) {
    sim.super_step(equations, options.most_ratio);
  } else {
    gas.coupling.terms.push_back(equations);
  }
}

}  // namespace meshpack::fluid::detail
