#include <bit>
#include <cmath>

#include <fmt/core.h>

#include <meshpack/exec/recording.hpp>
#include <meshpack/field/field_store.hpp>
#include <meshpack/solver/fault.hpp>
#include <meshpack/solver/solver.hpp>
#include <meshpack/solver/step_graph.hpp>
#include <meshpack/solver/walls.hpp>
#include <meshpack/task/executor.hpp>

namespace meshpack {

class Solver::State {
 public:
  State(const Stream& stream, detail::Exchanger& exchanger, const Field& field,
        const SolverOptions& options, std::shared_ptr<const detail::LawKernels> kernels)
      : exchanger_(exchanger),
        fields_(exchanger.fields()),
        field_(field),
        options_(options),
        kernels_(std::move(kernels)),
        registers_(field, options, kernels_->faces()),
        stage_times_(detail::stage_times(options.integrator)),
        control_(detail::allocate<DeviceView<detail::StepControl>>(stream, "step control")),
        control_on_host_("step control on the host"),
        ledger_(stream, field.components()) {
    const detail::LevelLauncher prolongation = kernels_->admissible_prolongation();
    check_choices(static_cast<bool>(prolongation));
    if (prolongation) exchanger.rules().suggest_prolongation(field, prolongation);
    try {
      for (const Field& scratch : registers_.scratch())
        added_.push_back(fields_.add(stream, scratch));
    } catch (const Error&) {
      remove_scratch();
      throw;
    }
  }

  ~State() { remove_scratch(); }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  /// A state that has only moved between ranks, or been looked at, is not a new one.
  bool has_new_blocks() {
    if (!centered_on_ || !centered_on_->has_blocks_of(detail::internal, fields_.mesh()))
      return true;
    centered_on_ = fields_.mesh();
    return false;
  }

  Real stable_time_step(const Stream& stream, detail::Repair repairs) {
    const Pack state = fields_.pack(stream, field_);
    center_field(stream, repairs);
    control_on_host_() = {};
    with_control(stream, [&] { kernels_->measure(stream, state, control_.data()); });
    return await_time_step(stream, {});
  }

  Real advance(const Stream& stream, Real time, Real dt, Ghosts ghosts) {
    if (!(dt >= 0) || !std::isfinite(time + dt))
      throw Error(fmt::format("cannot step by {} from time {}", dt, time));
    if (!registers_.faces.empty() && has_new_blocks())
      center_field(stream, detail::Repair::everywhere);
    TaskGraph& tasks = step(stream);
    ledger_.make_room(stream, std::ssize(stage_times_) * own_cells());
    if (!exchanger_.validity().holds(field_, exchanger_.now(time))) ghosts = Ghosts::stale;
    exchanger_.validity().forget(field_);
    graph_->skip_first_fill(ghosts == Ghosts::filled);
    if (std::exchange(last_ghosts_, ghosts) != ghosts) forget_recording();
    control_on_host_() = {.dt = dt};
    for (std::size_t n = 0; n < stage_times_.size(); ++n)
      control_on_host_().times[n] = time + stage_times_[n] * dt;

    const auto queue_step = [&] { with_control(stream, [&] { executor_.run(stream, tasks); }); };
    // A mesh that changes every step or two would never repay a recording.
    if (Recording::supported && options_.replay && fields_.mesh().communicator().size() == 1 &&
        ++runs_ == 3) {
      recording_ = Recording(stream, queue_step);
    }
    if (recording_.empty()) {
      queue_step();
    } else {
      recording_.launch(stream);
    }
    return await_time_step(stream, std::span(registers_.states).subspan(1));
  }

  TaskGraph& step(const Stream& stream) {
    const Circumstances now{fields_.revision(), exchanger_.rules().revision(), stream};
    if (!graph_ || now != built_for_) {
      forget_recording();
      graph_.emplace(stream, exchanger_, *kernels_, registers_, options_, control_.data(),
                     ledger_.tally(), block_lists_);
      built_for_ = now;
    }
    return graph_->tasks();
  }

  detail::SolverMemory memory(const Stream& stream) {
    return {ledger_.totals(stream, fields_.mesh().communicator()), crossed_walls_};
  }

  void recall(const detail::SolverMemory& memory) {
    ledger_.resume(fields_.mesh().communicator(), memory.repairs);
    if (!registers_.faces.empty()) add_crossed_walls(memory.crossed_walls);
  }

 private:
  using Circumstances = std::tuple<std::uint64_t, int, Stream>;

  void check_choices(bool law_knows_admissible) const {
    fields_.store(detail::internal)[field_];  // throws if it was never added
    const int ghosts = ghosts_needed(options_.scheme.reconstruction);
    if (kernels_->components() != field_.components()) {
      throw Error(fmt::format("field '{}' has {} components, but the law's State has {}",
                              field_.name(), field_.components(), kernels_->components()));
    }
    if (const std::optional<Field> faces = kernels_->faces()) {
      fields_.store(detail::internal)[*faces];
      if (faces->centering() != Centering::face || faces->components() != 3 ||
          field_.has(Property::sparse)) {
        throw Error(
            fmt::format("for a magnetized law, '{}' must be a face field with one value on each "
                        "face, and '{}' cannot be sparse",
                        faces->name(), field_.name()));
      }
    }
    if (field_.staggered())
      throw Error(fmt::format("a law evolves a cell field, which '{}' is not", field_.name()));
    if (fields_.mesh().spec().ghosts < ghosts) {
      throw InputError(fmt::format("this reconstruction needs {} ghost layers, and the mesh has {}",
                                   ghosts, fields_.mesh().spec().ghosts));
    }
    if (!(options_.cfl > 0) || !std::isfinite(options_.cfl))
      throw InputError("the CFL number must be positive");
    if (options_.scheme.first_order_flux_correct && !law_knows_admissible) {
      throw Error("first-order flux correction needs a law with the member `admissible`");
    }
  }

  std::int64_t own_cells() const {
    return std::int64_t{fields_.mesh().blocks()} * fields_.mesh().block_shape().interior().size();
  }

  void center_field(const Stream& stream, detail::Repair repairs) {
    if (registers_.faces.empty()) return;
    ledger_.make_room(stream, own_cells());
    kernels_->center_field(stream, fields_.pack(stream, field_),
                           fields_.pack(stream, registers_.faces[0]), repairs, ledger_.tally(),
                           nullptr);
    // No step takes a field through a wall that it did not cross.
    if ((repairs != detail::Repair::none || !centered_on_) &&
        (detail::reflecting_ends(fields_.mesh().spec()) & ~crossed_walls_) != 0)
      add_crossed_walls(detail::crossed_walls(stream, fields_.pack(stream, registers_.faces[0])));
    centered_on_ = fields_.mesh();
  }

  void add_crossed_walls(int walls) {
    crossed_walls_ |= walls;
    exchanger_.rules().set_axial_vector(field_, {kernels_->magnetic_field(), crossed_walls_});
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

  /// `stages` are those of the step that led to this state, if one did.
  Real await_time_step(const Stream& stream, std::span<const Field> stages) {
    stream.wait();
    const auto rate = std::bit_cast<double>(
        fields_.mesh().communicator().all_reduce(control_on_host_().fastest, Reduction::max));
    if (!std::isfinite(rate)) detail::report_fault(stream, fields_, field_, stages, *kernels_);
    return options_.cfl / static_cast<Real>(rate);
  }

  detail::Exchanger& exchanger_;
  Fields& fields_;
  Field field_;
  SolverOptions options_;
  std::shared_ptr<const detail::LawKernels> kernels_;
  detail::Registers registers_;
  std::vector<Field> added_;
  std::vector<Real> stage_times_;
  DeviceView<detail::StepControl> control_;
  PinnedView<detail::StepControl> control_on_host_;
  detail::RepairLedger ledger_;
  detail::Table<int> block_lists_{"block lists"};
  Executor executor_;
  std::optional<detail::StepGraph> graph_;
  Circumstances built_for_;
  std::optional<Mesh> centered_on_;
  int crossed_walls_ = 0;
  Ghosts last_ghosts_ = Ghosts::stale;
  std::int64_t runs_ = 0;  // of the same work, in a row
  Recording recording_;
};

Solver::Solver(const Stream& stream, GhostExchange& ghosts, const Field& field,
               const SolverOptions& options, std::shared_ptr<const detail::LawKernels> kernels)
    : state_(std::make_unique<State>(stream, ghosts.exchanger(detail::internal), field, options,
                                     std::move(kernels))) {}

Solver::~Solver() = default;

Real Solver::stable_time_step(const Stream& stream) {
  using enum detail::Repair;
  return stable_time_step(stream, state_->has_new_blocks() ? everywhere : where_changed);
}

Real Solver::stable_time_step(const Stream& stream, detail::Repair repairs) {
  return state_->stable_time_step(stream, repairs);
}

Real Solver::advance(const Stream& stream, Real time, Real dt, Ghosts ghosts) {
  return state_->advance(stream, time, dt, ghosts);
}

const TaskGraph& Solver::step_graph(const Stream& stream) { return state_->step(stream); }

detail::SolverMemory Solver::memory(detail::Internal, const Stream& stream) {
  return state_->memory(stream);
}

void Solver::recall(detail::Internal, const detail::SolverMemory& memory) {
  state_->recall(memory);
}

}  // namespace meshpack
