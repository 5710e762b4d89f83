#pragma once

#include <cstdint>

namespace meshpack::detail {

/// In double whatever Real is, so that a long run can add short steps.
struct Clock {
  double time = 0;
  double dt = 0;  ///< the step that the present state allows
  std::int64_t cycle = 0;

  friend bool operator==(const Clock&, const Clock&) = default;
};

}  // namespace meshpack::detail
