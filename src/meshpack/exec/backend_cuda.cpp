// Streams, events, memory and recordings on CUDA.
#include <meshpack/core/error.hpp>
#include <meshpack/exec/backend.hpp>
#include <meshpack/exec/event.hpp>
#include <meshpack/exec/memory.hpp>
#include <meshpack/exec/recording.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include <fmt/core.h>

namespace meshpack {
namespace {

using detail::check_cuda;

Error cuda_error(cudaError_t status, const char* action) {
  return Error(fmt::format("CUDA failed while {}: {}", action, cudaGetErrorString(status)));
}

// Only "not ready" means not ready: a failed device must not be polled for ever.
bool finished(cudaError_t status, const char* action) {
  if (status == cudaErrorNotReady) return false;
  check_cuda(status, action);
  return true;
}

cudaStream_t native(const Stream& stream) { return stream.space().cuda_stream(); }

// Kokkos makes an instance's device current when it constructs one.
ExecutionSpace adopt(cudaStream_t stream, Kokkos::Impl::ManageStream ownership) {
  const detail::DeviceScope scope(detail::current_device());
  return ExecutionSpace(stream, ownership);
}

Kokkos::Tools::SpaceHandle tools_space(detail::MemoryKind kind) {
  return Kokkos::Tools::make_space_handle(kind == detail::MemoryKind::device ? MemorySpace::name()
                                                                             : PinnedSpace::name());
}

using OwnedGraph = std::unique_ptr<CUgraph_st, cudaError_t (*)(cudaGraph_t)>;

}  // namespace

void detail::check_cuda(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or else the next library that looks would report it again
  throw cuda_error(status, action);
}

int device_count() {
  int count = 0;
  check_cuda(cudaGetDeviceCount(&count), "counting devices");
  return count;
}

int detail::current_device() {
  int device = 0;
  check_cuda(cudaGetDevice(&device), "asking for the current device");
  return device;
}

void detail::set_current_device(int device) noexcept { cudaSetDevice(device); }

struct Event::Native {
  cudaEvent_t handle = nullptr;
  int device;
  bool captured = false;

  Native(int device_number, Timing timing) : device(device_number) {
    const detail::DeviceScope scope(device);
    const unsigned flags = timing == Timing::on ? cudaEventDefault : cudaEventDisableTiming;
    check_cuda(cudaEventCreateWithFlags(&handle, flags), "creating an event");
  }
  ~Native() { cudaEventDestroy(handle); }
  Native(const Native&) = delete;
  Native& operator=(const Native&) = delete;

  cudaEvent_t for_host() const {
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
  check_cuda(cudaEventRecord(native_->handle, native(stream)), "recording an event");
  recorded_ = true;
}

bool Event::ready() const {
  return !recorded_ || finished(cudaEventQuery(native_->for_host()), "querying an event");
}

void Event::wait() const {
  if (!recorded_) return;
  const cudaEvent_t handle = native_->for_host();
  std::uint64_t fence = 0;
  Kokkos::Tools::beginFence("meshpack::Event::wait", 0, &fence);
  const cudaError_t status = cudaEventSynchronize(handle);
  Kokkos::Tools::endFence(fence);
  check_cuda(status, "waiting for an event");
}

double Event::native_seconds_since(const Event& start) const {
  float milliseconds = 0;
  check_cuda(cudaEventElapsedTime(&milliseconds, start.native_->handle, native_->handle),
             "timing two events");
  return 1e-3 * milliseconds;
}

Stream::Stream(cudaStream_t native) : space_(adopt(native, Kokkos::Impl::ManageStream::no)) {}

Stream Stream::create(const StreamOptions& options) {
  const detail::DeviceScope scope(detail::resolve_device(options.device));
  int lowest = 0;
  int highest = 0;
  check_cuda(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "asking for stream priorities");
  // Not cudaStreamNonBlocking: Kokkos clears an instance's scratch on the legacy default stream.
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithPriority(&stream, cudaStreamDefault,
                                          options.priority == Priority::high ? highest : 0),
             "creating a stream");
  return adopt(stream, Kokkos::Impl::ManageStream::yes);
}

int Stream::device() const { return space_.cuda_device(); }

void Stream::wait() const { space_.fence("meshpack::Stream::wait"); }

bool Stream::idle() const {
  // Work that is being recorded has not run, and to ask would spoil the recording.
  return !detail::is_recording(*this) &&
         finished(cudaStreamQuery(native(*this)), "querying a stream");
}

void Stream::wait_for(const Event& event) const {
  if (!event.recorded_) return;
  if (!event.native_->captured && detail::is_recording(*this)) {
    // A graph cannot depend on work outside it. Once that work is over, no launch needs to.
    if (!event.ready()) event.wait();
    return;
  }
  check_cuda(cudaStreamWaitEvent(native(*this), event.native_->handle), "ordering two streams");
}

void detail::call_when_finished(const Stream& stream,
                                const std::function<void(std::exception_ptr)>& done) {
  using Done = std::function<void(std::exception_ptr)>;
  const auto call = [](cudaStream_t, cudaError_t status, void* pointer) {
    const std::unique_ptr<Done> function(static_cast<Done*>(pointer));
    (*function)(status == cudaSuccess
                    ? std::exception_ptr()
                    : std::make_exception_ptr(cuda_error(status, "running a stream's work")));
  };
  // Not cudaLaunchHostFunc, which never calls back once the device has failed.
  auto owned = std::make_unique<Done>(done);
  check_cuda(cudaStreamAddCallback(native(stream), call, owned.get(), 0), "queueing a callback");
  owned.release();
}

struct Recording::Native {
  cudaGraphExec_t handle = nullptr;

  explicit Native(cudaGraph_t graph) {
    check_cuda(cudaGraphInstantiateWithFlags(&handle, graph, 0), "preparing a recording");
  }
  ~Native() { cudaGraphExecDestroy(handle); }
  Native(const Native&) = delete;
  Native& operator=(const Native&) = delete;
};

Recording::Recording(const Stream& stream, const std::function<void()>& queue_work) {
  const detail::DeviceScope scope(stream.device());
  // The relaxed mode lets pools grow, and lets any thread query events from before the capture.
  check_cuda(cudaStreamBeginCapture(native(stream), cudaStreamCaptureModeRelaxed),
             "starting a recording");
  std::exception_ptr failure;
  try {
    queue_work();
  } catch (...) {
    failure = std::current_exception();
  }
  cudaGraph_t graph = nullptr;
  const cudaError_t status = cudaStreamEndCapture(native(stream), &graph);
  const OwnedGraph owner(status == cudaSuccess ? graph : nullptr, cudaGraphDestroy);
  if (failure) {
    cudaGetLastError();
    std::rethrow_exception(failure);
  }
  check_cuda(status, "ending a recording, which must join what it forks and never wait");
  native_ = std::make_shared<Native>(graph);
}

void Recording::launch(const Stream& stream) const {
  if (empty()) throw Error("an empty Recording cannot be launched");
  check_cuda(cudaGraphLaunch(native_->handle, native(stream)), "launching a recording");
}

bool detail::is_recording(const Stream& stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check_cuda(cudaStreamIsCapturing(native(stream), &status), "querying a stream");
  return status != cudaStreamCaptureStatusNone;
}

std::weak_ptr<void> detail::recording_lifetime(const Stream& stream) {
  const char* const action = "tying memory to a recording";
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  check_cuda(cudaStreamGetCaptureInfo(native(stream), &status, nullptr, &graph), action);

  using Token = std::shared_ptr<void>;
  const Token token = std::make_shared<char>();
  const auto drop = [](void* copy) { delete static_cast<Token*>(copy); };
  auto copy = std::make_unique<Token>(token);
  cudaUserObject_t object = nullptr;
  check_cuda(cudaUserObjectCreate(&object, copy.get(), +drop, 1, cudaUserObjectNoDestructorSync),
             action);
  copy.release();
  const cudaError_t retained = cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove);
  if (retained != cudaSuccess) cudaUserObjectRelease(object);
  check_cuda(retained, action);
  return token;
}

// Not through Kokkos, which in some configurations waits for a stream as it allocates.
void* detail::allocate_bytes(int device, MemoryKind kind, std::size_t bytes) {
  const DeviceScope scope(device);
  void* data = nullptr;
  check_cuda(kind == MemoryKind::device ? cudaMalloc(&data, bytes) : cudaMallocHost(&data, bytes),
             "growing a memory pool");
  Kokkos::Tools::allocateData(tools_space(kind), pool_label, data, bytes);
  return data;
}

void detail::free_bytes(MemoryKind kind, void* data, std::size_t bytes) noexcept {
  Kokkos::Tools::deallocateData(tools_space(kind), pool_label, data, bytes);
  if (kind == MemoryKind::device) {
    cudaFree(data);
  } else {
    cudaFreeHost(data);
  }
}

void detail::copy_bytes(const Stream& stream, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, native(stream)),
             "queueing a copy");
}

std::size_t detail::device_memory_bytes() {
  return ExecutionSpace().cuda_device_prop().totalGlobalMem;
}

}  // namespace meshpack

#endif
