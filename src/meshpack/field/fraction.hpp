#pragma once

#include <meshpack/core/numbers.hpp>

namespace meshpack::detail {

/// A passive scalar's share of the density; zero where there is none.
MESHPACK_INLINE Real fraction_of(Real scalar, Real density) {
  const Real fraction = scalar / density;
  return density > 0 ? fraction : 0;
}

}  // namespace meshpack::detail
