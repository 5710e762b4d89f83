#pragma once

#include <vector>

#include <meshpack/solver/options.hpp>

namespace meshpack::detail {

/// A Stage's coefficients, and its input and output among the registers. The base is always 0.
struct StageRule {
  int in;
  int out;
  Real keep;
  Real weight;
  Real time;  ///< of its input, as a fraction of dt
  bool piecewise_constant = false;
};

std::vector<StageRule> rules_of(Integrator integrator);

}  // namespace meshpack::detail
