// What is worked out once per graph: an order, a stream for each device task, and the events.
#include <algorithm>

#include <meshpack/task/graph_state.hpp>

namespace meshpack::detail {
namespace {

// Every task that could not be sorted has such a predecessor, so walking back must come round.
std::string describe_cycle(const GraphState& graph, const std::vector<TaskState*>& sorted) {
  std::vector<bool> stuck(graph.tasks.size(), true);
  for (const TaskState* task : sorted) stuck[task->index] = false;
  const auto step_back = [&](const TaskState* task) {
    return *std::find_if(task->predecessors.begin(), task->predecessors.end(),
                         [&](const TaskState* earlier) { return stuck[earlier->index]; });
  };

  const TaskState* first =
      &graph.tasks[std::find(stuck.begin(), stuck.end(), true) - stuck.begin()];
  for (std::vector<bool> seen(stuck.size()); !seen[first->index]; first = step_back(first)) {
    seen[first->index] = true;
  }
  std::vector<const TaskState*> backwards{step_back(first)};
  while (backwards.back() != first) backwards.push_back(step_back(backwards.back()));

  std::string text;
  for (auto task = backwards.rbegin(); task != backwards.rend(); ++task) {
    text += "'" + (*task)->name + "' -> ";
  }
  return text + "'" + first->name + "'";
}

Lane& lane_of(GraphState& graph, const Stream& stream) {
  for (Lane& lane : graph.lanes) {
    if (lane.stream == stream) return lane;
  }
  return graph.lanes.emplace_back(stream, static_cast<int>(graph.lanes.size()));
}

// A chain stays on one stream, where its edges cost nothing. A branch takes the emptiest stream.
Lane& choose_lane(GraphState& graph, const TaskState& task, std::vector<bool>& continued) {
  for (const TaskState* earlier : task.predecessors) {
    if (earlier->lane && earlier->lane->index < graph.pool.size() && !continued[earlier->index]) {
      continued[earlier->index] = true;
      return *earlier->lane;
    }
  }
  return *std::min_element(graph.lanes.begin(), graph.lanes.begin() + graph.pool.size(),
                           [](const Lane& a, const Lane& b) { return a.tasks < b.tasks; });
}

}  // namespace

std::vector<TaskState*> GraphState::sorted() {
  std::vector<TaskState*> order;
  std::vector<std::size_t> placed_predecessors(tasks.size());
  for (TaskState& task : tasks) {
    if (task.predecessors.empty()) order.push_back(&task);
  }
  for (std::size_t n = 0; n < order.size(); ++n) {
    for (TaskState* later : order[n]->successors) {
      if (++placed_predecessors[later->index] == later->predecessors.size()) order.push_back(later);
    }
  }
  return order;
}

void GraphState::plan() {
  if (planned) return;
  const std::vector<TaskState*> order = sorted();
  if (order.size() < tasks.size()) {
    throw Error("the task graph has a cycle: " + describe_cycle(*this, order));
  }

  lanes.clear();
  for (int n = 0; n < pool.size(); ++n) {
    lanes.emplace_back(pool[n], n).queueing = &queueing_mutex(pool, n);
  }
  has_host_task = false;
  std::vector<bool> continued(tasks.size());
  for (TaskState* task : order) {
    if (task->on_device()) {
      task->lane =
          task->pinned ? &lane_of(*this, *task->pinned) : &choose_lane(*this, *task, continued);
      ++task->lane->tasks;
    } else {
      has_host_task = true;
    }
    task->records = false;
    task->waits_for.clear();
    for (TaskState* earlier : task->predecessors) {
      if (!earlier->lane || earlier->lane == task->lane) continue;
      earlier->records = true;
      task->waits_for.push_back(&earlier->queued);
    }
  }
  planned = true;
}

}  // namespace meshpack::detail
