#include <algorithm>
#include <set>

#include <fmt/core.h>

#include <meshpack/task/graph_state.hpp>

namespace meshpack::detail {

void RunningTask::wait_until(const std::function<bool()>& over) {
  if (over()) return;
  // A plain device task holds its stream's lock, which a task that it waits for may need.
  struct Unlocked {
    std::recursive_mutex* mutex;
    ~Unlocked() {
      if (mutex) mutex->lock();
    }
  };
  const Unlocked queueing{std::holds_alternative<DeviceBody>(task_.body) ? task_.lane->queueing
                                                                         : nullptr};
  if (queueing.mutex) queueing.mutex->unlock();
  scheduler_->block(worker_, over);
}

const std::string& RunningTask::name() const { return task_.name; }

// Not the index, since ranks differ in the tasks that they have for their own blocks.
std::uint64_t RunningTask::key() {
  const std::hash<std::string> hash;
  if (!key_in_graph_) {
    const auto namesakes =
        std::count_if(graph_->tasks.begin(), graph_->tasks.begin() + task_.index,
                      [&](const TaskState& task) { return task.name == name(); });
    key_in_graph_ = hash(fmt::format("{} {}", namesakes, name()));
  }
  return outer() ? hash(fmt::format("{} {}", outer()->key(), *key_in_graph_)) : *key_in_graph_;
}

bool RunningTask::may_call_mpi() const {
  return task_.strand.may_communicate && (!outer() || outer()->may_call_mpi());
}

// Each graph that has a waiting task must be held up, and then holds up the task that it runs in.
bool RunningTask::all_is_held_up_by(std::span<TaskContext* const> waiting) const {
  std::set<const TaskState*> held;
  std::set<const Scheduler*> runs;
  std::vector<const TaskState*> unvisited;
  for (const TaskContext* context : waiting) {
    for (; context; context = context->outer()) {
      const auto& running = static_cast<const RunningTask&>(*context);
      runs.insert(running.scheduler_);
      unvisited.push_back(&running.task_);
    }
  }
  while (!unvisited.empty()) {
    const TaskState* task = unvisited.back();
    unvisited.pop_back();
    if (held.insert(task).second)
      unvisited.insert(unvisited.end(), task->successors.begin(), task->successors.end());
  }
  std::size_t unretired = 0;
  for (const Scheduler* run : runs) unretired += run->unretired();
  return unretired == held.size();
}

}  // namespace meshpack::detail
