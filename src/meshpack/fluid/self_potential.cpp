#include <cmath>
#include <limits>

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <meshpack/fluid/columns.hpp>
#include <meshpack/fluid/self_potential.hpp>

namespace meshpack::fluid::detail {

/// Folds a value's bits into a hash.
MESHPACK_INLINE std::uint64_t hashed(std::uint64_t hash, double value) {
  hash = (hash ^ Kokkos::bit_cast<std::uint64_t>(value)) * 0x9E3779B97F4A7C15;
  return hash ^ hash >> 32;
}

/// From -1 to 1, so that a sum of many stays small beside each.
MESHPACK_INLINE Real hash_as_real(std::uint64_t hash) {
  return static_cast<Real>(static_cast<std::int64_t>(hashed(hash, 0))) * Real(0x1p-63);
}

struct HashOfColumn {
  Pack cons;

  MESHPACK_INLINE Real operator()(const Cell& first) const {
    std::uint64_t hash = hashed(cons.geometry(first).id, dot(first.index, cons.strides()) + 1);
    for (int k = 0; k < cons.shape().cells[2]; ++k) hash = hashed(hash, cons(first + k * x3));
    return hash_as_real(hash);
  }
};

struct HashOfParticle {
  Attribute<Real> mass;

  MESHPACK_INLINE Real operator()(const Particle& particle) const {
    std::uint64_t hash = hashed(particle.id(), particle(mass));
    for (int axis = 0; axis < 3; ++axis) hash = hashed(hash, particle.position()[axis]);
    return hash_as_real(hash);
  }
};

struct MassOfParticle {
  Attribute<Real> mass;

  MESHPACK_INLINE Real operator()(const Particle& particle) const { return particle(mass); }
};

struct CopyDensity {
  Pack to;
  Pack cons;

  MESHPACK_INLINE void operator()(const Cell& cell) const { to(cell) = cons(cell); }
};

/// One over the square of the longest step, for each column of cells.
struct ColumnRates {
  Real* values;
  BlockShape shape;

  MESHPACK_INLINE Real operator()(const Cell& first) const { return at(first); }
  MESHPACK_INLINE Real& at(const Cell& first) const {
    const Index3 index = first.index - shape.ghosts;
    return values[(std::int64_t{first.block} * shape.cells[1] + index[1]) * shape.cells[0] +
                  index[0]];
  }
};

/// Gives a column's mass and the force on it, and notes its rate.
template <bool Uniform>
struct MassAndForce {
  Pack cons;
  Pack density;
  Gradient<Uniform> pull_at;
  Real four_pi_g;
  ColumnRates rates;

  MESHPACK_INLINE Vec<4> operator()(const Cell& first) const {
    const BlockGeometry& block = density.geometry(first);
    Vec<4> sums{};
    Real fall = 0;
    Real densest = 0;
    for (int k = 0; k < cons.shape().cells[2]; ++k) {
      const Cell cell = first + k * x3;
      const Vec<3> pull = pull_at(cell);
      const Real volume = Uniform ? block.cell_volume() : block.cell_volume(cell.index);
      sums += density(cell) * volume * Vec<4>{1, pull[0], pull[1], pull[2]};
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const Real per_width =
            Uniform ? block.inverse_spacing[axis] : 1 / block.widths(cell.index)[axis];
        fall = max(fall, Kokkos::abs(pull[axis]) * per_width);
      }
      densest = max(densest, cons(cell));
    }
    // The flow's own limit has not seen two kicks, which may add an eighth to its Courant number.
    // A faint perturbation has hardly any pull, but grows at up to the root of 4 pi G rho.
    rates.at(first) = max(8 * fall, 16 * four_pi_g * densest);
    return sums;
  }
};

namespace {

/// Whether one pass of full multigrid comes within the truncation error. Around a particle it does
/// not, and what it left would push that particle.
bool one_pass_suffices(const GasState& gas) {
  const MeshSpec& domain = gas.sim.domain();
  if (!domain.uniform() || !gas.massive_particles.empty()) return false;
  Real least = INFINITY;
  Real most = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (!domain.active(axis)) continue;
    const Real width = (domain.upper[axis] - domain.lower[axis]) / domain.cells[axis];
    least = min(least, width);
    most = max(most, width);
  }
  return most <= 2 * least;
}

Field declare_density(const GasState& gas) {
  if (gas.massive_particles.empty()) return gas.cons;
  return gas.sim.add_field("total_density", {.derived = true});
}

}  // namespace

SelfPotential::SelfPotential(const GasState& gas)
    : gas_(gas),
      around_(gas.sim),
      depth_(gas.sim.add_field("potential_depth", {.derived = true})),
      density_(declare_density(gas)) {}

Real SelfPotential::longest_step() {
  update();
  return longest_step_;
}

// Any hook may move mass, but most do not, and a look costs a thirtieth of a solve.
void SelfPotential::update() {
  const Mesh& mesh = gas_.sim.fields().mesh();
  if (is_sure_ && solved_on_ == mesh) return;
  const Kokkos::Profiling::ScopedRegion region("meshpack: self-gravity");
  std::vector<Real> masses = fingerprint();
  if (solved_on_ != mesh || masses != solved_for_) {
    solved_on_.reset();
    solve();
    mesh.spec().uniform() ? measure<true>() : measure<false>();
    solved_on_ = mesh;
    // A deposit brings particles back through periodic ends.
    solved_for_ = gas_.massive_particles.empty() ? std::move(masses) : fingerprint();
  }
  is_sure_ = true;
}

std::vector<Real> SelfPotential::fingerprint() {
  Simulation& sim = gas_.sim;
  const Stream& stream = sim.stream();
  const Pack cons = sim.pack(gas_.cons);
  std::vector<Real> hashes{reduce_over_cells(stream, memory_, "meshpack: has mass moved", cons,
                                             first_of_columns(cons), HashOfColumn{cons})
                               .get()};
  for (const MassiveParticles& kind : gas_.massive_particles) {
    hashes.push_back(sum_over_particles(stream, "meshpack: has mass moved",
                                        sim.particles(kind.species).pack(stream),
                                        HashOfParticle{kind.mass}));
  }
  return hashes;
}

void SelfPotential::solve() {
  Simulation& sim = gas_.sim;
  const Stream& stream = sim.stream();
  const SelfGravityOptions& options = *gas_.options.self_gravity;
  if (!solver_) {
    if (!around_.periodic) multipoles_.emplace(around_, options.degree, options.four_pi_g);
    solver_.emplace(sim.ghosts(), multipoles_ ? multipoles_->ends() : EllipticEnds{});
  }
  if (density_ != gas_.cons) {
    const Pack total = sim.pack(density_);
    for_each_cell(stream, "meshpack: total density", total,
                  CopyDensity{total, sim.pack(gas_.cons)});
  }
  for (const MassiveParticles& kind : gas_.massive_particles)
    sim.particles(kind.species).deposit(stream, density_, MassOfParticle{kind.mass}, {.add = true});
  if (multipoles_) multipoles_->set_boundary_values(stream, sim.pack(density_), *solver_);

  EllipticOptions how;
  if (one_pass_suffices(gas_)) {
    how = {EllipticMethod::full_multigrid, options.tolerance.value_or(INFINITY)};
    // Level interfaces need the second sweep to stay of second order.
    if (!options.tolerance && sim.fields().mesh().finest_level() == 0) how.sweeps = 1;
  } else {
    how.tolerance = options.tolerance.value_or(MESHPACK_SINGLE_PRECISION ? 1e-3 : 1e-6);
    const Pack start = sim.pack(depth_);
    for_each_cell(stream, "meshpack: potential", start, ClearPotential{start});
  }
  try {
    solver_->solve(stream, {.u = depth_, .f = density_, .b = 1 / options.four_pi_g}, how);
  } catch (const Error& error) {
    throw Error(std::string("self-gravity, with its gravity/tolerance: ") + error.what());
  }
}

template <bool Uniform>
void SelfPotential::measure() {
  Simulation& sim = gas_.sim;
  const Stream& stream = sim.stream();
  const Pack depth = sim.pack(depth_);
  const Box columns = first_of_columns(depth);
  const auto room = memory_.device<Real>(stream, std::size_t{1} * depth.blocks() * columns.size());
  const ColumnRates rates{room.data(), depth.shape()};
  CollectiveFuture sums =
      reduce_over_cells(stream, memory_, "meshpack: net self-gravity", depth, columns,
                        MassAndForce<Uniform>{sim.pack(gas_.cons),
                                              sim.pack(density_),
                                              {depth},
                                              gas_.options.self_gravity->four_pi_g,
                                              rates});
  CollectiveFuture fastest = reduce_over_cells<Reduction::max>(
      stream, memory_, "meshpack: self-gravity's step", depth, columns, rates);
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_conserved =
        sim.domain().coordinates == Coordinates::cartesian && around_.mirrors[axis] == 0;
    mean_pull_[axis] = is_conserved ? sums.values()[1 + axis] / sums.values()[0] : 0;
  }
  longest_step_ = 1 / std::sqrt(fastest.get());
}

}  // namespace meshpack::fluid::detail
