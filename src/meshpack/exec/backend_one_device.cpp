// Devices and memory on CPUs and on SYCL, where a process has the one device that Kokkos chose.
#include <meshpack/exec/backend.hpp>

#ifndef MESHPACK_CUDA_OR_HIP

namespace meshpack {

int device_count() { return 1; }
int Stream::device() const { return 0; }
int detail::current_device() { return 0; }
void detail::set_current_device(int) noexcept {}

void* detail::allocate_bytes(int, MemoryKind kind, std::size_t bytes) {
  if (kind == MemoryKind::pinned) return PinnedSpace().allocate(pool_label, bytes);
  return MemorySpace().allocate(pool_label, bytes);
}

void detail::free_bytes(MemoryKind kind, void* data, std::size_t bytes) noexcept {
  if (kind == MemoryKind::pinned) return PinnedSpace().deallocate(pool_label, data, bytes);
  MemorySpace().deallocate(pool_label, data, bytes);
}

}  // namespace meshpack

#endif
