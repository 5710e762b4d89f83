#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <meshpack/exec/event.hpp>
#include <meshpack/exec/memory.hpp>

namespace meshpack::detail {

/// Whether a table is written through a host mirror. `always` lets CPUs test the GPU's path. With
/// `never`, `write` is given device memory, and must queue a kernel to set it.
enum class Mirroring { if_needed, always, never };

/// A device array that the host writes, and can write again while kernels still read the previous
/// contents. Its entries may be views. This is the one builder behind ViewOfViews and plans.
///
/// Each build goes into a generation of its own. The generation it replaces is retired behind an
/// event, and reused once that has passed: freeing it would stall the host, because Kokkos drains
/// the device before it frees anything.
template <class Entry>
class Table {
 public:
  explicit Table(std::string label, Mirroring mirroring = Mirroring::if_needed)
      : label_(std::move(label)),
        mirrored_(mirroring == Mirroring::if_needed ? !device_is_host
                                                    : mirroring == Mirroring::always) {}

  /// Replaces the contents with `make(0)` ... `make(size - 1)`. If that throws, nothing changes.
  template <class Make>
  void build(const Stream& stream, std::size_t size, const Make& make) {
    write(stream, size, [&](Entry* entries) {
      for (std::size_t n = 0; n < size; ++n) construct(entries[n], make, n);
    });
  }

  /// The same with one call of `set(entries)`, which sets them all, unless there are none.
  template <class Set>
  void write(const Stream& stream, std::size_t size, const Set& set) {
    release_finished(stream);
    std::unique_ptr<Generation> next = size > 0 ? take_generation(stream, size) : nullptr;
    if (next) {
      next->size = size;
      set(mirrored_ ? next->host.data() : next->device.data());
      if (mirrored_)
        copy_bytes(stream, next->device.data(), next->host.data(), size * sizeof(Entry));
      next->uploaded.record(stream);
    }
    if (current_) {
      current_->replaced.record(stream);
      retired_.push_back(std::move(current_));
    }
    current_ = std::move(next);
    release_finished(stream);
  }

  void assign(const Stream& stream, const std::vector<Entry>& entries) {
    write(stream, entries.size(), [&](Entry* first) { std::ranges::copy(entries, first); });
  }

  /// Lets go of what earlier builds held, as far as the device has finished with it.
  void release_finished(const Stream& stream) {
    int spares = 0;
    for (const std::unique_ptr<Generation>& generation : retired_) {
      if (!generation->finished()) continue;
      const std::size_t size = std::exchange(generation->size, 0);
      if constexpr (!std::is_trivially_destructible_v<Entry>) {
        std::destroy_n(generation->host.data(), size);
        std::uninitialized_default_construct_n(generation->host.data(), size);
      }
      ++spares;
    }
    // The oldest go first, since in a growing table they are the smallest.
    if (spares <= max_spares || !stream.idle()) return;
    std::erase_if(retired_, [&](const auto& generation) {
      return generation->size == 0 && spares-- > max_spares;
    });
  }

  /// Orders later work on `stream` after the upload of the current contents.
  void make_visible(const Stream& stream) const {
    if (current_) stream.wait_for(current_->uploaded);
  }

  std::size_t size() const { return current_ ? current_->size : 0; }
  const Entry* device() const { return current_ ? current_->device.data() : nullptr; }
  const Entry& host(std::size_t n) const { return current_->host(n); }

 private:
  static constexpr int max_spares = 4;

  struct Generation {
    PinnedView<Entry*> host;    // constructs, owns and destroys the entries
    DeviceView<Entry*> device;  // the same view as `host`, or a byte copy that owns nothing
    std::size_t size = 0;
    Event uploaded;
    Event replaced;

    bool finished() const { return uploaded.ready() && replaced.ready(); }

    ~Generation() {
      // Kernels on any stream may still read a table that was never replaced.
      if (!device_is_host) Kokkos::fence("meshpack: free a table");
    }
  };

  /// Assigning a view would cost several atomic operations on its count; this costs one. The entry
  /// that it overwrites is empty, and is left so if `make` throws.
  template <class Make>
  static void construct(Entry& entry, const Make& make, std::size_t n) {
    try {
      ::new (&entry) Entry(make(n));
    } catch (...) {
      ::new (&entry) Entry();
      throw;
    }
  }

  std::unique_ptr<Generation> take_generation(const Stream& stream, std::size_t size) {
    const auto spare = std::find_if(retired_.begin(), retired_.end(), [&](const auto& generation) {
      return generation->size == 0 && generation->device.size() >= size;
    });
    if (spare != retired_.end()) {
      std::unique_ptr<Generation> generation = std::move(*spare);
      retired_.erase(spare);
      return generation;
    }
    // Pinned memory is slow to allocate, and a table that has changed once will change again.
    constexpr std::size_t least = (std::size_t{1} << 16) / sizeof(Entry);
    const bool has_changed = current_ || !retired_.empty();
    return new_generation(stream, has_changed ? std::max(2 * size, least) : size);
  }

  std::unique_ptr<Generation> new_generation(const Stream& stream, std::size_t capacity) const {
    auto generation = std::make_unique<Generation>();
    if (!device_is_host && !mirrored_) {
      generation->device = allocate<DeviceView<Entry*>>(stream, label_, capacity);
      return generation;
    }
    const std::string label = mirrored_ ? label_ + " mirror" : label_;
    if constexpr (std::is_trivially_copyable_v<Entry>) {
      generation->host =
          PinnedView<Entry*>(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), capacity);
    } else {
      // Without SequentialHostInit the entries would be destroyed inside a parallel region, and an
      // inner view that frees its data there deadlocks.
      generation->host =
          PinnedView<Entry*>(Kokkos::view_alloc(Kokkos::SequentialHostInit, label), capacity);
    }
    if (mirrored_) {
      generation->device = allocate<DeviceView<Entry*>>(stream, label_, capacity);
    } else if constexpr (device_is_host) {
      generation->device = generation->host;
    }
    return generation;
  }

  std::string label_;
  bool mirrored_;
  std::unique_ptr<Generation> current_;
  std::vector<std::unique_ptr<Generation>> retired_;
};

}  // namespace meshpack::detail
