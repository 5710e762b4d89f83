#include <meshpack/core/error.hpp>
#include <meshpack/solver/integrator.hpp>

namespace meshpack::detail {

std::vector<StageRule> rules_of(Integrator integrator) {
  switch (integrator) {
    case Integrator::rk1:
      return {{0, 1, 0, 1, 0}};  // neighbours read the input in place, so it cannot be the output
    case Integrator::rk2:
      return {{0, 1, 0, 1, 0}, {1, 0, 0.5, 0.5, 1}};
    case Integrator::vl2:
      return {{0, 1, 0, 0.5, 0, true}, {1, 0, 0, 1, 0.5}};
    case Integrator::rk3:
      return {{0, 1, 0, 1, 0}, {1, 2, 0.25, 0.25, 1}, {2, 0, 2.0 / 3, 2.0 / 3, 0.5}};
  }
  throw Error("this is not an Integrator");
}

}  // namespace meshpack::detail
