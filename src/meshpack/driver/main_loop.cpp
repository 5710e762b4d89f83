#include <algorithm>
#include <limits>

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <fmt/core.h>

#include <meshpack/driver/main_loop.hpp>
#include <meshpack/exchange/exchanger.hpp>
#include <meshpack/exec/memory.hpp>
#include <meshpack/solver/fault.hpp>

namespace meshpack::detail {

using Kokkos::Profiling::ScopedRegion;

namespace {

constexpr const char* saved_counters = "meshpack:refinement counters";
constexpr const char* saved_stable_step = "meshpack:stable step";
constexpr const char* saved_pending = "meshpack:pending";

constexpr std::size_t spare_bytes = 24 << 20;  // nothing touches them

std::string how_to_go_on(const std::filesystem::path& checkpoint) {
  return "to go on, restart with -r " + checkpoint.lexically_normal().string();
}

/// A mesh can take longer to refine than anyone will wait.
void stop_refining_if_asked(const StopRequest& stop, const Mesh& mesh) {
  const std::optional<Interruption> interruption = stop.check_after_a_moment();
  if (!interruption) return;
  throw Error(fmt::format(
      "stopped {} while the first mesh was being refined, at {} blocks on {} levels, and wrote "
      "nothing; is parthenon/mesh/numlevel too high?",
      interruption->reason, mesh.total_blocks(), mesh.finest_level() + 1));
}

}  // namespace

MainLoop::MainLoop(Simulation& simulation, const Settings& settings, std::optional<Restart> restart,
                   FolderAtStart folder, WarningLog& log)
    : simulation_(simulation),
      program_(simulation.declarations(internal)),
      settings_(settings),
      log_(log),
      restart_(std::move(restart)),
      spare_device_memory_(allocate<DeviceView<char*>>(stream_, "spare memory", spare_bytes)),
      spare_host_memory_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "spare host memory"),
                         spare_bytes),
      progress_(simulation.communicator(), settings.time),
      outputs_(simulation.communicator(), simulation.output_folder(), settings, program_,
               {.at_start = std::move(folder),
                .deck_text = simulation.deck().text(),
                .save_run = [this](SavedState& state) { save(state); },
                .prepare =
                    [this](const Variable& variable) {
                      const auto read = program_.ghosts_read.find(variable.declaration());
                      if (read == program_.ghosts_read.end()) return;
                      ghosts_.fill(stream_, fields_.pack(stream_, read->second), time());
                    },
                .repair_totals = [this] { return solvers_->repair_totals(); },
                .say = [this](const std::string& line) { progress_.say(line); }},
               log),
      fields_(restart_ ? restart_->checkpoint.mesh(settings.mesh.spec)
                       : Mesh(simulation.communicator(), settings.mesh.spec),
              settings.exec.packs),
      ghosts_(fields_, {.device_aware_mpi = settings.exec.device_aware_mpi}),
      remesher_(ghosts_, {.derefine_count = settings.mesh.derefine_count}),
      particles_(fields_, program_.particles,
                 {.device_aware_mpi = settings.exec.device_aware_mpi}) {
  const ScopedRegion region("meshpack: set up");
  for (const Field& field : program_.fields) fields_.add(stream_, field);
  if (settings.mesh.sparse_margin > 0) sparse_.emplace(fields_, settings.mesh.sparse_margin);
  for (const auto& add_rule : program_.exchange_rules) add_rule(ghosts_);
  for (const Criterion& criterion : settings.mesh.criteria) remesher_.add_criterion(criterion);
  solvers_.emplace(stream_, ghosts_, program_, settings);
  outputs_.set_particles(particles_.all());
  ghosts_.exchanger(internal).observing = true;  // but for `let_program_write`
  simulation.domain_ = settings.mesh.spec;
  simulation.loop_ = this;
}

void MainLoop::run(const StopRequest& stop) {
  const auto placed = [&](const Error& error) {
    return fmt::format("cycle {}, time {:.6g}: {}", clock_.cycle, clock_.time, error.what());
  };
  try {
    if (restart_) {
      resume(*std::exchange(restart_, std::nullopt), stop);
    } else {
      set_initial_state(stop);
      write_due_outputs();
    }
    std::optional<Interruption> interruption;
    for (bool first = true; !finished(); first = false) {
      interruption = stop.check(progress_.output_is_closed());
      if (interruption) break;
      if (first && restarted_) write_due_outputs();
      progress_.begin_cycle(clock_, fields_.mesh());
      take_step();
      finish_cycle();
      if (!finished()) write_due_outputs();
    }
    stream_.wait();
    progress_.stop(clock_, fields_.mesh());
    end(interruption);
  } catch (const StateError& error) {
    pending_ = Pending::no_good_state;
    throw Error(advanced_ ? placed(error) + ". " + solvers_->advice() : placed(error));
  } catch (const Error& error) {
    if (!advanced_ && dynamic_cast<const InputError*>(&error)) throw;
    throw Error(placed(error));
  } catch (const std::bad_alloc&) {
    spare_host_memory_ = {};
    throw Error(placed(Error("out of memory; use more ranks or fewer cells")));
  }
  std::string remarks = solvers_->repair_summary();
  if (log_.count() > 0) remarks += fmt::format("this run gave {}\n", log_.count_text());
  progress_.print_summary(fields_, remarks);
}

std::string MainLoop::rescue(const Communicator& ranks) {
  spare_device_memory_ = {};
  spare_host_memory_ = {};
  const auto phase = static_cast<std::int64_t>(advanced_ ? pending_ : Pending::no_good_state);
  std::int64_t most[]{phase, -phase, clock_.cycle, -clock_.cycle};
  ranks.all_reduce(internal, most, Reduction::max);
  const bool ranks_agree = most[0] == -most[1] && most[2] == -most[3];
  if (!ranks_agree || Pending(phase) == Pending::no_good_state || !MESHPACK_HAS_HDF5) return "";
  try {
    return "the last good state is saved; " +
           how_to_go_on(outputs_.write_last_checkpoint(stream_, fields_, clock_));
  } catch (const std::exception& error) {
    return fmt::format("the last state could not be saved: {}", error.what());
  }
}

void MainLoop::end(const std::optional<Interruption>& interruption) {
  const ScopedRegion region("meshpack: end");
  if (interruption) progress_.say("stopping " + interruption->reason);
  const auto checkpoint =
      outputs_.write_final(stream_, fields_, clock_, interruption.has_value(), advanced_);
  pending_ = Pending::no_good_state;  // none that wants saving
  if (checkpoint) progress_.say(how_to_go_on(*checkpoint));
  if (interruption && !interruption->was_asked_for) {
    throw Error("the run stopped " + interruption->reason +
                (checkpoint ? "; " + how_to_go_on(*checkpoint) : ""));
  }
  if (interruption) return;
  for (const auto& action : program_.at_end) let_program_write(action);
}

bool MainLoop::finished() const {
  const TimeSettings& limits = settings_.time;
  return clock_.time >= limits.end ||
         (limits.most_cycles >= 0 && clock_.cycle >= limits.most_cycles);
}

void MainLoop::set_initial_state(const StopRequest& stop) {
  const ScopedRegion region("meshpack: initial state");
  bool refined = false;
  remesher_.refine_initially(stream_, [&] {
    if (std::exchange(refined, true)) stop_refining_if_asked(stop, fields_.mesh());
    for (const auto& set_field : program_.initial_conditions)
      let_program_write([&] { set_field(stream_, fields_); });
    if (sparse_) sparse_->update(stream_);
    refresh();
  });
  let_program_write([&] { particles_.seed(stream_); });
  if (has_costs()) remesher_.remesh(stream_, {.costs = block_costs()});
  // Messages take their memory here, so a lack of it shows before any file is written.
  take_up_new_blocks();
  pending_ = Pending::nothing;
}

void MainLoop::resume(const Restart& restart, const StopRequest& stop) {
  const ScopedRegion region("meshpack: restart");
  const CheckpointReader& checkpoint = restart.checkpoint;
  const Checkpoint& saved = checkpoint.contents();
  // Derived fields are not saved, so they start as they did the first time.
  for (const auto& set_field : program_.initial_conditions)
    let_program_write([&] { set_field(stream_, fields_); });
  clock_ = {saved.time, saved.dt, saved.cycle};
  checkpoint.read_fields(stream_, fields_);
  particles_.read(stream_, checkpoint);
  for (const auto& [name, value] : program_.state) value.restore(saved.state);
  solvers_->restore(saved.state);
  if (saved.state.has(saved_counters))
    remesher_.set_counters(saved.state.get<std::vector<int>>(saved_counters));
  outputs_.resume(restart.path, saved.state, clock_);

  Repair repairs = Repair::none;
  while (remesher_.remesh(stream_, {.time = time()})) {  // new static regions, a level at a time
    repairs = Repair::everywhere;
    stop_refining_if_asked(stop, fields_.mesh());
  }
  let_program_write([&] { particles_.seed(stream_, checkpoint.species()); });
  solvers_->prepare();

  // The saved step came out of the last one, and a fresh measurement may differ in its last bits.
  // So it stands, unless the measurement shows that the deck has changed what is stable.
  const Pending pending =
      saved.state.has(saved_pending) ? saved.state.get<Pending>(saved_pending) : Pending::nothing;
  if (pending != Pending::new_blocks) {
    Real stable = stable_time_step(repairs);
    if (!laws_read_changing_fields()) refresh();
    stable = min(stable, allowed_time_step());
    if (!saved.state.has(saved_stable_step) || saved.state.get<double>(saved_stable_step) != stable)
      clock_.dt = stable;
  }
  pending_ = std::min(pending, Pending::adapting);
  finish_cycle();
  advanced_ = pending != Pending::nothing;
  if (finished()) progress_.say("this run has already reached its tlim or nlim");
}

void MainLoop::save(SavedState& state) {
  for (const auto& [name, value] : program_.state) value.save(state);
  state.set(saved_counters, remesher_.counters());
  solvers_->save(state);
  if (pending_ != Pending::nothing) state.set(saved_pending, pending_);
  if (pending_ == Pending::time_step || pending_ == Pending::new_blocks) return;
  state.set(saved_stable_step,
            double{min(solvers_->stable_time_step(time(), Repair::none), allowed_time_step())});
}

void MainLoop::write_due_outputs() {
  if (settings_.outputs.empty()) return;
  const ScopedRegion region("meshpack: output");
  if (outputs_.write_due(stream_, fields_, clock_, Outputs::Group::results))
    progress_.charge(Progress::Phase::output);
  if (outputs_.write_due(stream_, fields_, clock_, Outputs::Group::checkpoints))
    progress_.charge(Progress::Phase::checkpoint);
}

void MainLoop::take_step() {
  const ScopedRegion region("meshpack: step");
  const double start = clock_.time;
  const bool last = start + clock_.dt >= settings_.time.end;
  const double dt = last ? settings_.time.end - start : clock_.dt;
  if (start + dt == start) throw Error(fmt::format("the time step has collapsed to {:.3g}", dt));
  pending_ = Pending::no_good_state;
  advanced_ = true;
  clock_.time = last ? settings_.time.end : start + dt;
  ++clock_.cycle;

  Real stable = solvers_->advance(start, dt);
  let_program_write([&] {
    particles_.push(stream_, dt);
    for (const auto& action : program_.after_step) action(dt);
  });
  if (!program_.after_step.empty()) {
    stable = stable_time_step(Repair::everywhere);
  } else if (laws_read_changing_fields()) {
    stable = stable_time_step(Repair::none);
  }
  pending_ = Pending::time_step;
  if (!laws_read_changing_fields()) refresh();
  clock_.dt = min(stable, allowed_time_step());
  pending_ = Pending::adapting;
  progress_.charge(Progress::Phase::step);
}

void MainLoop::finish_cycle() {
  if (pending_ == Pending::adapting) adapt_mesh();
  if (pending_ == Pending::new_blocks) {
    const ScopedRegion region("meshpack: adapt");
    take_up_new_blocks();
    progress_.charge(Progress::Phase::remesh);
  }
  if (pending_ == Pending::sparse_storage) update_sparse_storage();
  pending_ = Pending::nothing;
}

void MainLoop::adapt_mesh() {
  if (!settings_.mesh.adaptive && !has_costs()) {
    pending_ = Pending::sparse_storage;
    return;
  }
  const ScopedRegion region("meshpack: adapt");
  const Mesh before = fields_.mesh();
  const std::vector<Tag> tags =
      settings_.mesh.adaptive ? remesher_.tag(internal, stream_, time()) : std::vector<Tag>();
  progress_.charge(Progress::Phase::tag);
  const bool changed = change_storage([&] {
    return remesher_.remesh(stream_, {.tags = tags, .costs = block_costs(), .time = time()});
  });
  // Blocks that only moved between ranks hold the same state, which is not repaired again.
  if (changed && !before.has_blocks_of(internal, fields_.mesh())) {
    pending_ = Pending::new_blocks;
    return;
  }
  pending_ = Pending::sparse_storage;
  if (changed) {
    solvers_->prepare();
    refresh();
  }
  progress_.charge(changed ? Progress::Phase::remesh : Progress::Phase::tag, changed ? 1 : 0);
}

void MainLoop::take_up_new_blocks() {
  solvers_->prepare();  // the host rebuilds plans while the device still moves data
  const Real stable = stable_time_step(Repair::everywhere);
  pending_ = Pending::no_good_state;  // from which a restart would repair twice
  if (!laws_read_changing_fields()) refresh();
  clock_.dt = min(stable, allowed_time_step());
  pending_ = Pending::sparse_storage;
}

void MainLoop::update_sparse_storage() {
  if (!sparse_) return;
  const ScopedRegion region("meshpack: sparse storage");
  const bool changed = change_storage([&] { return sparse_->update(stream_); });
  pending_ = Pending::nothing;
  if (changed) refresh();
  progress_.charge(Progress::Phase::sparse);
}

// Memory runs out before anything has moved; a failure after that leaves the fields in pieces.
bool MainLoop::change_storage(const std::function<bool()>& change) {
  const std::uint64_t revision = fields_.revision();
  try {
    return change();
  } catch (...) {
    if (fields_.revision() != revision) pending_ = Pending::no_good_state;
    throw;
  }
}

bool MainLoop::laws_read_changing_fields() const {
  return (!program_.refreshes.empty() || program_.evolutions.size() > 1) &&
         std::ranges::any_of(program_.evolutions,
                             [](const Evolution& one) { return !one.coupling.auxiliary.empty(); });
}

// Where a law may read what is refreshed, that happens here, and not after the step is known.
Real MainLoop::stable_time_step(Repair repairs) {
  if (!laws_read_changing_fields()) return solvers_->stable_time_step(time(), repairs);
  refresh();
  const Real stable = solvers_->stable_time_step(time(), repairs);
  const bool repaired =
      repairs != Repair::none && std::ranges::any_of(program_.evolutions, [](const Evolution& one) {
        return one.kernels->traits().faces.has_value();
      });
  if (!repaired) return stable;
  refresh();
  return solvers_->stable_time_step(time(), Repair::none);
}

void MainLoop::refresh() {
  for (const auto& action : program_.refreshes) action();
  if (!program_.refreshes.empty()) ghosts_.exchanger(internal).validity().forget_all();
}

// Anywhere else the program only looks at the state, and its fills must not change a bit of it.
void MainLoop::let_program_write(const std::function<void()>& action) {
  Exchanger& exchanger = ghosts_.exchanger(internal);
  exchanger.observing = false;
  action();
  exchanger.observing = true;
  exchanger.validity().forget_all();
}

Real MainLoop::allowed_time_step() const {
  Real dt = settings_.time.longest_step;
  if (program_.step_limits.empty()) return dt;
  for (const auto& longest : program_.step_limits) dt = min<Real>(dt, max<Real>(longest(), 0));
  dt = simulation_.communicator().all_reduce(dt, Reduction::min);
  if (dt == 0) throw Error("a function given to limit_time_step returned no positive number");
  return dt;
}

std::vector<double> MainLoop::block_costs() {
  if (!has_costs()) return {};
  std::vector<double> costs = particles_.block_costs(stream_);
  for (int block = 0; block < std::ssize(costs); ++block)
    costs[block] += program_.block_cost ? program_.block_cost(block) : 1;
  return costs;
}

}  // namespace meshpack::detail
