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

// Shared faces get one electric field, so they agree without synchronizing.
constexpr GhostScope rim_of_faces{Reach::all, false, Centering::face, Depth::rim};

}  // namespace

struct CopyCell {
  Pack from;
  Pack to;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    if (!to.allocated(cell.block)) return;
    for (int n = 0; n < to.variables(); ++n) {
      if (to.centering() == Centering::cell || to.elements(n).contains(cell.index))
        to(cell, n) = from(cell, n);
    }
  }
};

Registers::Registers(const Field& solution, const SolverOptions& options,
                     const std::optional<Field>& its_faces) {
  const auto declare = [&](const Field& field, std::vector<Field>& stages,
                           std::optional<Field>& on_trial) {
    stages = {field};
    for (const StageRule& rule : rules_of(options.integrator)) {
      if (rule.out > 0)
        stages.push_back(field.scratch(fmt::format("{} after stage {}", field.name(), rule.out)));
    }
    if (options.scheme.first_order_flux_correct)
      on_trial = field.scratch(field.name() + " on trial");
  };
  declare(solution, states, trial);
  if (trial) troubled = Field("marks", {.derived = true}).scratch(solution.name() + " in trouble");
  if (!its_faces) return;
  declare(*its_faces, faces, trial_faces);
  edges = its_faces->scratch(its_faces->name() + "'s electric field", Centering::edge);
}

std::vector<Field> Registers::scratch() const {
  std::vector<Field> fields(states.begin() + 1, states.end());
  if (edges) fields.insert(fields.end(), faces.begin() + 1, faces.end());
  for (const std::optional<Field>& field : {trial, troubled, trial_faces, edges}) {
    if (field) fields.push_back(*field);
  }
  return fields;
}

std::vector<Real> stage_times(Integrator integrator) {
  std::vector<Real> times;
  for (const StageRule& rule : rules_of(integrator)) times.push_back(rule.time);
  return times;
}

StepGraph::StepGraph(const Stream& stream, Exchanger& exchanger, const LawKernels& kernels,
                     const Registers& registers, const SolverOptions& options, StepControl* control,
                     const RepairTally& tally, Table<int>& block_lists)
    : exchanger_(exchanger),
      kernels_(kernels),
      scope_{registers.edges ? Reach::all : Reach::faces, true},
      graph_(options.streams.value_or(StreamPool(std::vector{stream}))) {
  Fields& fields = exchanger.fields();
  const Pack solution = fields.pack(stream, registers.states[0]);
  groups_ = group_blocks(fields, registers.states[0],
                         exchanger.ghost_fill(stream, solution, scope_).messages(), scope_.reach,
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
    Stage stage{.in = fields.neighborhood(stream, registers.states[rule.in], scope_.reach),
                .base = solution,
                .out = fields.pack(stream, registers.states[rule.out]),
                .keep = rule.keep,
                .weight = rule.weight,
                .reconstruction =
                    rule.piecewise_constant ? Reconstruction::dc : options.scheme.reconstruction,
                .number = number,
                .repairs = true,
                .measures = number + 1 == std::ssize(rules) && !measures_apart,
                .control = control,
                .tally = tally};
    for (const StageRule& later : std::span(rules).subspan(number + 1))
      stage.tally.share *= later.keep;
    if (registers.edges) {
      stage.faces = {
          fields.pack(stream, registers.faces[rule.in]), fields.pack(stream, registers.faces[0]),
          fields.pack(stream, registers.faces[rule.out]), fields.pack(stream, *registers.edges)};
    }
    if (registers.trial) {
      Stage trial = stage;
      trial.out = fields.pack(stream, *registers.trial);
      if (registers.trial_faces) trial.faces.out = fields.pack(stream, *registers.trial_faces);
      trial.repairs = false;
      last = add_transport(stream, trial, add_stage(stream, trial, last));
      last = add_correction(stream, trial, *registers.troubled, stage.out, last);
    } else {
      last = add_stage(stream, stage, last);
    }
    last = add_transport(stream, stage, last);
  }
  for (const std::vector<Field>* stages : {&registers.states, &registers.faces}) {
    if (rules.back().out == 0 || stages->empty()) continue;
    const CopyCell copy{fields.pack(stream, (*stages)[rules.back().out]),
                        fields.pack(stream, stages->front())};
    last = {add("copy back", last, [copy](const Stream& on) {
      for_each_cell(on, "meshpack: copy a field", copy.to, copy.to.elements(), copy);
    })};
  }
  if (measures_apart) {
    add("time step", last, [&kernels, solution, control](const Stream& on) {
      kernels.measure(on, solution, control);
    });
  }
}

FluxRound* StepGraph::flux_round(const Stream& stream, const Stage& stage) {
  return stage.out.mesh().tree(internal).has_interfaces()
             ? &exchanger_.flux_round(stream, stage.out)
             : nullptr;
}

StepGraph::Nodes StepGraph::add_stage(const Stream& stream, const Stage& stage,
                                      const Nodes& after) {
  GhostFill* const fill = &exchanger_.ghost_fill(stream, stage.in.pack(), scope_);
  GhostFill* const faces =
      kernels_.faces() ? &exchanger_.ghost_fill(stream, stage.faces.in, rim_of_faces) : nullptr;
  FluxRound* const fluxes = flux_round(stream, stage);
  const LawKernels* const kernels = &kernels_;
  const std::string prefix = fmt::format("stage {}: ", stage.number + 1);

  const auto fills = [this, first = stage.number == 0 && !faces] {
    return !(first && skips_first_fill_);
  };
  const BoundaryTime time{.on_device = &stage.control->times[stage.number]};
  const auto start = add(prefix + "send", after, [=](const Stream& on) {
    if (fills()) fill->start(on, time);
    if (faces) faces->start(on, time);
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
                        if (faces) co_await faces->post();
                        if (fills()) co_await fill->complete(on);
                        if (faces) co_await faces->finish(on);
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
  const NeighborhoodPack marks = exchanger_.fields().neighborhood(stream, troubled, scope_.reach);
  GhostFill* const fill = &exchanger_.ghost_fill(stream, marks.pack(), scope_);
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

StepGraph::Nodes StepGraph::add_transport(const Stream& stream, const Stage& stage,
                                          const Nodes& after) {
  if (!kernels_.faces()) return after;
  GhostFill* const edges =
      &exchanger_.ghost_fill(stream, stage.faces.edges, shared_elements(Centering::edge));
  const LawKernels* const kernels = &kernels_;
  return {add(fmt::format("stage {}: transport", stage.number + 1), after,
              [=](const Stream& on) -> Task<> {
                edges->start(on, {});
                co_await edges->finish(on);
                advance_faces(on, stage);
                kernels->center_field(on, stage.out, stage.faces.out,
                                      stage.repairs ? Repair::everywhere : Repair::none,
                                      stage.tally, stage.measures ? stage.control : nullptr);
              })};
}

}  // namespace meshpack::detail
