#include <limits>

#include <fmt/core.h>

#include <meshpack/driver/own_schemes.hpp>
#include <meshpack/solver/fault.hpp>

namespace meshpack::detail {
namespace {

RungeKutta largest_rkl2() { return RungeKutta::rkl2(100); }  // more stages take no more registers

/// The same equations, with the program's hooks before each stage.
Equations with_stage_hooks(Equations equations, const Declarations& program) {
  if (program.before_stage.empty()) return equations;
  const auto hooks = [&program, first = equations.fields.front()](const Stream& on,
                                                                  const Evaluation& at) {
    for (const auto& action : program.before_stage)
      action(on, {at.stage(), at.time(), at.dt(), at.input(first), {}});
  };
  equations.before_stage = [hooks, own = equations.before_stage](const Stream& on,
                                                                 const Evaluation& at) {
    hooks(on, at);
    if (own) own(on, at);
  };
  return equations;
}

}  // namespace

OwnSchemes::OwnSchemes(const Stream& stream, GhostExchange& ghosts, const Declarations& program,
                       const Settings& settings, const std::optional<StreamPool>& streams)
    : stream_(stream), fields_(ghosts.fields()), program_(program), cfl_(settings.time.cfl) {
  for (const OwnEvolution& own : program.own_evolutions) {
    unsplit_.emplace_back(stream, ghosts, with_stage_hooks(own.equations, program),
                          settings.time.own_method.value_or(own.method), streams);
  }
  for (std::size_t n = 0; n < program.splits.size(); ++n) {
    if (const auto& equations = program.splits[n].parabolic) {
      parabolic_.try_emplace(n, stream, ghosts, with_stage_hooks(*equations, program),
                             largest_rkl2(), streams);
    }
  }
}

Real OwnSchemes::longest_step() const {
  Real dt = std::numeric_limits<Real>::max();
  for (const OwnEvolution& own : program_.own_evolutions) {
    if (own.equations.time_scale) dt = min(dt, cfl_ * time_scale(own.equations));
  }
  for (const SplitOperator& split : program_.splits) {
    if (split.parabolic) dt = min(dt, split.most_ratio * time_scale(*split.parabolic));
  }
  return dt;
}

// A stage takes them all at once, so their rates add up.
Real OwnSchemes::with_terms(Real stable) const {
  for (const Evolution& evolution : program_.evolutions) {
    for (const Equations& term : evolution.coupling.terms) {
      if (term.time_scale) stable = 1 / (1 / stable + 1 / (cfl_ * time_scale(term)));
    }
  }
  return stable;
}

Real OwnSchemes::time_scale(const Equations& equations) const {
  const Real own = equations.time_scale(stream_, fields_);
  const Real least = fields_.mesh().communicator().all_reduce(own > 0 ? own : 0, Reduction::min);
  if (least > 0) return least;
  throw StateError(fmt::format("the time scale of field '{}' is no positive number",
                               equations.fields.front().name()));
}

OwnSchemes::Parts OwnSchemes::before_laws(Real time, Real dt) {
  Parts parts;
  const std::size_t halved = program_.splits.size() - (program_.evolves() ? 0 : 1);
  for (std::size_t n = 0; n < program_.splits.size(); ++n)
    parts.push_back(split_part(n, time, n < halved ? dt / 2 : dt));
  return parts;
}

OwnSchemes::Parts OwnSchemes::after_laws(Real time, Real dt) {
  Parts parts;
  for (MethodOfLines& lines : unsplit_)
    parts.push_back({[=, this, &lines] { lines.advance(stream_, time, dt); }});
  for (auto n = std::ssize(program_.splits) - (program_.evolves() ? 1 : 2); n >= 0; --n)
    parts.push_back(split_part(n, time + dt / 2, dt / 2));
  return parts;
}

OwnSchemes::Part OwnSchemes::split_part(std::size_t number, Real time, Real dt) {
  const SplitOperator& split = program_.splits[number];
  return {[=, this] { take_split_step(number, time, dt); }, split.only_calms,
          split.parabolic ? &*split.parabolic : nullptr};
}

void OwnSchemes::take_split_step(std::size_t number, Real time, Real dt) {
  const SplitOperator& split = program_.splits[number];
  if (!split.parabolic) return split.advance(time, dt);
  MethodOfLines& lines = parabolic_.at(number);
  lines.set_method(RungeKutta::rkl2(dt / time_scale(*split.parabolic)));
  lines.advance(stream_, time, dt);
}

std::vector<Field> registers_of_equations(const Declarations& program, const Settings& settings) {
  std::map<Field, int> counts;
  const auto count = [&](const Equations& equations, const RungeKutta& method) {
    for (const Field& field : equations.fields)
      counts[field] = max(counts[field], method.registers() - 1);
  };
  for (const OwnEvolution& own : program.own_evolutions)
    count(own.equations, settings.time.own_method.value_or(own.method));
  for (const SplitOperator& split : program.splits) {
    if (split.parabolic) count(*split.parabolic, largest_rkl2());
  }
  std::vector<Field> copies;
  for (const auto& [field, number] : counts) copies.insert(copies.end(), number, field);
  return copies;
}

}  // namespace meshpack::detail
