#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include <meshpack/comm/communicator.hpp>

namespace meshpack::detail {

/// Whether all ranks give the same numbers, of which each gives as many. Collective.
inline bool same_on_all(const Communicator& ranks, std::vector<std::int64_t> numbers) {
  const std::ptrdiff_t count = std::ssize(numbers);
  for (std::ptrdiff_t n = 0; n < count; ++n) numbers.push_back(-numbers[n]);
  ranks.all_reduce(numbers, Reduction::max);
  const auto negated = numbers.begin() + count;
  return std::ranges::equal(numbers.begin(), negated, negated, numbers.end(), {}, std::negate{});
}

}  // namespace meshpack::detail
