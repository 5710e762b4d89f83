#include <fmt/core.h>

#include <meshpack/solver/rate.hpp>

namespace meshpack {

Rate::Rate(detail::Internal, Pack registers, Pack out, const detail::RegisterUpdate& update,
           Real dt)
    : mix_{.registers = std::move(registers),
           .stride = out.padded().size(),
           .base = update.base * out.variables(),
           .has_terms = !update.terms.empty(),
           .out = update.out * out.variables(),
           .step = static_cast<Real>(update.weight * dt)},
      out_(std::move(out)) {
  mix_.terms = {mix_.base, mix_.base, mix_.base};
  int term = 0;
  for (const auto& [place, share] : update.terms) {
    mix_.terms[term] = place * out_.variables();
    mix_.shares[term++] = static_cast<Real>(share);
  }
}

void Rate::check_cell_rates(int components) const {
  const Field field = out_.fields().front().original();
  if (field.staggered()) {
    throw Error(fmt::format("field '{}' is staggered, so its rate takes a cell and a variable",
                            field.name()));
  }
  if (components == field.components()) return;
  throw Error(fmt::format("field '{}' has {} components, but its rate has {}", field.name(),
                          field.components(), components));
}

}  // namespace meshpack
