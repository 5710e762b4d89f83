#include <cstdlib>

#include <meshpack/comm/device_aware.hpp>
#include <meshpack/core/error.hpp>
#include <meshpack/core/spaces.hpp>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace meshpack::detail {

GpuRuntime gpu_runtime() {
#if defined(KOKKOS_ENABLE_CUDA) || \
    (defined(KOKKOS_ENABLE_SYCL) && defined(KOKKOS_IMPL_ARCH_NVIDIA_GPU))
  return GpuRuntime::cuda;
#elif defined(KOKKOS_ENABLE_HIP) || (defined(KOKKOS_ENABLE_SYCL) && defined(KOKKOS_ARCH_AMD_GPU))
  return GpuRuntime::hip;
#elif defined(KOKKOS_ENABLE_SYCL)
  return GpuRuntime::level_zero;
#else
  return GpuRuntime::none;
#endif
}

std::optional<bool> mpi_takes_memory_of(GpuRuntime runtime) {
  if (runtime == GpuRuntime::none) return true;
#ifdef OMPI_HAVE_MPI_EXT_CUDA
  if (runtime == GpuRuntime::cuda) return MPIX_Query_cuda_support() != 0;
#endif
#ifdef OMPI_HAVE_MPI_EXT_ROCM
  if (runtime == GpuRuntime::hip) return MPIX_Query_rocm_support() != 0;
#endif
#ifdef MPIX_GPU_SUPPORT_CUDA  // MPICH, and those that derive from it
  const int kind = runtime == GpuRuntime::cuda  ? MPIX_GPU_SUPPORT_CUDA
                   : runtime == GpuRuntime::hip ? MPIX_GPU_SUPPORT_HIP
                                                : MPIX_GPU_SUPPORT_ZE;
  if (int takes = 0; MPIX_GPU_query_support(kind, &takes) == MPI_SUCCESS) return takes != 0;
#endif
  return std::nullopt;
}

void require_device_aware_mpi(const Communicator& ranks, GpuRuntime runtime) {
  if (ranks.size() == 1) return;
  ranks.agree([&] {
    if (mpi_takes_memory_of(runtime).value_or(true)) return;
    throw InputError(
        "device_aware_mpi is true, but this MPI says that it cannot take the GPU's memory; set it "
        "to false, or use an MPI that was built for this GPU and switch that support on");
  });
}

std::optional<int> node_rank_before_mpi() {
#if defined(OPEN_MPI) && defined(KOKKOS_ENABLE_CUDA)
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"}) {
    if (const char* rank = std::getenv(name)) return std::atoi(rank);
  }
#endif
  return std::nullopt;
}

}  // namespace meshpack::detail
