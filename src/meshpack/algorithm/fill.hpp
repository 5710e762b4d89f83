#pragma once

#include <algorithm>
#include <concepts>
#include <vector>

#include <meshpack/algorithm/operands.hpp>
#include <meshpack/core/numbers.hpp>
#include <meshpack/exec/launch.hpp>
#include <meshpack/exec/stream_pool.hpp>
#include <meshpack/exec/view_of_views.hpp>

namespace meshpack {
namespace detail {

template <class Target, class T>
struct FillElements {
  Target target;
  T value;

  MESHPACK_INLINE void operator()(std::int64_t n) const { target[n] = value; }
};

template <class T>
struct SameForEach {
  T value;

  MESHPACK_INLINE T operator()(int) const { return value; }
};

template <class T, class Value>
auto as_function_of_index(const Value& value) {
  if constexpr (std::convertible_to<Value, T> && !std::invocable<Value, int>) {
    return SameForEach<T>{static_cast<T>(value)};
  } else {
    return value;
  }
}

/// A team fills one of the equal slices of one vector.
template <class Vectors, class Function>
struct FillSlices {
  Vectors vectors;
  Function value_of;
  int slices;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int n = team.league_rank() / slices;
    auto* const data = vectors(n).data();
    const std::int64_t stride = vectors(n).stride(0);
    const std::int64_t size = vectors(n).extent(0);
    const std::int64_t length = divide_up<std::int64_t>(size, slices);
    const std::int64_t begin = team.league_rank() % slices * length;
    const std::int64_t end = meshpack::min(begin + length, size);
    const auto value = value_of(n);
    for (std::int64_t i = begin + team.team_rank(); i < end; i += team.team_size()) {
      data[i * stride] = value;
    }
  }
};

template <class Matrix>
using Line =
    Kokkos::View<typename Matrix::value_type*, Kokkos::LayoutStride, typename Matrix::memory_space>;

}  // namespace detail

/// Sets every element of a view of any rank and layout.
template <detail::KernelView View>
  requires detail::Writable<View>
void fill(const Stream& stream, const View& view, const detail::ValueOf<View>& value) {
  using T = detail::ValueOf<View>;
  if (detail::is_contiguous(view)) {
    detail::launch(stream, "meshpack::fill", view.size(),
                   detail::FillElements<T*, T>{view.data(), value});
  } else {
    using Target = detail::ElementsToWrite<View>;
    detail::launch(stream, "meshpack::fill", view.size(),
                   detail::FillElements<Target, T>{Target(view), value});
  }
}

/// Fills each view in a launch of its own, across a pool that is forked from `stream` and joined to
/// it again. `value` is one for all, or a function of a view's position, which the host calls.
template <detail::KernelView View, class Value>
void fill_each(const Stream& stream, StreamPool& pool, const std::vector<View>& views,
               const Value& value) {
  const auto value_of = detail::as_function_of_index<detail::ValueOf<View>>(value);
  pool.fork(stream);
  for (int n = 0; n < std::ssize(views); ++n) meshpack::fill(pool.next(), views[n], value_of(n));
  pool.join(stream);
}

/// Fills all the vectors, which may differ in length, in one launch. `value` is one for all, or a
/// function of a vector's position, which the device calls.
template <detail::KernelVector Vector, class Ownership, class Value>
void fill_each(const Stream& stream, const ViewOfViews<Vector, Ownership>& vectors,
               const Value& value) {
  const int count = static_cast<int>(vectors.size());
  if (count == 0) return;
  // A few long vectors must occupy the device too.
  constexpr int threads = 256;
  const int teams_to_occupy = stream.space().concurrency() / (detail::device_is_host ? 1 : threads);
  const int slices = std::max(1, teams_to_occupy / count);
  const auto value_of = detail::as_function_of_index<detail::ValueOf<Vector>>(value);
  using Body = detail::FillSlices<typename ViewOfViews<Vector, Ownership>::View,
                                  std::remove_const_t<decltype(value_of)>>;
  Kokkos::parallel_for("meshpack::fill_each", detail::teams<threads>(stream, count * slices),
                       Body{vectors.view(), value_of, slices});
}

/// The rows of a matrix as strided views, for `fill_each` or to put in a ViewOfViews.
template <detail::AnyView Matrix>
  requires(Matrix::rank() == 2)
std::vector<detail::Line<Matrix>> rows_of(const Matrix& matrix) {
  std::vector<detail::Line<Matrix>> rows(matrix.extent(0));
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = Kokkos::subview(matrix, i, Kokkos::ALL);
  return rows;
}

/// The same for its columns.
template <detail::AnyView Matrix>
  requires(Matrix::rank() == 2)
std::vector<detail::Line<Matrix>> columns_of(const Matrix& matrix) {
  std::vector<detail::Line<Matrix>> columns(matrix.extent(1));
  for (std::size_t j = 0; j < columns.size(); ++j) {
    columns[j] = Kokkos::subview(matrix, Kokkos::ALL, j);
  }
  return columns;
}

}  // namespace meshpack
