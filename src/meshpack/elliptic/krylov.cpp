#include <meshpack/elliptic/krylov.hpp>

namespace meshpack::detail::mg {
namespace {

/// Moves u along a direction whose image under the operator is known. Says whether to go on.
bool advance_along(const KrylovProblem& problem, Real step, const Real* direction,
                   const Real* image, Real target) {
  problem.leaves.combine(problem.u, problem.u, step, direction);
  return problem.leaves.add(problem.work[0], -step, image).norm > target;
}

}  // namespace

// The flexible form of Notay (2000), which makes each direction conjugate to the last by itself.
// Neither a cycle nor a level interface is quite symmetric.
int conjugate_gradients(const KrylovProblem& problem, Real target, int most) {
  const Leaves& leaves = problem.leaves;
  const auto [r, z, p, q, unused, unused_too] = problem.work;
  Real curvature = 0;
  for (int iteration = 1;; ++iteration) {
    problem.precondition(r, z);
    if (iteration == 1) {
      leaves.combine(p, nullptr, 1, z);
    } else {
      leaves.combine(p, z, -leaves.products(z, q, q, false)[0] / curvature, p);
    }
    problem.apply(p, q);
    const Vec<2> products = leaves.products(p, q, r, false);
    curvature = products[0];
    if (curvature == 0 || !advance_along(problem, products[1] / curvature, p, q, target) ||
        iteration == most)
      return iteration;
  }
}

// Van der Vorst (1992), preconditioned from the right.
int bicgstab(const KrylovProblem& problem, Real target, int most) {
  const Leaves& leaves = problem.leaves;
  const auto [r, shadow, p, v, y, t] = problem.work;
  leaves.combine(shadow, nullptr, 1, r);
  leaves.combine(p, nullptr, 1, r);
  for (int iteration = 1;; ++iteration) {
    problem.precondition(p, y);
    problem.apply(y, v);
    const Vec<2> along_shadow = leaves.products(shadow, r, v, true);
    if (along_shadow[1] == 0 ||
        !advance_along(problem, along_shadow[0] / along_shadow[1], y, v, target))
      return iteration;

    problem.precondition(r, y);
    problem.apply(y, t);
    const Vec<2> along_t = leaves.products(t, r, t, true);
    const Real omega = along_t[0] / along_t[1];
    if (along_t[0] == 0 || !advance_along(problem, omega, y, t, target) || iteration == most)
      return iteration;

    const Real beta = leaves.products(shadow, r, r, true)[0] / (along_shadow[1] * omega);
    leaves.combine(p, p, -omega, v);
    leaves.combine(p, r, beta, p);
  }
}

}  // namespace meshpack::detail::mg
