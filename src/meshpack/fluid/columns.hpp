#pragma once

#include <meshpack/field.hpp>

namespace meshpack::fluid::detail {

/// The first cell of each of a block's columns along x3. A body that adds its column up leaves an
/// exact reduction a fraction of the work, and the bits still depend on neither ranks nor threads.
inline Box first_of_columns(const Pack& pack) {
  Box plane = pack.shape().interior();
  plane.upper[2] = plane.lower[2] + 1;
  return plane;
}

}  // namespace meshpack::fluid::detail
