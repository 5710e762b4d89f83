#pragma once

#include <span>

#include <meshpack/algorithm/copy.hpp>
#include <meshpack/exec/event.hpp>
#include <meshpack/exec/memory_pool.hpp>

namespace meshpack {

/// A small result on its way from the device to the host. It may be dropped before it arrives.
template <class T>
class Future {
 public:
  /// What `buffer` will hold when `stream` has finished the work queued so far.
  Future(const Stream& stream, Buffer<T, PinnedSpace> buffer) : buffer_(std::move(buffer)) {
    arrived_.record(stream);
  }

  /// Whether the result has arrived. Does not block. Throws if the device has failed.
  bool ready() const { return arrived_.ready(); }
  /// For a task to `co_await`.
  const Event& event() const { return arrived_; }

  /// The elements, valid while this object lives. Blocks until they have arrived, but not for work
  /// that was queued after them.
  std::span<const T> values() const& {
    arrived_.wait();
    return {buffer_.data(), buffer_.size()};
  }
  std::span<const T> values() const&& = delete;

  /// The same for a result of one element. Throws for any other size.
  T get() const {
    if (buffer_.size() != 1) throw Error("Future::get is for one element; use Future::values");
    return values().front();
  }

 private:
  Buffer<T, PinnedSpace> buffer_;
  Event arrived_;
};

/// Queues a copy of a scalar or vector view to the host, on `stream` itself.
template <detail::KernelView View>
  requires(View::rank() <= 1)
Future<detail::ValueOf<View>> read_back(const Stream& stream, MemoryPool& memory,
                                        const View& view) {
  using T = detail::ValueOf<View>;
  Buffer<T, PinnedSpace> buffer = memory.pinned<T>(stream, view.size());
  if constexpr (View::rank() == 0) {
    if (!view.data()) throw Error("read_back was given a view that has not been allocated");
    detail::copy_bytes(stream, buffer.data(), view.data(), sizeof(T));
  } else {
    meshpack::copy(stream, buffer.view(), view);
  }
  return Future<T>(stream, std::move(buffer));
}

}  // namespace meshpack
