#pragma once

#include <optional>
#include <vector>

#include <meshpack/exchange/exchanger.hpp>
#include <meshpack/solver/block_groups.hpp>
#include <meshpack/solver/law_kernels.hpp>
#include <meshpack/task/graph.hpp>

namespace meshpack::detail {

/// The fields that a step works in.
struct Registers {
  std::vector<Field> states;   ///< the solution, then the intermediate stages
  std::optional<Field> trial;  ///< these two are for first-order flux correction
  std::optional<Field> troubled;
  /// For a magnetized law: the faces of each state and of the trial, and the electric field.
  std::vector<Field> faces;
  std::optional<Field> trial_faces;
  std::optional<Field> edges;

  /// Declares them; adds none to any Fields.
  Registers(const Field& solution, const SolverOptions& options,
            const std::optional<Field>& its_faces = {});
  /// All but the solution.
  std::vector<Field> scratch() const;
};

/// Where in a step each stage's input lies, as a fraction of dt.
std::vector<Real> stage_times(Integrator integrator);

/// One time step as a graph of device tasks over groups of blocks. It can be run until packs go
/// stale or the exchange's rules change.
class StepGraph {
 public:
  /// All references must outlive it. Collective.
  StepGraph(const Stream& stream, Exchanger& exchanger, const LawKernels& kernels,
            const Registers& registers, const SolverOptions& options, StepControl* control,
            const RepairTally& tally, Table<int>& block_lists);

  StepGraph(const StepGraph&) = delete;
  StepGraph& operator=(const StepGraph&) = delete;

  TaskGraph& tasks() { return graph_; }
  /// For the runs from now on.
  void skip_first_fill(bool skip) { skips_first_fill_ = skip; }

 private:
  using Nodes = std::vector<TaskGraph::Node>;

  /// These return the tasks that the next stage must follow.
  Nodes add_stage(const Stream& stream, const Stage& stage, const Nodes& after);
  Nodes add_correction(const Stream& stream, const Stage& trial, const Field& troubled,
                       const Pack& out, const Nodes& after);
  /// The rest of a magnetized stage, once its edges are set; for any other, nothing.
  Nodes add_transport(const Stream& stream, const Stage& stage, const Nodes& after);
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
  GhostScope scope_;  // of the cells that a stage reads
  TaskGraph graph_;
  std::vector<BlockGroup> groups_;
  const int* block_lists_ = nullptr;
  bool skips_first_fill_ = false;
};

}  // namespace meshpack::detail
