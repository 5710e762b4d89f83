#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include <meshpack/task/graph_state.hpp>

namespace meshpack::detail {
namespace {

std::int64_t key_of(const std::string& text) {
  return static_cast<std::int64_t>(std::hash<std::string>()(text) >> 2);
}

}  // namespace

void RunningTask::wait_until(const std::function<bool()>& over) {
  if (over()) return;
  // A plain device task holds its stream's lock, which a task that it waits for may need.
  std::recursive_mutex* const queueing =
      std::holds_alternative<DeviceBody>(task_.body) ? task_.lane->queueing : nullptr;
  if (queueing) queueing->unlock();
  blocked_ = true;
  std::exception_ptr failure;
  try {
    scheduler_->block(worker_, over);
  } catch (...) {
    failure = std::current_exception();
  }
  blocked_ = false;
  if (queueing) queueing->lock();
  if (failure) std::rethrow_exception(failure);
}

bool RunningTask::follows_a_blocked_task() const {
  return std::any_of(graph_->tasks.begin(), graph_->tasks.begin() + task_.index,
                     [](const TaskState& task) { return task.context.blocked_.load(); }) ||
         (outer() && outer()->follows_a_blocked_task());
}

const std::string& RunningTask::name() const { return task_.name; }

int RunningTask::index() const { return task_.index; }

// Not the index, since ranks differ in the tasks that they have for their own blocks. The n-th of a
// name is the same task only among as many namesakes.
const std::vector<std::int64_t>& GraphState::task_keys() {
  const std::scoped_lock lock(keys_mutex);
  if (keys.size() == tasks.size()) return keys;
  std::map<std::string_view, int> all;
  std::map<std::string_view, int> seen;
  for (const TaskState& task : tasks) ++all[task.name];
  keys.clear();
  for (const TaskState& task : tasks)
    keys.push_back(
        key_of(fmt::format("{} of {} {}", seen[task.name]++, all[task.name], task.name)));
  return keys;
}

std::int64_t RunningTask::key() const {
  const std::int64_t own = graph_->task_keys()[task_.index];
  return outer() ? key_of(fmt::format("{} in {}", own, outer()->key())) : own;
}

bool RunningTask::graph_has_key(std::int64_t key) const {
  return std::ranges::count(graph_->task_keys(), key) > 0;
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
