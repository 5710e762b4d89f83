#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/exec/memory.hpp>
#include <meshpack/field/slab_pool.hpp>

namespace meshpack::detail {

SlabPool::SlabPool(std::string label, const BlockShape& shape, int components)
    : label_(std::move(label)),
      extent_(shape.padded().upper),
      components_(components),
      slot_size_(static_cast<std::size_t>(components) * shape.padded().size()) {}

void SlabPool::reserve(const Stream& stream, int count, std::size_t bytes_elsewhere) {
  const int missing = count - static_cast<int>(vacant_.size());
  if (missing <= 0) return;
  // Growing by a share keeps a growing mesh's allocations few.
  const int generous = max(missing, capacity_ / 4);
  if (try_to_grow(stream, generous, bytes_elsewhere)) return;
  if (generous > missing && try_to_grow(stream, missing, bytes_elsewhere)) return;
  constexpr double gibibyte = 1 << 30;
  throw Error(fmt::format(
      "out of memory: {} more blocks of field data need {:.3g} GiB, beside the {:.3g} GiB that "
      "fields hold on this rank; use more ranks or fewer cells",
      missing, 1.0 * missing * slot_bytes() / gibibyte,
      (bytes_reserved() + bytes_elsewhere) / gibibyte));
}

bool SlabPool::try_to_grow(const Stream& stream, int slots, std::size_t bytes_elsewhere) {
  // An operating system may grant more than it has, and kill the process later.
  if (1.0 * slots * slot_bytes() + bytes_reserved() + bytes_elsewhere > device_memory_bytes())
    return false;
  try {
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
