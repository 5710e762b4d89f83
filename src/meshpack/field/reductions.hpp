#pragma once

#include <concepts>
#include <span>
#include <string>
#include <type_traits>

#include <meshpack/algorithm/operands.hpp>
#include <meshpack/field/collective_future.hpp>
#include <meshpack/field/reduction_kernel.hpp>

namespace meshpack {
namespace detail {

/// A `body(cell)` as the only group of a reduction.
template <class Body>
struct OnlyGroup {
  Body body;

  MESHPACK_INLINE AsVec<std::decay_t<std::invoke_result_t<Body, Cell>>> operator()(const Cell& cell,
                                                                                   int) const {
    return as_vec(body(Cell{cell}));
  }
};

/// Reduces as many groups as `results` has room for. Collective; waits for the device.
template <Reduction Operation, class AnyPack, class Body>
void reduce_groups(const Stream& stream, const std::string& label, const AnyPack& pack,
                   const Body& body, std::span<Real> results) {
  MemoryPool memory;
  const int groups = static_cast<int>(results.size()) / GroupValues<Body>::size;
  queue_reduction<Operation>(stream, memory, label, pack, groups, body)
      .wait_for_results(pack.mesh().communicator(), results);
}

/// The same for one group, as a Vec if `Result` is one, and otherwise as a number.
template <Reduction Operation, class Result, class AnyPack, class Body>
auto reduce_one_group(const Stream& stream, const std::string& label, const AnyPack& pack,
                      const Body& body) {
  GroupValues<Body> result;
  reduce_groups<Operation>(stream, label, pack, body, result.values);
  if constexpr (is_real_vec<Result>) {
    return result;
  } else {
    return result[0];
  }
}

template <Reduction Operation, class Body>
auto reduce_cells(const Stream& stream, const std::string& label, const Pack& pack,
                  const Body& body) {
  return reduce_one_group<Operation, std::invoke_result_t<Body, Cell>>(stream, label, pack,
                                                                       OnlyGroup<Body>{body});
}

template <Reduction Operation, class AnyPack, class Body>
CollectiveFuture reduce_later(const Stream& stream, MemoryPool& memory, const std::string& label,
                              const AnyPack& pack, int groups, const Body& body) {
  return {queue_reduction<Operation>(stream, memory, label, pack, groups, body), memory,
          pack.mesh().communicator()};
}

/// A scalar or vector of Reals that kernels can write.
template <class View>
concept ResultView =
    KernelView<View> && (View::rank() <= 1) && std::same_as<typename View::value_type, Real>;

/// How many groups of `group_size` fill a result. Throws unless they do, or if several would and
/// the body takes no group. The error names the user's `call`.
int groups_to_fill(const char* call, const Real* result, std::size_t size, int group_size,
                   bool takes_group);

template <Reduction Operation, class AnyPack, class Result, class Body>
void reduce_into(const char* call, const Stream& stream, MemoryPool& memory,
                 const std::string& label, const AnyPack& pack, const Result& result,
                 const Body& body, bool takes_group) {
  Real* const first = contiguous_data(call, result);
  const int groups =
      groups_to_fill(call, first, result.size(), GroupValues<Body>::size, takes_group);
  store_results(queue_reduction<Operation>(stream, memory, label, pack, groups, body), memory,
                pack.mesh().communicator(), first);
}

template <class Density>
struct TimesVolume {
  Density density;
  Pack pack;

  using Value = decltype(Real{} * std::declval<std::invoke_result_t<Density, Cell>>());
  MESHPACK_INLINE Value operator()(const Cell& cell) const {
    return pack.geometry(cell).cell_volume(cell.index) * density(cell);
  }
};

}  // namespace detail

/// The sum of `body(cell)`, a number or a Vec, over the interior cells of the pack's blocks on all
/// ranks. It is the exact sum of the values, rounded once, so its bits depend on neither ranks,
/// threads nor the size of blocks. Infinities and NaN count as in any sum, and a zero is +0.
/// Collective; waits for the device.
template <std::invocable<Cell> Body>
auto sum_over_cells(const Stream& stream, const std::string& label, const Pack& pack,
                    const Body& body) {
  return detail::reduce_cells<Reduction::sum>(stream, label, pack, body);
}

/// Likewise the integral over the domain: each value is multiplied by the volume of its cell.
template <std::invocable<Cell> Body>
auto integral_over_cells(const Stream& stream, const std::string& label, const Pack& pack,
                         const Body& body) {
  return sum_over_cells(stream, label, pack, detail::TimesVolume<Body>{body, pack});
}

/// Likewise the least value, element by element; NaN if any is.
template <std::invocable<Cell> Body>
auto min_over_cells(const Stream& stream, const std::string& label, const Pack& pack,
                    const Body& body) {
  return detail::reduce_cells<Reduction::min>(stream, label, pack, body);
}

/// Likewise the greatest value, element by element; NaN if any is.
template <std::invocable<Cell> Body>
auto max_over_cells(const Stream& stream, const std::string& label, const Pack& pack,
                    const Body& body) {
  return detail::reduce_cells<Reduction::max>(stream, label, pack, body);
}

/// Queues what `sum_over_cells`, `min_over_cells` or `max_over_cells` does, with the same bits. It
/// does not block, and reuses the pool's memory. Reading the future is collective.
template <Reduction Operation = Reduction::sum, std::invocable<Cell> Body>
CollectiveFuture reduce_over_cells(const Stream& stream, MemoryPool& memory,
                                   const std::string& label, const Pack& pack, const Body& body) {
  return detail::reduce_later<Operation>(stream, memory, label, pack, 1,
                                         detail::OnlyGroup<Body>{body});
}

/// The same over the cells of `region` on each block.
template <Reduction Operation = Reduction::sum, std::invocable<Cell> Body>
CollectiveFuture reduce_over_cells(const Stream& stream, MemoryPool& memory,
                                   const std::string& label, const Pack& pack, const Box& region,
                                   const Body& body) {
  return detail::reduce_later<Operation>(stream, memory, label, detail::PackRegion{pack, region}, 1,
                                         detail::OnlyGroup<Body>{body});
}

/// The same for `body(cell, n)`, with a result, or a Vec of them, for each n below `count`. They
/// share one kernel and one all-reduce, and the calls for one cell may run at the same time.
template <Reduction Operation = Reduction::sum, std::invocable<Cell, int> Body>
CollectiveFuture reduce_over_cells(const Stream& stream, MemoryPool& memory,
                                   const std::string& label, const Pack& pack, int count,
                                   const Body& body) {
  return detail::reduce_later<Operation>(stream, memory, label, pack, count, body);
}

/// Either of these into a contiguous scalar or vector view, for later work on `stream`. Its size
/// gives the count. Collective. On one rank it does not block, and can be part of a Recording; on
/// several it blocks as `CollectiveFuture::values` does.
template <Reduction Operation = Reduction::sum, detail::ResultView Result, class Body>
  requires std::invocable<Body, Cell> || std::invocable<Body, Cell, int>
void reduce_over_cells(const Stream& stream, MemoryPool& memory, const std::string& label,
                       const Pack& pack, const Result& result, const Body& body) {
  constexpr bool takes_group = !std::invocable<Body, Cell>;
  using Groups = std::conditional_t<takes_group, Body, detail::OnlyGroup<Body>>;
  detail::reduce_into<Operation>("reduce_over_cells", stream, memory, label, pack, result,
                                 Groups{body}, takes_group);
}

}  // namespace meshpack
