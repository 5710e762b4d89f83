// Building and drawing a graph.
#include <algorithm>

#include <fmt/core.h>

#include <meshpack/task/graph_state.hpp>

namespace meshpack {

void detail::GraphState::edit() {
  if (running) throw Error("a TaskGraph cannot be changed while it runs");
  planned = false;
}

std::string detail::quote(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    if (letter == '\n') {
      quoted += "\\n";
    } else {
      quoted += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return quoted + '"';
}

void TaskGraph::Node::connect(Node earlier, Node later) {
  detail::TaskState& from = earlier.graph_->tasks[earlier.index_];
  detail::TaskState& to = later.graph_->tasks[later.index_];
  if (earlier.graph_ != later.graph_) {
    throw Error(fmt::format("tasks '{}' and '{}' are in different graphs", from.name, to.name));
  }
  earlier.graph_->edit();
  // Search the shorter list, so that a task with very many neighbours stays cheap to build.
  const bool known = from.successors.size() < to.predecessors.size()
                         ? std::count(from.successors.begin(), from.successors.end(), &to) > 0
                         : std::count(to.predecessors.begin(), to.predecessors.end(), &from) > 0;
  if (known) return;
  from.successors.push_back(&to);
  to.predecessors.push_back(&from);
}

TaskGraph::Node TaskGraph::Node::pin(const Stream& stream) const {
  detail::TaskState& task = graph_->tasks[index_];
  if (!task.on_device()) {
    throw Error(fmt::format("task '{}' takes no Stream, so it cannot be pinned to one", task.name));
  }
  graph_->edit();
  task.pinned = stream;
  return *this;
}

TaskGraph::Node TaskGraph::Node::uses_mpi() const {
  graph_->edit();
  graph_->tasks[index_].uses_mpi = true;
  return *this;
}

TaskGraph::TaskGraph(const StreamPool& pool) : state_(std::make_unique<detail::GraphState>(pool)) {}
TaskGraph::~TaskGraph() = default;
TaskGraph::TaskGraph(TaskGraph&&) noexcept = default;
TaskGraph& TaskGraph::operator=(TaskGraph&&) noexcept = default;

detail::GraphState& TaskGraph::state() const {
  if (!state_) throw Error("this TaskGraph has been moved from");
  return *state_;
}

TaskGraph::Node TaskGraph::add_body(std::string name, detail::TaskBody body) {
  state().edit();
  detail::TaskState& task = state_->tasks.emplace_back();
  task.index = size() - 1;
  task.name = std::move(name);
  task.body = std::move(body);
  return {state_.get(), task.index};
}

int TaskGraph::size() const { return static_cast<int>(state().tasks.size()); }

std::string TaskGraph::to_dot() const {
  detail::GraphState& graph = state();
  if (graph.sorted().size() == graph.tasks.size()) graph.plan();
  std::string dot = "digraph tasks {\n";
  for (const detail::TaskState& task : graph.tasks) {
    std::string label = task.name;
    if (graph.planned && task.lane) label += fmt::format("\nstream {}", task.lane->index);
    dot += fmt::format("  t{} [label={}{}];\n", task.index, detail::quote(label),
                       task.on_device() ? ", shape=box" : "");
  }
  for (const detail::TaskState& task : graph.tasks) {
    for (const detail::TaskState* later : task.successors) {
      const bool by_event = graph.planned && task.lane && task.lane != later->lane;
      dot += fmt::format("  t{} -> t{}{};\n", task.index, later->index,
                         by_event ? " [style=dashed]" : "");
    }
  }
  return dot + "}\n";
}

}  // namespace meshpack
