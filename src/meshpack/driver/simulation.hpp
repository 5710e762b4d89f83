#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <meshpack/deck/deck.hpp>
#include <meshpack/driver/declarations.hpp>
#include <meshpack/driver/own_flags.hpp>
#include <meshpack/driver/user_kernels.hpp>

namespace meshpack {
namespace detail {
class MainLoop;
}

/// What a program's set-up function fills in; see docs/driver.md. Set-up only declares: the mesh is
/// built afterwards, so that a deck can be checked and a run planned without it. Functions that are
/// given a position or a state run on the device, and return a number or a Vec.
class Simulation {
 public:
  /// `run` makes one. Reads the extent of the domain from the deck.
  Simulation(detail::Internal, Communicator ranks, Deck deck, std::filesystem::path output_folder,
             detail::OwnFlags flags = {});
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  Deck& deck() { return deck_; }
  /// During set-up, only its cells, block cells, bounds, coordinates and spacing are known.
  const MeshSpec& domain() const { return domain_; }
  const Communicator& communicator() const { return ranks_; }
  const std::filesystem::path& output_folder() const { return output_folder_; }
  /// Whether this run begins from a checkpoint.
  bool restarted() const { return restarted_; }

  /// The value of a command-line flag of the program's own, given as `--name=value` or `--name
  /// value`; a bool needs no value. T is as in `Deck::get`. A restart must give it again.
  template <class T>
  T flag(const std::string& name, T fallback, std::string_view help = {}) {
    declare();  // which throws after the set-up
    flags_.read(name, std::is_same_v<T, bool>, detail::deck_value_text(fallback), help,
                [&](std::string_view text) { detail::read_deck_value(text, fallback); });
    return fallback;
  }
  std::string flag(const std::string& name, const char* fallback, std::string_view help = {}) {
    return flag(name, std::string(fallback), help);
  }

  /// Lets the deck choose a curved or stretched mesh, which is otherwise refused. It promises that
  /// the program's kernels assume no one spacing; see docs/coordinates.md.
  void accept_any_mesh() { declare().accepts_any_mesh = true; }
  /// Spaces an axis by a function, as `MeshSpec::spacings` does, and so accepts any mesh. Call it
  /// before anything that looks at the `domain()`.
  void set_spacing(Axis axis, const std::function<double(double)>& spacing) {
    accept_any_mesh();
    domain_.spacings[axis] = declarations_.spacings[axis] = spacing;
  }

  Field add_field(std::string name, FieldProperties properties = {});
  /// Those that `add_field` has given so far, in that order.
  const std::vector<Field>& declared_fields() const { return declarations_.fields; }
  /// Values for each block, which start at zero. Snapshots can hold them too.
  BlockField add_block_field(std::string name, BlockMerge merge = BlockMerge::mean,
                             int components = 1);

  /// Sets a field to `function(x)` where its values sit, again after each initial refinement.
  template <std::invocable<Vec<3>> Function>
  void initialize(const Field& field, const Function& function) {
    check_components(field, detail::AsVec<std::invoke_result_t<Function, Vec<3>>>::size,
                     "its initial condition returns");
    declare().initial_conditions.push_back(
        [=](const Stream& on, Fields& all) { detail::set_field(on, all, field, function); });
  }

  /// Sets each of a field's scalars to its density, which must be set first, times `fraction(x,
  /// n)`.
  template <std::invocable<Vec<3>, int> Fraction>
  void initialize_scalars(const Field& field, const Fraction& fraction) {
    check_declared(field);
    if (field.properties().scalars == 0) return;
    declare().initial_conditions.push_back([=](const Stream& on, Fields& all) {
      const Pack pack = all.pack(on, field);
      for_each_cell(on, "meshpack: initial scalars", pack,
                    detail::SetScalars<Fraction>{fraction, pack, field.properties().scalars});
    });
  }

  /// The same for an action on the host, which may use `fields()` and `ghosts()`. Initial
  /// conditions run in the order in which they were given. A restart runs them too, and then
  /// replaces all that its checkpoint holds.
  void initialize(std::function<void()> action) {
    declare().initial_conditions.push_back(
        [set = std::move(action)](const Stream&, Fields&) { set(); });
  }

  /// Advances a field by a ConservationLaw. Several fields take their steps one after another.
  template <class Law>
  void evolve(const Field& field, const Law& law, const Scheme& scheme = {},
              const Coupling& coupling = {}) {
    add_evolution({field, detail::kernels_of(law), scheme, coupling});
  }
  /// The same for a MagnetizedLaw, whose magnetic field is the face field `faces`.
  template <class Law>
  void evolve(const Field& field, const Field& faces, const Law& law, const Scheme& scheme = {},
              const Coupling& coupling = {}) {
    check_components(faces, 3, "a magnetic field has");
    add_evolution({field, detail::kernels_of(law, faces), scheme, coupling});
  }

  /// Advances fields by a scheme of your own, after those that have laws. A step is at most the
  /// deck's `cfl` times their time scale. In a program with no law, the deck's `integrator` may
  /// choose another method.
  void evolve(Equations equations, RungeKutta method = RungeKutta::named("rk4"));

  /// Splits an operator off in Strang's way, which is of second order. `advance(time, dt)` runs on
  /// every rank for half a step before the evolved fields take theirs, and for half a step after.
  /// The operators that were given first are outermost. One that `only_calms`, as cooling does,
  /// speeds no signal up and leaves magnetic fields alone, which saves the laws a pass.
  void split(std::function<void(Real time, Real dt)> advance, bool only_calms = false);
  /// The same for parabolic equations, which RKL2 advances. They need a time scale, and a step is
  /// at most `most_ratio` times that.
  void super_step(Equations equations, Real most_ratio = 100);

  /// Gives the run a set of particles, which follows the mesh and goes into snapshots and
  /// checkpoints.
  void add_particles(const Species& species, ParticleRules rules = {});

  /// The scheme that the keys `reconstruction` and `first_order_flux_correct` of a deck block
  /// choose.
  Scheme read_scheme(const std::string& block);

  /// Offers `function(state)` to snapshots and refinement criteria under a name. It has no storage.
  /// With `fractions`, those of the source's scalars follow, as `scalar_0` and so on.
  template <class State, std::invocable<State> Function>
  void derive(std::string name, std::vector<std::string> component_names, const Field& source,
              const Function& function, bool fractions = false) {
    constexpr int components = detail::AsVec<std::invoke_result_t<Function, State>>::size;
    const Field declaration =
        declare_result(std::move(name), components, std::move(component_names),
                       fractions ? source.properties().scalars : 0);
    add_variable(
        {Variable::derived<State>(declaration, source, function),
         [=](int component, const detail::DeckIndicator& indicator, const Thresholds& thresholds) {
           if (component >= components)
             return criterion_of_fraction(source, State::size + component - components, indicator,
                                          thresholds);
           return Criterion(source, detail::DerivedComponent<State, Function>{function, component},
                            indicator, thresholds);
         }});
  }

  /// Offers `function(pack, cell)` to snapshots; see `Variable::computed`. A cell field's ghosts
  /// are filled for it. Of a staggered field it may read only the cell's own faces, edges or nodes.
  template <std::invocable<const Pack&, const Cell&> Function>
  void compute(std::string name, std::vector<std::string> component_names, const Field& source,
               const Function& function) {
    constexpr int components = detail::AsVec<std::invoke_result_t<Function, Pack, Cell>>::size;
    const Field declaration =
        declare_result(std::move(name), components, std::move(component_names), 0);
    add_variable({Variable::computed(declaration, source, function), {}});
    if (!source.staggered()) declare().ghosts_read.emplace(declaration, source);
  }

  /// Adds the integrals of `function(state)` over the domain as history columns. Without any, the
  /// columns are the totals of the conserved fields.
  template <class State, std::invocable<State> Function>
  void add_history(std::vector<std::string> names, const Field& field, const Function& function) {
    check_components(field, State::size, "its history's State has");
    if (std::ssize(names) != detail::AsVec<std::invoke_result_t<Function, State>>::size) {
      throw Error("add_history needs one name for each value that its function returns");
    }
    declare().history.push_back({std::move(names), [=](const Stream& on, Fields& all) {
                                   return detail::integrate<State>(on, all, field, 0, function);
                                 }});
  }

  /// Adds a column whose value `measure()` finds on the host. It runs on every rank, and the file
  /// has rank 0's.
  void add_history(std::string name, std::function<Real()> measure) {
    declare().history.push_back(
        {{std::move(name)},
         [value = std::move(measure)](const Stream&, Fields&) { return std::vector{value()}; }});
  }

  /// These three are as in GhostExchange. A deck's `ix1_bc` and its kin can then give the name.
  template <std::invocable<const Pack&, const GhostCell&> Condition>
  void add_boundary(const std::string& name, const Field& field, const Condition& condition) {
    declare().boundaries.emplace(name, field);
    declare().exchange_rules.push_back(
        [=](GhostExchange& to) { to.add_boundary(name, field, condition); });
  }
  template <Restriction Operator>
  void set_restriction(const Field& field, const Operator& restrict_cells) {
    declare().exchange_rules.push_back(
        [=](GhostExchange& to) { to.set_restriction(field, restrict_cells); });
  }
  template <Prolongation Operator>
  void set_prolongation(const Field& field, const Operator& prolong) {
    declare().exchange_rules.push_back(
        [=](GhostExchange& to) { to.set_prolongation(field, prolong); });
  }

  /// It counts beside the deck's criteria when the mesh is adaptive.
  void add_criterion(const Criterion& criterion) { declare().criteria.push_back(criterion); }
  /// Balances the ranks by `cost(block)`, which runs on the host for this rank's blocks every
  /// cycle.
  void set_block_cost(std::function<double(int block)> cost) {
    declare().block_cost = std::move(cost);
  }
  /// An attribute of every snapshot's `/Params`.
  void set_parameter(const std::string& name, double value) { declare().parameters[name] = value; }
  /// Makes the deck's `tlim` count in this unit, such as a wave's period.
  void count_end_time_in(Real unit) { declare().time_unit = unit; }

  /// A host value that lives as long as the Simulation, and that checkpoints keep: any type that a
  /// SavedState takes. It must be the same on every rank. A restart sets it after the set-up, and
  /// refuses a checkpoint that lacks it unless it `is_optional`.
  template <Savable T>
  T& add_state(const std::string& name, T initial, bool is_optional = false) {
    const auto value = std::make_shared<T>(std::move(initial));
    keep(name, {[name, value](SavedState& state) { state.set(name, *value); },
                [=](const SavedState& state) {
                  if (!is_optional || state.has(name)) *value = state.get<T>(name);
                }});
    return *value;
  }

  /// Runs once the set-up function has returned, and may still declare. It is for a package that
  /// gathers a program's wishes first.
  void after_set_up(std::function<void()> action) {
    declare().after_set_up.push_back(std::move(action));
  }

  /// Keeps steps at or under the least `longest()` of all ranks, which must be positive. It runs on
  /// the host at least once before each step, and must change nothing.
  void limit_time_step(std::function<Real()> longest) {
    declare().step_limits.push_back(std::move(longest));
  }

  /// Runs on every rank before each step, whose length is settled, and may change the fields.
  void before_step(std::function<void(Real dt)> action) {
    declare().before_step.push_back(std::move(action));
  }
  /// Runs as `Coupling::before_stage` does, for each stage of every law and of all Equations. For
  /// those, the state is that of their first field.
  void before_stage(std::function<void(const Stream&, const StageStart&)> action) {
    declare().before_stage.push_back(std::move(action));
  }
  /// Runs on every rank after each step, and may change the fields.
  void after_step(std::function<void(Real dt)> action) {
    declare().after_step.push_back(std::move(action));
  }
  /// Runs on every rank after each change to the first mesh. If there are `new_blocks`, it may
  /// change the fields; otherwise blocks have only moved between ranks, and it must not.
  void after_remesh(std::function<void(bool new_blocks)> action) {
    declare().after_remesh.push_back(std::move(action));
  }
  /// Runs on every rank before the first output of a state. It may set derived fields that only
  /// outputs read.
  void before_output(std::function<void()> action) {
    declare().before_output.push_back(std::move(action));
  }
  /// Runs on every rank once a restart has read its checkpoint, and may change the fields.
  void after_restart(std::function<void()> action) {
    declare().after_restart.push_back(std::move(action));
  }
  /// Sets derived fields from the others, and must change nothing else. It runs on every rank
  /// whenever they may be stale: after the initial conditions, the hooks that may change fields, a
  /// split operator, a remesh, a change of sparse storage and a restart; and so before any
  /// criterion, step limit or output reads them.
  void refresh(std::function<void()> action) { declare().refreshes.push_back(std::move(action)); }
  /// Runs on every rank when the run has reached `tlim` or `nlim`, or after `stop`; not if a signal
  /// or the wall-time limit stops it.
  void at_end(std::function<void()> action) { declare().at_end.push_back(std::move(action)); }

  // These are for the functions above that run on the host. They throw during set-up.

  double time() const;
  std::int64_t cycle() const;
  const Stream& stream() const;
  Fields& fields() const;
  /// From `fields()`, for `stream()`.
  Pack pack(const FieldSelector& selector) const { return fields().pack(stream(), selector); }
  GhostExchange& ghosts() const;
  ParticleSet& particles(const Species& species) const;
  /// Ends the run before its next step, with a checkpoint and the final outputs. One rank's call is
  /// enough.
  void stop();

  /// Calls a program's set-up function, and then those that wait for it.
  void set_up(detail::Internal, const std::function<void(Simulation&)>& program, bool restarted);
  const detail::Declarations& declarations(detail::Internal) const { return declarations_; }
  const detail::OwnFlags& flags(detail::Internal) const { return flags_; }

 private:
  friend class detail::MainLoop;

  detail::Declarations& declare();
  detail::MainLoop& loop() const;
  void add_evolution(detail::Evolution evolution);
  void check_name_is_free(const std::string& name) const;
  void check_own(const Equations& equations) const;
  void check_declared(const Field& field) const;
  void add_variable(detail::NamedVariable variable);
  static Field declare_result(std::string name, int components, std::vector<std::string> names,
                              int fractions);
  static Criterion criterion_of_fraction(const Field& field, int component,
                                         const detail::DeckIndicator& indicator,
                                         const Thresholds& thresholds);
  void keep(const std::string& name, const detail::KeptValue& value);
  void check_components(const Field& field, int components, const char* of_what) const;

  Communicator ranks_;
  Deck deck_;
  std::filesystem::path output_folder_;
  detail::OwnFlags flags_;
  MeshSpec domain_;
  detail::Declarations declarations_;
  bool restarted_ = false;
  detail::MainLoop* loop_ = nullptr;
};

/// A whole program: starts MPI and Kokkos unless they run already, reads the command line and the
/// deck, calls `set_up` on every rank, and runs to the end. Prints any error once, and returns the
/// exit status: 0 done, 2 bad input, 1 a failure while running.
int run(int argc, char** argv, const std::function<void(Simulation&)>& set_up);

/// The same on some ranks of a program that has started MPI itself. Collective over those.
int run(const Communicator& ranks, int argc, char** argv,
        const std::function<void(Simulation&)>& set_up);

}  // namespace meshpack
