#pragma once

#include <functional>
#include <vector>

#include <meshpack/exchange/exchanger.hpp>
#include <meshpack/solver/block_groups.hpp>
#include <meshpack/solver/registers.hpp>
#include <meshpack/task/graph.hpp>

namespace meshpack::detail {

/// What the steps on one mesh need on the device, beside fields. It outlives remeshes.
struct StepTables {
  Table<int> block_lists{"block lists"};
  Table<int> inner_blocks{"inner blocks"};
  DeviceView<Peak*> peaks;
  DeviceView<int*> needing_care;  ///< their count, then the blocks
  PinnedView<int> has_new_marks{"has new marks"};
};

/// One time step as a graph of device tasks over groups of blocks. It can be run until packs go
/// stale or the exchange's rules change.
class StepGraph {
 public:
  /// `solution` is a stage that only looks at the solution. `before_stage` may be empty. All
  /// references must outlive the graph. Collective.
  StepGraph(const Stream& stream, Exchanger& exchanger, const LawKernels& kernels,
            const Registers& registers, const SolverOptions& options, const Stage& solution,
            std::function<void(const Stream&, int stage)> before_stage, StepTables& tables);

  StepGraph(const StepGraph&) = delete;
  StepGraph& operator=(const StepGraph&) = delete;

  TaskGraph& tasks() { return graph_; }
  /// For the runs from now on.
  void skip_first_fill(bool skip) { skips_first_fill_ = skip; }

 private:
  using Nodes = std::vector<TaskGraph::Node>;
  using Work = std::function<Task<>(const Stream&)>;

  /// What all stages have in common.
  Stage common_part(const Stream& stream, Stage stage, const Registers& registers,
                    StepTables& tables);

  /// These return the tasks that the next part must follow.
  Nodes add_coupling(const Stream& stream, const Stage& stage, Nodes after);
  Nodes add_march(const Stream& stream, const Stage& stage, const Nodes& after);
  Nodes add_correction(const Stream& stream, Stage stage, const Nodes& after);
  Nodes add_scalars(const Stream& stream, const Stage& stage, const Nodes& after);
  Nodes add_care(Stage stage, const Nodes& after);

  /// The rest of a magnetized stage, once its edges are set, for all blocks or `only` some.
  Work transport(const Stream& stream, const Stage& stage, const CareList& only);
  /// Marks the cells that are not admissible, and says whether any rank has a new one.
  Task<bool> mark_more_cells(const Stream& stream, const Stage& stage);
  /// Null on a mesh of one level.
  FluxRound* flux_round(const Stream& stream, const Stage& stage);

  template <class Body>
  TaskGraph::Node add(const std::string& name, const Nodes& after, Body body) {
    const TaskGraph::Node node = graph_.add(name, std::move(body));
    for (const TaskGraph::Node& earlier : after) node.succeed(earlier);
    return node;
  }

  Exchanger& exchanger_;
  const LawKernels& kernels_;
  std::function<void(const Stream&, int)> before_stage_;
  const Coupling& coupling_;
  int* has_new_marks_;  // on the host
  Event marked_;
  GhostScope scope_;  // of the cells that a stage reads
  TaskGraph graph_;
  std::vector<BlockGroup> groups_;
  const int* block_lists_ = nullptr;
  bool skips_first_fill_ = false;
};

}  // namespace meshpack::detail
