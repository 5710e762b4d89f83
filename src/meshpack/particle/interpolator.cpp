#include <fmt/core.h>

#include <meshpack/particle/interpolator.hpp>

namespace meshpack::detail {

void check_interpolated(const Pack& pack, int first, int count) {
  const std::vector<Field>& fields = pack.fields();
  if (pack.centering() != Centering::cell) {
    throw Error(fmt::format("field '{}' is staggered; particles read only cell-centred fields",
                            fields.front().name()));
  }
  if (first < 0 || first > pack.variables() - count) {
    throw Error(fmt::format("cannot interpolate {} variables from number {} on in a pack of {}",
                            count, first, pack.variables()));
  }
}

}  // namespace meshpack::detail
