#include <algorithm>
#include <limits>

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <fmt/core.h>

#include <meshpack/driver/main_loop.hpp>

namespace meshpack::detail {

using Kokkos::Profiling::ScopedRegion;

namespace {

constexpr const char* saved_counters = "meshpack:refinement counters";
constexpr const char* saved_stable_step = "meshpack:stable step";

}  // namespace

MainLoop::MainLoop(Simulation& simulation, const Settings& settings,
                   std::optional<CheckpointReader> checkpoint)
    : simulation_(simulation),
      program_(simulation.declarations(internal)),
      settings_(settings),
      checkpoint_(std::move(checkpoint)),
      outputs_(
          simulation.communicator(), simulation.output_folder(), settings, program_,
          simulation.deck().text(), [this](SavedState& state) { save(state); },
          [this](const Variable& variable) { fill_ghosts_for(variable); }),
      progress_(simulation.communicator(), settings.time),
      fields_(checkpoint_ ? checkpoint_->mesh(settings.mesh.spec)
                          : Mesh(simulation.communicator(), settings.mesh.spec),
              settings.exec.packs),
      ghosts_(fields_, {.device_aware_mpi = settings.exec.device_aware_mpi}),
      remesher_(ghosts_, {.derefine_count = settings.mesh.derefine_count}),
      particles_(fields_, program_.particles) {
  const ScopedRegion region("meshpack: set up");
  for (const Field& field : program_.fields) fields_.add(stream_, field);
  if (settings.mesh.sparse_margin > 0) sparse_.emplace(fields_, settings.mesh.sparse_margin);
  for (const auto& add_rule : program_.exchange_rules) add_rule(ghosts_);
  for (const Criterion& criterion : settings.mesh.criteria) remesher_.add_criterion(criterion);
  std::optional<StreamPool> streams;
  if (settings.exec.streams > 1) streams.emplace(settings.exec.streams);
  for (const Evolution& evolution : program_.evolutions) {
    SolverOptions options = settings.solver_options(evolution.scheme);
    options.streams = streams;
    solvers_.emplace_back(stream_, ghosts_, evolution.field, options, evolution.kernels);
  }
  outputs_.set_particles(particles_.all());
  simulation.domain_ = settings.mesh.spec;
  simulation.loop_ = this;
}

void MainLoop::run(const StopRequest& stop) {
  bool stepped = false;
  try {
    if (checkpoint_) {
      resume(*std::exchange(checkpoint_, std::nullopt));
    } else {
      set_initial_state();
      write_due_outputs();
    }
    std::optional<std::string> interruption;
    while (!finished()) {
      interruption = stop.reason();
      if (interruption) break;
      stepped = true;
      progress_.begin_cycle(clock_, fields_.mesh());
      take_step();
      adapt_mesh();
      update_sparse_storage();
      if (!finished()) write_due_outputs();
    }
    stream_.wait();
    progress_.stop(clock_, fields_.mesh());
    if (interruption) progress_.say("stopping " + *interruption);
    end(interruption.has_value());
  } catch (const Error& error) {
    if (!stepped && dynamic_cast<const InputError*>(&error)) throw;
    throw Error(fmt::format("cycle {}, time {:.6g}: {}", clock_.cycle, clock_.time, error.what()));
  }
  progress_.print_summary(fields_);
}

void MainLoop::end(bool interrupted) {
  const ScopedRegion region("meshpack: end");
  if (const auto checkpoint = outputs_.write_final(stream_, fields_, clock_, interrupted)) {
    progress_.say("to go on, restart with -r " + checkpoint->lexically_normal().string());
  }
  if (interrupted) return;
  for (const auto& action : program_.at_end) action();
}

bool MainLoop::finished() const {
  const TimeSettings& limits = settings_.time;
  return clock_.time >= limits.end ||
         (limits.most_cycles >= 0 && clock_.cycle >= limits.most_cycles);
}

void MainLoop::set_initial_state() {
  const ScopedRegion region("meshpack: initial state");
  remesher_.refine_initially(stream_, [&] {
    for (const auto& set_field : program_.initial_conditions) set_field(stream_, fields_);
    if (sparse_) sparse_->update(stream_);
  });
  particles_.seed(stream_);
  if (has_costs()) remesher_.remesh(stream_, {.costs = block_costs()});
  // Messages take their memory here, so a lack of it shows before any file is written.
  for (Solver& solver : solvers_) solver.step_graph(stream_);
  clock_.dt = stable_time_step();
}

void MainLoop::resume(const CheckpointReader& checkpoint) {
  const ScopedRegion region("meshpack: restart");
  const Checkpoint& saved = checkpoint.contents();
  // Derived fields are not saved, so they start as they did the first time.
  for (const auto& set_field : program_.initial_conditions) set_field(stream_, fields_);
  clock_ = {saved.time, saved.dt, saved.cycle};
  checkpoint.read_fields(stream_, fields_);
  particles_.read(stream_, checkpoint);
  for (const auto& [name, value] : program_.state) value.restore(saved.state);
  if (saved.state.has(saved_counters))
    remesher_.set_counters(saved.state.get<std::vector<int>>(saved_counters));
  // New static regions. An adaptive mesh takes them up in its own remeshes.
  for (bool changed = !settings_.mesh.adaptive; changed;)
    changed = remesher_.remesh(stream_, {.time = time()});
  particles_.seed(stream_, checkpoint.species());
  for (Solver& solver : solvers_) solver.step_graph(stream_);

  // The saved step came out of the last one, and a fresh measurement may differ in its last bits.
  // So it stands, unless the measurement shows that the deck has changed what is stable.
  const Real stable = stable_time_step();
  if (!saved.state.has(saved_stable_step) || saved.state.get<double>(saved_stable_step) != stable)
    clock_.dt = stable;
  outputs_.resume(saved.state, clock_);
  if (finished()) return progress_.say("this run has already reached its tlim or nlim");
  write_due_outputs();
}

void MainLoop::save(SavedState& state) {
  for (const auto& [name, value] : program_.state) value.save(state);
  state.set(saved_counters, remesher_.counters());
  state.set(saved_stable_step, double{stable_time_step()});
}

void MainLoop::fill_ghosts_for(const Variable& variable) {
  const auto read = program_.ghosts_read.find(variable.declaration());
  if (read == program_.ghosts_read.end()) return;
  ghosts_.fill(stream_, fields_.pack(stream_, read->second), time());
  tagged_revision_.reset();  // so that the next step does not depend on what was written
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
  clock_.time = last ? settings_.time.end : start + dt;
  ++clock_.cycle;

  clock_.dt = std::numeric_limits<Real>::max();
  for (std::size_t n = 0; n < solvers_.size(); ++n) {
    clock_.dt = min<double>(
        clock_.dt,
        solvers_[n].advance(stream_, start, dt, ghosts_of(program_.evolutions[n].field)));
  }
  particles_.push(stream_, dt);
  for (const auto& action : program_.after_step) action(dt);
  clock_.dt = program_.after_step.empty() ? min<double>(clock_.dt, allowed_time_step())
                                          : stable_time_step();
  progress_.charge(Progress::Phase::step);
}

Ghosts MainLoop::ghosts_of(const Field& field) const {
  const bool tagged = std::ranges::count(settings_.mesh.criteria, field, &Criterion::field) > 0;
  return tagged && tagged_revision_ == fields_.revision() ? Ghosts::filled : Ghosts::stale;
}

void MainLoop::adapt_mesh() {
  if (!settings_.mesh.adaptive && !has_costs()) return;
  const ScopedRegion region("meshpack: adapt");
  const std::vector<Tag> tags = remesher_.tag(stream_, time());
  tagged_revision_ = fields_.revision();
  if (!remesher_.remesh(stream_, {.tags = tags, .costs = block_costs(), .time = time()})) {
    progress_.charge(Progress::Phase::tag);
    return;
  }
  // The host rebuilds plans while the device still moves data.
  for (Solver& solver : solvers_) solver.step_graph(stream_);
  clock_.dt = stable_time_step();
  progress_.charge(Progress::Phase::remesh);
}

void MainLoop::update_sparse_storage() {
  if (!sparse_) return;
  const ScopedRegion region("meshpack: sparse storage");
  sparse_->update(stream_);
  progress_.charge(Progress::Phase::sparse);
}

Real MainLoop::stable_time_step() {
  Real dt = std::numeric_limits<Real>::max();
  for (Solver& solver : solvers_) dt = min(dt, solver.stable_time_step(stream_));
  return min(dt, allowed_time_step());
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
