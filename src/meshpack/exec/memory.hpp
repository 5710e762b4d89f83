#pragma once

#include <cstddef>
#include <string>

#include <meshpack/exec/stream.hpp>

namespace meshpack::detail {

/// A labelled view that is not initialised, and is usable by work queued on `stream` from now on.
template <class View, class... Extents>
View allocate(const Stream& stream, const std::string& label, Extents... extents) {
  return View(Kokkos::view_alloc(stream.space(), Kokkos::WithoutInitializing, label), extents...);
}

/// Makes `buffer` hold at least `size` values, dropping its contents if it must grow.
template <class View>
void grow_to(const Stream& stream, View& buffer, const char* label, std::size_t size) {
  if (size <= buffer.size()) return;
  if (buffer.size() > 0) size += size / 2;  // it has grown once, and will again
  buffer = {};
  buffer = allocate<View>(stream, label, size);
}

/// Queues a copy between any two of device, pinned and host memory. It blocks the host only when
/// one side is ordinary host memory.
void copy_bytes(const Stream& stream, void* to, const void* from, std::size_t bytes);

/// The size of the memory that fields live in: the GPU's, or what the job may use of the node's.
std::size_t device_memory_bytes();

}  // namespace meshpack::detail
