#pragma once

#include <array>
#include <functional>
#include <optional>
#include <utility>

#include <meshpack/exec/stream.hpp>
#include <meshpack/field/field.hpp>

namespace meshpack {

/// A constant, or one component of a dense cell field. Ghosts are never read.
struct EllipticTerm {
  EllipticTerm(Real its_constant) : constant(its_constant) {}
  EllipticTerm(Field its_field, int its_component = 0)
      : field(std::move(its_field)), component(its_component) {}

  Real constant = 0;
  std::optional<Field> field;
  int component = 0;
};

/// A left side of your own. `apply` sets the cells of `out` from those of `in`, and fills any
/// ghosts of `in` that it needs. It must be linear, boundary conditions included.
struct EllipticOperator {
  EllipticTerm in;
  EllipticTerm out;
  std::function<void(const Stream&)> apply;
};

/// a u − ∇·(b ∇u) = f, where neither a nor b is negative. `u` may be the same field as any other.
struct EllipticEquation {
  EllipticTerm u;
  EllipticTerm f;
  EllipticTerm a = 0;
  EllipticTerm b = 1;
  /// It takes the place of the left side, which then only preconditions CG or BiCGStab.
  std::optional<EllipticOperator> own_operator{};
};

/// What is given at an end of the domain: u, or b times its outward derivative.
enum class EllipticEnd { dirichlet, neumann };

/// The lower and upper end of each axis. Those of a periodic or inactive axis are ignored, and so
/// is an end with no area, such as a pole.
using EllipticEnds = std::array<std::array<EllipticEnd, 2>, 3>;

enum class EllipticMethod {
  /// `full_multigrid` for a constant b on a uniform Cartesian mesh whose cells are at most four
  /// times as long as wide, and otherwise `bicgstab`.
  automatic,
  v_cycles,
  /// Its first iteration ignores what u holds, and comes within the truncation error of a smooth
  /// solution. V-cycles follow.
  full_multigrid,
  cg,
  bicgstab
};

struct EllipticOptions {
  EllipticMethod method = EllipticMethod::automatic;
  /// For the residual's norm over the source's. There is always one iteration, so with infinity
  /// there is exactly one.
  Real tolerance = MESHPACK_SINGLE_PRECISION ? 1e-3 : 1e-8;
  int most_iterations = 500;
  int sweeps = 2;  ///< of red-black smoothing, both before and after a coarse correction
};

struct EllipticResult {
  int iterations = 0;
  Real residual = 0;      ///< its norm over the source's, evaluated afresh from the solution
  Real removed_mean = 0;  ///< what a singular problem has taken off f
};

}  // namespace meshpack
