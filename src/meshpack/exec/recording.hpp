#pragma once

#include <functional>
#include <memory>

#include <meshpack/exec/stream.hpp>

namespace meshpack {

/// Device work that is captured once and launched many times, as one CUDA graph.
///
/// Kernel arguments are frozen at their recorded values, and the recording keeps no view alive.
/// What changes between launches, such as a time step, must be read from device or pinned memory.
class Recording {
 public:
  /// Whether this backend can record.
#ifdef KOKKOS_ENABLE_CUDA
  static constexpr bool supported = true;
#else
  static constexpr bool supported = false;
#endif

  /// An empty recording, which cannot be launched.
  Recording() = default;

  /// Calls `queue_work` once and captures, without running it, what it queues on `stream` and on
  /// streams that it forks from `stream` by events and joins again. It must not wait for the
  /// device, nor allocate or free a view; run the work once beforehand, so that Kokkos's scratch
  /// has grown. If it throws, the streams return to normal and the exception passes on. Throws
  /// where `supported` is false.
  Recording(const Stream& stream, const std::function<void()>& queue_work);

  /// Queues all of the recorded work on a stream of the same device. Does not block. The recording
  /// may be destroyed while launches are in flight.
  void launch(const Stream& stream) const;

  bool empty() const { return !native_; }

 private:
  struct Native;
  std::shared_ptr<Native> native_;
};

}  // namespace meshpack
