#include <fmt/core.h>

#include <meshpack/adapt/criterion.hpp>

namespace meshpack {

Criterion::Criterion(const Field& field, int first_component, int components, Launcher launch)
    : fields_{field}, in_place_(true), launch_(std::move(launch)) {
  if (first_component < 0 || components > field.components() - first_component) {
    throw Error(fmt::format("a criterion reads components {} to {} of field '{}', which has {}",
                            first_component, first_component + components - 1, field.name(),
                            field.components()));
  }
}

Criterion::Criterion(std::vector<Field> fields, Launcher launch)
    : fields_(std::move(fields)), launch_(std::move(launch)) {
  if (fields_.empty()) throw Error("a criterion needs at least one field");
  for (const Field& other : fields_) {
    if (other.centering() == field().centering()) continue;
    throw Error(
        fmt::format("a criterion's fields share a pack, but '{}' and '{}' are not centred "
                    "alike",
                    field().name(), other.name()));
  }
}

}  // namespace meshpack
