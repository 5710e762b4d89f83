// Streams, events and memory on every backend but CUDA, through Kokkos alone.
#include <chrono>
#include <cstring>
#include <optional>

#include <meshpack/core/error.hpp>
#include <meshpack/exec/backend.hpp>
#include <meshpack/exec/event.hpp>
#include <meshpack/exec/host_memory.hpp>
#include <meshpack/exec/memory.hpp>
#include <meshpack/exec/recording.hpp>

#ifndef KOKKOS_ENABLE_CUDA

namespace meshpack {

int device_count() { return 1; }
int detail::current_device() { return 0; }
void detail::set_current_device(int) noexcept {}

// A host backend has finished its work when the call that queued it returns, so its events are
// always reached. Elsewhere the only portable way to reach an event is to drain its stream.
struct Event::Native {
  std::optional<Stream> stream;
  std::chrono::steady_clock::time_point time;
};

void Event::Destroy::operator()(Native* native) const { delete native; }

void Event::record(const Stream& stream) {
  if (!native_) native_.reset(new Native);
  if (!detail::device_is_host) native_->stream = stream;
  recorded_ = true;
  if (timing_ == Timing::on) {
    wait();
    native_->time = std::chrono::steady_clock::now();
  }
}

bool Event::ready() const {
  wait();
  return true;
}

void Event::wait() const {
  if (recorded_ && native_->stream) native_->stream->wait();
}

double Event::native_seconds_since(const Event& start) const {
  return std::chrono::duration<double>(native_->time - start.native_->time).count();
}

Stream Stream::create(const StreamOptions& options) {
  detail::resolve_device(options.device);
  if (detail::device_is_host) return {};
  return Kokkos::Experimental::partition_space(ExecutionSpace(), std::vector<int>{1}).front();
}

int Stream::device() const { return 0; }

void Stream::wait() const { space_.fence("meshpack::Stream::wait"); }

bool Stream::idle() const {
  if (!detail::device_is_host) wait();
  return true;
}

void Stream::wait_for(const Event& event) const { event.wait(); }

void detail::call_when_finished(const Stream& stream,
                                const std::function<void(std::exception_ptr)>& done) {
  if (!device_is_host) stream.wait();
  done(nullptr);
}

Recording::Recording(const Stream&, const std::function<void()>&) {
  throw Error("only CUDA can record device work; check Recording::supported first");
}

void Recording::launch(const Stream&) const {
  throw Error("an empty Recording cannot be launched");
}

bool detail::is_recording(const Stream&) { return false; }
std::weak_ptr<void> detail::recording_lifetime(const Stream&) { return {}; }

void* detail::allocate_bytes(int, MemoryKind kind, std::size_t bytes) {
  if (kind == MemoryKind::pinned) return PinnedSpace().allocate(pool_label, bytes);
  return MemorySpace().allocate(pool_label, bytes);
}

void detail::free_bytes(MemoryKind kind, void* data, std::size_t bytes) noexcept {
  if (kind == MemoryKind::pinned) return PinnedSpace().deallocate(pool_label, data, bytes);
  MemorySpace().deallocate(pool_label, data, bytes);
}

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

std::size_t detail::device_memory_bytes() { return host_memory_bytes(); }

}  // namespace meshpack

#endif
