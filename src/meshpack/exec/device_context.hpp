#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <typeindex>
#include <vector>

#include <meshpack/exec/backend.hpp>
#include <meshpack/exec/memory_pool.hpp>
#include <meshpack/exec/stream_pool.hpp>

namespace meshpack {

/// What one component needs of one device: streams, named events, workspace and handles.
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

  /// A library's handle for one of this context's streams, such as a `BlasHandle`. The first call
  /// for each type and stream makes `Handle(stream)`, with the device current, and may block. It
  /// lives until the context has waited for its streams. Several threads may call this, but only
  /// the one that is queueing on the stream may use its handle. Throws for any other stream.
  template <std::constructible_from<const Stream&> Handle>
  Handle& handle(const Stream& stream) {
    const auto make = [&] { return std::make_shared<Handle>(stream); };
    return *static_cast<Handle*>(find_or_make_handle(stream, typeid(Handle), make));
  }

 private:
  struct Kept {
    Stream stream;
    std::type_index type;
    std::shared_ptr<void> handle;
  };

  void* find_or_make_handle(const Stream& stream, std::type_index type,
                            const std::function<std::shared_ptr<void>()>& make);

  detail::DeviceScope callers_device_;  // first, so that it ends last
  StreamPool streams_;
  MemoryPool memory_;
  std::map<std::string, Event, std::less<>> events_;
  std::recursive_mutex handles_mutex_;  // one handle may be made from another
  std::vector<Kept> handles_;
};

}  // namespace meshpack
