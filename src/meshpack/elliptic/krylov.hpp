#pragma once

#include <functional>

#include <meshpack/elliptic/leaves.hpp>

namespace meshpack::detail::mg {

/// What a Krylov method works on. It improves u, whose residual it is given in `work[0]`.
struct KrylovProblem {
  const Leaves& leaves;
  std::function<void(const Real* x, Real* to)> apply;
  std::function<void(const Real* residual, Real* to)> precondition;
  Real* u;
  std::array<Real*, 6> work;
};

/// Each runs until its own estimate of the residual's norm is at most `target`, it breaks down, or
/// it has done the `most` iterations; and returns how many it has done, which is at least one.
int conjugate_gradients(const KrylovProblem& problem, Real target, int most);
int bicgstab(const KrylovProblem& problem, Real target, int most);

/// How many vectors of `work` they use.
inline constexpr int cg_vectors = 4;
inline constexpr int bicgstab_vectors = 6;

}  // namespace meshpack::detail::mg
