#include <cstring>
#include <map>

#include <meshpack/exec/launch.hpp>
#include <meshpack/field/pack_table.hpp>

namespace meshpack::detail {

struct SetGeometry {
  const BlockGeometry* corners;
  const GeometryTable::Place* places;
  BlockShape shape;
  int first_id;
  const Real* axis_tables;
  const Vec<3, std::size_t>* table_starts;  // null on a uniform mesh
  BlockGeometry* table;

  MESHPACK_INLINE void operator()(std::int64_t block) const {
    const GeometryTable::Place& place = places[block];
    table[block] = geometry_at(corners[place.level], shape, first_id + static_cast<int>(block),
                               place.position, place.finer_faces);
    for (int axis = 0; axis < 3 && table_starts; ++axis)
      table[block].tables.values[axis] = axis_tables + table_starts[block][axis];
  }
};

void GeometryTable::upload_tables(const Stream& stream, const Mesh& mesh) {
  std::map<const std::vector<Real>*, std::size_t> starts;
  std::size_t size = 0;
  table_starts_.write(stream, mesh.blocks(), [&](Vec<3, std::size_t>* next) {
    for (int id = mesh.first_id(); mesh.owns(id); ++id, ++next) {
      for (int axis = 0; axis < 3; ++axis) {
        const auto [found, is_new] =
            starts.try_emplace(&mesh.table(internal, axis, mesh.key(id)), size);
        if (is_new) size += found->first->size();
        (*next)[axis] = found->second;
      }
    }
  });
  axis_tables_.write(stream, size, [&](Real* all) {
    for (const auto& [values, start] : starts) std::ranges::copy(*values, all + start);
  });
}

const BlockGeometry* GeometryTable::of(const Stream& stream, const Mesh& mesh) {
  if (mesh_ == mesh) {
    table_.make_visible(stream);
    return table_.device();
  }
  corners_.assign(stream, mesh.corners(internal));
  if (!mesh.spec().uniform()) upload_tables(stream, mesh);
  places_.write(stream, mesh.blocks(), [&](Place* next) {
    for (int id = mesh.first_id(); mesh.owns(id); ++id) {
      const Topology::Neighbors block = mesh.topology(internal).around(id);
      *next++ = {block.key.position, block.key.level, block.finer_faces()};
    }
  });
  table_.write(stream, mesh.blocks(), [&](BlockGeometry* table) {
    launch(stream, "meshpack: set geometry", mesh.blocks(),
           SetGeometry{corners_.device(), places_.device(), mesh.block_shape(), mesh.first_id(),
                       axis_tables_.device(), table_starts_.device(), table});
  });
  mesh_ = mesh;
  return table_.device();
}

/// Sets one field's entries on a block.
struct SetPackEntries {
  const PackTable::Array* arrays;
  Box storage;
  int components;
  int variables;
  PackTable::Entry* column;

  MESHPACK_INLINE void operator()(std::int64_t block) const {
    const Index3 extent = storage.extent();
    // Indices count from the first ghost even where none is stored, so the entry then points
    // before the array.
    const int unstored = dot(storage.lower, {1, extent[0], extent[0] * extent[1]});
    Real* const values = arrays[block].values;
    for (std::ptrdiff_t n = 0; n < components; ++n) {
      void* const entry = column + block * variables + n;
      if (values) {
        ::new (entry)
            Pack::Block(values + (n * storage.size() - unstored), extent[2], extent[1], extent[0]);
      } else {
        ::new (entry) Pack::Block();
      }
    }
  }
};

const Pack::Block* PackTable::rebuild(const Stream& stream, FieldStore& store,
                                      std::span<const Field> fields, PackPolicy policy) {
  const Mesh& mesh = store.mesh();
  const std::size_t blocks = mesh.blocks();
  int variables = 0;
  for (const Field& field : fields) variables += field.components();
  arrays_.write(stream, fields.size() * blocks, [&](Array* next) {
    for (const Field& field : fields) {
      const FieldStore::Stored& stored = store[field];
      for (const Slot& slot : stored.slots) *next++ = {slot ? stored.pool->values(slot) : nullptr};
    }
  });
  table_.write(stream, blocks * variables, [&](Entry* column) {
    const Array* arrays = arrays_.device();
    for (const Field& field : fields) {
      const SetPackEntries set{std::exchange(arrays, arrays + blocks),
                               field.storage(internal, mesh.block_shape()), field.components(),
                               variables, std::exchange(column, column + field.components())};
      if (!device_is_host || policy != PackPolicy::managed || set.storage.lower != Index3{}) {
        launch(stream, "meshpack: set a pack", mesh.blocks(), set);
        continue;
      }
      const FieldStore::Stored& stored = store[field];
      for (std::int64_t block = 0; block < mesh.blocks(); ++block) {
        if (const Slot& slot = stored.slots[block]) {
          const void* const views = stored.pool->components(slot);
          std::memcpy(set.column + block * variables, views, set.components * sizeof(Entry));
        } else {
          set(block);
        }
      }
    }
  });
  return reinterpret_cast<const Pack::Block*>(table_.device());
}

const int* NeighborTable::of(const Stream& stream, const Mesh& mesh,
                             std::span<const Index3> directions) {
  if (mesh_ == mesh) {
    table_.make_visible(stream);
    return table_.device();
  }
  const std::size_t width = directions.size();
  const int first_id = mesh.first_id();
  std::vector<std::uint32_t> bits(width);
  std::ranges::transform(directions, bits.begin(),
                         [](const Index3& one) { return direction_bit(one); });
  table_.write(stream, mesh.blocks() * width, [&](int* next) {
    for (int id = first_id; mesh.owns(id); ++id) {
      const Topology::Neighbors block = mesh.topology(internal).around(id);
      for (std::size_t n = 0; n < width; ++n) {
        const int neighbor = block.neighbor(directions[n]) - first_id;
        *next++ = neighbor | -int{(block.irregular & bits[n]) != 0};  // no branch to mispredict
      }
    }
  });
  mesh_ = mesh;
  return table_.device();
}

/// Sets a block's addresses.
struct SetNeighborhood {
  const PackTable::Array* arrays;
  const Real* zeros;
  const int* neighbors;
  int columns;
  Vec<27, int> in_own;       // where a column's region starts in the block's own array
  Vec<27, int> in_neighbor;  // and in that of a neighbour
  NeighborhoodEntry* table;

  MESHPACK_INLINE const Real* array(int block) const {
    return arrays[block].values ? arrays[block].values : zeros;
  }

  MESHPACK_INLINE void operator()(std::int64_t number) const {
    const auto block = static_cast<int>(number);
    const Real* const its = array(block);
    for (int column = 0; column < columns; ++column) {
      const int neighbor = neighbors[number * columns + column];
      // A block without storage has no ghosts for other ranks' values, so it sees none of this
      // rank's.
      table[number * columns + column].first = neighbor < 0 || its == zeros
                                                   ? its + in_own[column]
                                                   : array(neighbor) + in_neighbor[column];
    }
  }
};

const NeighborhoodEntry* NeighborhoodTable::rebuild(const Stream& stream,
                                                    const FieldStore::Stored& stored,
                                                    const PackTable& pack,
                                                    std::span<const Index3> directions,
                                                    NeighborTable& neighbors) {
  const Pack& own = pack.handle;
  const BlockShape& shape = own.shape();
  SetNeighborhood set{.arrays = pack.arrays(),
                      .zeros = stored.zeros ? stored.pool->values(stored.zeros) : nullptr,
                      .neighbors = neighbors.of(stream, own.mesh(), directions),
                      .columns = static_cast<int>(directions.size())};
  for (int n = 0; n < set.columns; ++n) {
    set.in_own[n] = dot(shape.region(directions[n]).lower, shape.strides());
    set.in_neighbor[n] = set.in_own[n] - dot(times(directions[n], shape.cells), shape.strides());
  }
  table_.write(stream, own.blocks() * directions.size(), [&](NeighborhoodEntry* table) {
    set.table = table;
    launch(stream, "meshpack: set a neighborhood", own.blocks(), set);
  });
  return table_.device();
}

}  // namespace meshpack::detail
