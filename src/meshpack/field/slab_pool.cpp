#include <meshpack/exec/memory.hpp>
#include <meshpack/field/slab_pool.hpp>

namespace meshpack::detail {
namespace {

/// A GPU takes nearly twice as long to write rows that end within sectors of 32 bytes.
constexpr int values_per_sector = 32 / sizeof(Real);

/// The same view so many values on, with its share of the ownership. That needs Kokkos 4.7.
template <class View>
View shifted(const View& view, [[maybe_unused]] int values) {
  if constexpr (requires { View(view.data_handle(), view.mapping()); }) {
    return View(view.accessor().offset(view.data_handle(), values), view.mapping());
  } else {
    return view;
  }
}

}  // namespace

SlabPool::SlabPool(std::string label, const Box& array, int components, int first)
    : label_(std::move(label)),
      extent_(array.extent()),
      components_(components),
      shift_((values_per_sector - (first - array.lower[0]) % values_per_sector) %
             values_per_sector),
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
    const std::size_t arrays = std::size_t{1} * slots * components_ +
                               divide_up(shift_, extent_[0] * extent_[1] * extent_[2]);
    slabs_.push_back(shifted(
        allocate<DeviceView<Real****>>(stream, label_, arrays, extent_[2], extent_[1], extent_[0]),
        shift_));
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

const DeviceView<Real***>* SlabPool::components(const Slot& slot) {
  arrays_.resize(slabs_.size());
  std::vector<DeviceView<Real***>>& arrays = arrays_[slot.slab];
  if (arrays.empty()) arrays.resize(slabs_[slot.slab].extent(0));
  DeviceView<Real***>* const first = &arrays[std::size_t{1} * slot.index * components_];
  if (first->data()) return first;
  for (int n = 0; n < components_; ++n) first[n] = component(slot, n);
  return first;
}

}  // namespace meshpack::detail
