#pragma once

#include <functional>
#include <vector>

#include <meshpack/exchange/ghost_exchange.hpp>
#include <meshpack/solver/rate.hpp>
#include <meshpack/task/graph.hpp>

namespace meshpack {
namespace detail {
class Evaluator;
}

/// One evaluation of a right-hand side. Always name the evolved fields themselves: it finds the
/// copies that this stage reads and writes. Any other field stands for itself.
class Evaluation {
 public:
  Evaluation(detail::Internal, detail::Evaluator& evaluator) : evaluator_(&evaluator) {}

  /// From 0.
  int stage() const;
  /// Of the state that it reads.
  Real time() const;
  /// Of the whole step.
  Real dt() const;

  /// The state, after a fill of its ghosts; so these two are collective.
  Pack pack(const Stream& stream, const Field& field) const;
  NeighborhoodPack neighborhood(const Stream& stream, const Field& field,
                                Reach reach = Reach::faces) const;
  /// The field that holds the state, to read with no ghosts or to fill as you like. A kernel may
  /// first change it, to apply a floor or a constraint.
  Field input(const Field& field) const;
  /// Every evolved field must get its rate in every evaluation.
  Rate rate(const Stream& stream, const Field& field) const;

  GhostExchange& ghosts() const;

 private:
  detail::Evaluator* evaluator_;
};

/// du/dt = L(u, t) for some fields, with a scheme of your own for L; see docs/own-schemes.md.
struct Equations {
  /// Of any centrings.
  std::vector<Field> fields;
  /// Runs on the host of every rank in each stage, and queues kernels that store the rates.
  std::function<void(const Stream&, const Evaluation&)> right_hand_side{};
  /// Instead of that: adds tasks, once, to a graph that then runs in each stage. They may keep the
  /// Evaluation, which always tells of the stage under way.
  std::function<void(TaskGraph&, const Evaluation&)> tasks{};
  /// Runs before either, to change the state or other fields.
  std::function<void(const Stream&, const Evaluation&)> before_stage{};
  /// For a Simulation's time step, of this rank or of all: the least time that a signal takes to
  /// cross a cell, or for `super_step` the longest stable Euler step. It must change nothing.
  std::function<Real(const Stream&, Fields&)> time_scale{};
  /// How many layers of ghosts L reads.
  int ghosts = 1;
};

namespace detail {

/// Throws unless they can be advanced on some mesh.
void check_equations(const Equations& equations);

}  // namespace detail
}  // namespace meshpack
