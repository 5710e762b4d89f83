#include <algorithm>
#include <cstdlib>
#include <cstring>

#include <unistd.h>

#include <meshpack/core/spaces.hpp>
#include <meshpack/exec/device_limits.hpp>

namespace meshpack::detail {
namespace {

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
template <class Properties>
DeviceDescription description_from(const Properties& device, std::size_t scratch_bytes) {
  DeviceId id;
  std::memcpy(id.data(), device.uuid.bytes, id.size());
  return {device.name,
          id,
          {device.multiProcessorCount, device.warpSize, device.maxThreadsPerMultiProcessor,
           scratch_bytes}};
}
#endif

#if defined(KOKKOS_ENABLE_CUDA)

DeviceDescription describe_device() {
  // Kokkos checks every launch against this one copy, which is not constant.
  auto& device = const_cast<cudaDeviceProp&>(ExecutionSpace().cuda_device_prop());
  if (std::getenv("MESHPACK_TEST_AS_T4")) {
    device.sharedMemPerMultiprocessor = device.sharedMemPerBlockOptin = 64 << 10;
    device.maxThreadsPerMultiProcessor = 1024;
    device.maxBlocksPerMultiProcessor = 16;
  }
  return description_from(device, device.sharedMemPerMultiprocessor);
}

#elif defined(KOKKOS_ENABLE_HIP)

DeviceDescription describe_device() {
  const hipDeviceProp_t& device = ExecutionSpace::hip_device_prop();
  return description_from(device, device.maxSharedMemoryPerMultiProcessor);
}

#elif defined(KOKKOS_ENABLE_SYCL)

DeviceDescription describe_device() {
  namespace info = sycl::info::device;
  const sycl::device device = ExecutionSpace().sycl_queue().get_device();
  DeviceId id{};
  if (device.has(sycl::aspect::ext_intel_device_info_uuid)) {
    std::memcpy(id.data(), device.get_info<sycl::ext::intel::info::device::uuid>().data(),
                id.size());
  } else {  // it then counts as this process's own
    const pid_t process = getpid();
    std::memcpy(id.data(), &process, sizeof(process));
  }
  const int units = static_cast<int>(device.get_info<info::max_compute_units>());
  return {device.get_info<info::name>(),
          id,
          {units, static_cast<int>(std::ranges::max(device.get_info<info::sub_group_sizes>())),
           ExecutionSpace().concurrency() / units, device.get_info<info::local_mem_size>()}};
}

#else

DeviceDescription describe_device() { return {}; }

#endif

}  // namespace

const DeviceDescription& this_device() {
  static const DeviceDescription device = describe_device();
  return device;
}

}  // namespace meshpack::detail
