#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <meshpack/task/graph.hpp>
#include <meshpack/task/scheduler.hpp>

namespace meshpack::detail {

/// A stream as one graph uses it. The pool's streams come first, then other pinned ones.
struct Lane {
  Lane(const Stream& its_stream, int its_index) : stream(its_stream), index(its_index) {}

  Stream stream;
  int index;
  int tasks = 0;
  std::recursive_mutex own_mutex;
  std::recursive_mutex* queueing = &own_mutex;  ///< the pool's, for one of its streams
  Event drained;
};

struct GraphState;
struct TaskState;

/// A task as the calls in it see it.
class RunningTask final : public TaskContext {
 public:
  explicit RunningTask(TaskState& task) : task_(task) {}

  /// Call each time that a worker takes the task further.
  void place(GraphState& graph, Scheduler& scheduler, int worker) {
    graph_ = &graph;
    scheduler_ = &scheduler;
    worker_ = worker;
  }

  void wait_until(const std::function<bool()>& over) override;
  TaskContext* outer() const override { return scheduler_->outer(); }
  const std::string& name() const override;
  std::int64_t key() const override;
  bool graph_has_key(std::int64_t key) const override;
  int index() const override;
  bool follows_a_blocked_task() const override;
  bool may_call_mpi() const override;
  bool all_is_held_up_by(std::span<TaskContext* const> waiting) const override;

 private:
  TaskState& task_;
  GraphState* graph_ = nullptr;
  Scheduler* scheduler_ = nullptr;
  int worker_ = 0;
  std::atomic<bool> blocked_ = false;
};

struct TaskState : Job {
  // As declared.
  std::string name;
  TaskBody body;
  std::optional<Stream> pinned;
  bool uses_mpi = false;
  std::vector<TaskState*> predecessors;
  std::vector<TaskState*> successors;

  // As planned.
  Lane* lane = nullptr;                 ///< null for a host task
  std::vector<const Event*> waits_for;  ///< of device predecessors on other lanes
  bool records = false;                 ///< whether any task waits for `queued`
  Event queued;

  // During a run.
  std::atomic<int> unfinished_predecessors = 0;
  std::atomic<bool> cancelled = false;
  bool started = false;
  Task<> coroutine;
  RunningTask context{*this};

  bool on_device() const {
    return std::holds_alternative<DeviceBody>(body) ||
           std::holds_alternative<DeviceCoroutineBody>(body);
  }
};

struct GraphState {
  explicit GraphState(const StreamPool& its_pool) : pool(its_pool) {}

  StreamPool pool;
  std::deque<TaskState> tasks;
  std::deque<Lane> lanes;
  Event forked;
  bool planned = false;
  bool has_host_task = false;
  std::atomic<bool> running = false;
  std::mutex keys_mutex;
  std::vector<std::int64_t> keys;  ///< of the tasks, once `task_keys` has been asked

  /// Call before any change. Throws while the graph runs.
  void edit();
  const std::vector<std::int64_t>& task_keys();
  /// The tasks, each after its predecessors. Those on or behind a cycle are missing.
  std::vector<TaskState*> sorted();
  /// Gives each device task a lane and each edge its event, if the graph has changed. Throws if
  /// there is a cycle.
  void plan();
};

/// `text` in double quotes, as both DOT and JSON read it.
std::string quote(std::string_view text);

}  // namespace meshpack::detail
