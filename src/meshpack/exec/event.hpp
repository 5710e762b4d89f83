#pragma once

#include <memory>

#include <meshpack/exec/stream.hpp>

namespace meshpack {

/// Whether an event notes when it is reached, which makes it dearer to record and to wait for.
enum class Timing { off, on };

/// A point in a stream's work. An event that was never recorded counts as reached.
///
/// An event recorded inside a Recording only orders the streams of that recording: until it is
/// recorded again, `ready` and `wait` throw.
class Event {
 public:
  Event() = default;
  explicit Event(Timing timing) : timing_(timing) {}
  ~Event();
  Event(Event&& other) noexcept { swap(other); }
  Event& operator=(Event&& other) noexcept;

  /// Moves the event to the end of what `stream` has queued so far. Does not block.
  void record(const Stream& stream);
  /// Whether the stream has reached the event. Does not block. Throws if the device has failed.
  bool ready() const;
  /// Blocks the host until the stream has reached the event. Kokkos Tools see this as a fence.
  void wait() const;
  /// The device's time from `start` to this event. Both must have been recorded, on one device and
  /// with `Timing::on`. Blocks until both are reached.
  double seconds_since(const Event& start) const;

 private:
  friend class Stream;
  friend class EventPool;
  struct Native;
  struct Destroy {
    void operator()(Native* native) const;
  };
  struct Shelf;

  void swap(Event& other) noexcept;
  double native_seconds_since(const Event& start) const;

  std::unique_ptr<Native, Destroy> native_;
  std::shared_ptr<Shelf> home_;
  Timing timing_ = Timing::off;
  bool recorded_ = false;
};

/// Recycles the native handles of short-lived events. Safe to use from several threads.
class EventPool {
 public:
  explicit EventPool(Timing timing = Timing::off);

  /// An event that was never recorded. Its handle comes back when it is destroyed, which may be
  /// before it is reached, or after the pool has gone.
  Event take();
  /// How many handles are waiting to be reused.
  int spare() const;

 private:
  std::shared_ptr<Event::Shelf> shelf_;
  Timing timing_;
};

}  // namespace meshpack
