#include <algorithm>

#include <meshpack/fluid/from_file/device.hpp>

namespace meshpack::fluid::detail::from_file {

struct MoveElement {
  Pack pack;
  Real* staged;
  bool into_pack;

  MESHPACK_INLINE void operator()(const Cell& cell, int variable) const {
    const Index3 extent = pack.elements().extent();
    const Index3 at = cell.index - pack.shape().ghosts;
    const std::int64_t array =
        std::int64_t{cell.block - pack.first_block()} * pack.variables() + variable;
    Real& value = staged[((array * extent[2] + at[2]) * extent[1] + at[1]) * extent[0] + at[0]];
    if (into_pack) {
      pack(cell, variable) = value;
    } else {
      value = pack(cell, variable);
    }
  }
};

namespace {

constexpr int row_cells = 256;
constexpr int row_count = 128;

template <class T>
using HostSpan = Kokkos::View<T*, Kokkos::LayoutRight, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

}  // namespace

Device::Device(const GasState& gas)
    : gas_(gas),
      rows_(Mesh(Communicator(), MeshSpec{.cells = {row_count * row_cells, 1, 1},
                                          .block_cells = {row_cells, 1, 1}})) {
  rows_.add(gas.sim.stream(), gas.cons);
}

DeviceView<Real*> Device::room_for(std::size_t count) {
  if (staged_.size() < count) {
    staged_ = DeviceView<Real*>(
        Kokkos::view_alloc(gas_.sim.stream().space(), "meshpack: values from a file"), count);
  }
  return Kokkos::subview(staged_, Kokkos::pair<std::size_t, std::size_t>(0, count));
}

void Device::store(const Pack& pack, std::span<const Real> values) {
  const Stream& stream = gas_.sim.stream();
  const DeviceView<Real*> room = room_for(values.size());
  Kokkos::deep_copy(stream.space(), room, HostSpan<const Real>(values.data(), values.size()));
  for_each_element(stream, "meshpack: store a patch", pack, MoveElement{pack, room.data(), true});
  stream.wait();
}

void Device::load(const Pack& pack, std::span<Real> values) {
  const Stream& stream = gas_.sim.stream();
  const DeviceView<Real*> room = room_for(values.size());
  for_each_element(stream, "meshpack: load a patch", pack, MoveElement{pack, room.data(), false});
  Kokkos::deep_copy(stream.space(), HostSpan<Real>(values.data(), values.size()), room);
  stream.wait();
}

void Device::store(const Patch& patch, int block) {
  store(gas_.sim.pack(gas_.cons).partition(block, 1), patch.cells.data);
  if (gas_.faces) store(gas_.sim.pack(*gas_.faces).partition(block, 1), patch.faces.data);
}

void Device::load(Patch& patch, int block) {
  load(gas_.sim.pack(gas_.cons).partition(block, 1), patch.cells.data);
  if (gas_.faces) load(gas_.sim.pack(*gas_.faces).partition(block, 1), patch.faces.data);
}

void Device::to_conserved(Values& cells) {
  const Stream& stream = gas_.sim.stream();
  const std::size_t size = cells.size();
  std::vector<Real> batch;
  for (std::size_t done = 0; done < size; done += std::size_t{row_count} * row_cells) {
    const auto rows =
        static_cast<int>(min<std::size_t>(row_count, (size - done - 1) / row_cells + 1));
    batch.resize(static_cast<std::size_t>(rows) * cells.components * row_cells);
    // The last row is filled up with the last cell, which the equation of state is sure to take.
    const auto for_each_pair = [&](const auto& move) {
      std::size_t next = 0;
      for (std::size_t first = done; next < batch.size(); first += row_cells) {
        for (int n = 0; n < cells.components; ++n) {
          for (int i = 0; i < row_cells; ++i)
            move(cells.data[n * size + min(first + i, size - 1)], batch[next++]);
        }
      }
    };
    const Pack pack = rows_.pack(stream, gas_.cons).partition(0, rows);
    for_each_pair([](Real value, Real& in_batch) { in_batch = value; });
    store(pack, batch);
    gas_.kernels.medium->to_conserved(stream, pack);
    load(pack, batch);
    for_each_pair([](Real& value, Real in_batch) { value = in_batch; });
  }
}

}  // namespace meshpack::fluid::detail::from_file
