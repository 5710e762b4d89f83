#pragma once

#include <meshpack/core/spaces.hpp>

namespace meshpack {

class Event;

/// When kernels of two streams are both waiting to start, a GPU prefers the one of high priority.
/// Host backends have one level.
enum class Priority { normal, high };

/// The device that Kokkos was initialised on.
inline constexpr int default_device = -1;

/// How many devices can hold streams: the visible GPUs on CUDA and HIP, and one elsewhere.
int device_count();

struct StreamOptions {
  int device = default_device;  ///< or a number below `device_count()`
  Priority priority = Priority::normal;
};

/// An in-order queue of device work: a Kokkos execution-space instance. Copies name the same queue.
/// It converts to the instance, as in `Kokkos::RangePolicy<>(stream, 0, n)`; where a template
/// deduces the instance's type, as `Kokkos::deep_copy` does, pass `stream.space()`.
class Stream {
 public:
  /// Kokkos's default instance.
  Stream() = default;
  /// Wraps an application's own instance.
  Stream(const ExecutionSpace& space) : space_(space) {}
#ifdef KOKKOS_ENABLE_CUDA
  /// Wraps an application's own stream, which must outlive every copy. It allocates, so keep it.
  explicit Stream(cudaStream_t native);
#endif
#ifdef KOKKOS_ENABLE_HIP
  /// The same on HIP.
  explicit Stream(hipStream_t native);
#endif

  /// A new queue whose work may overlap other streams'. It allocates, so keep it. Host backends
  /// finish work before the call that queues it returns, and share the default instance.
  static Stream create(const StreamOptions& options = {});

  const ExecutionSpace& space() const { return space_; }
  operator const ExecutionSpace&() const { return space_; }
  /// The number of the device that runs the work.
  int device() const;

  /// Blocks the host until all work queued so far has finished.
  void wait() const;
  /// Whether all work queued so far has finished. Throws if the device has failed.
  bool idle() const;
  /// Makes work queued from now on start after `event`. Does not block the host.
  void wait_for(const Event& event) const;

  friend bool operator==(const Stream& a, const Stream& b) { return a.space_ == b.space_; }

 private:
  ExecutionSpace space_;
};

}  // namespace meshpack
