#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include <meshpack/driver/solvers.hpp>

namespace meshpack::detail {
namespace {

std::string saved_name_of(const Evolution& evolution, const char* part) {
  return fmt::format("meshpack:solver:{}:{}", evolution.field.name(), part);
}

}  // namespace

Solvers::Solvers(const Stream& stream, GhostExchange& ghosts, const Declarations& program,
                 const Settings& settings, const std::optional<StreamPool>& streams)
    : stream_(stream), program_(program) {
  for (const Evolution& evolution : program.evolutions) {
    SolverOptions options = settings.solver_options(evolution.scheme);
    options.streams = streams;
    options.coupling = evolution.coupling;
    if (!program.before_stage.empty()) {
      options.coupling.before_stage = [&](const Stream& on, const StageStart& stage) {
        for (const auto& action : program.before_stage) action(on, stage);
        if (evolution.coupling.before_stage) evolution.coupling.before_stage(on, stage);
      };
    }
    solvers_.emplace_back(stream, ghosts, evolution.field, options, evolution.kernels);
  }
}

void Solvers::prepare() {
  for (Solver& solver : solvers_) solver.step_graph(stream_);
}

Real Solvers::stable_time_step(Real time, Repair repairs) {
  Real dt = std::numeric_limits<Real>::max();
  for (Solver& solver : solvers_) dt = min(dt, solver.stable_time_step(stream_, time, repairs));
  return dt;
}

// The main loop tells the exchange of every write, so a solver can trust what that knows of ghosts.
Real Solvers::advance(Real time, Real dt) {
  Real next = std::numeric_limits<Real>::max();
  for (Solver& solver : solvers_)
    next = min(next, solver.advance(stream_, time, dt, Ghosts::filled));
  return next;
}

void Solvers::repair(const Equations& advanced, Real time) {
  for (std::size_t n = 0; n < solvers_.size(); ++n) {
    if (std::ranges::count(advanced.fields, program_.evolutions[n].field) > 0)
      solvers_[n].repair(internal, stream_, time);
  }
}

void Solvers::save(SavedState& state) {
  for (std::size_t n = 0; n < solvers_.size(); ++n) {
    const Evolution& evolution = program_.evolutions[n];
    const SolverMemory memory = solvers_[n].memory(internal, stream_);
    state.set(saved_name_of(evolution, "cells"), memory.repairs.cells);
    state.set(saved_name_of(evolution, "added"), memory.repairs.added);
    state.set(saved_name_of(evolution, "walls"), memory.crossed_walls);
  }
}

void Solvers::restore(const SavedState& state) {
  for (std::size_t n = 0; n < solvers_.size(); ++n) {
    const auto name = [&](const char* part) { return saved_name_of(program_.evolutions[n], part); };
    if (!state.has(name("cells"))) continue;
    solvers_[n].recall(internal, {{state.get<RepairTally::Counts>(name("cells")),
                                   state.get<std::vector<ExactSum>>(name("added"))},
                                  state.get<int>(name("walls"))});
  }
}

std::vector<std::string> repair_names(const Declarations& program) {
  std::vector<std::string> names;
  for (const Evolution& evolution : program.evolutions) {
    const Field& field = evolution.field;
    const std::string prefix = program.evolutions.size() > 1 ? field.name() + "_" : "";
    names.insert(names.end(), {prefix + "floored_cells", prefix + "first_order_cells"});
    for (int n = 0; n < field.components(); ++n)
      names.push_back(prefix + "added_" + field.component_name(n));
  }
  return names;
}

std::vector<double> Solvers::repair_totals() {
  std::vector<double> values;
  for (Solver& solver : solvers_) {
    const RepairTotals totals = solver.memory(internal, stream_).repairs;
    values.insert(values.end(), {static_cast<double>(totals.cells.repaired),
                                 static_cast<double>(totals.cells.redone)});
    for (const ExactSum& sum : totals.added) values.push_back(sum.value());
  }
  return values;
}

std::string Solvers::repair_summary() {
  std::string text;
  for (std::size_t n = 0; n < solvers_.size(); ++n) {
    const Field& field = program_.evolutions[n].field;
    const RepairTotals totals = solvers_[n].memory(internal, stream_).repairs;
    if (totals.cells.redone > 0) {
      text += fmt::format("first-order flux correction redid {} cells of '{}'\n",
                          totals.cells.redone, field.name());
    }
    if (totals.cells.repaired == 0) continue;
    text += fmt::format("floors changed {} cells of '{}'\n", totals.cells.repaired, field.name());
    for (int component = 0; component < field.components(); ++component) {
      const double added = totals.added[component].value();
      if (added == 0) continue;
      text += fmt::format("  and added {:.6e} to the integral of {}\n", added,
                          field.component_name(component));
    }
  }
  return text;
}

std::string Solvers::advice() const {
  const auto any_scheme = [&](const auto& has_it) {
    return std::ranges::any_of(program_.evolutions, has_it, &Evolution::scheme);
  };
  const bool can_correct = std::ranges::any_of(program_.evolutions, [](const Evolution& one) {
    return !one.scheme.first_order_flux_correct && one.kernels->traits().judges;
  });
  std::string keys;
  for (const std::string& block : program_.scheme_blocks) {
    if (can_correct) keys += block + "/first_order_flux_correct = true, or ";
    if (any_scheme([](const Scheme& one) { return ghosts_needed(one.reconstruction) > 2; }))
      keys += block + "/reconstruction = plm, or ";
  }
  return "What may help: " + keys + "a lower parthenon/time/cfl";
}

}  // namespace meshpack::detail
