#pragma once

#include <meshpack/core/spaces.hpp>

namespace meshpack {

class Event;

/// An in-order queue of device work: a Kokkos execution-space instance. Copies name the same queue.
/// It converts to the instance, as in `Kokkos::RangePolicy<>(stream, 0, n)`; where a template
/// deduces the instance's type, as `Kokkos::deep_copy` does, pass `stream.space()`.
class Stream {
 public:
  /// Kokkos's default instance.
  Stream() = default;
  /// Wraps an application's own instance.
  Stream(const ExecutionSpace& space) : space_(space) {}

  /// A new queue whose work may overlap other streams'. It allocates, so keep it. Host backends
  /// finish work before the call that queues it returns, and share the default instance.
  static Stream create();

  const ExecutionSpace& space() const { return space_; }
  operator const ExecutionSpace&() const { return space_; }

  /// Blocks the host until all work queued so far has finished.
  void wait() const;
  /// Whether all work queued so far has finished. Throws if the device has failed.
  bool idle() const;
  /// Makes work queued from now on start after `event`. Does not block the host on CUDA.
  void wait_for(const Event& event) const;

  friend bool operator==(const Stream& a, const Stream& b) { return a.space_ == b.space_; }

 private:
  ExecutionSpace space_;
};

}  // namespace meshpack
