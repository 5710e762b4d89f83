#pragma once

#include <concepts>

#include <meshpack/algorithm/backend_cub.hpp>
#include <meshpack/algorithm/backend_portable.hpp>
#include <meshpack/algorithm/operands.hpp>

// Running sums of contiguous vectors; `sums` may be `values` itself. On CUDA and HIP the rounding
// of floating-point sums can differ from one call to the next.

namespace meshpack {
namespace detail {

template <bool Inclusive, class Sums, class Values>
void scan(const Stream& stream, MemoryPool& memory, const Sums& sums, const Values& values) {
  static_assert(std::same_as<typename Sums::value_type, ValueOf<Values>>,
                "a scan writes to a view of the same type as its values, and not a const one");
  require_same_extent("a scan", sums.size(), values.size());
  const int count = count_as_int("a scan", sums.size());
  if (count == 0) return;
  scan_array<Inclusive, ValueOf<Sums>>(stream, memory, contiguous_data("a scan", sums),
                                       contiguous_data("a scan", values), count);
}

}  // namespace detail

/// `sums(n)` becomes the sum of the values up to and including `values(n)`.
template <detail::KernelVector Sums, detail::KernelVector Values>
void inclusive_scan(const Stream& stream, MemoryPool& memory, const Sums& sums,
                    const Values& values) {
  detail::scan<true>(stream, memory, sums, values);
}

/// `sums(n)` becomes the sum of the values before `values(n)`.
template <detail::KernelVector Sums, detail::KernelVector Values>
void exclusive_scan(const Stream& stream, MemoryPool& memory, const Sums& sums,
                    const Values& values) {
  detail::scan<false>(stream, memory, sums, values);
}

}  // namespace meshpack
