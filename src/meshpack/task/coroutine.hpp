#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

#include <meshpack/comm/placement.hpp>
#include <meshpack/core/error.hpp>
#include <meshpack/task/strand.hpp>

namespace meshpack {

template <class T = void>
class Task;

namespace detail {

/// Runs a task inside the one that awaits it, and hands over its result.
template <class T>
struct Call {
  Task<T> task;
  Strand* strand;

  bool await_ready() const noexcept { return false; }
  void await_suspend(std::coroutine_handle<> caller) { task.start(*strand, caller); }
  T await_resume() { return task.result(); }
};

struct PromiseBase {
  Strand* strand = nullptr;
  std::coroutine_handle<> caller;
  std::exception_ptr failure;

  std::suspend_always initial_suspend() const noexcept { return {}; }
  std::suspend_always final_suspend() const noexcept {
    strand->next = caller;
    return {};
  }
  void unhandled_exception() noexcept { failure = std::current_exception(); }

  // Everything that a Task can await.
  Suspend await_transform(const Event& event) const { return suspend(&event); }
  Suspend await_transform(Request& request) const { return suspend(&request); }
  Suspend await_transform(Request&& request) const { return suspend(&request); }
  Suspend await_transform(Yield yield) const { return suspend(yield); }
  Suspend await_transform(Callback callback) const { return suspend(callback); }
  template <class T>
  Call<T> await_transform(Task<T>&& task) const {
    return Call<T>{std::move(task), strand};
  }

 private:
  Suspend suspend(Wait wait) const {
    strand->wait = wait;
    return {strand};
  }
};

template <class T>
struct Promise : PromiseBase {
  std::optional<T> value;

  Task<T> get_return_object() { return Task<T>(*this); }
  void return_value(T result) { value.emplace(std::move(result)); }
};

template <>
struct Promise<void> : PromiseBase {
  Task<> get_return_object();
  void return_void() const noexcept {}
};

class Run;

}  // namespace detail

/// The return type of a coroutine, which can `co_await` an Event, a Request, another Task,
/// `yield()`, `suspend_polling` and `suspend_callback`. `Task<>` is `Task<void>`.
///
/// It starts when it is awaited, run by a TaskGraph or passed to `sync_wait`, and runs once. What
/// it refers to, reference parameters included, must live until it has finished. With more than one
/// thread, it may continue on another thread after a `co_await`.
template <class T>
class [[nodiscard]] Task {
 public:
  using promise_type = detail::Promise<T>;

  /// No coroutine. Running it throws.
  Task() = default;
  ~Task() {
    if (handle_) handle_.destroy();
  }
  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  // Returns nothing, because nvcc applies the class's [[nodiscard]] to a returned reference.
  void operator=(Task&& other) noexcept {
    Task taken(std::move(other));
    std::swap(handle_, taken.handle_);
  }

 private:
  friend promise_type;
  friend detail::Call<T>;
  friend detail::Run;
  template <class Result>
  friend Result sync_wait(Task<Result> task);

  explicit Task(promise_type& promise)
      : handle_(std::coroutine_handle<promise_type>::from_promise(promise)) {}

  void start(detail::Strand& strand, std::coroutine_handle<> caller = nullptr) {
    if (!handle_) throw Error("this Task is empty: it was moved from, or has been run already");
    handle_.promise().strand = &strand;
    handle_.promise().caller = caller;
    strand.next = handle_;
  }

  T result() {
    promise_type& promise = handle_.promise();
    if (promise.failure) std::rethrow_exception(promise.failure);
    if constexpr (!std::is_void_v<T>) return std::move(*promise.value);
  }

  std::coroutine_handle<promise_type> handle_;
};

inline Task<> detail::Promise<void>::get_return_object() { return Task<>(*this); }

/// `co_await yield()` suspends a task until a thread has no other task to run.
[[nodiscard]] inline detail::Yield yield() { return {}; }

/// Runs a coroutine to its end on the calling thread, and returns or throws what it does. It blocks
/// for what the coroutine awaits and for nothing else, so device work may still be in flight.
template <class T>
T sync_wait(Task<T> task) {
  detail::Strand strand;
  strand.may_communicate = detail::mpi_allows_this_thread();
  task.start(strand);
  strand.finish();
  return task.result();
}

}  // namespace meshpack
