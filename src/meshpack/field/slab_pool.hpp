#pragma once

#include <string>
#include <vector>

#include <meshpack/exec/stream.hpp>
#include <meshpack/mesh/block_shape.hpp>

namespace meshpack::detail {

/// The storage of one field on one block: its components lie one after another in a slab.
struct Slot {
  int slab = -1;
  int index = 0;

  explicit operator bool() const { return slab >= 0; }
};

/// Equal slots, carved from a growing list of large allocations. A slot never moves, and a released
/// one is handed out again before the pool grows.
class SlabPool {
 public:
  /// Where it can, it aligns the values with index `first` along x1.
  SlabPool(std::string label, const Box& array, int components, int first);

  /// Makes sure of `count` vacant slots with at most `allowance` more bytes, and says if it could.
  bool reserve(const Stream& stream, int count, std::size_t allowance);
  /// A vacant slot, with arbitrary contents.
  Slot acquire();
  void release(const Slot& slot) { vacant_.push_back(slot); }

  /// One component as `(k, j, i)`, sharing ownership of the slab.
  DeviceView<Real***> component(const Slot& slot, int component) const;
  /// All of a slot's, one after another. They are made once, and live as long as the pool.
  const DeviceView<Real***>* components(const Slot& slot);
  Real* values(const Slot& slot) const {
    return slabs_[slot.slab].data() + slot.index * slot_size_;
  }

  std::size_t slot_bytes() const { return slot_size_ * sizeof(Real); }
  std::size_t bytes_reserved() const { return capacity_ * slot_bytes(); }
  std::size_t bytes_in_use() const { return (capacity_ - vacant_.size()) * slot_bytes(); }

 private:
  bool try_to_grow(const Stream& stream, int slots);

  std::string label_;
  Index3 extent_;
  int components_;
  int shift_;
  std::size_t slot_size_;
  int capacity_ = 0;
  std::vector<DeviceView<Real****>> slabs_;               // (slot and component, k, j, i)
  std::vector<std::vector<DeviceView<Real***>>> arrays_;  // of each slab, once they are asked for
  std::vector<Slot> vacant_;
};

}  // namespace meshpack::detail
