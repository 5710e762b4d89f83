#include <algorithm>
#include <utility>

#include <meshpack/task/blocked_tasks.hpp>

namespace meshpack::detail {

void BlockedTasks::run() {
  for (work_(); unblocked_; work_()) {
    own_is_free_ = true;
    running_ = std::exchange(unblocked_, nullptr);
    own_.switch_to(*running_);
    own_is_free_ = false;
  }
}

void BlockedTasks::block(const std::function<bool()>& over) {
  Blocked task{running_, &over, nullptr};
  blocked_.reserve(blocked_.size() + 1);
  running_ = &free_fiber();
  blocked_.push_back(&task);
  task.fiber->switch_to(*running_);
  if (task.failure) std::rethrow_exception(task.failure);
}

bool BlockedTasks::find_unblocked() {
  const auto found = std::ranges::find_if(blocked_, [](Blocked* task) {
    try {
      return (*task->over)();
    } catch (...) {
      task->failure = std::current_exception();
      return true;
    }
  });
  if (found == blocked_.end()) return false;
  unblocked_ = (*found)->fiber;
  blocked_.erase(found);
  return true;
}

Fiber& BlockedTasks::free_fiber() {
  if (own_is_free_) return own_;
  if (!free_spares_.empty()) {
    Fiber& spare = *free_spares_.back();
    free_spares_.pop_back();
    return spare;
  }
  free_spares_.reserve(spares_.size() + 1);
  return spares_.emplace_back([this]() -> Fiber& {
    work_();
    free_spares_.push_back(running_);
    running_ = unblocked_ ? std::exchange(unblocked_, nullptr) : &own_;
    return *running_;
  });
}

}  // namespace meshpack::detail
