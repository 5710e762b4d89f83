#include <fmt/core.h>

#include <meshpack/fluid/floors.hpp>

namespace meshpack::fluid::detail {

std::string diagnosis(Real density, Real pressure) {
  const auto sign_of = [](Real value) {
    return fmt::format("{} ({:g})", value < 0 ? "negative" : "zero", value);
  };
  if (density <= 0) {
    return fmt::format("the density is {}, which the floors hydro/dfloor and hydro/pfloor prevent",
                       sign_of(density));
  }
  if (pressure <= 0)
    return fmt::format("the pressure is {}, which the floor hydro/pfloor prevents",
                       sign_of(pressure));
  return {};
}

}  // namespace meshpack::fluid::detail
