#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

#include <meshpack/exec/stream_pool.hpp>
#include <meshpack/task/coroutine.hpp>

namespace meshpack {
namespace detail {

struct GraphState;

using HostBody = std::function<void()>;
using DeviceBody = std::function<void(const Stream&)>;
using HostCoroutineBody = std::function<Task<>()>;
using DeviceCoroutineBody = std::function<Task<>(const Stream&)>;
using TaskBody = std::variant<HostBody, DeviceBody, HostCoroutineBody, DeviceCoroutineBody>;

template <class Function, class Result, class... Arguments>
concept Returns = std::same_as<std::invoke_result_t<Function&, Arguments...>, Result>;

}  // namespace detail

/// Named tasks and the order between them: built once, and run many times by an Executor. It cannot
/// be changed while it runs. See docs/tasks.md.
class TaskGraph {
 public:
  /// Refers to one task, for as long as its graph lives.
  class Node {
   public:
    /// Makes this task come before the others.
    template <std::same_as<Node>... Nodes>
    Node precede(Nodes... later) const {
      (connect(*this, later), ...);
      return *this;
    }

    /// Makes this task come after the others.
    template <std::same_as<Node>... Nodes>
    Node succeed(Nodes... earlier) const {
      (connect(earlier, *this), ...);
      return *this;
    }

    /// Runs this device task on `stream`, and not on one that the graph chooses from its pool.
    Node pin(const Stream& stream) const;

    /// Declares that this task calls MPI. Unless MPI was started with MPI_THREAD_MULTIPLE, it then
    /// stays on the thread that runs the graph. An executor of one thread needs no declaration.
    Node uses_mpi() const;

   private:
    friend class TaskGraph;
    Node(detail::GraphState* graph, int index) : graph_(graph), index_(index) {}
    static void connect(Node earlier, Node later);

    detail::GraphState* graph_;
    int index_;
  };

  /// Device tasks share the pool's streams; without one they run on the default stream.
  explicit TaskGraph(const StreamPool& pool = StreamPool());
  ~TaskGraph();
  TaskGraph(TaskGraph&&) noexcept;
  TaskGraph& operator=(TaskGraph&&) noexcept;

  /// Adds a task. The graph keeps `function`, so its captures outlive every suspension.
  ///
  /// - `void()` or `Task<>()` is a host task. It starts when its predecessors have finished, on the
  ///   device too.
  /// - `void(const Stream&)` or `Task<>(const Stream&)` is a device task, which queues work on the
  ///   stream that it is given. It starts once its predecessors have returned; their device work
  ///   may still be in flight, and the stream is ordered after it.
  template <std::copy_constructible Function>
  Node add(std::string name, Function function) {
    if constexpr (detail::Returns<Function, void>) {
      return add_body(std::move(name), detail::HostBody(std::move(function)));
    } else if constexpr (detail::Returns<Function, Task<>>) {
      return add_body(std::move(name), detail::HostCoroutineBody(std::move(function)));
    } else if constexpr (detail::Returns<Function, void, const Stream&>) {
      return add_body(std::move(name), detail::DeviceBody(std::move(function)));
    } else {
      static_assert(detail::Returns<Function, Task<>, const Stream&>,
                    "a task takes nothing or a const Stream&, and returns void or Task<>");
      return add_body(std::move(name), detail::DeviceCoroutineBody(std::move(function)));
    }
  }

  int size() const;

  /// The graph in Graphviz's DOT language. Device tasks are boxes that show their stream, and
  /// edges that are event waits are dashed. A graph with a cycle is drawn without streams.
  std::string to_dot() const;

 private:
  friend class Executor;
  Node add_body(std::string name, detail::TaskBody body);
  detail::GraphState& state() const;

  std::unique_ptr<detail::GraphState> state_;
};

}  // namespace meshpack
