#include <algorithm>

#include <meshpack/elliptic/strips.hpp>
#include <meshpack/field/reductions.hpp>

namespace meshpack::detail::mg {

Strips::Strips(const Stream& stream, MemoryPool& memory, const Pack& pack)
    : stream_(stream), memory_(memory), pack_(pack) {
  // The host goes along its rows, and a GPU's threads stay side by side.
  Axis axis = *pack.shape().active_axes().begin();
  for (const Axis active : pack.shape().active_axes()) axis = device_is_host ? axis : active;
  const Box interior = pack.shape().interior();
  places_ = {interior, interior, 1 * axis, 16, nullptr};
  places_.region.upper[axis] =
      interior.lower[axis] + divide_up(interior.extent()[axis], places_.length);
  pack.mesh().communicator().agree([&] {
    sums_ = memory.device<Sums>(stream, std::size_t{1} * pack.blocks() * places_.region.size());
  });
  places_.sums = sums_.data();
}

Strips::Sums Strips::total() const {
  CollectiveFuture future = reduce_over_cells(stream_, memory_, "meshpack: elliptic sums", pack_,
                                              places_.region, places_);
  Sums totals;
  std::ranges::copy(future.values(), totals.values);
  return totals;
}

}  // namespace meshpack::detail::mg
