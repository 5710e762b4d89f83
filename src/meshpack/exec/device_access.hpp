#pragma once

#include <meshpack/core/macros.hpp>

namespace meshpack::detail {

/// Tells a GPU's compiler that a pointer read from a table leads to global memory.
template <class T>
MESHPACK_INLINE T* assume_global(T* pointer) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(pointer));
#elif defined(__HIP_DEVICE_COMPILE__)
  const void* const address = pointer;
  const bool shared = __builtin_amdgcn_is_shared(address);
  const bool on_stack = __builtin_amdgcn_is_private(address);
  __builtin_assume(!shared & !on_stack);
#endif
  return pointer;
}

/// Reads a value that no thread writes during this kernel, so the load may pass any store.
template <class T>
MESHPACK_INLINE T read_only(const T* address) {
#ifdef __CUDA_ARCH__
  return __ldg(address);
#else
  return *address;
#endif
}

/// Starts moving a value toward the processor, at no cost in registers. Only CUDA and CPUs do.
MESHPACK_INLINE void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#elif !defined(MESHPACK_DEVICE_CODE)
  __builtin_prefetch(address);
#endif
}

}  // namespace meshpack::detail
