#include <fmt/core.h>

#include <meshpack/field/pack.hpp>

namespace meshpack {

Pack Pack::partition(int first, int count) const {
  if (first < 0 || count < 0 || count > mesh().blocks() - first) {
    throw Error(fmt::format("a partition of {} blocks from block {} does not fit this rank's {}",
                            count, first, mesh().blocks()));
  }
  Pack part = *this;
  part.first_block_ = first;
  part.blocks_ = count;
  return part;
}

int Pack::variable(const Field& field) const {
  int first = 0;
  for (const Field& packed : fields()) {
    if (packed == field) return first;
    first += packed.components();
  }
  throw Error(fmt::format("field '{}' is not in this pack", field.name()));
}

}  // namespace meshpack
