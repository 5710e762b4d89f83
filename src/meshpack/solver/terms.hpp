#pragma once

#include <deque>

#include <meshpack/solver/evaluator.hpp>
#include <meshpack/solver/registers.hpp>

namespace meshpack::detail {

/// A Coupling's terms. Before a stage they leave the base, moved by their rates, in its output. The
/// stage then takes that for its base, and so its kernels need know nothing of them.
class Terms {
 public:
  /// Throws unless they suit these registers.
  Terms(const Stream& stream, GhostExchange& ghosts, const std::vector<Equations>& terms,
        const Registers& registers);

  bool empty() const { return evaluators_.empty(); }
  /// For the step of `dt` from the time `start`. Collective.
  void move_base(const Stream& stream, const StageRule& rule, int stage, Real start, Real dt);

 private:
  std::deque<Evaluator> evaluators_;
};

}  // namespace meshpack::detail
