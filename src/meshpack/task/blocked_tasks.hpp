#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <vector>

#include <meshpack/task/fiber.hpp>

namespace meshpack::detail {

/// One worker's tasks that wait for other ranks in a plain call, which cannot suspend as a
/// coroutine does. Each keeps the stack that it is on, and the worker goes on with a spare one.
class BlockedTasks {
 public:
  /// `work` runs tasks. It returns at the end of the run, or as soon as `find_unblocked` is true.
  explicit BlockedTasks(std::function<void()> work) : work_(std::move(work)) {}

  /// Calls `work` until the run has ended.
  void run();
  /// For a task: returns when `over` is true, or throws what it does.
  void block(const std::function<bool()>& over);

  bool empty() const { return blocked_.empty(); }
  bool find_unblocked();

 private:
  struct Blocked {
    Fiber* fiber;
    const std::function<bool()>* over;
    std::exception_ptr failure;
  };

  Fiber& free_fiber();

  std::function<void()> work_;
  Fiber own_;
  bool own_is_free_ = false;
  std::deque<Fiber> spares_;
  std::vector<Fiber*> free_spares_;
  Fiber* running_ = &own_;
  std::vector<Blocked*> blocked_;  // in the order that they blocked, so none starves
  Fiber* unblocked_ = nullptr;
};

}  // namespace meshpack::detail
