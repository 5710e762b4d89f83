#pragma once

#include <Kokkos_Macros.hpp>

#include <meshpack/core/config.hpp>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#define MESHPACK_CUDA_OR_HIP
#endif

// Defined while the compiler makes code for a GPU. It then reads the file again for the host.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define MESHPACK_DEVICE_CODE
#endif

// MESHPACK_FLATTEN inlines all that a function calls. Under AddressSanitizer nothing is forced,
// since the checks make whole kernels take minutes to compile.
#ifndef __SANITIZE_ADDRESS__
/// Marks a function that runs on host and device and is always inlined.
#define MESHPACK_INLINE KOKKOS_FORCEINLINE_FUNCTION
#define MESHPACK_FLATTEN [[gnu::flatten]]
#else
#define MESHPACK_INLINE KOKKOS_INLINE_FUNCTION
#define MESHPACK_FLATTEN
#endif

// MESHPACK_UNROLL precedes a loop of constant length, so that the arrays it indexes stay in
// registers. MESHPACK_VECTORIZE precedes a host loop whose iterations are independent.
#if defined(MESHPACK_DEVICE_CODE)
#define MESHPACK_UNROLL _Pragma("unroll")
#define MESHPACK_VECTORIZE
#elif defined(__CUDACC__)
#define MESHPACK_UNROLL
#define MESHPACK_VECTORIZE
#elif defined(__clang__)
#define MESHPACK_UNROLL _Pragma("unroll")
#define MESHPACK_VECTORIZE _Pragma("clang loop vectorize(assume_safety)")
#elif defined(__GNUC__) && !defined(__SANITIZE_ADDRESS__)
#define MESHPACK_UNROLL _Pragma("GCC unroll 32")
#define MESHPACK_VECTORIZE _Pragma("GCC ivdep")
#else
#define MESHPACK_UNROLL
#define MESHPACK_VECTORIZE
#endif

// Precedes a short loop whose body is too large to repeat.
#if defined(MESHPACK_DEVICE_CODE)
#define MESHPACK_NO_UNROLL _Pragma("unroll 1")
#else
#define MESHPACK_NO_UNROLL
#endif
