#pragma once

#include <functional>
#include <memory>

namespace meshpack::detail {

/// A call stack that its thread can leave and come back to. It never changes threads while in use.
class Fiber {
 public:
  /// What runs on a fiber. It must not throw, and returns the fiber to go on with.
  using Body = std::function<Fiber&()>;

  /// Stands for whichever stack calls `switch_to` on it.
  Fiber();
  /// A stack of its own. It runs `body` when it is switched to, and again once that has returned.
  explicit Fiber(Body body);
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  /// Leaves this fiber, which must be the running one, and returns when another comes back to it.
  void switch_to(Fiber& next);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace meshpack::detail
