#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <meshpack/exec/backend.hpp>
#include <meshpack/exec/memory_pool.hpp>
#include <meshpack/exec/stream_pool.hpp>

namespace meshpack {

/// What one component needs of one device: streams, named events and workspace.
///
///     DeviceContext gpu({.streams = 4, .events = {"uploaded", "sorted"}});
///
/// Constructing it leaves the calling thread's current device alone. Kokkos changes that at every
/// launch, so the destructor, which waits for the streams and frees everything, restores it.
class DeviceContext {
 public:
  struct Options {
    int device = default_device;
    /// How many to create. With none, it uses the default stream, and so the default device.
    int streams = 0;
    Priority priority = Priority::normal;
    std::vector<std::string> events = {};
    Timing timing = Timing::off;  ///< of the named events
  };

  explicit DeviceContext(const Options& options);
  ~DeviceContext();
  DeviceContext(const DeviceContext&) = delete;
  DeviceContext& operator=(const DeviceContext&) = delete;

  int device() const { return streams_[0].device(); }
  StreamPool& streams() { return streams_; }
  MemoryPool& memory() { return memory_; }
  /// One of the events that the options named. Throws for any other name.
  Event& event(std::string_view name);

 private:
  detail::DeviceScope callers_device_;  // first, so that it ends last
  StreamPool streams_;
  MemoryPool memory_;
  std::map<std::string, Event, std::less<>> events_;
};

}  // namespace meshpack
