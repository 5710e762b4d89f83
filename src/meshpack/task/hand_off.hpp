#pragma once

#include <concepts>
#include <functional>
#include <type_traits>

#include <meshpack/exec/stream_pool.hpp>
#include <meshpack/task/strand.hpp>

// Three ways for a task to hand work to a stream and go on when it has finished. Each calls
// `queue_work` at once with the pool's least loaded stream, and throws if the device fails.

namespace meshpack {
namespace detail {

/// Submits work to a pool, and returns an event behind it.
Event submit_and_record(StreamPool& pool, const std::function<void(const Stream&)>& queue_work);

/// Turns a compiler's silent memory corruption into a refusal.
template <class Work>
constexpr void check_captures() {
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 13
  static_assert(std::is_reference_v<Work> || std::is_trivially_destructible_v<Work>,
                "g++ 12 destroys twice what a lambda inside a co_await expression captures by "
                "value: capture by reference, which is safe here, or name the lambda first");
#endif
}

}  // namespace detail

/// `co_await` this to free the thread. The executor polls an event between tasks and when idle.
template <std::invocable<const Stream&> Work>
[[nodiscard]] Event suspend_polling(StreamPool& pool, Work&& queue_work) {
  detail::check_captures<Work>();
  return detail::submit_and_record(pool, std::ref(queue_work));
}

/// `co_await` this to free the thread. Nothing polls: the driver calls back, and holds up the
/// stream while it does.
template <std::invocable<const Stream&> Work>
[[nodiscard]] detail::Callback suspend_callback(StreamPool& pool, Work&& queue_work) {
  detail::check_captures<Work>();
  return {&pool.submit(std::ref(queue_work))};
}

/// Blocks the thread. It needs no coroutine.
template <std::invocable<const Stream&> Work>
void wait(StreamPool& pool, Work&& queue_work) {
  detail::submit_and_record(pool, std::ref(queue_work)).wait();
}

}  // namespace meshpack
