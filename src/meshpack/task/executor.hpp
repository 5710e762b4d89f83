#pragma once

#include <memory>
#include <string>

#include <meshpack/task/graph.hpp>

namespace meshpack {

/// Runs task graphs, one at a time, on the calling thread and `threads - 1` others that steal work
/// and sleep when there is none. With one thread it starts no other, and of the tasks that are
/// ready it always runs the one that was added first. A task that waits for other ranks, in a
/// `co_await` or in a plain call, lets the others run.
///
/// If a task throws, the tasks that depend on it are skipped and the others run; but waits for
/// messages are abandoned, since the sender may have been skipped. The streams are then drained,
/// and `run` throws the first exception. The graph can be run again.
class Executor {
 public:
  explicit Executor(int threads = 1);
  ~Executor();
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  int threads() const;

  /// Runs every task once, ordered on the default stream, and blocks until the device has finished
  /// their work. Throws, before running any, if the graph has a cycle.
  void run(TaskGraph& graph);

  /// Runs every task once, and returns without waiting for the device. The graph's device work
  /// starts after what `origin` holds, and `origin`'s later work starts after all of it. A graph
  /// of device tasks alone can be run this way inside a Recording of `origin`.
  void run(const Stream& origin, TaskGraph& graph);

  /// Starts to note when tasks run, on threads and on streams. Waits for the default stream.
  void start_trace();
  /// Ends the trace, and returns it as JSON for ui.perfetto.dev. Waits for the traced work.
  std::string finish_trace();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace meshpack
