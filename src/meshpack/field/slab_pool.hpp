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
};

/// Equal slots, carved from a growing list of large allocations. A slot never moves, and a released
/// one is handed out again before the pool grows.
class SlabPool {
 public:
  SlabPool(std::string label, const BlockShape& shape, int components);

  /// Slots with arbitrary contents. Throws an Error, and takes none, if memory runs out.
  std::vector<Slot> acquire(const Stream& stream, int count);
  void release(const Slot& slot) { vacant_.push_back(slot); }

  /// One component as `(k, j, i)`, sharing ownership of the slab.
  DeviceView<Real***> component(const Slot& slot, int component) const;
  /// The first component from a cell to the end of its row, sharing ownership of the slab.
  DeviceView<Real*> row_from(const Slot& slot, const Index3& index) const;

  std::size_t bytes() const { return capacity_ * slot_size_ * sizeof(Real); }

 private:
  void grow(const Stream& stream, int slots);

  std::string label_;
  Index3 extent_;
  int components_;
  std::size_t slot_size_;
  int capacity_ = 0;
  std::vector<DeviceView<Real****>> slabs_;  // (slot and component, k, j, i)
  std::vector<Slot> vacant_;
};

}  // namespace meshpack::detail
