#include <algorithm>
#include <cmath>

#include <meshpack/fluid/self_gravity.hpp>
#include <meshpack/fluid/surroundings.hpp>
#include <meshpack/fluid/user_kernels.hpp>

namespace meshpack::fluid::detail {

/// That of the deck's keys. An inactive axis adds no distance, and nor does an angle.
struct DeckPotential {
  GravityOptions gravity;
  Vec<3> active;

  MESHPACK_INLINE Real operator()(const Vec<3>& position) const {
    const Vec<3> x{active[0] * position[0], active[1] * position[1], active[2] * position[2]};
    const Real uniform = -dot(gravity.uniform, x);
    if (gravity.point_mass == 0) return uniform;
    return uniform -
           gravity.point_mass / Kokkos::sqrt(dot(x, x) + gravity.softening * gravity.softening);
  }
  MESHPACK_INLINE Real operator()(const Pack& pack, const Cell& cell) const {
    return (*this)(pack.geometry(cell).centroid(cell.index));
  }
};

struct FreeFallStep {
  Pack potential;

  MESHPACK_INLINE Real operator()(const Cell& cell) const {
    Real squared = INFINITY;
    Real probe = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (!potential.shape().active(axis)) continue;
      const auto along = static_cast<Axis>(axis);
      const Real width = potential.geometry(cell).widths(cell.index)[axis];
      const Real rise = Kokkos::abs(potential(cell + along) - potential(cell - along));
      squared = min(squared, 2 * width * width / rise);
      probe += 0 * (rise + potential(cell));
    }
    return free_fall_step(squared, 1) + probe;
  }
};

struct PotentialEnergy {
  Pack cons;
  Pack stored;
  bool is_stored;
  DeckPotential of_deck;

  MESHPACK_INLINE Real operator()(const Cell& cell) const {
    return cons(cell) * (is_stored ? stored(cell) : of_deck(cons, cell));
  }
};

namespace {

/// The sum of the potentials, on the cells and their first ghosts. They need not be periodic.
class StoredPotential {
 public:
  explicit StoredPotential(const GasState& gas)
      : gas_(gas),
        field_(gas.sim.add_field(gas.options.self_gravity ? "external_potential" : "potential",
                                 {.derived = true})),
        changes_(std::ranges::any_of(gas.potentials, &Potential::changes)) {}

  const Field& field() const { return field_; }
  bool changes() const { return changes_; }

  void set(const Stream& stream, Real time) {
    Fields& fields = gas_.sim.fields();
    if (mesh_ == fields.mesh() && (!changes_ || time == time_)) return;
    const Pack pack = fields.pack(stream, field_);
    for_each_cell(stream, "meshpack: potential", pack, pack.padded(), ClearPotential{pack});
    for (const Potential& part : gas_.potentials) part.add(stream, pack, time);
    mesh_ = fields.mesh();
    time_ = time;
    longest_step_.reset();
  }

  Real longest_step() {
    Simulation& sim = gas_.sim;
    set(sim.stream(), sim.time());
    if (!longest_step_) {
      const Pack pack = sim.pack(field_);
      longest_step_ = min_over_cells(sim.stream(), "meshpack: free fall", pack, FreeFallStep{pack});
    }
    if (!std::isnan(*longest_step_)) return *longest_step_;
    throw InputError(
        "the potential is not finite in every cell, and in those beyond the ends; a point "
        "mass at the centre of one needs gravity/softening");
  }

 private:
  const GasState& gas_;
  Field field_;
  bool changes_;
  std::optional<Mesh> mesh_;
  Real time_ = 0;
  std::optional<Real> longest_step_;
};

/// A criterion would find these stale, and its fill would replace their ghosts.
void forbid_refining_on_potentials(const Deck& deck) {
  for (const std::string& block : deck.blocks_starting_with("parthenon/refinement")) {
    const std::string key = block + "/field";
    const std::string name = peek_at_name(deck, key);
    const bool is_of_gravity = name == "potential" || name == "external_potential" ||
                               name == "potential_depth" || name == "total_density" ||
                               name.starts_with("gravity_pull");
    deck.require(key, !is_of_gravity, "cannot be a reason to refine; use a static region");
  }
}

ExternalPotential store_potential(GasState& gas) {
  Simulation& sim = gas.sim;
  const auto stored = std::make_shared<StoredPotential>(gas);
  sim.refresh([&sim, stored] { stored->set(sim.stream(), sim.time()); });
  sim.limit_time_step([stored] { return stored->longest_step(); });
  gas.coupling.auxiliary = {stored->field()};
  gas.coupling.fills_auxiliary = false;
  if (stored->changes()) {
    gas.coupling.before_stage = [stored](const Stream& stream, const StageStart& stage) {
      stored->set(stream, stage.time);
    };
  }
  return {stored->field(), [&sim, stored](Real time) { stored->set(sim.stream(), time); }};
}

}  // namespace

void add_gravity(GasState& gas) {
  Simulation& sim = gas.sim;
  const GravityOptions& options = gas.options.gravity;
  GravitySource& source = gas.gravity;
  source.has_potential = options.point_mass > 0 || !gas.potentials.empty();
  source.is_on = source.has_potential || !(options.uniform == Vec<3>{});
  const bool attracts_itself = gas.options.self_gravity.has_value();
  if (source.is_on && (attracts_itself || !sim.domain().uniform())) source.has_potential = true;
  if (source.has_potential || attracts_itself) forbid_refining_on_potentials(sim.deck());
  if (attracts_itself && !source.is_on) add_self_gravity(gas, {});
  if (!source.is_on) return;
  const Coordinates coordinates = sim.domain().coordinates;

  DeckPotential of_deck{options, {}};
  Real strongest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const bool active = sim.domain().active(axis);
    const bool is_length = axis == 0 || coordinates == Coordinates::cartesian ||
                           (coordinates == Coordinates::cylindrical && axis == 2);
    of_deck.active[axis] = active && is_length ? 1 : 0;
    source.fluxless[axis] = !active || gas.options.riemann == "none" ? 1 : 0;
    source.uniform[axis] = active && source.has_potential ? 0 : options.uniform[axis];
    if (active) strongest = max(strongest, std::abs(options.uniform[axis]));
  }
  source.has_fluxless = !(source.fluxless == Vec<3>{});

  std::optional<Field> stored;
  if (source.has_potential) {
    gas.potentials.push_back({[of_deck](const Stream& stream, const Pack& to, Real time) {
                                add_potential(stream, to, of_deck, time);
                              },
                              false});
    const ExternalPotential external = store_potential(gas);
    if (attracts_itself) return add_self_gravity(gas, external);
    stored = external.field;
  } else {
    sim.compute("potential", {}, gas.cons, of_deck);
    sim.limit_time_step([&sim, strongest] {
      return free_fall_step(sim.fields().mesh().least_spacing(), strongest);
    });
  }
  sim.add_history("pot-E", [&gas, of_deck, stored] {
    const Pack cons = gas.sim.pack(gas.cons);
    return integral_over_cells(
        gas.sim.stream(), "meshpack: history", cons,
        PotentialEnergy{cons, stored ? gas.sim.pack(*stored) : cons, stored.has_value(), of_deck});
  });
}

}  // namespace meshpack::fluid::detail
