#pragma once

#include <coroutine>
#include <exception>
#include <utility>
#include <variant>

#include <meshpack/comm/request.hpp>
#include <meshpack/exec/event.hpp>

namespace meshpack::detail {

struct Yield {};
struct Callback {
  const Stream* stream;
};

/// What a suspended task is waiting for.
using Wait = std::variant<Yield, const Event*, Request*, Callback>;

/// The thread of control of a coroutine and of those that it awaits.
///
/// A coroutine only notes here what should happen next, and returns to `advance`. So the stack
/// stays flat in unoptimised builds too, and no other thread can learn of a coroutine, and resume
/// it, before it has finished suspending.
struct Strand {
  std::coroutine_handle<> next;  ///< null once the outermost coroutine has finished
  Wait wait;
  bool suspended = false;
  bool may_communicate = true;
  std::exception_ptr wait_failure;  ///< for the `co_await` to throw

  /// Runs until the outermost coroutine finishes, which gives true, or until one sets `wait`.
  bool advance() {
    suspended = false;
    while (next && !suspended) next.resume();
    return !suspended;
  }

  /// Whether the event or message in `wait` has come. Throws if it has failed.
  bool poll();
  /// Runs to the end on this thread, blocking wherever a coroutine would suspend.
  void finish();
};

/// The awaiter for every kind of Wait.
struct Suspend {
  Strand* strand;

  bool await_ready() const { return strand->poll(); }
  void await_suspend(std::coroutine_handle<>) const noexcept { strand->suspended = true; }
  void await_resume() const {
    if (strand->wait_failure) std::rethrow_exception(std::exchange(strand->wait_failure, nullptr));
  }
};

}  // namespace meshpack::detail
