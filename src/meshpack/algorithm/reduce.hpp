#pragma once

#include <concepts>

#include <meshpack/algorithm/future.hpp>
#include <meshpack/algorithm/operands.hpp>
#include <meshpack/exec/launch.hpp>

namespace meshpack {
namespace detail {

template <class Source, class Reducer>
struct JoinElements {
  Source source;
  Reducer reducer;

  MESHPACK_INLINE void operator()(std::int64_t n, typename Reducer::value_type& partial) const {
    reducer.join(partial, source[n]);
  }
};

// Kokkos waits for a reduction unless its result lies in memory that the device can write.
template <template <class, class> class Operation, class View>
void reduce_into(const Stream& stream, ValueOf<View>* result, const View& values) {
  using Reducer = Operation<ValueOf<View>, MemorySpace>;
  using Source = ElementsToRead<View>;
  using Policy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>>;
  const Reducer reducer{typename Reducer::result_view_type(result)};
  Kokkos::parallel_reduce("meshpack::reduce",
                          light_weight(Policy(stream.space(), 0, values.size())),
                          JoinElements<Source, Reducer>{Source(values), reducer}, reducer);
}

}  // namespace detail

/// Reduces a view of any rank and layout into a scalar view in device or pinned memory. The
/// operation is a Kokkos reducer, such as `Kokkos::Max`; with no values, the result is its
/// identity. The rounding of a floating-point sum depends on the backend and its threads.
template <template <class, class> class Operation = Kokkos::Sum, detail::KernelView Result,
          detail::KernelView View>
  requires(Result::rank() == 0) && std::same_as<typename Result::value_type, detail::ValueOf<View>>
void reduce(const Stream& stream, const Result& result, const View& values) {
  if (!result.data()) throw Error("reduce was given a result view that has not been allocated");
  detail::reduce_into<Operation>(stream, result.data(), values);
}

/// The same with the result as a future.
template <template <class, class> class Operation = Kokkos::Sum, detail::KernelView View>
Future<detail::ValueOf<View>> reduce(const Stream& stream, MemoryPool& memory, const View& values) {
  auto result = memory.pinned<detail::ValueOf<View>>(stream, 1);
  detail::reduce_into<Operation>(stream, result.data(), values);
  return {stream, std::move(result)};
}

}  // namespace meshpack
