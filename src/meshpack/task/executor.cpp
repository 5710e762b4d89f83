#include <fmt/core.h>

#include <meshpack/exec/backend.hpp>
#include <meshpack/task/executor.hpp>
#include <meshpack/task/graph_state.hpp>
#include <meshpack/task/trace.hpp>

namespace meshpack {
namespace detail {

/// One run of a planned graph.
class Run {
 public:
  Run(const Stream& origin, GraphState& graph, Scheduler& scheduler, Trace* trace)
      : origin_(origin), graph_(graph), scheduler_(scheduler), trace_(trace) {}

  /// `roots` is scratch space that the executor keeps between runs.
  void execute(std::vector<Job*>& roots) {
    const bool recording = is_recording(origin_);
    if (recording && graph_.has_host_task) {
      throw Error("a graph with host tasks cannot be recorded, since a launch would not run them");
    }
    reset(roots);
    fork();
    scheduler_.run(graph_.tasks.size(), roots, [this](Job& job, int worker) {
      return step(static_cast<TaskState&>(job), worker);
    });
    attempt([&] { join(); });
    if (!failure_) return;
    if (!recording) {
      for (const Lane& lane : graph_.lanes) attempt([&] { lane.stream.wait(); });
    }
    std::rethrow_exception(failure_);
  }

 private:
  void reset(std::vector<Job*>& roots) {
    const bool alone = scheduler_.threads() == 1;
    const bool any_thread = mpi_allows_concurrent_calls();
    const bool this_thread = mpi_allows_this_thread();
    roots.clear();
    for (TaskState& task : graph_.tasks) {
      if (task.uses_mpi && !this_thread) {
        throw Error(fmt::format(
            "task '{}' uses MPI, whose thread level allows only the thread that started it",
            task.name));
      }
      task.caller_only = alone || (task.uses_mpi && !any_thread);
      task.strand.may_communicate = any_thread || (task.caller_only && this_thread);
      task.unfinished_predecessors.store(static_cast<int>(task.predecessors.size()),
                                         std::memory_order_relaxed);
      task.cancelled.store(false, std::memory_order_relaxed);
      task.started = false;
      if (task.predecessors.empty()) roots.push_back(&task);
    }
    if (trace_) stream_span_begins_.resize(graph_.tasks.size());
  }

  void fork() {
    bool recorded = false;
    for (const Lane& lane : graph_.lanes) {
      // A host task may hand work to any stream of the pool.
      if (lane.stream == origin_ || (lane.tasks == 0 && !graph_.has_host_task)) continue;
      if (!std::exchange(recorded, true)) graph_.forked.record(origin_);
      lane.stream.wait_for(graph_.forked);
    }
  }

  void join() {
    for (Lane& lane : graph_.lanes) {
      if (lane.stream == origin_ || lane.tasks == 0) continue;
      lane.drained.record(lane.stream);
      origin_.wait_for(lane.drained);
    }
  }

  Job* step(TaskState& task, int worker) {
    if (task.cancelled.load(std::memory_order_relaxed))
      return release_successors(task, worker, true);
    bool finished = false;
    const bool succeeded = attempt([&] {
      if (!task.started && !task.lane && !device_predecessors_finished(task)) return;
      const double begin = trace_ ? trace_->now() : 0;
      finished = advance(task, worker);
      if (trace_) trace_->add_thread_span(worker, task.name, begin);
    });
    if (succeeded && !finished) {
      scheduler_.suspend(task);
      return nullptr;
    }
    task.coroutine = Task<>();
    return release_successors(task, worker, !succeeded);
  }

  // If they have not, the task's strand is left waiting for one of them.
  static bool device_predecessors_finished(TaskState& task) {
    Strand& strand = task.strand;
    if (strand.wait_failure) std::rethrow_exception(std::exchange(strand.wait_failure, nullptr));
    for (const Event* event : task.waits_for) {
      strand.wait = event;
      if (!event->ready()) return false;
    }
    return true;
  }

  // Runs the task until it finishes, which gives true, or suspends.
  bool advance(TaskState& task, int worker) {
    task.context.place(graph_, scheduler_, worker);
    const TaskContext::Scope in_task(&task.context);
    if (const auto* on_host = std::get_if<HostBody>(&task.body)) {
      (*on_host)();
      return true;
    }
    if (const auto* on_device = std::get_if<DeviceBody>(&task.body)) {
      const std::scoped_lock lock(*task.lane->queueing);
      enter_stream(task);
      (*on_device)(task.lane->stream);
      leave_stream(task, worker);
      return true;
    }
    if (!std::exchange(task.started, true)) {
      if (task.lane) enter_stream(task);
      task.coroutine = task.lane ? std::get<DeviceCoroutineBody>(task.body)(task.lane->stream)
                                 : std::get<HostCoroutineBody>(task.body)();
      task.coroutine.start(task.strand);
    }
    if (!task.strand.advance()) return false;
    task.coroutine.result();
    if (task.lane) leave_stream(task, worker);
    return true;
  }

  void enter_stream(const TaskState& task) {
    const Stream& stream = task.lane->stream;
    for (const Event* event : task.waits_for) stream.wait_for(*event);
    if (trace_ && trace_->can_time(stream)) stream_span_begins_[task.index] = Trace::mark(stream);
  }

  void leave_stream(TaskState& task, int worker) {
    const Stream& stream = task.lane->stream;
    if (trace_ && trace_->can_time(stream)) {
      trace_->add_stream_span(worker, task.name, task.lane->index,
                              std::move(stream_span_begins_[task.index]), Trace::mark(stream));
    }
    if (task.records) task.queued.record(stream);
  }

  // One successor is kept for this worker, so a chain passes through no queue and wakes no thread.
  Job* release_successors(const TaskState& task, int worker, bool cancel) {
    Job* kept = nullptr;
    for (TaskState* later : task.successors) {
      if (cancel) later->cancelled.store(true, std::memory_order_relaxed);
      if (later->unfinished_predecessors.fetch_sub(1, std::memory_order_acq_rel) > 1) continue;
      if (kept || later->caller_only) {
        scheduler_.push(*later, worker);
      } else {
        kept = later;
      }
    }
    scheduler_.retire();
    return kept;
  }

  // Whether `work` returned. The first exception of the run is kept for the caller.
  template <class Work>
  bool attempt(const Work& work) {
    try {
      work();
      return true;
    } catch (...) {
      const std::scoped_lock lock(failure_mutex_);
      if (!failure_) failure_ = std::current_exception();
      scheduler_.abandon_messages();
      return false;
    }
  }

  const Stream& origin_;
  GraphState& graph_;
  Scheduler& scheduler_;
  Trace* trace_;
  std::vector<Event> stream_span_begins_;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
};

}  // namespace detail

namespace {

/// Holds a flag for a scope, and throws if it is held already.
class ExclusiveUse {
 public:
  ExclusiveUse(std::atomic<bool>& flag, const char* refusal) : flag_(flag) {
    if (flag_.exchange(true)) throw Error(refusal);
  }
  ~ExclusiveUse() { flag_ = false; }
  ExclusiveUse(const ExclusiveUse&) = delete;
  ExclusiveUse& operator=(const ExclusiveUse&) = delete;

 private:
  std::atomic<bool>& flag_;
};

constexpr const char* executor_is_busy = "this Executor is already running a graph";

}  // namespace

struct Executor::State {
  explicit State(int threads) : scheduler(threads) {}

  detail::Scheduler scheduler;
  std::vector<detail::Job*> roots;
  std::unique_ptr<detail::Trace> trace;
  std::atomic<bool> busy = false;
};

Executor::Executor(int threads) {
  if (threads < 1) throw Error(fmt::format("an Executor cannot have {} threads", threads));
  state_ = std::make_unique<State>(threads);
}

Executor::~Executor() = default;

int Executor::threads() const { return state_->scheduler.threads(); }

void Executor::run(TaskGraph& graph) {
  const Stream origin;
  run(origin, graph);
  origin.wait();
}

void Executor::run(const Stream& origin, TaskGraph& graph) {
  detail::GraphState& tasks = graph.state();
  const ExclusiveUse of_executor(state_->busy, executor_is_busy);
  const ExclusiveUse of_graph(tasks.running, "this TaskGraph is already running");
  tasks.plan();
  detail::Run(origin, tasks, state_->scheduler, state_->trace.get()).execute(state_->roots);
}

void Executor::start_trace() {
  const ExclusiveUse of_executor(state_->busy, executor_is_busy);
  state_->trace = std::make_unique<detail::Trace>(threads());
}

std::string Executor::finish_trace() {
  const ExclusiveUse of_executor(state_->busy, executor_is_busy);
  if (!state_->trace) throw Error("there is no trace to finish; call start_trace first");
  return std::exchange(state_->trace, nullptr)->to_json();
}

}  // namespace meshpack
