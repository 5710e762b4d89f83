#pragma once

// What Kokkos Kernels' BLAS calls need to take the library's views and streams. Nothing here needs
// Kokkos Kernels itself.
#include <concepts>
#include <mutex>

#include <meshpack/algorithm/operands.hpp>
#include <meshpack/exec/stream.hpp>

namespace meshpack {
namespace detail {

/// One for the process, as is the handle that it guards.
std::recursive_mutex& blas_mutex();

}  // namespace detail

/// Views in the layout that BLAS libraries take. They keep nothing alive.
template <class DataType>
using BlasView = Kokkos::View<DataType, Kokkos::LayoutLeft,
                              Kokkos::Device<ExecutionSpace, MemorySpace>, Kokkos::MemoryUnmanaged>;

/// The elements of a contiguous view of any rank, such as a pack's entry, in the order of memory.
/// It works in kernels too. A view with gaps throws on the host, and aborts on a GPU.
template <detail::KernelView View>
MESHPACK_INLINE BlasView<typename View::value_type*> as_vector(const View& view) {
  const bool contiguous = view.size() <= 1 || view.span_is_contiguous();
  KOKKOS_IF_ON_HOST((detail::require_contiguous("as_vector", contiguous);))
  KOKKOS_IF_ON_DEVICE((if (!contiguous) Kokkos::abort("as_vector needs a contiguous view");))
  return BlasView<typename View::value_type*>(view.data(), view.size());
}

/// Returns `calls(stream.space())`, while no other thread is inside `with_blas`. With cuBLAS,
/// Kokkos Kernels points one handle at the stream of each call in turn, so unguarded calls from two
/// tasks can land on each other's stream. The lock is held while work is queued, not until it is
/// done. Calls to cuBLAS itself need no lock: see `BlasHandle`.
template <std::invocable<const ExecutionSpace&> Calls>
auto with_blas(const Stream& stream, const Calls& calls) {
  const std::lock_guard lock(detail::blas_mutex());
  return calls(stream.space());
}

}  // namespace meshpack
