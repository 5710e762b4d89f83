#include <bit>
#include <cmath>
#include <iterator>

#include <meshpack/core/exact_sum.hpp>

namespace meshpack::detail {

void ExactSum::carry() {
  for (std::size_t n = 0; n + 1 < std::size(digits); ++n) {
    digits[n + 1] += digits[n] >> digit_bits;
    digits[n] &= (std::int64_t{1} << digit_bits) - 1;
  }
}

double ExactSum::value() const {
  ExactSum size = *this;
  size.carry();
  int top = static_cast<int>(std::size(digits)) - 1;
  if (size.digits[top] < 0) {
    for (std::int64_t& digit : size.digits) digit = -digit;
    return -size.value();
  }
  while (top > 2 && size.digits[top] == 0) --top;

  // The leading 64 bits, with the last one set if any after them is, round as the whole does.
  const auto digit = [&](int n) { return static_cast<std::uint64_t>(size.digits[n]); };
  const int spare = std::countl_zero(static_cast<std::uint32_t>(digit(top)));
  const std::uint64_t third = digit(top - 2) << spare;
  std::uint64_t leading =
      (digit(top) << digit_bits | digit(top - 1)) << spare | third >> digit_bits;
  leading |= static_cast<std::uint32_t>(third) != 0;
  for (int n = 0; n < top - 2; ++n) leading |= digit(n) != 0;
  return std::ldexp(static_cast<double>(leading), digit_bits * (top - 1) - spare - 1074);
}

}  // namespace meshpack::detail
