#pragma once

#include <meshpack/core/numbers.hpp>

namespace meshpack {

/// Each substep keeps its estimated error in an unknown y near `absolute + relative * |y|`. So
/// scale the unknowns, or set the absolute tolerance, such that what lies below it does not matter.
struct StiffOptions {
  Real relative_tolerance = MESHPACK_SINGLE_PRECISION ? 1e-4 : 1e-6;
  Real absolute_tolerance = 1e-12;
  int most_substeps = 10'000;  ///< in one cell and one step, rejected ones included
};

enum class StiffStatus {
  converged,
  not_finite,         ///< the unknowns or their rates are NaN or infinite
  too_many_substeps,  ///< see StiffOptions
  substep_collapsed   ///< it has become too short to move the time on
};

}  // namespace meshpack
