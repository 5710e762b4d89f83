#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace meshpack::detail {

/// A lock-free deque after Chase and Lev: its owner pushes and pops at the bottom, and other
/// threads steal from the top. A graph's size bounds its contents, so it never grows while in use.
/// It orders by sequentially consistent operations and not by fences, which ThreadSanitizer cannot
/// see.
template <class Item>
class WorkDeque {
 public:
  /// Only while the deque is empty and no other thread uses it.
  void reserve(std::size_t capacity) {
    if (capacity > slots_.size()) slots_ = std::vector<std::atomic<Item*>>(std::bit_ceil(capacity));
  }

  bool empty() const { return top_ >= bottom_; }

  void push(Item* item) {
    const std::int64_t bottom = bottom_;
    slot(bottom).store(item, std::memory_order_relaxed);
    bottom_ = bottom + 1;
  }

  /// The newest item, or null.
  Item* pop() {
    if (empty()) return nullptr;
    const std::int64_t bottom = --bottom_;
    std::int64_t top = top_;
    Item* item = slot(bottom).load(std::memory_order_relaxed);
    if (top < bottom) return item;
    // Thieves may be after the last item too.
    if (top > bottom || !top_.compare_exchange_strong(top, top + 1)) item = nullptr;
    bottom_ = bottom + 1;
    return item;
  }

  /// The oldest item; null if there is none, or if another thread took it first.
  Item* steal() {
    std::int64_t top = top_;
    if (top >= bottom_) return nullptr;
    Item* item = slot(top).load(std::memory_order_relaxed);
    return top_.compare_exchange_strong(top, top + 1) ? item : nullptr;
  }

 private:
  std::atomic<Item*>& slot(std::int64_t position) { return slots_[position & (slots_.size() - 1)]; }

  static constexpr std::size_t cache_line = 64;
  alignas(cache_line) std::atomic<std::int64_t> top_ = 0;
  alignas(cache_line) std::atomic<std::int64_t> bottom_ = 0;
  std::vector<std::atomic<Item*>> slots_;
};

}  // namespace meshpack::detail
