#include <meshpack/exec/memory.hpp>
#include <meshpack/field/slab_pool.hpp>

namespace meshpack::detail {

SlabPool::SlabPool(std::string label, const Box& array, int components)
    : label_(std::move(label)),
      extent_(array.upper),
      components_(components),
      slot_size_(static_cast<std::size_t>(components) * array.size()) {}

bool SlabPool::reserve(const Stream& stream, int count, std::size_t allowance) {
  const int missing = count - static_cast<int>(vacant_.size());
  if (missing <= 0) return true;
  const auto try_for = [&](int slots) {
    return static_cast<std::size_t>(slots) <= allowance / slot_bytes() &&
           try_to_grow(stream, slots);
  };
  // Growing by a share keeps a growing mesh's allocations few.
  return (capacity_ / 4 > missing && try_for(capacity_ / 4)) || try_for(missing);
}

bool SlabPool::try_to_grow(const Stream& stream, int slots) {
  // Packs and plans follow once blocks have moved, when a failure would leave them in pieces.
  const std::size_t room_for_tables = (4 << 20) + std::size_t{2048} * (capacity_ + slots);
  try {
    const auto held = allocate<DeviceView<char*>>(stream, "room for tables", room_for_tables);
    slabs_.push_back(allocate<DeviceView<Real****>>(
        stream, label_, std::size_t{1} * slots * components_, extent_[2], extent_[1], extent_[0]));
  } catch (const std::exception&) {
    return false;
  }
  capacity_ += slots;
  const int slab = static_cast<int>(slabs_.size()) - 1;
  for (int index = slots - 1; index >= 0; --index) vacant_.push_back({slab, index});
  return true;
}

Slot SlabPool::acquire() {
  const Slot slot = vacant_.back();
  vacant_.pop_back();
  return slot;
}

DeviceView<Real***> SlabPool::component(const Slot& slot, int component) const {
  return Kokkos::subview(slabs_[slot.slab], std::size_t{1} * slot.index * components_ + component,
                         Kokkos::ALL, Kokkos::ALL, Kokkos::ALL);
}

DeviceView<Real*> SlabPool::row_from(const Slot& slot, const Index3& index) const {
  return Kokkos::subview(slabs_[slot.slab], std::size_t{1} * slot.index * components_, index[2],
                         index[1], Kokkos::pair(index[0], extent_[0]));
}

}  // namespace meshpack::detail
