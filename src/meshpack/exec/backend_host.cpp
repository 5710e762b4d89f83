// Streams and events on CPUs. Work has finished when the call that queued it returns, so every
// stream is idle and every event is reached.
#include <meshpack/exec/backend.hpp>
#include <meshpack/exec/event.hpp>
#include <meshpack/exec/host_memory.hpp>
#include <meshpack/exec/memory.hpp>

#if !defined(MESHPACK_CUDA_OR_HIP) && !defined(KOKKOS_ENABLE_SYCL)

#include <chrono>
#include <cstring>

namespace meshpack {

static_assert(detail::device_is_host, "meshpack runs on CPUs, CUDA, HIP and SYCL");

struct Event::Native {
  std::chrono::steady_clock::time_point time;
};

void Event::Destroy::operator()(Native* native) const { delete native; }

void Event::record(const Stream&) {
  if (!native_) native_.reset(new Native);
  recorded_ = true;
  if (timing_ == Timing::on) native_->time = std::chrono::steady_clock::now();
}

bool Event::ready() const { return true; }

void Event::wait() const {}

double Event::native_seconds_since(const Event& start) const {
  return std::chrono::duration<double>(native_->time - start.native_->time).count();
}

Stream Stream::create(const StreamOptions& options) {
  detail::resolve_device(options.device);
  return {};
}

bool Stream::idle() const { return true; }

void Stream::wait_for(const Event&) const {}

void detail::call_when_finished(const Stream&,
                                const std::function<void(std::exception_ptr)>& done) {
  done(nullptr);
}

void detail::copy_bytes(const Stream&, void* to, const void* from, std::size_t bytes) {
  if (bytes > 0) std::memcpy(to, from, bytes);
}

bool detail::pin_host_memory(void*, std::size_t) { return false; }

void detail::unpin_host_memory(void*) noexcept {}

std::size_t detail::device_memory_bytes() { return host_memory_bytes(); }

}  // namespace meshpack

#endif
