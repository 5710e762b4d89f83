#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace meshpack::detail {

/// What a call that waits for other ranks knows of the task that it is made in. Ranks run their
/// tasks in different orders, so such a call must not hold up its thread, and a collective one must
/// find the same task on the other ranks.
class TaskContext {
 public:
  /// The innermost task that the calling thread runs; null outside of any.
  static TaskContext* current();

  /// Sets `current` for a scope.
  class Scope {
   public:
    explicit Scope(TaskContext* task);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    TaskContext* earlier_;
  };

  /// Returns when `over` does, which it asks on this thread. Other tasks run meanwhile.
  virtual void wait_until(const std::function<bool()>& over) = 0;

  /// The task inside which this one's graph runs, if any.
  virtual TaskContext* outer() const = 0;
  virtual const std::string& name() const = 0;
  /// The same for tasks that stand for each other on different ranks; from 0 to 2^62.
  virtual std::int64_t key() const = 0;
  virtual bool graph_has_key(std::int64_t key) const = 0;
  /// Its place in the order in which its graph's tasks were added.
  virtual int index() const = 0;
  /// Whether a task that was added before it is inside `wait_until`.
  virtual bool follows_a_blocked_task() const = 0;
  virtual bool may_call_mpi() const = 0;
  /// Whether nothing more can run on this rank while `waiting`, this task among them, wait.
  virtual bool all_is_held_up_by(std::span<TaskContext* const> waiting) const = 0;

 protected:
  ~TaskContext() = default;
};

}  // namespace meshpack::detail
