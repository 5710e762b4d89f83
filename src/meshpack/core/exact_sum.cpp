#include <meshpack/core/exact_sum.hpp>

namespace meshpack::detail {

void ExactSum::carry() {
  for (int n = 0; n + 1 < size; ++n) {
    digits[n + 1] += digits[n] >> digit_bits;
    digits[n] &= digit_mask;
  }
}

}  // namespace meshpack::detail
