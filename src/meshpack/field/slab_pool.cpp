#include <algorithm>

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

std::vector<Slot> SlabPool::acquire(const Stream& stream, int count) {
  const int missing = count - static_cast<int>(vacant_.size());
  if (missing > 0) grow(stream, missing);
  std::vector<Slot> slots(vacant_.rbegin(), vacant_.rbegin() + count);
  vacant_.resize(vacant_.size() - count);
  return slots;
}

void SlabPool::grow(const Stream& stream, int slots) {
  const double wanted = 1.0 * slots * slot_size_ * sizeof(Real);
  const auto out_of_memory = [&] {
    return Error(fmt::format("out of memory: {:.3g} GiB more are needed for {} blocks of field data, "
                             "beside {:.3g} GiB in use; use more ranks or a smaller mesh",
                             wanted / (1 << 30), slots, 1.0 * bytes() / (1 << 30)));
  };
  // An operating system may grant more than it has, and kill the process later.
  if (wanted + bytes() > device_memory_bytes()) throw out_of_memory();
  try {
    slabs_.push_back(allocate<DeviceView<Real****>>(stream, label_, std::size_t{1} * slots * components_,
                                                    extent_[2], extent_[1], extent_[0]));
  } catch (const std::exception&) {
    throw out_of_memory();
  }
  capacity_ += slots;
  const int slab = static_cast<int>(slabs_.size()) - 1;
  for (int index = slots - 1; index >= 0; --index) vacant_.push_back({slab, index});
}

DeviceView<Real***> SlabPool::component(const Slot& slot, int component) const {
  return Kokkos::subview(slabs_[slot.slab], std::size_t{1} * slot.index * components_ + component,
                         Kokkos::ALL, Kokkos::ALL, Kokkos::ALL);
}

DeviceView<Real*> SlabPool::row_from(const Slot& slot, const Index3& index) const {
  return Kokkos::subview(slabs_[slot.slab], std::size_t{1} * slot.index * components_, index[2], index[1],
                         Kokkos::pair(index[0], extent_[0]));
}

}  // namespace meshpack::detail
