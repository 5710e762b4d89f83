#include <utility>

#include <fmt/core.h>

#include <meshpack/algorithm/operands.hpp>
#include <meshpack/core/error.hpp>

namespace meshpack::detail {

void require_contiguous(const char* algorithm, bool contiguous) {
  if (contiguous) return;
  throw Error(fmt::format("{} needs contiguous views; copy a strided one first", algorithm));
}

void require_same_extent(const char* algorithm, std::size_t first, std::size_t second) {
  if (first == second) return;
  throw Error(fmt::format("{} was given views of extents {} and {}", algorithm, first, second));
}

int count_as_int(const char* algorithm, std::size_t count) {
  if (std::in_range<int>(count)) return static_cast<int>(count);
  throw Error(fmt::format("{} takes fewer than 2^31 elements, and was given {}", algorithm, count));
}

}  // namespace meshpack::detail
