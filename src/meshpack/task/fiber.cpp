#include <cstring>
#include <utility>

#include <cxxabi.h>
#include <sys/mman.h>
#include <sys/ucontext.h>
#include <unistd.h>

#if defined(__APPLE__) && !defined(_XOPEN_SOURCE)
#define _XOPEN_SOURCE 600
#endif
#include <ucontext.h>

#include <meshpack/core/error.hpp>
#include <meshpack/task/fiber.hpp>

// AddressSanitizer must be told of each change of stack. These are null in a program without it.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void**, const void*, std::size_t);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void*, const void**, std::size_t*);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace meshpack::detail {

struct Fiber::State {
  /// The Itanium C++ ABI's record of a thread's exceptions, which belongs to a stack: a task may
  /// wait in a handler, or in a destructor that an exception runs.
  struct Exceptions {
    void* caught = nullptr;
    unsigned int uncaught = 0;
  };

  /// Twice a thread's usual stack. Only the pages that are touched take memory.
  static constexpr std::size_t own_bytes = std::size_t{16} << 20;
  static inline thread_local State* leaving = nullptr;
  static inline thread_local State* entering = nullptr;

  Body body;
  void* own_stack = nullptr;
  bool in_body = false;
  ucontext_t context{};
  Exceptions exceptions;
  const void* bottom = nullptr;  // of the stack, for the sanitizer
  std::size_t bytes = 0;

  static void run_body() noexcept {
    State& self = *entering;
    arrive(nullptr);
    State& next = *self.body().state_;
    self.in_body = false;
    self.depart(next, nullptr);
    setcontext(&next.context);
  }

  void depart(State& next, void** sanitizer_frames) {
    void* const record = abi::__cxa_get_globals();
    std::memcpy(&exceptions, record, sizeof exceptions);
    std::memcpy(record, &next.exceptions, sizeof exceptions);
    leaving = this;
    entering = &next;
    if (__sanitizer_start_switch_fiber)
      __sanitizer_start_switch_fiber(sanitizer_frames, next.bottom, next.bytes);
  }

  static void arrive(void* sanitizer_frames) {
    if (__sanitizer_finish_switch_fiber)
      __sanitizer_finish_switch_fiber(sanitizer_frames, &leaving->bottom, &leaving->bytes);
  }

  void start_afresh() {
    getcontext(&context);
    bottom = context.uc_stack.ss_sp = own_stack;
    bytes = context.uc_stack.ss_size = own_bytes;
    makecontext(&context, run_body, 0);
    in_body = true;
  }
};

Fiber::Fiber() : state_(std::make_unique<State>()) {}

Fiber::Fiber(Body body) : Fiber() {
  void* const stack = mmap(nullptr, State::own_bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (stack == MAP_FAILED) throw Error("there is no memory for the stack of another waiting task");
  mprotect(stack, sysconf(_SC_PAGESIZE), PROT_NONE);  // an overflow then faults
  state_->own_stack = stack;
  state_->body = std::move(body);
}

Fiber::~Fiber() {
  if (state_->own_stack) munmap(state_->own_stack, State::own_bytes);
}

void Fiber::switch_to(Fiber& next) {
  State& target = *next.state_;
  if (target.own_stack && !target.in_body) target.start_afresh();
  void* sanitizer_frames = nullptr;
  state_->depart(target, &sanitizer_frames);
  swapcontext(&state_->context, &target.context);
  State::arrive(sanitizer_frames);
}

}  // namespace meshpack::detail
