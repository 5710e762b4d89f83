#include <algorithm>
#include <cmath>
#include <limits>

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <fmt/core.h>

#include <meshpack/comm/same_on_all.hpp>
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
                   FolderAtStart folder, WarningLog& log, StopRequest& stop)
    : simulation_(simulation),
      program_(simulation.declarations(internal)),
      settings_(settings),
      log_(log),
      stop_(stop),
      restart_(std::move(restart)),
      spare_device_memory_(allocate<DeviceView<char*>>(stream_, "spare memory", spare_bytes)),
      spare_host_memory_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "spare host memory"),
                         spare_bytes),
      progress_(simulation.communicator(), settings.time),
      outputs_(simulation.communicator(), simulation.output_folder(), settings, program_,
               {.at_start = std::move(folder),
                .deck_text = simulation.deck().text(),
                .save_run = [this](SavedState& state) { save(state); },
                .announce = [this] { announce_output(); },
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
  for (const BlockField& field : program_.block_fields) fields_.add(stream_, field);
  if (settings.mesh.sparse_margin > 0) sparse_.emplace(fields_, settings.mesh.sparse_margin);
  for (const auto& add_rule : program_.exchange_rules) add_rule(ghosts_);
  for (const Criterion& criterion : settings.mesh.criteria) remesher_.add_criterion(criterion);
  std::optional<StreamPool> streams;
  if (settings.exec.streams > 1) streams.emplace(settings.exec.streams);
  solvers_.emplace(stream_, ghosts_, program_, settings, streams);
  own_schemes_.emplace(stream_, ghosts_, program_, settings, streams);
  outputs_.set_particles(particles_.all());
  ghosts_.exchanger(internal).observing = true;  // but for `let_program_write`
  simulation.domain_ = settings.mesh.spec;
  simulation.loop_ = this;
}

void MainLoop::perform(const std::function<void()>& work) {
  if (phase_ != Phase::running) {
    throw Error(phase_ == Phase::busy     ? "a hook cannot step, change or end its own run"
                : phase_ == Phase::failed ? "this run has failed, and cannot go on"
                                          : "this run has ended");
  }
  const auto placed = [&](const std::string& cause) {
    return Error(fmt::format("cycle {}, time {:.6g}: {}", clock_.cycle, clock_.time, cause));
  };
  phase_ = Phase::busy;
  try {
    try {
      work();
    } catch (...) {
      phase_ = Phase::failed;
      throw;
    }
  } catch (const StateError& error) {
    pending_ = Pending::no_good_state;
    throw placed(error.what() + (advanced_ && program_.evolves() ? ". " + solvers_->advice() : ""));
  } catch (const Error& error) {
    if (!advanced_ && dynamic_cast<const InputError*>(&error)) throw;
    throw placed(error.what());
  } catch (const std::bad_alloc&) {
    spare_host_memory_ = {};
    throw placed("out of memory; use more ranks or fewer cells");
  }
  phase_ = Phase::running;
}

void MainLoop::start() {
  perform([&] {
    if (restart_) return resume(*std::exchange(restart_, std::nullopt));
    set_initial_state();
    write_due_outputs();
  });
}

bool MainLoop::step(double until) {
  if (phase_ == Phase::ended) return false;
  if (std::isnan(until)) throw Error("a run cannot step until NaN");
  bool steps = false;
  perform([&] {
    if (interruption_ || reached_limit()) return;
    interruption_ = stop_.check(progress_.output_is_closed());
    steps = !interruption_ && clock_.time < until;
    if (!steps) return;
    if (!std::exchange(stepped_, true) && simulation_.restarted()) write_due_outputs();
    progress_.begin_cycle(clock_, fields_.mesh());
    take_step(std::min(until, settings_.time.end));
    finish_cycle();
    if (!reached_limit()) write_due_outputs();
  });
  return steps;
}

void MainLoop::change(const std::function<void()>& action) {
  perform([&] {
    pending_ = Pending::no_good_state;
    advanced_ = true;
    let_program_write(action);
    find_next_step(stable_time_step(Repair::everywhere));
    pending_ = Pending::sparse_storage;
    finish_cycle();
  });
}

void MainLoop::end() {
  if (phase_ == Phase::ended) return;
  perform([&] {
    if (!interruption_ && !reached_limit()) {
      stop_.ask();
      interruption_ = stop_.check();
    }
    stream_.wait();
    progress_.stop(clock_, fields_.mesh());
    write_last_outputs();
  });
  phase_ = Phase::ended;
  std::string remarks = solvers_->repair_summary();
  if (log_.count() > 0) remarks += fmt::format("this run gave {}\n", log_.count_text());
  progress_.print_summary(fields_, remarks);
  stop_.release_signals();
}

std::string MainLoop::how_to_go_on(const std::filesystem::path& checkpoint) const {
  return "to go on, restart with -r " + checkpoint.lexically_normal().string() +
         simulation_.flags(internal).text();
}

std::string MainLoop::rescue(const Communicator& ranks) {
  phase_ = Phase::ended;
  spare_device_memory_ = {};
  spare_host_memory_ = {};
  const auto phase = static_cast<std::int64_t>(advanced_ ? pending_ : Pending::no_good_state);
  const bool ranks_agree = same_on_all(ranks, {phase, clock_.cycle});
  if (!ranks_agree || Pending(phase) == Pending::no_good_state || !MESHPACK_HAS_HDF5) return "";
  try {
    return "the last good state is saved; " +
           how_to_go_on(outputs_.write_last_checkpoint(stream_, fields_, clock_));
  } catch (const std::exception& error) {
    return fmt::format("the last state could not be saved: {}", error.what());
  }
}

void MainLoop::write_last_outputs() {
  const ScopedRegion region("meshpack: end");
  if (interruption_) progress_.say("stopping " + interruption_->reason);
  const auto checkpoint =
      outputs_.write_final(stream_, fields_, clock_, interruption_.has_value(), advanced_);
  pending_ = Pending::no_good_state;  // none that wants saving
  if (checkpoint) progress_.say(how_to_go_on(*checkpoint));
  if (interruption_ && interruption_->by == Interruption::By::failure) {
    throw Error("the run stopped " + interruption_->reason +
                (checkpoint ? "; " + how_to_go_on(*checkpoint) : ""));
  }
  if (interruption_ && interruption_->by == Interruption::By::user) return;
  for (const auto& action : program_.at_end) let_program_write(action);
}

bool MainLoop::reached_limit() const {
  const TimeSettings& limits = settings_.time;
  return clock_.time >= limits.end ||
         (limits.most_cycles >= 0 && clock_.cycle >= limits.most_cycles);
}

void MainLoop::set_initial_state() {
  const ScopedRegion region("meshpack: initial state");
  bool refined = false;
  remesher_.refine_initially(stream_, [&] {
    if (std::exchange(refined, true)) stop_refining_if_asked(stop_, fields_.mesh());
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

void MainLoop::resume(const Restart& restart) {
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

  const Mesh saved_mesh = fields_.mesh();
  while (remesher_.remesh(stream_, {.time = time()})) {  // new static regions, a level at a time
    stop_refining_if_asked(stop_, fields_.mesh());
  }
  let_program_write([&] { particles_.seed(stream_, checkpoint.species()); });
  if (!program_.after_restart.empty()) refresh();
  for (const auto& action : program_.after_restart) let_program_write(action);
  const bool refined = fields_.mesh() != saved_mesh;
  if (refined) run_remesh_hooks(true);
  const Repair repairs = refined                          ? Repair::everywhere
                         : program_.after_restart.empty() ? Repair::none
                                                          : Repair::where_changed;
  solvers_->prepare();

  // The saved step came out of the last one, and a fresh measurement may differ in its last bits.
  // So it stands, unless the measurement shows that the deck has changed what is stable.
  const Pending pending =
      saved.state.has(saved_pending) ? saved.state.get<Pending>(saved_pending) : Pending::nothing;
  if (pending != Pending::new_blocks) {
    Real stable = stable_time_step(repairs);
    if (!laws_read_changing_fields()) refresh();
    stable = allowed_time_step(stable);
    if (!saved.state.has(saved_stable_step) || saved.state.get<double>(saved_stable_step) != stable)
      clock_.dt = stable;
  }
  pending_ = std::min(pending, Pending::adapting);
  finish_cycle();
  advanced_ = pending != Pending::nothing;
  if (reached_limit()) progress_.say("this run has already reached its tlim or nlim");
}

void MainLoop::save(SavedState& state) {
  for (const auto& [name, value] : program_.state) value.save(state);
  state.set(saved_counters, remesher_.counters());
  solvers_->save(state);
  simulation_.flags(internal).save(state);
  if (pending_ != Pending::nothing) state.set(saved_pending, pending_);
  if (pending_ == Pending::time_step || pending_ == Pending::new_blocks) return;
  state.set(saved_stable_step,
            double{allowed_time_step(solvers_->stable_time_step(time(), Repair::none))});
}

void MainLoop::write_due_outputs() {
  if (settings_.outputs.empty()) return;
  const ScopedRegion region("meshpack: output");
  if (outputs_.write_due(stream_, fields_, clock_, Outputs::Group::results))
    progress_.charge(Progress::Phase::output);
  if (outputs_.write_due(stream_, fields_, clock_, Outputs::Group::checkpoints))
    progress_.charge(Progress::Phase::checkpoint);
}

void MainLoop::announce_output() {
  if (std::exchange(announced_, true) || program_.before_output.empty()) return;
  for (const auto& action : program_.before_output) action();
  ghosts_.exchanger(internal).validity().forget_all();
}

void MainLoop::take_step(double until) {
  const ScopedRegion region("meshpack: step");
  const double start = clock_.time;
  const bool last = start + clock_.dt * (1 + 1e-9) >= until;  // leaves no step of mere rounding
  const double dt = last ? until - start : clock_.dt;
  if (start + dt == start) throw Error(fmt::format("the time step has collapsed to {:.3g}", dt));
  pending_ = Pending::no_good_state;
  advanced_ = true;
  for (const auto& action : program_.before_step) let_program_write([&] { action(dt); });
  if (!program_.before_step.empty()) settle_within_step();
  clock_.time = last ? until : start + dt;
  ++clock_.cycle;

  for (const auto& part : own_schemes_->before_laws(start, dt)) {
    run_part(part);
    settle_within_step(part.only_calms);
  }
  Real stable = solvers_->advance(start, dt);
  const OwnSchemes::Parts rest = own_schemes_->after_laws(start, dt);
  for (std::size_t n = 0; n < rest.size(); ++n) {
    if (n > 0) {
      settle_within_step(rest[n - 1].only_calms);
    } else if (!program_.evolutions.empty()) {
      refresh();
    }
    run_part(rest[n]);
  }
  let_program_write([&] {
    particles_.push(stream_, dt);
    for (const auto& action : program_.after_step) action(dt);
  });
  if (!program_.after_step.empty() || !std::ranges::all_of(rest, &OwnSchemes::Part::only_calms)) {
    stable = stable_time_step(Repair::everywhere);
  } else if (laws_read_changing_fields()) {
    stable = stable_time_step(Repair::none);
  }
  pending_ = Pending::time_step;
  find_next_step(stable);
  pending_ = Pending::adapting;
  progress_.charge(Progress::Phase::step);
}

void MainLoop::run_part(const OwnSchemes::Part& part) {
  let_program_write([&] {
    part.run();
    if (part.equations) solvers_->repair(*part.equations, time());
  });
}

// Only a magnetic field has a copy that a law must bring up to date, which costs a pass.
void MainLoop::settle_within_step(bool only_calmed) {
  if (has_magnetized_law() && !only_calmed) stable_time_step(Repair::everywhere);
  refresh();
}

void MainLoop::find_next_step(Real stable) {
  if (!laws_read_changing_fields()) refresh();
  clock_.dt = allowed_time_step(stable);
}

void MainLoop::run_remesh_hooks(bool new_blocks) {
  if (program_.after_remesh.empty()) return;
  const Pending pending = std::exchange(pending_, Pending::no_good_state);
  const auto run_all = [&] {
    for (const auto& action : program_.after_remesh) action(new_blocks);
  };
  if (new_blocks) {
    let_program_write(run_all);
  } else {
    run_all();
  }
  pending_ = pending;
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
    return run_remesh_hooks(true);
  }
  pending_ = Pending::sparse_storage;
  if (changed) {
    run_remesh_hooks(false);
    solvers_->prepare();
    refresh();
  }
  progress_.charge(changed ? Progress::Phase::remesh : Progress::Phase::tag, changed ? 1 : 0);
}

void MainLoop::take_up_new_blocks() {
  solvers_->prepare();  // the host rebuilds plans while the device still moves data
  const Real stable = stable_time_step(Repair::everywhere);
  pending_ = Pending::no_good_state;  // from which a restart would repair twice
  find_next_step(stable);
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
         std::ranges::any_of(program_.evolutions, [](const Evolution& one) {
           return !one.coupling.auxiliary.empty() && one.kernels->traits().reads_context_in_cells;
         });
}

bool MainLoop::has_magnetized_law() const {
  return std::ranges::any_of(program_.evolutions, [](const Evolution& one) {
    return one.kernels->traits().faces.has_value();
  });
}

// Where a law may read what is refreshed, that happens here, and not after the step is known.
Real MainLoop::stable_time_step(Repair repairs) {
  if (!laws_read_changing_fields()) return solvers_->stable_time_step(time(), repairs);
  refresh();
  const Real stable = solvers_->stable_time_step(time(), repairs);
  if (repairs == Repair::none || !has_magnetized_law()) return stable;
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
  announced_ = false;
  action();
  exchanger.observing = true;
  exchanger.validity().forget_all();
}

Real MainLoop::allowed_time_step(Real stable) const {
  Real dt = min(own_schemes_->with_terms(stable),
                min(settings_.time.longest_step, own_schemes_->longest_step()));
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
