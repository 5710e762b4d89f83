#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include <meshpack/exec/backend.hpp>

namespace meshpack {
namespace detail {

class BlockCache;

/// One block of a pool, which goes back when this object ends.
class Lease {
 public:
  struct Block;

  Lease() = default;
  Lease(const Stream& stream, std::shared_ptr<BlockCache> cache, MemoryKind kind, std::size_t count,
        std::size_t item_size);
  ~Lease();
  Lease(Lease&& other) noexcept { swap(other); }
  Lease& operator=(Lease&& other) noexcept {
    Lease(std::move(other)).swap(*this);
    return *this;
  }

  void* data() const;
  std::size_t count() const { return count_; }

 private:
  void swap(Lease& other) noexcept;

  std::shared_ptr<BlockCache> cache_;
  Block* block_ = nullptr;
  std::size_t count_ = 0;
};

}  // namespace detail

/// Uninitialised items from a MemoryPool, for work on the stream that they were taken for. Destroy
/// it as soon as that work is queued: the pool does not reuse the memory too early, and does not
/// block. Work on another stream must be joined to that one first.
template <class T, class Space = MemorySpace>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>, "a Buffer constructs and destroys no items");
  static_assert(alignof(T) <= 64, "a Buffer is aligned to 64 bytes");

 public:
  /// It keeps nothing alive.
  using View = Kokkos::View<T*, Kokkos::LayoutRight, Space, Kokkos::MemoryUnmanaged>;

  Buffer() = default;

  T* data() const { return static_cast<T*>(lease_.data()); }
  std::size_t size() const { return lease_.count(); }
  View view() const { return View(data(), size()); }

 private:
  friend class MemoryPool;
  explicit Buffer(detail::Lease lease) : lease_(std::move(lease)) {}

  detail::Lease lease_;
};

/// Stream-ordered workspace. It allocates only when it has no block of about the right size to
/// reuse, and never makes one stream wait for another. Copies share the memory, and several threads
/// may use them. The memory is freed, which waits for the device, with the last copy or Buffer.
///
/// Memory taken inside a Recording is kept for it until it is destroyed; the pool must outlive it.
class MemoryPool {
 public:
  MemoryPool();

  /// Device memory for work queued on `stream` from now on. Earlier work may still be using it.
  template <class T>
  Buffer<T> device(const Stream& stream, std::size_t count) {
    return Buffer<T>({stream, cache_, detail::MemoryKind::device, count, sizeof(T)});
  }

  /// Pinned memory, which the host may use at once.
  template <class T>
  Buffer<T, PinnedSpace> pinned(const Stream& stream, std::size_t count) {
    return Buffer<T, PinnedSpace>({stream, cache_, detail::MemoryKind::pinned, count, sizeof(T)});
  }

  /// The size of all blocks, in use or not.
  std::size_t reserved_bytes() const;
  /// Frees the blocks that nothing uses any more. If there are any, it waits for the device.
  void trim();

 private:
  std::shared_ptr<detail::BlockCache> cache_;
};

}  // namespace meshpack
