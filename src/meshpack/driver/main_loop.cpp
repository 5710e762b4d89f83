#include <algorithm>
#include <limits>

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <fmt/core.h>

#include <meshpack/driver/main_loop.hpp>

namespace meshpack::detail {

using Kokkos::Profiling::ScopedRegion;

MainLoop::MainLoop(Simulation& simulation, const Settings& settings)
    : simulation_(simulation),
      program_(simulation.declarations()),
      settings_(settings),
      outputs_(simulation.communicator(), simulation.output_folder(), settings.outputs, program_,
               simulation.deck().text()),
      progress_(simulation.communicator(), settings.time),
      fields_(Mesh(simulation.communicator(), settings.mesh.spec), settings.exec.packs),
      ghosts_(fields_, {.device_aware_mpi = settings.exec.device_aware_mpi}),
      remesher_(ghosts_, {.derefine_count = settings.mesh.derefine_count}) {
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
  simulation.domain_ = settings.mesh.spec;
  simulation.loop_ = this;
}

void MainLoop::run(const std::function<bool()>& out_of_time) {
  try {
    set_initial_state();
    outputs_.write_due(stream_, fields_, clock_);
    while (!finished()) {
      if (out_of_time()) break;
      progress_.begin_cycle(clock_, fields_.mesh());
      take_step();
      adapt_mesh();
      update_sparse_storage();
      if (finished() || settings_.outputs.empty()) continue;
      const ScopedRegion region("meshpack: output");
      outputs_.write_due(stream_, fields_, clock_);
      progress_.charge(Progress::Phase::output);
    }
    stream_.wait();
    progress_.stop();
    outputs_.write_final(stream_, fields_, clock_);
    for (const auto& action : program_.at_end) action();
  } catch (const Error& error) {
    if (clock_.cycle == 0 && dynamic_cast<const InputError*>(&error)) throw;
    throw Error(fmt::format("cycle {}, time {:.6g}: {}", clock_.cycle, clock_.time, error.what()));
  }
  progress_.print_summary(clock_, fields_);
}

bool MainLoop::finished() const {
  const TimeSettings& limits = settings_.time;
  return clock_.time >= limits.end ||
         (limits.most_cycles >= 0 && clock_.cycle >= limits.most_cycles);
}

// Here blocks only refine, and levels are finite, so this ends whatever the thresholds say.
void MainLoop::set_initial_state() {
  const ScopedRegion region("meshpack: initial state");
  for (bool changed = true; changed;) {
    for (const auto& set_field : program_.initial_conditions) set_field(stream_, fields_);
    if (sparse_) sparse_->update(stream_);
    std::vector<Tag> tags;
    if (settings_.mesh.adaptive) tags = remesher_.tag(stream_);
    std::ranges::replace(tags, Tag::coarsen, Tag::keep);
    changed = remesher_.remesh(stream_, {.tags = tags, .keep_values = false});
  }
  if (program_.block_cost) remesher_.remesh(stream_, {.costs = block_costs()});
  // A missing boundary function shows here, before any file is written.
  for (Solver& solver : solvers_) solver.step_graph(stream_);
  measure_time_step();
}

void MainLoop::take_step() {
  const ScopedRegion region("meshpack: step");
  const Real start = clock_.time;
  const bool last = start + clock_.dt >= settings_.time.end;
  const Real dt = last ? settings_.time.end - start : clock_.dt;
  if (start + dt == start) throw Error(fmt::format("the time step has collapsed to {:.3g}", dt));
  clock_.time = last ? settings_.time.end : start + dt;
  ++clock_.cycle;

  clock_.dt = std::numeric_limits<Real>::max();
  for (std::size_t n = 0; n < solvers_.size(); ++n) {
    clock_.dt = min(clock_.dt, solvers_[n].advance(stream_, start, dt,
                                                   ghosts_of(program_.evolutions[n].field)));
  }
  for (const auto& action : program_.after_step) action(dt);
  if (!program_.after_step.empty()) measure_time_step();
  progress_.charge(Progress::Phase::step);
}

Ghosts MainLoop::ghosts_of(const Field& field) const {
  const bool tagged = std::ranges::count(settings_.mesh.criteria, field, &Criterion::field) > 0;
  return tagged && tagged_revision_ == fields_.revision() ? Ghosts::filled : Ghosts::stale;
}

void MainLoop::adapt_mesh() {
  if (!settings_.mesh.adaptive && !program_.block_cost) return;
  const ScopedRegion region("meshpack: adapt");
  std::vector<Tag> tags;
  if (settings_.mesh.adaptive) {
    tags = remesher_.tag(stream_, clock_.time);
    tagged_revision_ = fields_.revision();
  }
  if (!remesher_.remesh(stream_, {.tags = tags, .costs = block_costs(), .time = clock_.time})) {
    progress_.charge(Progress::Phase::tag);
    return;
  }
  // The host rebuilds plans while the device still moves data.
  for (Solver& solver : solvers_) solver.step_graph(stream_);
  measure_time_step();
  progress_.charge(Progress::Phase::remesh);
}

void MainLoop::update_sparse_storage() {
  if (!sparse_) return;
  const ScopedRegion region("meshpack: sparse storage");
  sparse_->update(stream_);
  progress_.charge(Progress::Phase::sparse);
}

void MainLoop::measure_time_step() {
  clock_.dt = std::numeric_limits<Real>::max();
  for (Solver& solver : solvers_) clock_.dt = min(clock_.dt, solver.stable_time_step(stream_));
}

std::vector<double> MainLoop::block_costs() const {
  std::vector<double> costs;
  for (int block = 0; program_.block_cost && block < fields_.mesh().blocks(); ++block)
    costs.push_back(program_.block_cost(block));
  return costs;
}

}  // namespace meshpack::detail
