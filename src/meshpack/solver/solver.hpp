#pragma once

#include <memory>

#include <meshpack/exchange/ghost_exchange.hpp>
#include <meshpack/solver/law_kernels.hpp>
#include <meshpack/solver/options.hpp>
#include <meshpack/solver/repair_ledger.hpp>
#include <meshpack/task/graph.hpp>

namespace meshpack {
namespace detail {

/// What a solver carries from step to step, beside its fields.
struct SolverMemory {
  RepairTotals repairs;
  int crossed_walls = 0;
};

}  // namespace detail

/// `filled` says that nothing has written to a field since its last fill, such as the one in
/// `Remesher::tag`. If that fill was the one that a step starts with, at its time, the step saves
/// it.
enum class Ghosts { stale, filled };

/// Advances one field by a ConservationLaw with a finite-volume method, one fused kernel to a
/// stage. It follows remeshes and sparse allocation by itself. See docs/solver.md.
///
/// Every call is collective. `ghosts` and its `Fields` must outlive the solver, which adds the
/// scratch fields it needs to them, and takes those away again.
class Solver {
 public:
  /// If the law has `admissible` and the field no prolongation of its own, the field gets one that
  /// makes only admissible states.
  template <class Law>
  Solver(const Stream& stream, GhostExchange& ghosts, const Field& field, const Law& law,
         const SolverOptions& options = {})
      : Solver(stream, ghosts, field, options, detail::kernels_of(law)) {}
  /// For a MagnetizedLaw, whose magnetic field is the face field `faces`. The solver keeps the
  /// cells' copy of it up to date, in `stable_time_step` and after a remesh too.
  template <class Law>
  Solver(const Stream& stream, GhostExchange& ghosts, const Field& field, const Field& faces,
         const Law& law, const SolverOptions& options = {})
      : Solver(stream, ghosts, field, options, detail::kernels_of(law, faces)) {}
  Solver(const Stream& stream, GhostExchange& ghosts, const Field& field,
         const SolverOptions& options, std::shared_ptr<const detail::LawKernels> kernels);
  ~Solver();
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  /// The longest step that the present state allows; infinite if nothing moves. Waits for the
  /// device. If a value or a signal speed is not finite, throws an Error that says where and which.
  Real stable_time_step(const Stream& stream);
  /// The same for a law that reads the time, which is otherwise that of the last step's end, or 0.
  Real stable_time_step(const Stream& stream, Real time);
  /// The same for a caller that knows whether the state is new.
  Real stable_time_step(const Stream& stream, Real time, detail::Repair repairs);

  /// Takes one step, and returns what `stable_time_step` would afterwards. On one rank it waits for
  /// the device once, and in each round of first-order flux correction; while the packs stay
  /// current, it allocates nothing.
  Real advance(const Stream& stream, Real time, Real dt, Ghosts ghosts = Ghosts::stale);

  /// The tasks of a step, to draw with `to_dot`. They are built, with their packs and plans, by the
  /// first call to this or to `advance` after a change.
  const TaskGraph& step_graph(const Stream& stream);

  /// Applies `repair` to a state that another scheme has advanced. A magnetized law gets that from
  /// `stable_time_step`.
  void repair(detail::Internal, const Stream& stream, Real time);

  /// Collective; waits for the device.
  detail::SolverMemory memory(detail::Internal, const Stream& stream);
  /// Call it before the first step of a restart.
  void recall(detail::Internal, const detail::SolverMemory& memory);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace meshpack
