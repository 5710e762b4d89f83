// Streams, events and copies on CUDA.
#include <meshpack/core/error.hpp>
#include <meshpack/exec/event.hpp>
#include <meshpack/exec/memory.hpp>

#ifdef KOKKOS_ENABLE_CUDA

namespace meshpack {
namespace {

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  throw Error(std::string("CUDA failed while ") + action + ": " + cudaGetErrorString(status));
}

// Only "not ready" means not ready: a failed device must not be polled for ever.
bool finished(cudaError_t status, const char* action) {
  if (status == cudaErrorNotReady) return false;
  check(status, action);
  return true;
}

}  // namespace

struct Event::Native {
  cudaEvent_t handle = nullptr;

  Native() {
    check(cudaEventCreateWithFlags(&handle, cudaEventDisableTiming), "creating an event");
  }
  ~Native() { cudaEventDestroy(handle); }
  Native(const Native&) = delete;
  Native& operator=(const Native&) = delete;
};

Event::Event() = default;
Event::~Event() = default;
Event::Event(Event&&) noexcept = default;
Event& Event::operator=(Event&&) noexcept = default;

void Event::record(const Stream& stream) {
  if (!native_) native_ = std::make_unique<Native>();
  check(cudaEventRecord(native_->handle, stream.space().cuda_stream()), "recording an event");
}

bool Event::ready() const {
  return !native_ || finished(cudaEventQuery(native_->handle), "querying an event");
}

void Event::wait() const {
  if (!native_) return;
  std::uint64_t fence = 0;
  Kokkos::Tools::beginFence("meshpack::Event::wait", 0, &fence);
  const cudaError_t status = cudaEventSynchronize(native_->handle);
  Kokkos::Tools::endFence(fence);
  check(status, "waiting for an event");
}

Stream Stream::create() {
  return Kokkos::Experimental::partition_space(ExecutionSpace(), std::vector<int>{1}).front();
}

void Stream::wait() const { space_.fence("meshpack::Stream::wait"); }

bool Stream::idle() const {
  return finished(cudaStreamQuery(space_.cuda_stream()), "querying a stream");
}

void Stream::wait_for(const Event& event) const {
  if (!event.native_) return;
  check(cudaStreamWaitEvent(space_.cuda_stream(), event.native_->handle), "ordering two streams");
}

void detail::copy_bytes(const Stream& stream, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream.space().cuda_stream()),
        "queueing a copy");
}

std::size_t detail::device_memory_bytes() {
  return ExecutionSpace().cuda_device_prop().totalGlobalMem;
}

}  // namespace meshpack

#endif
