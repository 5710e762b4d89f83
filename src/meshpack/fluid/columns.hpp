#pragma once

#include <meshpack/field.hpp>

namespace meshpack::fluid::detail {

template <class Body>
struct ColumnSum {
  Body body;
  int length;

  using Sum = std::invoke_result_t<Body, Cell>;
  MESHPACK_INLINE Sum operator()(const Cell& first) const {
    Sum sum{};
    for (int k = 0; k < length; ++k) sum += body(first + k * x3);
    return sum;
  }
};

/// The first cell of each of a block's columns along x3.
inline Box first_of_columns(const Pack& pack) {
  Box plane = pack.shape().interior();
  plane.upper[2] = plane.lower[2] + 1;
  return plane;
}

/// As `reduce_over_cells`, but only the sum of the columns is exact, which is three times as fast
/// for a few values. The bits still depend on neither ranks nor threads.
template <class Body>
CollectiveFuture sum_by_columns(const Stream& stream, MemoryPool& memory, const std::string& label,
                                const Pack& pack, const Body& body) {
  return reduce_over_cells(stream, memory, label, pack, first_of_columns(pack),
                           ColumnSum<Body>{body, pack.shape().cells[2]});
}

}  // namespace meshpack::fluid::detail
