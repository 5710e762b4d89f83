#include <fmt/core.h>

#include <meshpack/adapt/criterion.hpp>

namespace meshpack {

Criterion::Criterion(Field field, int first_component, int components, const Thresholds& thresholds,
                     Launcher launch)
    : field_(std::move(field)),
      first_component_(first_component),
      thresholds_(thresholds),
      launch_(std::move(launch)) {
  if (first_component < 0 || components > field_.components() - first_component) {
    throw Error(fmt::format("a criterion reads components {} to {} of field '{}', which has {}",
                            first_component, first_component + components - 1, field_.name(),
                            field_.components()));
  }
}

}  // namespace meshpack
