#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <meshpack/fluid/gravity_source.hpp>
#include <meshpack/fluid/options.hpp>
#include <meshpack/fluid/walls.hpp>

namespace meshpack::fluid::detail {

struct GasState;

/// What one evaluation of the diffusive rates reads and writes.
struct DiffusionPass {
  Diffusivities of;
  TiedWalls walls;
  NeighborhoodPack in;
  Pack ohmic_field;  ///< on edges, if there is a resistivity
  Pack scales;       ///< at the centroids, on a curved or stretched mesh
  Rate rate;
};

/// Every kernel that depends on the Medium, behind one interface.
class MediumKernels {
 public:
  virtual ~MediumKernels() = default;

  /// Declares `prim`, and the history's first columns.
  virtual void add_outputs(Simulation& sim, const Field& cons) const = 0;
  virtual Criterion pressure_criterion(const Field& cons, const Thresholds& thresholds) const = 0;
  /// Of a cell's greatest width times the root of rho / c^2.
  virtual Criterion jeans_criterion(const Field& cons, const Thresholds& thresholds) const = 0;
  /// For interior cells that hold primitives and fractions, in the places of `cons`.
  virtual void to_conserved(const Stream& stream, const Pack& cells) const = 0;
  /// The greatest with which the temperature spreads. Collective.
  virtual Real thermal_diffusivity(const Stream& stream, const Pack& cons,
                                   const Diffusivities& of) const = 0;
};

struct ChosenKernels {
  std::shared_ptr<const MediumKernels> medium;
  std::function<void(const Stream&, GhostExchange&, const DiffusionPass&)> diffuse;
  /// Declares the law, once the set-up is complete.
  std::function<void(const GasState&)> evolve;
};

/// Adds a potential at some time to a field's cells and to the first layer of their ghosts.
struct Potential {
  std::function<void(const Stream&, const Pack&, Real time)> add;
  bool changes;
};

struct ClearPotential {
  Pack potential;

  MESHPACK_INLINE void operator()(const Cell& cell) const { potential(cell) = 0; }
};

struct MassiveParticles {
  Species species;
  Attribute<Real> mass;
  Attribute<Real> velocity;
};

/// What the set-up has said of a gas. The Simulation's hooks keep it alive.
struct GasState {
  Simulation& sim;
  Options options;
  ChosenKernels kernels;
  Field cons;
  std::optional<Field> faces;

  // The initial state, in this order.
  std::function<void()> set_curl{};
  std::function<void()> add_to_faces{};
  std::function<void()> set_cells{};
  std::vector<std::function<void()>> set_scalars{};

  std::vector<Potential> potentials{};
  std::vector<MassiveParticles> massive_particles{};
  GravitySource gravity{};
  Coupling coupling{};
};

// Each of these declares one part of the physics, if the options ask for it.
void add_gravity(GasState& gas);
void add_diffusion(GasState& gas);
void add_cooling(GasState& gas);
void add_driving(GasState& gas);
void add_walls(GasState& gas);
void add_outputs(GasState& gas);
void add_refinement(GasState& gas);
/// Replaces the initial state, if the deck's problem is `from_file`.
void start_from_file_if_asked(GasState& gas);

/// The largest dx |div B| over the largest |B|, with the least width of each cell. Collective.
Real relative_divergence(const Stream& stream, const Pack& faces);

/// The longest step in which a gas at rest stays well within a cell.
MESHPACK_INLINE Real free_fall_step(Real width, Real acceleration) {
  return Real(0.5) * Kokkos::sqrt(width / acceleration);
}

}  // namespace meshpack::fluid::detail
