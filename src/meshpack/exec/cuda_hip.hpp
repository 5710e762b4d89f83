#pragma once

// HIP's runtime is CUDA's under another prefix, so code for both is written once.
#include <meshpack/exec/stream.hpp>

#ifdef MESHPACK_CUDA_OR_HIP

#include <meshpack/core/error.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#define MESHPACK_NATIVE(name) cuda##name
#else
#define MESHPACK_NATIVE(name) hip##name
#endif

namespace meshpack::detail {

using NativeStatus = MESHPACK_NATIVE(Error_t);
using NativeStream = MESHPACK_NATIVE(Stream_t);

NativeStream native_stream(const Stream& stream);

/// Throws an Error that names the action, unless it succeeded.
void check_native(NativeStatus status, const char* action);

}  // namespace meshpack::detail

#endif
