#pragma once

#include <memory>

#include <meshpack/exec/stream.hpp>

namespace meshpack {

/// A point in a stream's work. An event that was never recorded counts as reached. On GPU backends
/// other than CUDA, `ready` and `Stream::wait_for` block until the recorded stream is idle.
class Event {
 public:
  Event();
  ~Event();
  Event(Event&&) noexcept;
  Event& operator=(Event&&) noexcept;

  /// Moves the event to the end of what `stream` has queued so far. Does not block.
  void record(const Stream& stream);
  /// Whether the stream has reached the event. Does not block. Throws if the device has failed.
  bool ready() const;
  /// Blocks the host until the stream has reached the event. Kokkos Tools see this as a fence.
  void wait() const;

 private:
  friend class Stream;
  struct Native;
  std::unique_ptr<Native> native_;
};

}  // namespace meshpack
