#include <utility>

#include <meshpack/comm/task_context.hpp>

namespace meshpack::detail {
namespace {
thread_local TaskContext* task_of_this_thread = nullptr;
}

TaskContext* TaskContext::current() { return task_of_this_thread; }

TaskContext::Scope::Scope(TaskContext* task) : earlier_(std::exchange(task_of_this_thread, task)) {}

TaskContext::Scope::~Scope() { task_of_this_thread = earlier_; }

}  // namespace meshpack::detail
