#pragma once

#include <concepts>
#include <memory>

#include <meshpack/elliptic/boundary_kernel.hpp>
#include <meshpack/elliptic/equation.hpp>
#include <meshpack/exchange/ghost_exchange.hpp>

namespace meshpack {

/// Solves elliptic equations at second order on the leaves of any mesh, with bits that depend on
/// neither ranks nor threads. It follows the mesh through every remesh, and keeps nothing from one
/// solve to the next but plans and memory. `ghosts` must outlive its solves. See docs/elliptic.md.
class EllipticSolver {
 public:
  /// By default, u is zero at every end that is not periodic.
  explicit EllipticSolver(GhostExchange& ghosts, const EllipticEnds& ends = {});
  ~EllipticSolver();
  EllipticSolver(const EllipticSolver&) = delete;
  EllipticSolver& operator=(const EllipticSolver&) = delete;

  /// What the ends are given, in place of zero. Every solve calls `value(x, axis, outward)` in a
  /// kernel, at points `x` of each end; `outward` is -1 at a lower end, and 1 at an upper one.
  template <std::invocable<Vec<3>, Axis, int> Value>
  void set_boundary_values(const Value& value) {
    set_boundary_launcher(detail::mg::boundary_launcher(value));
  }

  /// Starts from what u holds. It sets u's cells, and the first ghost across each face of a block,
  /// so that differences there are those of the discrete equation. If the problem is singular, f
  /// loses its mean, and u has none.
  ///
  /// Collective, and blocks. If an input is not finite or the tolerance is not reached, every rank
  /// throws an Error, and u is as it was.
  EllipticResult solve(const Stream& stream, const EllipticEquation& equation,
                       const EllipticOptions& options = {});

  /// The device memory that it holds on this rank, without that of messages.
  std::size_t bytes_reserved() const;

 private:
  class State;

  void set_boundary_launcher(detail::mg::BoundaryLauncher launcher);

  std::unique_ptr<State> state_;
};

}  // namespace meshpack
