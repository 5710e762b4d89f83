// Streams, events and memory on CUDA and on HIP.
#include <meshpack/core/error.hpp>
#include <meshpack/exec/backend.hpp>
#include <meshpack/exec/cuda_hip.hpp>
#include <meshpack/exec/event.hpp>
#include <meshpack/exec/memory.hpp>

#ifdef MESHPACK_CUDA_OR_HIP

#include <tuple>

#include <fmt/core.h>

namespace meshpack {
namespace {

using detail::check_native;
using detail::native_stream;
using detail::NativeStatus;
using detail::NativeStream;

#ifdef KOKKOS_ENABLE_CUDA
constexpr const char* runtime_name = "CUDA";
NativeStatus allocate_pinned(void** data, std::size_t bytes) { return cudaMallocHost(data, bytes); }
NativeStatus free_pinned(void* data) { return cudaFreeHost(data); }
#else
constexpr const char* runtime_name = "HIP";
NativeStatus allocate_pinned(void** data, std::size_t bytes) { return hipHostMalloc(data, bytes); }
NativeStatus free_pinned(void* data) { return hipHostFree(data); }
#endif

Error native_error(NativeStatus status, const char* action) {
  return Error(fmt::format("{} failed while {}: {}", runtime_name, action,
                           MESHPACK_NATIVE(GetErrorString)(status)));
}

// Only "not ready" means not ready: a failed device must not be polled for ever.
bool finished(NativeStatus status, const char* action) {
  if (status == MESHPACK_NATIVE(ErrorNotReady)) return false;
  check_native(status, action);
  return true;
}

// Kokkos makes an instance's device current when it constructs one.
ExecutionSpace adopt(NativeStream stream, Kokkos::Impl::ManageStream ownership) {
  const detail::DeviceScope scope(detail::current_device());
  return ExecutionSpace(stream, ownership);
}

Kokkos::Tools::SpaceHandle tools_space(detail::MemoryKind kind) {
  return Kokkos::Tools::make_space_handle(kind == detail::MemoryKind::device ? MemorySpace::name()
                                                                             : PinnedSpace::name());
}

}  // namespace

NativeStream detail::native_stream(const Stream& stream) {
  return stream.space().MESHPACK_NATIVE(_stream)();
}

void detail::check_native(NativeStatus status, const char* action) {
  if (status == MESHPACK_NATIVE(Success)) return;
  std::ignore = MESHPACK_NATIVE(GetLastError)();  // or the next library would report it again
  throw native_error(status, action);
}

int device_count() {
  int count = 0;
  check_native(MESHPACK_NATIVE(GetDeviceCount)(&count), "counting devices");
  return count;
}

int detail::current_device() {
  int device = 0;
  check_native(MESHPACK_NATIVE(GetDevice)(&device), "asking for the current device");
  return device;
}

void detail::set_current_device(int device) noexcept {
  std::ignore = MESHPACK_NATIVE(SetDevice)(device);
}

struct Event::Native {
  MESHPACK_NATIVE(Event_t) handle = nullptr;
  int device;
  bool captured = false;

  Native(int device_number, Timing timing) : device(device_number) {
    const detail::DeviceScope scope(device);
    const unsigned flags =
        timing == Timing::on ? MESHPACK_NATIVE(EventDefault) : MESHPACK_NATIVE(EventDisableTiming);
    check_native(MESHPACK_NATIVE(EventCreateWithFlags)(&handle, flags), "creating an event");
  }
  ~Native() { std::ignore = MESHPACK_NATIVE(EventDestroy)(handle); }
  Native(const Native&) = delete;
  Native& operator=(const Native&) = delete;

  MESHPACK_NATIVE(Event_t) for_host() const {
    if (captured) throw Error("the host cannot query or wait for an event inside a Recording");
    return handle;
  }
};

void Event::Destroy::operator()(Native* native) const { delete native; }

void Event::record(const Stream& stream) {
  if (!native_ || native_->device != stream.device()) {
    native_.reset(new Native(stream.device(), timing_));
  }
  native_->captured = detail::is_recording(stream);
  check_native(MESHPACK_NATIVE(EventRecord)(native_->handle, native_stream(stream)),
               "recording an event");
  recorded_ = true;
}

bool Event::ready() const {
  return !recorded_ ||
         finished(MESHPACK_NATIVE(EventQuery)(native_->for_host()), "querying an event");
}

void Event::wait() const {
  if (!recorded_) return;
  const MESHPACK_NATIVE(Event_t) handle = native_->for_host();
  const detail::ReportedFence fence("meshpack::Event::wait");
  check_native(MESHPACK_NATIVE(EventSynchronize)(handle), "waiting for an event");
}

double Event::native_seconds_since(const Event& start) const {
  float milliseconds = 0;
  check_native(
      MESHPACK_NATIVE(EventElapsedTime)(&milliseconds, start.native_->handle, native_->handle),
      "timing two events");
  return 1e-3 * milliseconds;
}

Stream::Stream(NativeStream native) : space_(adopt(native, Kokkos::Impl::ManageStream::no)) {}

Stream Stream::create(const StreamOptions& options) {
  const detail::DeviceScope scope(detail::resolve_device(options.device));
  int lowest = 0;
  int highest = 0;
  check_native(MESHPACK_NATIVE(DeviceGetStreamPriorityRange)(&lowest, &highest),
               "asking for stream priorities");
  // Not cudaStreamNonBlocking: Kokkos clears an instance's scratch on the legacy default stream.
  NativeStream stream = nullptr;
  check_native(
      MESHPACK_NATIVE(StreamCreateWithPriority)(&stream, MESHPACK_NATIVE(StreamDefault),
                                                options.priority == Priority::high ? highest : 0),
      "creating a stream");
  return adopt(stream, Kokkos::Impl::ManageStream::yes);
}

int Stream::device() const { return space_.MESHPACK_NATIVE(_device)(); }

bool Stream::idle() const {
  // Work that is being recorded has not run, and to ask would spoil the recording.
  return !detail::is_recording(*this) &&
         finished(MESHPACK_NATIVE(StreamQuery)(native_stream(*this)), "querying a stream");
}

void Stream::wait_for(const Event& event) const {
  if (!event.recorded_) return;
  if (!event.native_->captured && detail::is_recording(*this)) {
    // A graph cannot depend on work outside it. Once that work is over, no launch needs to.
    if (!event.ready()) event.wait();
    return;
  }
  check_native(MESHPACK_NATIVE(StreamWaitEvent)(native_stream(*this), event.native_->handle),
               "ordering two streams");
}

void detail::call_when_finished(const Stream& stream,
                                const std::function<void(std::exception_ptr)>& done) {
  using Done = std::function<void(std::exception_ptr)>;
  const auto call = [](NativeStream, NativeStatus status, void* pointer) {
    const std::unique_ptr<Done> function(static_cast<Done*>(pointer));
    (*function)(status == MESHPACK_NATIVE(Success)
                    ? std::exception_ptr()
                    : std::make_exception_ptr(native_error(status, "running a stream's work")));
  };
  // Not cudaLaunchHostFunc, which never calls back once the device has failed.
  auto owned = std::make_unique<Done>(done);
  check_native(MESHPACK_NATIVE(StreamAddCallback)(native_stream(stream), call, owned.get(), 0),
               "queueing a callback");
  owned.release();
}

// Not through Kokkos, which in some configurations waits for a stream as it allocates.
void* detail::allocate_bytes(int device, MemoryKind kind, std::size_t bytes) {
  const DeviceScope scope(device);
  void* data = nullptr;
  check_native(kind == MemoryKind::device ? MESHPACK_NATIVE(Malloc)(&data, bytes)
                                          : allocate_pinned(&data, bytes),
               "growing a memory pool");
  Kokkos::Tools::allocateData(tools_space(kind), pool_label, data, bytes);
  return data;
}

void detail::free_bytes(MemoryKind kind, void* data, std::size_t bytes) noexcept {
  Kokkos::Tools::deallocateData(tools_space(kind), pool_label, data, bytes);
  std::ignore = kind == MemoryKind::device ? MESHPACK_NATIVE(Free)(data) : free_pinned(data);
}

void detail::copy_bytes(const Stream& stream, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  check_native(MESHPACK_NATIVE(MemcpyAsync)(to, from, bytes, MESHPACK_NATIVE(MemcpyDefault),
                                            native_stream(stream)),
               "queueing a copy");
}

bool detail::pin_host_memory(void* data, std::size_t bytes) {
  const DeviceScope scope(Stream().device());
  const NativeStatus status =
      MESHPACK_NATIVE(HostRegister)(data, bytes, MESHPACK_NATIVE(HostRegisterPortable));
  if (status == MESHPACK_NATIVE(Success)) return true;
  std::ignore = MESHPACK_NATIVE(GetLastError)();  // or the next launch would report it
  return false;
}

void detail::unpin_host_memory(void* data) noexcept {
  std::ignore = MESHPACK_NATIVE(HostUnregister)(data);
}

std::size_t detail::device_memory_bytes() {
  const DeviceScope scope(Stream().device());
  std::size_t unused = 0;
  std::size_t total = 0;
  check_native(MESHPACK_NATIVE(MemGetInfo)(&unused, &total),
               "asking for the size of a device's memory");
  return total;
}

}  // namespace meshpack

#endif
