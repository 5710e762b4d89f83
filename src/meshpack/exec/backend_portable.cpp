// Streams, events and copies on every backend but CUDA, through Kokkos alone.
#include <cstring>
#include <optional>

#include <unistd.h>

#include <meshpack/exec/event.hpp>
#include <meshpack/exec/memory.hpp>

#ifndef KOKKOS_ENABLE_CUDA

namespace meshpack {

// A host backend has finished its work when the call that queued it returns, so its events are
// always reached. Elsewhere the only portable way to reach an event is to drain its stream.
struct Event::Native {
  Stream stream;
};

Event::Event() = default;
Event::~Event() = default;
Event::Event(Event&&) noexcept = default;
Event& Event::operator=(Event&&) noexcept = default;

void Event::record(const Stream& stream) {
  if (!detail::device_is_host) native_ = std::make_unique<Native>(Native{stream});
}

bool Event::ready() const {
  wait();
  return true;
}

void Event::wait() const {
  if (native_) native_->stream.wait();
}

Stream Stream::create() {
  if (detail::device_is_host) return {};
  return Kokkos::Experimental::partition_space(ExecutionSpace(), std::vector<int>{1}).front();
}

void Stream::wait() const { space_.fence("meshpack::Stream::wait"); }

bool Stream::idle() const {
  if (!detail::device_is_host) wait();
  return true;
}

void Stream::wait_for(const Event& event) const { event.wait(); }

void detail::copy_bytes(const Stream& stream, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  if constexpr (device_is_host) {
    std::memcpy(to, from, bytes);
  } else {
    // The device can address pinned memory, and HIP and SYCL infer a copy's direction.
    Kokkos::deep_copy(stream.space(), DeviceView<char*>(static_cast<char*>(to), bytes),
                      DeviceView<const char*>(static_cast<const char*>(from), bytes));
  }
}

std::size_t detail::device_memory_bytes() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

}  // namespace meshpack

#endif
