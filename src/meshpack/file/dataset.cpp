#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>

#include <meshpack/file/dataset.hpp>

namespace meshpack::detail {
namespace {

using SumOfValues = std::uint64_t (*)(std::uint64_t first, std::int64_t count, const void* values);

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

// The library is built for any CPU of its family. Builds for GPUs keep to plain C++.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__CUDACC__) && !defined(__HIP__) && \
    !defined(SYCL_LANGUAGE_VERSION)
template <class Bits>
[[gnu::target("avx2"), gnu::flatten]] std::uint64_t sum_with_avx2(std::uint64_t first,
                                                                  std::int64_t count,
                                                                  const void* values) {
  return sum_of_mixed_values<Bits>(first, count, values);
}

template <class Bits>
SumOfValues fastest_sum_of() {
  if (__builtin_cpu_supports("avx2")) return sum_with_avx2<Bits>;
  return sum_of_mixed_values<Bits>;
}
#else
template <class Bits>
SumOfValues fastest_sum_of() {
  return sum_of_mixed_values<Bits>;
}
#endif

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
  const auto sum = bytes == 8   ? fastest_sum_of<std::uint64_t>()
                   : bytes == 4 ? fastest_sum_of<std::uint32_t>()
                                : fastest_sum_of<std::uint8_t>();
  return sum(first * row_values(), count * row_values(), rows);
}

}  // namespace meshpack::detail
