#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <meshpack/elliptic/grid.hpp>
#include <meshpack/exec/launch.hpp>

namespace meshpack::detail::mg {

/// Divides any int that is not negative by a product and a shift (Granlund and Montgomery 1994).
class Divisor {
 public:
  explicit Divisor(int value)
      : value_(value),
        shift_(31 + static_cast<int>(std::bit_width(value - 1U))),
        factor_(static_cast<std::uint32_t>(
            divide_up<std::uint64_t>(std::uint64_t{1} << shift_, value))) {}

  MESHPACK_INLINE int value() const { return value_; }
  /// Leaves the quotient in `n`, and returns the remainder.
  MESHPACK_INLINE int divide(int& n) const {
    const int whole = n;
    n = static_cast<int>(std::uint64_t{factor_} * static_cast<std::uint32_t>(n) >> shift_);
    return whole - n * value_;
  }

 private:
  int value_;
  int shift_;
  std::uint32_t factor_;
};

template <class Body>
struct RowLoop {
  Divisor width;
  Divisor height;
  Divisor layers;
  int planes;  // of a layer
  int depth;
  Body body;

  MESHPACK_FLATTEN KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    int n = static_cast<int>(index);
    const int first = device_is_host ? 0 : width.divide(n);
    const int j = height.divide(n);
    const int lowest = planes * layers.divide(n);
    MESHPACK_NO_UNROLL
    for (int k = lowest; k < min(lowest + planes, depth); ++k)
      body(Row{n, j, k}, first, device_is_host ? width.value() : first + 1);
  }
};

/// Calls `body(row, first, end)` for `count` boxes of one extent: with whole rows on the host, and
/// one index at a time on a GPU. A row's `patch` is the number of its box.
template <class Body>
void for_each_row(const Stream& stream, const char* label, int count, const Index3& extent,
                  const Body& body) {
  // Where a GPU has threads to spare, each goes through some planes, and finds the last in its
  // cache.
  const std::int64_t indices = std::int64_t{count} * Box{{}, extent}.size();
  const int planes =
      device_is_host ? 1 : static_cast<int>(std::clamp<std::int64_t>(indices >> 17, 1, 8));
  const int layers = divide_up(extent[2], planes);
  launch(stream, label, std::int64_t{count} * layers * extent[1] * (device_is_host ? 1 : extent[0]),
         RowLoop<Body>{Divisor(extent[0]), Divisor(extent[1]), Divisor(layers), planes, extent[2],
                       body});
}

/// Calls `action` with the kernel that suits a grid's coefficients, made of it and the arguments.
template <template <bool> class Kernel, class Action, class... Arguments>
auto with_kernel(const Action& action, const Grid& grid, const Arguments&... arguments) {
  return grid.stored ? action(Kernel<true>{grid, arguments...})
                     : action(Kernel<false>{grid, arguments...});
}

/// `for_each_row` with that kernel.
template <template <bool> class Kernel, class... Arguments>
void for_each_row(const Stream& stream, const char* label, int count, const Index3& extent,
                  const Grid& grid, const Arguments&... arguments) {
  with_kernel<Kernel>([&](const auto& body) { for_each_row(stream, label, count, extent, body); },
                      grid, arguments...);
}

}  // namespace meshpack::detail::mg
