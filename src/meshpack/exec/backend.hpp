#pragma once

// What each backend provides to the library, beside the members of Stream, Event and Recording.
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>

#include <meshpack/exec/stream.hpp>

namespace meshpack::detail {

/// The number that `device` stands for. Throws if there is no such device.
int resolve_device(int device);

/// The device that the calling thread's native calls go to.
int current_device();
void set_current_device(int device) noexcept;

/// Makes a device current, and at the end of its life the one that was current before.
class DeviceScope {
 public:
  explicit DeviceScope(int device) : previous_(current_device()) { set_current_device(device); }
  ~DeviceScope() { set_current_device(previous_); }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  int previous_;
};

/// Tells Kokkos Tools that the host waits for the device for as long as it lives.
class ReportedFence {
 public:
  explicit ReportedFence(const char* label) { Kokkos::Tools::beginFence(label, 0, &id_); }
  ~ReportedFence() { Kokkos::Tools::endFence(id_); }
  ReportedFence(const ReportedFence&) = delete;
  ReportedFence& operator=(const ReportedFence&) = delete;

 private:
  std::uint64_t id_ = 0;
};

/// Calls `done` once when the stream has finished what it holds, with the device's error if it has
/// failed. The call may come on any thread, even before this returns, and may not use the device.
void call_when_finished(const Stream& stream, const std::function<void(std::exception_ptr)>& done);

/// Whether work queued on the stream goes into a Recording instead of running.
bool is_recording(const Stream& stream);
/// A token that expires when the stream's Recording is gone and its launches have finished.
std::weak_ptr<void> recording_lifetime(const Stream& stream);

/// Lets the device copy from and to host memory without blocking, and says whether it needs
/// undoing. Copies work either way.
bool pin_host_memory(void* data, std::size_t bytes);
void unpin_host_memory(void* data) noexcept;

enum class MemoryKind { device, pinned };
inline constexpr const char* pool_label = "meshpack::MemoryPool";

/// Raw memory for a pool, reported to Kokkos Tools. Freeing it waits for the device.
void* allocate_bytes(int device, MemoryKind kind, std::size_t bytes);
void free_bytes(MemoryKind kind, void* data, std::size_t bytes) noexcept;

}  // namespace meshpack::detail
