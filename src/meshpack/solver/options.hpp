#pragma once

#include <optional>

#include <meshpack/exec/stream_pool.hpp>

namespace meshpack {

/// Piecewise constant; linear with van Leer's limiter; parabolic with Colella and Sekora's.
enum class Reconstruction { dc, plm, ppm };

/// Euler; the strong-stability-preserving Runge-Kutta methods of order 2 and 3; and van Leer's
/// midpoint method, whose first half step is piecewise constant.
enum class Integrator { rk1, rk2, vl2, rk3 };

/// How many ghost layers a reconstruction reads.
constexpr int ghosts_needed(Reconstruction reconstruction) {
  return static_cast<int>(reconstruction) + 1;
}

/// The method in space.
struct Scheme {
  Reconstruction reconstruction = Reconstruction::plm;
  /// Where a stage leaves a cell that the law finds not `admissible`, redo it with piecewise
  /// constant fluxes through that cell's faces. It costs one more copy of the state.
  bool first_order_flux_correct = false;
};

struct SolverOptions {
  Scheme scheme{};
  Integrator integrator = Integrator::rk2;
  /// The time step is this times the least time that a signal needs to cross a cell along one axis.
  Real cfl = 0.3;

  // The rest changes speed, and never a bit of the result.

  /// The most blocks in one launch; 0 lets the solver choose.
  int pack_size = 0;
  /// Streams to spread the packs over, instead of the caller's one.
  std::optional<StreamPool> streams{};
  /// On CUDA and one rank, record a step as a graph and replay it until the packs change.
  bool replay = true;
};

}  // namespace meshpack
