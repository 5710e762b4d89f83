#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <fmt/core.h>

#include <meshpack/algorithm/fill.hpp>
#include <meshpack/solver/step_graph.hpp>

namespace meshpack::detail {
namespace {

// Shared faces get one electric field, so they agree without synchronizing.
constexpr GhostScope layer_of_faces{Reach::all, true, Centering::face, Depth::one_layer};
constexpr GhostScope shared_edges{Reach::all, true, Centering::edge, Depth::none, true};

std::string task_name(const Stage& stage, const std::string& what) {
  return fmt::format("stage {}: {}", stage.number + 1, what);
}

BoundaryTime time_of(const Stage& stage) {
  return {.on_device = &stage.control->before[stage.number].time};
}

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

StepGraph::StepGraph(const Stream& stream, Exchanger& exchanger, const LawKernels& kernels,
                     const Registers& registers, const SolverOptions& options,
                     const Stage& solution, std::function<void(const Stream&, int)> before_stage,
                     StepTables& tables)
    : exchanger_(exchanger),
      kernels_(kernels),
      before_stage_(std::move(before_stage)),
      coupling_(options.coupling),
      has_new_marks_(tables.has_new_marks.data()),
      scope_{kernels.traits().reach(), true},
      graph_(options.streams.value_or(StreamPool(std::vector{stream}))) {
  const Kokkos::Profiling::ScopedRegion region("meshpack: plan a step");
  Fields& fields = exchanger.fields();
  const GhostFill& ghosts = exchanger.ghost_fill(stream, solution.out, scope_);
  groups_ = group_blocks(fields, registers.states[0], ghosts.messages(), ghosts.reach(),
                         options.pack_size);
  std::vector<int> blocks;
  for (const BlockGroup& group : groups_)
    blocks.insert(blocks.end(), group.blocks.begin(), group.blocks.end());
  tables.block_lists.assign(stream, blocks);
  block_lists_ = tables.block_lists.device();

  // A march does not see the blocks where a sparse field has no storage.
  const bool measures_apart = registers.states[0].has(Property::sparse);
  const std::vector<StageRule> rules = rules_of(options.integrator);
  const Stage common = common_part(stream, solution, registers, tables);
  Stage stage = common;
  Nodes last;
  for (int number = 0; number < std::ssize(rules); ++number) {
    const StageRule& rule = rules[number];
    stage = common;
    stage.in = fields.neighborhood(stream, registers.states[rule.in], scope_.reach);
    stage.out = fields.pack(stream, registers.states[rule.out]);
    stage.keep = rule.keep;
    stage.weight = rule.weight;
    stage.reconstruction = rule.piecewise_constant
                               ? Reconstruction::dc
                               : kernels.traits().method(options.scheme.reconstruction);
    stage.number = number;
    if (options.integrator == Integrator::vl2)
      stage.flow.step = number == 0 ? Flow::Step::half : Flow::Step::whole;
    stage.measures = number + 1 == std::ssize(rules) && !measures_apart;
    for (const StageRule& later : std::span(rules).subspan(number + 1))
      stage.tally.share *= later.keep;
    const auto overwrites_base = [&](const Field& field) {
      return rule.out == 0 || has_terms(coupling_, field);
    };
    stage.base_is_input = rule.in == 0 && !overwrites_base(registers.states[0]);
    if (overwrites_base(registers.states[0])) {
      stage.base = stage.out;
      if (registers.backup) stage.backup = fields.pack(stream, *registers.backup);
    }
    if (registers.edges) {
      stage.faces.in = fields.pack(stream, registers.faces[rule.in]);
      stage.faces.out = fields.pack(stream, registers.faces[rule.out]);
      if (overwrites_base(registers.faces[0])) {
        stage.faces.base = stage.faces.out;
        if (registers.face_backup) stage.faces.backup = fields.pack(stream, *registers.face_backup);
      }
    }

    last = add_march(stream, stage, add_coupling(stream, stage, last));
    if (registers.edges)
      last = {add(task_name(stage, "transport"), last, transport(stream, stage, {}))};
    if (registers.marks) last = add_correction(stream, stage, last);
    if (registers.mass_flux) last = add_scalars(stream, stage, last);
    if (stage.care) last = add_care(stage, last);
  }
  for (const std::vector<Field>* stages : {&registers.states, &registers.faces}) {
    if (rules.back().out == 0 || stages->empty()) continue;
    const CopyCell copy{fields.pack(stream, (*stages)[rules.back().out]),
                        fields.pack(stream, stages->front())};
    last = {add("copy back", last, [copy](const Stream& on) {
      for_each_cell(on, "meshpack: copy a field", copy.to, copy.to.elements(), copy);
    })};
  }
  if (measures_apart)
    add("time step", last, [&kernels, stage](const Stream& on) { kernels.measure(on, stage); });
}

Stage StepGraph::common_part(const Stream& stream, Stage stage, const Registers& registers,
                             StepTables& tables) {
  Fields& fields = exchanger_.fields();
  if (registers.edges) {
    stage.faces.edges = fields.pack(stream, *registers.edges);
    stage.faces.inner = find_inner_blocks(stream, fields.mesh(), tables.inner_blocks);
  }
  if (registers.marks) stage.marks = fields.neighborhood(stream, *registers.marks, scope_.reach);
  if (registers.mass_flux) stage.flow.mass_flux = fields.pack(stream, *registers.mass_flux);
  if (registers.mass_source) stage.flow.mass_source = fields.pack(stream, *registers.mass_source);
  if (registers.leeway) stage.flow.leeway = fields.neighborhood(stream, *registers.leeway);
  if (registers.marks || registers.mass_flux) {
    const std::size_t blocks = fields.mesh().blocks();
    grow_to(stream, tables.peaks, "peaks of blocks", blocks + 1);
    grow_to(stream, tables.needing_care, "blocks that need care", blocks + 1);
    fill(stream, tables.peaks, 0);
    fill(stream, tables.needing_care, 0);
    stage.care = {tables.peaks.data(), tables.needing_care.data() + 1, tables.needing_care.data()};
  }
  return stage;
}

StepGraph::Nodes StepGraph::add_coupling(const Stream& stream, const Stage& stage, Nodes after) {
  if (before_stage_) {
    after = {add(task_name(stage, "before"), after,
                 [this, number = stage.number](const Stream& on) { before_stage_(on, number); })};
  }
  if (stage.auxiliary.variables == 0 || !coupling_.fills_auxiliary ||
      (stage.number > 0 && !before_stage_))
    return after;
  GhostFill* const fill = &exchanger_.ghost_fill(stream, stage.auxiliary.pack, {Reach::all, false});
  return {add(task_name(stage, "auxiliary fields"), after,
              [fill, time = time_of(stage)](const Stream& on) -> Task<> {
                fill->start(on, time);
                co_await fill->finish(on);
              })};
}

FluxRound* StepGraph::flux_round(const Stream& stream, const Stage& stage) {
  return stage.out.mesh().tree(internal).has_interfaces()
             ? &exchanger_.flux_round(stream, stage.out)
             : nullptr;
}

StepGraph::Nodes StepGraph::add_march(const Stream& stream, const Stage& stage,
                                      const Nodes& after) {
  GhostFill* const fill = &exchanger_.ghost_fill(stream, stage.in.pack(), scope_);
  GhostFill* const faces = is_there(stage.faces.in)
                               ? &exchanger_.ghost_fill(stream, stage.faces.in, layer_of_faces)
                               : nullptr;
  FluxRound* const fluxes = flux_round(stream, stage);
  const LawKernels* const kernels = &kernels_;
  const std::string prefix = task_name(stage, "");

  const auto fills = [this, first = stage.number == 0 && scope_.reach == Reach::faces &&
                                    !before_stage_] { return !(first && skips_first_fill_); };
  const BoundaryTime time = time_of(stage);
  const auto start = add(prefix + "send", after, [=](const Stream& on) {
    if (fills()) fill->start(on, time);
    if (faces) faces->start(on, time);
    fill->try_post();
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
    kernels->interface_fluxes(on, stage, false, transfers, endpoints);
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
    const BlockList list{blocks, static_cast<int>(group.blocks.size()),
                         faces && group.needs.none()};
    blocks += list.count;
    done.push_back(add(fmt::format("{}update pack {}", prefix, done.size() - 1), needed,
                       [=](const Stream& on) { kernels->march(on, stage, list); }));
  }
  return done;
}

StepGraph::Work StepGraph::transport(const Stream& stream, const Stage& stage,
                                     const CareList& only) {
  GhostFill* const edges = &exchanger_.ghost_fill(stream, stage.faces.edges, shared_edges);
  GhostFill* const axis =
      has_poles(stage.out.mesh().spec())
          ? &exchanger_.ghost_fill(stream, stage.faces.out, axis_elements(Centering::face))
          : nullptr;
  return [=, this](const Stream& on) -> Task<> {
    if (coupling_.constrain_edges) coupling_.constrain_edges(on, stage.faces.edges);
    edges->start(on, {});
    co_await edges->finish(on);
    if (!axis) {
      kernels_.complete(on, stage, {.only = only, .takes_edges = true, .advances_faces = true});
      co_return;
    }
    // The cells at a pole need their faces in the axis, which come from the new ones across it. And
    // an edge that is redone there changes a whole ring, whether its blocks need care or not.
    kernels_.complete(on, stage, {.takes_edges = true, .advances_faces = true, .concludes = false});
    axis->start(on, {});
    co_await axis->finish(on);
    kernels_.complete(on, stage, {});
  };
}

Task<bool> StepGraph::mark_more_cells(const Stream& stream, const Stage& stage) {
  int* const on_device = &stage.control->has_new_marks;
  kernels_.mark_troubled_cells(stream, stage);
  copy_bytes(stream, has_new_marks_, on_device, sizeof(int));
  marked_.record(stream);
  co_await marked_;
  if (*has_new_marks_ != 0) fill(stream, DeviceView<int*>(on_device, 1), 0);
  const Communicator& ranks = stage.out.mesh().communicator();
  co_return ranks.all_reduce(std::int64_t{*has_new_marks_}, Reduction::max) != 0;
}

StepGraph::Nodes StepGraph::add_correction(const Stream& stream, Stage stage, const Nodes& after) {
  if (is_there(stage.backup)) stage.base = std::exchange(stage.backup, {});
  if (is_there(stage.faces.backup)) stage.faces.base = std::exchange(stage.faces.backup, {});
  GhostFill* const fill = &exchanger_.ghost_fill(stream, stage.marks.pack(), scope_);
  FluxRound* const fluxes = flux_round(stream, stage);
  const LawKernels* const kernels = &kernels_;
  const FluxLauncher find_fluxes = [=](const Stream& on, const TransferRange& transfers,
                                       const Endpoints& endpoints) {
    kernels->interface_fluxes(on, stage, true, transfers, endpoints);
  };
  const Work move_faces = is_there(stage.faces.in) ? transport(stream, stage, stage.care) : Work();
  // A face of first order can upset the sound cell beside it, so the marks may spread.
  return {add(task_name(stage, "correct"), after, [=, this](const Stream& on) -> Task<> {
    int rounds = 0;
    for (;; ++rounds) {
      const bool has_more = co_await mark_more_cells(on, stage);
      if (!has_more) break;
      fill->start(on, {});
      co_await fill->finish(on);
      list_blocks_near_marks(on, stage.care, stage.marks);
      if (fluxes) co_await fluxes->run(on, find_fluxes);
      kernels->redo_troubled_cells(on, stage);
      if (move_faces) co_await move_faces(on);
    }
    if (rounds > 0) count_redone_cells(on, stage);
  })};
}

StepGraph::Nodes StepGraph::add_scalars(const Stream& stream, const Stage& stage,
                                        const Nodes& after) {
  GhostFill* const fill =
      &exchanger_.ghost_fill(stream, stage.flow.leeway.pack(), {Reach::faces, true});
  FluxRound* const fluxes = flux_round(stream, stage);
  const LawKernels* const kernels = &kernels_;
  const FluxLauncher find_fluxes = [=](const Stream& on, const TransferRange& transfers,
                                       const Endpoints& endpoints) {
    kernels->scalar_interface_fluxes(on, stage, transfers, endpoints);
  };
  return {add(task_name(stage, "scalars"), after, [=](const Stream& on) -> Task<> {
    fill->start(on, {});
    co_await fill->finish(on);
    if (fluxes) co_await fluxes->run(on, find_fluxes);
    kernels->advance_scalars(on, stage);
  })};
}

StepGraph::Nodes StepGraph::add_care(Stage stage, const Nodes& after) {
  const CareList list = std::exchange(stage.care, {});
  const LawKernels* const kernels = &kernels_;
  return {add(task_name(stage, "floors"), after, [=](const Stream& on) {
    kernels->complete(on, stage, {.only = list, .clears_marks = is_there(stage.marks.pack())});
    close_care_list(on, list, stage.out.blocks(), &stage.control->fastest);
  })};
}

}  // namespace meshpack::detail
