#include <cstring>

#include <meshpack/field/pack_table.hpp>

namespace meshpack::detail {

const Pack::Block* PackTable::rebuild(const Stream& stream, FieldStore& store,
                                      std::span<const Field> fields, PackPolicy policy) {
  const Mesh& mesh = store.mesh();
  std::size_t variables = 0;
  for (const Field& field : fields) variables += field.components();
  table_.write(stream, mesh.blocks() * variables, [&](Entry* column) {
    for (const Field& field : fields) {
      const FieldStore::Stored& stored = store[field];
      const int components = field.components();
      const Box storage = field.storage(internal, mesh.block_shape());
      const Index3 extent = storage.extent();
      // Indices count from the first ghost even where none is stored, so the entry then points
      // before the array.
      const int unstored = dot(storage.lower, {1, extent[0], extent[0] * extent[1]});
      Entry* entries = std::exchange(column, column + components);
      for (const Slot& slot : stored.slots) {
        if (!slot) {
          for (int n = 0; n < components; ++n) ::new (entries + n) Pack::Block();
        } else if (policy == PackPolicy::managed && unstored == 0) {
          const void* const views = stored.pool->components(slot);
          std::memcpy(entries, views, components * sizeof(Entry));
        } else {
          Real* first = stored.pool->values(slot) - unstored;
          for (int n = 0; n < components; ++n, first += storage.size())
            ::new (entries + n) Pack::Block(first, extent[2], extent[1], extent[0]);
        }
        entries += variables;
      }
    }
  });
  return reinterpret_cast<const Pack::Block*>(table_.device());
}

const NeighborhoodEntry* NeighborhoodTable::rebuild(const Stream& stream, FieldStore& store,
                                                    const Field& field,
                                                    std::span<const Index3> directions) {
  const Mesh& mesh = store.mesh();
  const BlockShape& shape = mesh.block_shape();
  struct Column {
    Index3 direction;
    std::uint32_t bit;
    int in_own;       // where the region starts in the block's own array
    int in_neighbor;  // and in that of a neighbour
  };
  std::vector<Column> columns;
  for (const Index3& direction : directions) {
    const int corner = dot(shape.region(direction).lower, shape.strides());
    columns.push_back({direction, direction_bit(direction), corner,
                       corner - dot(times(direction, shape.cells), shape.strides())});
  }
  const FieldStore::Stored& stored = store[field];
  std::vector<const Real*> arrays;
  arrays.reserve(stored.slots.size());
  for (const Slot& slot : stored.slots)
    arrays.push_back(stored.pool->values(slot ? slot : stored.zeros));

  const Topology& topology = mesh.topology(internal);
  const int first_id = mesh.first_id();
  table_.write(stream, arrays.size() * columns.size(), [&](NeighborhoodEntry* entry) {
    for (int block = 0; block < std::ssize(arrays); ++block) {
      const Topology::Neighbors around = topology.around(first_id + block);
      // A block without storage has no ghosts for other ranks' values, so it sees none of this
      // rank's.
      const std::uint32_t own = stored.slots[block] ? around.irregular : ~0U;
      for (const Column& column : columns) {
        (entry++)->first =
            (own & column.bit) != 0
                ? arrays[block] + column.in_own
                : arrays[around.neighbor(column.direction) - first_id] + column.in_neighbor;
      }
    }
  });
  return table_.device();
}

}  // namespace meshpack::detail
