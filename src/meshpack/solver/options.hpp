#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <meshpack/exec/stream_pool.hpp>
#include <meshpack/field/field.hpp>
#include <meshpack/solver/equations.hpp>
#include <meshpack/solver/reconstruction.hpp>

namespace meshpack {

/// Euler; the strong-stability-preserving Runge-Kutta methods of order 2 and 3; and van Leer's
/// midpoint method, whose first half step is piecewise constant.
enum class Integrator { rk1, rk2, vl2, rk3 };

/// The method in space.
struct Scheme {
  Reconstruction reconstruction = Reconstruction::plm;
  /// Where a stage leaves a cell that the law finds not `admissible`, redo it with piecewise
  /// constant fluxes through that cell's faces, until no further cell fails. It costs one more copy
  /// of the state.
  bool first_order_flux_correct = false;
};

/// A stage that is about to run.
struct StageStart {
  int number;  ///< from 0
  Real time;   ///< of its input
  Real dt;     ///< of the whole step
  /// Its input, whose ghosts are not yet filled: the evolved field, or a scratch copy of it.
  Field state;
  std::optional<Field> faces;  ///< likewise, for a MagnetizedLaw
};

/// What ties a law to the rest of a program.
struct Coupling {
  /// Dense cell fields, whose components `Context::auxiliary` numbers in this order. The solver
  /// fills their ghosts.
  std::vector<Field> auxiliary{};
  /// Runs on the host of every rank, and queues its work on the stream that it is given. It may
  /// make collective calls, and change the auxiliary fields and the state but for its magnetic
  /// field.
  std::function<void(const Stream&, const StageStart&)> before_stage{};
  /// If not, the program sets the auxiliary fields' ghosts.
  bool fills_auxiliary = true;
  /// More terms of the rate of change, in kernels of your own, which each stage adds to the law's.
  /// Each has the evolved field, and may have its faces too, but no `tasks`.
  std::vector<Equations> terms{};
  /// For a MagnetizedLaw: queues kernels that may change each stage's electric field, which is on
  /// the edges in and on each block, before it moves the faces. It must do nothing else.
  std::function<void(const Stream&, const Pack& edges)> constrain_edges{};
};

struct SolverOptions {
  Scheme scheme{};
  Integrator integrator = Integrator::rk2;
  /// The time step is this times the least time that a signal needs to cross a cell along one axis.
  Real cfl = 0.3;

  // These three change speed, and never a bit of the result.

  /// The most blocks in one launch; 0 lets the solver choose.
  int pack_size = 0;
  /// Streams to spread the packs over, instead of the caller's one.
  std::optional<StreamPool> streams{};
  /// On CUDA and one rank, record a step as a graph and replay it until the packs change.
  bool replay = true;

  Coupling coupling{};
};

}  // namespace meshpack
