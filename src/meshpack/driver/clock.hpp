#pragma once

#include <cstdint>

#include <meshpack/core/numbers.hpp>

namespace meshpack::detail {

struct Clock {
  Real time = 0;
  Real dt = 0;  ///< the step that the present state allows
  std::int64_t cycle = 0;
};

}  // namespace meshpack::detail
