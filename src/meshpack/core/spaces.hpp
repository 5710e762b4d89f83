#pragma once

#include <type_traits>

#include <Kokkos_Core.hpp>

#include <meshpack/core/macros.hpp>

static_assert(KOKKOS_VERSION >= 40500, "meshpack needs Kokkos 4.5 or later");

namespace meshpack {

/// Where kernels run, and where their data lives. On a CPU backend "device" means the host.
using ExecutionSpace = Kokkos::DefaultExecutionSpace;
using MemorySpace = ExecutionSpace::memory_space;
/// Host memory that the device copies to and from without blocking the host.
using PinnedSpace = Kokkos::SharedHostPinnedSpace;

template <class DataType>
using DeviceView = Kokkos::View<DataType, Kokkos::LayoutRight, MemorySpace>;
template <class DataType>
using PinnedView = Kokkos::View<DataType, Kokkos::LayoutRight, PinnedSpace>;

namespace detail {

/// Whether kernels run on the host. That it can reach their memory, as on MI300A and GH200, is not
/// enough: they still run on a GPU there, and are still running when their launch returns.
inline constexpr bool device_is_host =
    std::is_same_v<ExecutionSpace, Kokkos::DefaultHostExecutionSpace>;

/// `View` with the memory trait that switches reference counting off.
template <class View>
using UnmanagedView = Kokkos::View<typename View::data_type, typename View::array_layout,
                                   typename View::device_type, Kokkos::MemoryUnmanaged>;

}  // namespace detail
}  // namespace meshpack
