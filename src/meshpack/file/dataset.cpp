#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>

#include <meshpack/file/dataset.hpp>

namespace meshpack::detail {
namespace {

/// Each term is a bijection of its value, so a change to any one value changes the sum; and it
/// depends on the place, so values that move change it too.
template <class Bits>
std::uint64_t sum_of_mixed_values(std::uint64_t first, std::int64_t count, const void* values) {
  constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;
  std::uint64_t sum = 0;
  std::uint64_t place = first * odd;
  for (std::int64_t n = 0; n < count; ++n) {
    Bits bits;
    std::memcpy(&bits, static_cast<const char*>(values) + n * sizeof(Bits), sizeof(Bits));
    place += odd;
    std::uint64_t term = bits ^ place;
    term = (term ^ term >> 32) * odd;
    sum += term ^ term >> 32;
  }
  return sum;
}

}  // namespace

std::int64_t bytes_of(NumberType type) {
  if (type == NumberType::uint8) return 1;
  return type == NumberType::int32 || type == NumberType::float32 ? 4 : 8;
}

std::int64_t Dataset::row_values() const {
  return std::accumulate(row_shape.begin(), row_shape.end(), std::int64_t{1}, std::multiplies{});
}

std::int64_t Dataset::rows_per_batch() const {
  constexpr std::int64_t batch_bytes = 4 << 20;
  return std::max<std::int64_t>(batch_bytes / std::max<std::int64_t>(row_bytes(), 1), 1);
}

std::uint64_t Dataset::checksum(std::int64_t first, std::int64_t count, const void* rows) const {
  const std::int64_t bytes = bytes_of(type);
  const auto sum = bytes == 8   ? sum_of_mixed_values<std::uint64_t>
                   : bytes == 4 ? sum_of_mixed_values<std::uint32_t>
                                : sum_of_mixed_values<std::uint8_t>;
  return sum(first * row_values(), count * row_values(), rows);
}

}  // namespace meshpack::detail
