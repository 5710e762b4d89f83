#pragma once

#include <memory>
#include <optional>

#include <meshpack/solver/equations.hpp>
#include <meshpack/solver/runge_kutta.hpp>

namespace meshpack {
namespace detail {
struct LinesState;
}

/// Advances Equations by a Runge-Kutta method. It keeps nothing between steps, so it follows
/// remeshes and restarts by itself. Every call is collective. `ghosts` and its `Fields` must
/// outlive it; it adds the scratch fields that it needs to them, and takes those away again.
class MethodOfLines {
 public:
  /// Tasks are spread over `streams`, if there are any.
  MethodOfLines(const Stream& stream, GhostExchange& ghosts, Equations equations, RungeKutta method,
                const std::optional<StreamPool>& streams = {});
  ~MethodOfLines();
  MethodOfLines(const MethodOfLines&) = delete;
  MethodOfLines& operator=(const MethodOfLines&) = delete;

  /// For the steps from now on.
  void set_method(RungeKutta method);
  /// Queues one step. After the first, it waits only where the right-hand side does, and to
  /// synchronize staggered fields. Ghosts are then stale.
  void advance(const Stream& stream, Real time, Real dt);

 private:
  std::unique_ptr<detail::LinesState> state_;
};

}  // namespace meshpack
