#include <algorithm>
#include <bit>
#include <cmath>

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <fmt/core.h>

#include <meshpack/exec/recording.hpp>
#include <meshpack/solver/choices.hpp>
#include <meshpack/solver/fault.hpp>
#include <meshpack/solver/solver.hpp>
#include <meshpack/solver/step_graph.hpp>
#include <meshpack/solver/terms.hpp>
#include <meshpack/solver/walls.hpp>
#include <meshpack/task/executor.hpp>

namespace meshpack {

class Solver::State {
 public:
  State(const Stream& stream, GhostExchange& ghosts, const Field& field,
        const SolverOptions& options, std::shared_ptr<const detail::LawKernels> kernels)
      : exchanger_(ghosts.exchanger(detail::internal)),
        fields_(ghosts.fields()),
        field_(field),
        options_(options),
        kernels_(
            detail::kernels_on(fields_.mesh().spec(), field, std::move(kernels), options.scheme)),
        law_(kernels_->traits()),
        registers_(field, options, law_),
        terms_(stream, ghosts, options.coupling.terms, registers_),
        rules_(detail::rules_of(options.integrator)),
        control_(detail::allocate<DeviceView<detail::StepControl>>(stream, "step control")),
        control_on_host_("step control on the host"),
        ledger_(stream, field.components()),
        auxiliary_([&fields = fields_, chosen = options.coupling.auxiliary](const Stream& on,
                                                                            const Pack& other) {
          if (chosen.empty()) return detail::Auxiliary{other};
          const Pack pack = fields.pack(on, chosen);
          return detail::Auxiliary{pack, pack.variables()};
        }) {
    detail::check_choices(fields_, field, options, *kernels_);

    try {
      for (const Field& scratch : registers_.scratch())
        added_.push_back(fields_.add(stream, scratch));
    } catch (const Error&) {
      remove_scratch();
      throw;
    }
    if (law_.momentum >= 0) exchanger_.rules().set_momentum(field, law_.momentum);
    if (law_.judges)
      exchanger_.rules().suggest_prolongation(field, kernels_->admissible_prolongation(auxiliary_),
                                              this);
  }

  /// The field keeps the law's prolongation, unless that reads fields which may be about to go.
  ~State() {
    if (prolongs_by_auxiliary()) exchanger_.rules().withdraw_prolongation(field_, this);
    remove_scratch();
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  /// A state that has only moved between ranks, or been looked at, is not a new one.
  bool has_new_blocks() {
    if (!centered_on_ || !centered_on_->has_blocks_of(detail::internal, fields_.mesh()))
      return true;
    centered_on_ = fields_.mesh();
    return false;
  }

  Real time() const { return time_; }

  Real stable_time_step(const Stream& stream, Real time, detail::Repair repairs) {
    const Kokkos::Profiling::ScopedRegion region("meshpack: time step");
    look_at(stream, time, repairs);
    with_control(stream, [&] { kernels_->measure(stream, looking_at(stream, 0, 0)); });
    return await_time_step(stream, false);
  }

  void repair(const Stream& stream, Real time) {
    if (law_.faces) return;
    look_at(stream, time, detail::Repair::none);
    complete(stream, detail::Repair::everywhere);
    stream.wait();  // for the control values, which are about to change
  }

  Real advance(const Stream& stream, Real time, Real dt, Ghosts ghosts) {
    const Kokkos::Profiling::ScopedRegion region("meshpack: advance");
    if (!(dt >= 0) || !std::isfinite(time + dt))
      throw Error(fmt::format("cannot step by {} from time {}", dt, time));
    if (law_.faces && has_new_blocks()) {
      look_at(stream, time, detail::Repair::everywhere);
      stream.wait();  // for the upload of the control values, which are about to change
    }
    TaskGraph& tasks = step(stream);
    ledger_.make_room(stream, std::ssize(rules_) * own_cells());
    // Prolonged ghosts were judged by what the auxiliary fields held then.
    if (!exchanger_.validity().holds(field_, exchanger_.now(time)) || prolongs_by_auxiliary())
      ghosts = Ghosts::stale;
    forget_ghosts();
    graph_->skip_first_fill(ghosts == Ghosts::filled);
    if (std::exchange(last_ghosts_, ghosts) != ghosts) forget_recording();
    time_ = time + dt;
    control_on_host_() = {.cfl = options_.cfl};
    for (std::size_t n = 0; n < rules_.size(); ++n) {
      control_on_host_().before[n] = {time + rules_[n].time * dt, dt};
      control_on_host_().after[n] = {n + 1 < rules_.size() ? time + rules_[n + 1].time * dt : time_,
                                     0};
    }

    const auto queue_step = [&] { with_control(stream, [&] { executor_.run(stream, tasks); }); };
    // A mesh that changes every step or two would never repay a recording.
    if (Recording::supported && options_.replay && !hook() && !registers_.marks &&
        fields_.mesh().communicator().size() == 1 && ++runs_ == 3) {
      recording_ = Recording(stream, queue_step);
    }
    if (recording_.empty()) {
      queue_step();
    } else {
      recording_.launch(stream);
    }
    forget_ghosts();  // which a function between stages may have filled
    return await_time_step(stream, true);
  }

  TaskGraph& step(const Stream& stream) {
    if (registers_.edges && std::ranges::count(added_, *registers_.edges) == 0)
      added_.push_back(fields_.add(stream, *registers_.edges));
    const Circumstances now{fields_.revision(), exchanger_.rules().revision(), stream};
    if (!graph_ || now != built_for_) {
      forget_recording();
      graph_.emplace(stream, exchanger_, *kernels_, registers_, options_, looking_at(stream, 0, 0),
                     hook(), tables_);
      built_for_ = now;
    }
    return graph_->tasks();
  }

  detail::SolverMemory memory(const Stream& stream) {
    return {ledger_.totals(stream, fields_.mesh().communicator()), crossed_walls_};
  }

  void recall(const detail::SolverMemory& memory) {
    ledger_.resume(fields_.mesh().communicator(), memory.repairs);
    if (law_.faces) add_crossed_walls(memory.crossed_walls);
  }

 private:
  using Circumstances = std::tuple<std::uint64_t, int, Stream>;

  /// A stage that only looks at one of the registers, as the output of the stage of that number.
  detail::Stage looking_at(const Stream& stream, int place, int number) {
    const NeighborhoodPack state =
        fields_.neighborhood(stream, registers_.states[place], law_.reach());
    detail::Stage stage{.in = state,
                        .base = state.pack(),
                        .out = state.pack(),
                        .number = number,
                        .rescues = registers_.marks.has_value(),
                        .control = control_.data(),
                        .tally = ledger_.tally(),
                        .auxiliary = auxiliary_(stream, state.pack()),
                        .flow = {.scalars = field_.properties().scalars}};
    if (law_.faces)
      stage.faces.base = stage.faces.out = fields_.pack(stream, registers_.faces[place]);
    return stage;
  }

  /// Brings all that a law reads of the solution up to date.
  void look_at(const Stream& stream, Real time, detail::Repair repairs) {
    time_ = time;
    control_on_host_() = {.after = {{time, 0}}, .cfl = options_.cfl};
    if (!options_.coupling.auxiliary.empty() && options_.coupling.fills_auxiliary) {
      detail::GhostFill& fill = exchanger_.ghost_fill(
          stream, fields_.pack(stream, options_.coupling.auxiliary), {Reach::all, false});
      for (const Field& field : options_.coupling.auxiliary) exchanger_.validity().forget(field);
      fill.start(stream, {.value = time});
      sync_wait(fill.finish(stream));
    }
    if (law_.faces) center_field(stream, repairs);
  }

  bool prolongs_by_auxiliary() const {
    return law_.judges && law_.reads_context_in_cells && !options_.coupling.auxiliary.empty();
  }

  void forget_ghosts() {
    exchanger_.validity().forget(field_);
    for (const Field& field : options_.coupling.auxiliary) exchanger_.validity().forget(field);
  }

  std::function<void(const Stream&, int)> hook() {
    if (!options_.coupling.before_stage && terms_.empty()) return {};
    return [this](const Stream& on, int number) {
      const int in = rules_[number].in;
      const detail::Moment moment = control_on_host_().before[number];
      if (options_.coupling.before_stage) {
        options_.coupling.before_stage(
            on, {number, moment.time, moment.dt, registers_.states[in],
                 law_.faces ? std::optional(registers_.faces[in]) : std::nullopt});
      }
      terms_.move_base(on, rules_[number], number, control_on_host_().before[0].time, moment.dt);
    };
  }

  std::int64_t own_cells() const {
    return std::int64_t{fields_.mesh().blocks()} * fields_.mesh().block_shape().interior().size();
  }

  void complete(const Stream& stream, detail::Repair repairs) {
    ledger_.make_room(stream, own_cells());
    with_control(stream, [&] {
      kernels_->complete(stream, looking_at(stream, 0, 0), {.repairs = repairs});
    });
  }

  void center_field(const Stream& stream, detail::Repair repairs) {
    complete(stream, repairs);
    // No step takes a field through a wall that it did not cross.
    if ((repairs != detail::Repair::none || !centered_on_) &&
        (detail::reflecting_ends(fields_.mesh().spec()) & ~crossed_walls_) != 0)
      add_crossed_walls(detail::crossed_walls(stream, fields_.pack(stream, registers_.faces[0])));
    centered_on_ = fields_.mesh();
  }

  void add_crossed_walls(int walls) {
    crossed_walls_ |= walls;
    exchanger_.rules().set_axial_vector(field_, {law_.magnetic_field, crossed_walls_});
    exchanger_.rules().set_axial_vector(registers_.faces[0], {0, crossed_walls_});
  }

  void forget_recording() {
    recording_ = {};
    runs_ = 0;
  }

  void remove_scratch() {
    for (const Field& scratch : added_) fields_.remove(scratch);
  }

  /// Queues work between the upload of the step's control values and their download.
  template <class Work>
  void with_control(const Stream& stream, const Work& queue_work) {
    detail::copy_bytes(stream, control_.data(), control_on_host_.data(),
                       sizeof(detail::StepControl));
    queue_work();
    detail::copy_bytes(stream, control_on_host_.data(), control_.data(),
                       sizeof(detail::StepControl));
  }

  Real await_time_step(const Stream& stream, bool after_step) {
    stream.wait();
    const auto rate = std::bit_cast<double>(
        fields_.mesh().communicator().all_reduce(control_on_host_().fastest, Reduction::max));
    if (std::isfinite(rate)) return options_.cfl / static_cast<Real>(rate);
    std::vector<detail::Stage> stages{looking_at(stream, 0, 0)};
    for (int n = 0; n < std::ssize(rules_) && after_step; ++n)
      stages.insert(stages.end() - 1, looking_at(stream, rules_[n].out, n));
    detail::report_fault(stream, fields_, stages, *kernels_);
  }

  detail::Exchanger& exchanger_;
  Fields& fields_;
  Field field_;
  SolverOptions options_;
  std::shared_ptr<const detail::LawKernels> kernels_;
  detail::LawTraits law_;
  detail::Registers registers_;
  detail::Terms terms_;
  std::vector<Field> added_;
  std::vector<detail::StageRule> rules_;
  DeviceView<detail::StepControl> control_;
  PinnedView<detail::StepControl> control_on_host_;
  detail::RepairLedger ledger_;
  detail::LawKernels::FindAuxiliary auxiliary_;
  detail::StepTables tables_;
  Executor executor_;
  std::optional<detail::StepGraph> graph_;
  Circumstances built_for_;
  std::optional<Mesh> centered_on_;
  int crossed_walls_ = 0;
  Real time_ = 0;
  Ghosts last_ghosts_ = Ghosts::stale;
  std::int64_t runs_ = 0;  // of the same work, in a row
  Recording recording_;
};

Solver::Solver(const Stream& stream, GhostExchange& ghosts, const Field& field,
               const SolverOptions& options, std::shared_ptr<const detail::LawKernels> kernels)
    : state_(std::make_unique<State>(stream, ghosts, field, options, std::move(kernels))) {}

Solver::~Solver() = default;

Real Solver::stable_time_step(const Stream& stream) {
  return stable_time_step(stream, state_->time());
}

Real Solver::stable_time_step(const Stream& stream, Real time) {
  using enum detail::Repair;
  return stable_time_step(stream, time, state_->has_new_blocks() ? everywhere : where_changed);
}

Real Solver::stable_time_step(const Stream& stream, Real time, detail::Repair repairs) {
  return state_->stable_time_step(stream, time, repairs);
}

Real Solver::advance(const Stream& stream, Real time, Real dt, Ghosts ghosts) {
  return state_->advance(stream, time, dt, ghosts);
}

const TaskGraph& Solver::step_graph(const Stream& stream) { return state_->step(stream); }

void Solver::repair(detail::Internal, const Stream& stream, Real time) {
  state_->repair(stream, time);
}

detail::SolverMemory Solver::memory(detail::Internal, const Stream& stream) {
  return state_->memory(stream);
}

void Solver::recall(detail::Internal, const detail::SolverMemory& memory) {
  state_->recall(memory);
}

}  // namespace meshpack
