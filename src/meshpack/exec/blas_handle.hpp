#pragma once

// All of this is inline, so that only a program that uses it needs the BLAS library.
#include <meshpack/exec/cuda_hip.hpp>

#ifdef MESHPACK_CUDA_OR_HIP

#include <memory>
#include <string>
#include <type_traits>

#ifdef KOKKOS_ENABLE_CUDA
#include <cublas_v2.h>
#else
#include <rocblas/rocblas.h>
#endif

#include <meshpack/exec/backend.hpp>

namespace meshpack {
namespace detail {

#ifdef KOKKOS_ENABLE_CUDA
struct NativeBlas {
  using Handle = cublasHandle_t;
  static constexpr auto success = CUBLAS_STATUS_SUCCESS;
  static auto create(Handle* handle) { return cublasCreate(handle); }
  static auto bind(Handle handle, NativeStream stream) { return cublasSetStream(handle, stream); }
  static const char* describe(cublasStatus_t status) { return cublasGetStatusString(status); }
  void operator()(Handle handle) const { cublasDestroy(handle); }
};
#else
struct NativeBlas {
  using Handle = rocblas_handle;
  static constexpr auto success = rocblas_status_success;
  static auto create(Handle* handle) { return rocblas_create_handle(handle); }
  static auto bind(Handle handle, NativeStream stream) {
    return rocblas_set_stream(handle, stream);
  }
  static const char* describe(rocblas_status status) { return rocblas_status_to_string(status); }
  void operator()(Handle handle) const { rocblas_destroy_handle(handle); }
};
#endif

}  // namespace detail

/// A `cublasHandle_t` or a `rocblas_handle`, to which it converts, whose calls queue on one stream.
/// Calls through different handles share no lock and no workspace. Making and destroying one may
/// wait for the device, so keep it, as `DeviceContext::handle<BlasHandle>(stream)` does.
class BlasHandle {
 public:
  explicit BlasHandle(const Stream& stream) : stream_(stream) {
    const detail::DeviceScope scope(stream.device());
    Blas::Handle created = nullptr;
    auto status = Blas::create(&created);
    if (status == Blas::success) {
      handle_.reset(created);
      status = Blas::bind(created, detail::native_stream(stream));
    }
    if (status != Blas::success) {
      throw Error(std::string("cannot make a BLAS handle: ") + Blas::describe(status));
    }
  }

  /// Also makes the handle's device current, as a call needs, and as a launch by Kokkos does.
  operator detail::NativeBlas::Handle() const {
    detail::set_current_device(stream_.device());
    return handle_.get();
  }

 private:
  using Blas = detail::NativeBlas;

  Stream stream_;
  std::unique_ptr<std::remove_pointer_t<Blas::Handle>, Blas> handle_;
};

}  // namespace meshpack

#endif
