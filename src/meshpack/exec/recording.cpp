// Recordings, which are CUDA's graphs. No other backend has them.
#include <meshpack/core/error.hpp>
#include <meshpack/exec/backend.hpp>
#include <meshpack/exec/cuda_hip.hpp>
#include <meshpack/exec/recording.hpp>

namespace meshpack {

#ifdef KOKKOS_ENABLE_CUDA

using detail::check_native;
using detail::native_stream;

struct Recording::Native {
  cudaGraphExec_t handle = nullptr;

  explicit Native(cudaGraph_t graph) {
    check_native(cudaGraphInstantiateWithFlags(&handle, graph, 0), "preparing a recording");
  }
  ~Native() { cudaGraphExecDestroy(handle); }
  Native(const Native&) = delete;
  Native& operator=(const Native&) = delete;
};

Recording::Recording(const Stream& stream, const std::function<void()>& queue_work) {
  const detail::DeviceScope scope(stream.device());
  // The relaxed mode lets pools grow, and lets any thread query events from before the capture.
  check_native(cudaStreamBeginCapture(native_stream(stream), cudaStreamCaptureModeRelaxed),
               "starting a recording");
  std::exception_ptr failure;
  try {
    queue_work();
  } catch (...) {
    failure = std::current_exception();
  }
  cudaGraph_t graph = nullptr;
  const cudaError_t status = cudaStreamEndCapture(native_stream(stream), &graph);
  using OwnedGraph = std::unique_ptr<CUgraph_st, cudaError_t (*)(cudaGraph_t)>;
  const OwnedGraph owner(status == cudaSuccess ? graph : nullptr, cudaGraphDestroy);
  if (failure) {
    cudaGetLastError();
    std::rethrow_exception(failure);
  }
  check_native(status, "ending a recording, which must join what it forks and never wait");
  native_ = std::make_shared<Native>(graph);
}

void Recording::launch(const Stream& stream) const {
  if (empty()) throw Error("an empty Recording cannot be launched");
  check_native(cudaGraphLaunch(native_->handle, native_stream(stream)), "launching a recording");
}

bool detail::is_recording(const Stream& stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check_native(cudaStreamIsCapturing(native_stream(stream), &status), "querying a stream");
  return status != cudaStreamCaptureStatusNone;
}

std::weak_ptr<void> detail::recording_lifetime(const Stream& stream) {
  const char* const action = "tying memory to a recording";
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  check_native(cudaStreamGetCaptureInfo(native_stream(stream), &status, nullptr, &graph), action);

  using Token = std::shared_ptr<void>;
  const Token token = std::make_shared<char>();
  const auto drop = [](void* copy) { delete static_cast<Token*>(copy); };
  auto copy = std::make_unique<Token>(token);
  cudaUserObject_t object = nullptr;
  check_native(cudaUserObjectCreate(&object, copy.get(), +drop, 1, cudaUserObjectNoDestructorSync),
               action);
  copy.release();
  const cudaError_t retained = cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove);
  if (retained != cudaSuccess) cudaUserObjectRelease(object);
  check_native(retained, action);
  return token;
}

#else

Recording::Recording(const Stream&, const std::function<void()>&) {
  throw Error("only CUDA can record device work; check Recording::supported first");
}

void Recording::launch(const Stream&) const {
  throw Error("an empty Recording cannot be launched");
}

bool detail::is_recording(const Stream&) { return false; }
std::weak_ptr<void> detail::recording_lifetime(const Stream&) { return {}; }

#endif

}  // namespace meshpack
