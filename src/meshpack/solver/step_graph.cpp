#include <fmt/core.h>

#include <meshpack/solver/step_graph.hpp>

namespace meshpack::detail {
namespace {

/// A Stage's coefficients, and its input and output among the registers. The base is always 0.
struct StageRule {
  int in;
  int out;
  Real keep;
  Real weight;
  Real time;
  bool piecewise_constant = false;
};

std::vector<StageRule> rules_of(Integrator integrator) {
  switch (integrator) {
    case Integrator::rk1:
      return {{0, 1, 0, 1, 0}};  // neighbours read the input in place, so it cannot be the output
    case Integrator::rk2:
      return {{0, 1, 0, 1, 0}, {1, 0, 0.5, 0.5, 1}};
    case Integrator::vl2:
      return {{0, 1, 0, 0.5, 0, true}, {1, 0, 0, 1, 0.5}};
    case Integrator::rk3:
      return {{0, 1, 0, 1, 0}, {1, 2, 0.25, 0.25, 1}, {2, 0, 2.0 / 3, 2.0 / 3, 0.5}};
  }
  throw Error("this is not an Integrator");
}

constexpr GhostScope faces_in_place{Reach::faces, true};

}  // namespace

struct CopyCell {
  Pack from;
  Pack to;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    if (!to.allocated(cell.block)) return;
    for (int n = 0; n < to.variables(); ++n) to(cell, n) = from(cell, n);
  }
};

Registers::Registers(const Field& solution, const SolverOptions& options) : states{solution} {
  for (const StageRule& rule : rules_of(options.integrator)) {
    if (rule.out > 0)
      states.push_back(
          solution.scratch(fmt::format("{} after stage {}", solution.name(), rule.out)));
  }
  if (!options.scheme.first_order_flux_correct) return;
  trial = solution.scratch(solution.name() + " on trial");
  troubled = Field(solution.name() + " in trouble", {.derived = true});
}

std::vector<Field> Registers::scratch() const {
  std::vector<Field> fields(states.begin() + 1, states.end());
  if (trial) fields.insert(fields.end(), {*trial, *troubled});
  return fields;
}

std::vector<Real> stage_times(Integrator integrator) {
  std::vector<Real> times;
  for (const StageRule& rule : rules_of(integrator)) times.push_back(rule.time);
  return times;
}

StepGraph::StepGraph(const Stream& stream, Exchanger& exchanger, const LawKernels& kernels,
                     const Registers& registers, const SolverOptions& options, StepControl* control,
                     Table<int>& block_lists)
    : exchanger_(exchanger),
      kernels_(kernels),
      graph_(options.streams.value_or(StreamPool(std::vector{stream}))) {
  Fields& fields = exchanger.fields();
  const Pack solution = fields.pack(stream, registers.states[0]);
  groups_ = group_blocks(fields, registers.states[0],
                         exchanger.ghost_fill(stream, solution, faces_in_place).messages(),
                         options.pack_size);
  std::vector<int> blocks;
  for (const BlockGroup& group : groups_)
    blocks.insert(blocks.end(), group.blocks.begin(), group.blocks.end());
  block_lists.assign(stream, blocks);
  block_lists_ = block_lists.device();

  // Where the fused kernel does not see the whole final state, a kernel of its own finds the time
  // step.
  const bool measures_apart = registers.trial || registers.states[0].has(Property::sparse);
  const std::vector<StageRule> rules = rules_of(options.integrator);
  Nodes last;
  for (int number = 0; number < std::ssize(rules); ++number) {
    const StageRule& rule = rules[number];
    const Pack out = fields.pack(stream, registers.states[rule.out]);
    const Stage stage{.in = fields.neighborhood(stream, registers.states[rule.in]),
                      .base = solution,
                      .out = registers.trial ? fields.pack(stream, *registers.trial) : out,
                      .keep = rule.keep,
                      .weight = rule.weight,
                      .reconstruction = rule.piecewise_constant ? Reconstruction::dc
                                                                : options.scheme.reconstruction,
                      .number = number,
                      .repairs = !registers.trial,
                      .measures = number + 1 == std::ssize(rules) && !measures_apart,
                      .control = control};
    last = add_stage(stream, stage, last);
    if (registers.trial) last = add_correction(stream, stage, *registers.troubled, out, last);
  }
  if (rules.back().out != 0) {
    const CopyCell copy{fields.pack(stream, registers.states[rules.back().out]), solution};
    last = {add("copy back", last, [copy](const Stream& on) {
      for_each_cell(on, "meshpack: copy a field", copy.to, copy);
    })};
  }
  if (measures_apart) {
    add("time step", last, [&kernels, solution, control](const Stream& on) {
      kernels.measure(on, solution, control);
    });
  }
}

FluxRound* StepGraph::flux_round(const Stream& stream, const Stage& stage) {
  return stage.out.mesh().tree().has_interfaces() ? &exchanger_.flux_round(stream, stage.out)
                                                  : nullptr;
}

StepGraph::Nodes StepGraph::add_stage(const Stream& stream, const Stage& stage,
                                      const Nodes& after) {
  GhostFill* const fill = &exchanger_.ghost_fill(stream, stage.in.pack(), faces_in_place);
  FluxRound* const fluxes = flux_round(stream, stage);
  const LawKernels* const kernels = &kernels_;
  const std::string prefix = fmt::format("stage {}: ", stage.number + 1);

  const auto fills = [this, first = stage.number == 0] { return !(first && skips_first_fill_); };
  const BoundaryTime time{.on_device = &stage.control->times[stage.number]};
  const auto start = add(prefix + "send", after, [=](const Stream& on) {
    if (fills()) fill->start(on, time);
  });
  Nodes received;
  for (int message = 0; message < std::ssize(fill->messages()); ++message) {
    received.push_back(
        add(fmt::format("{}receive from rank {}", prefix, fill->messages()[message].rank), {start},
            [=](const Stream& on) -> Task<> {
              if (fills()) co_await fill->receive(on, message);
            }));
  }
  const FluxLauncher find_fluxes = [=](const Stream& on, const TransferRange& transfers,
                                       const Endpoints& endpoints) {
    kernels->interface_fluxes(on, stage, nullptr, transfers, endpoints);
  };
  const auto levels = add(prefix + "levels", received, [=](const Stream& on) -> Task<> {
                        if (fills()) co_await fill->complete(on);
                        if (fluxes) co_await fluxes->run(on, find_fluxes);
                      }).succeed(start);

  Nodes done{levels};
  const int* blocks = block_lists_;
  for (const BlockGroup& group : groups_) {
    Nodes needed{group.needs.levels ? levels : start};
    for (const int message : group.needs.messages) needed.push_back(received[message]);
    const BlockList list{blocks, static_cast<int>(group.blocks.size())};
    blocks += list.count;
    done.push_back(add(fmt::format("{}update pack {}", prefix, done.size() - 1), needed,
                       [=](const Stream& on) { kernels->fused_stage(on, stage, list); }));
  }
  return done;
}

StepGraph::Nodes StepGraph::add_correction(const Stream& stream, const Stage& trial,
                                           const Field& troubled, const Pack& out,
                                           const Nodes& after) {
  const NeighborhoodPack marks = exchanger_.fields().neighborhood(stream, troubled);
  GhostFill* const fill = &exchanger_.ghost_fill(stream, marks.pack(), faces_in_place);
  FluxRound* const fluxes = flux_round(stream, trial);
  const LawKernels* const kernels = &kernels_;
  const FluxLauncher find_fluxes = [=](const Stream& on, const TransferRange& transfers,
                                       const Endpoints& endpoints) {
    kernels->interface_fluxes(on, trial, &marks, transfers, endpoints);
  };
  return {add(fmt::format("stage {}: correct", trial.number + 1), after,
              [=](const Stream& on) -> Task<> {
                kernels->mark_trouble(on, trial.out, marks.pack());
                fill->start(on, {});
                co_await fill->finish(on);
                if (fluxes) co_await fluxes->run(on, find_fluxes);
                kernels->redo_trouble(on, trial, marks, out);
              })};
}

}  // namespace meshpack::detail
