#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include <meshpack/field/field_store.hpp>
#include <meshpack/field/fields.hpp>

// The device tables behind packs. A stale one is written again in place, which reuses its memory.
// A remesh renumbers nearly all blocks, so the host uploads only a few bytes for each, and a kernel
// writes the table from those.

namespace meshpack::detail {

/// The geometry of each of a rank's blocks.
class GeometryTable {
 public:
  struct Place {
    Vec<3, std::int64_t> position;
    int level;
    int finer_faces;
  };

  /// Ready on `stream`. It is kept until another mesh is asked for.
  const BlockGeometry* of(const Stream& stream, const Mesh& mesh);

 private:
  void upload_tables(const Stream& stream, const Mesh& mesh);

  std::optional<Mesh> mesh_;
  Table<Real> axis_tables_{"tables of axes"};
  Table<Vec<3, std::size_t>> table_starts_{"places of tables"};
  Table<BlockGeometry> corners_{"corners of levels"};
  Table<Place> places_{"places of blocks"};
  Table<BlockGeometry> table_{"block geometry", Mirroring::never};
};

/// A view of views over (block, variable), and the Pack that was made from it.
///
/// Writing an entry counts no reference. Under the managed policy on a CPU it is a byte copy of the
/// pool's view, which shares the slab; a GPU's kernels could not tell that from a bare one.
class PackTable {
 public:
  struct Array {
    Real* values;  ///< null where a sparse field has no storage
  };
  struct Entry {
    alignas(Pack::Block) std::byte bytes[sizeof(Pack::Block)];
  };

  const Pack::Block* rebuild(const Stream& stream, FieldStore& store, std::span<const Field> fields,
                             PackPolicy policy);
  /// Orders `stream` after the last rebuild, which may have been queued on another.
  void make_visible(const Stream& stream) const {
    table_.make_visible(stream);
    records.make_visible(stream);
  }

  /// On the device, for each field and block.
  const Array* arrays() const { return arrays_.device(); }

  Pack handle;
  Table<VariableRecord> records{"pack records"};  ///< empty unless the program has checked files

 private:
  Table<Array> arrays_{"arrays of a pack"};
  Table<Entry> table_{"pack", Mirroring::never};
};

/// For each of a rank's blocks and some directions, the neighbour that can be read in place, or -1.
class NeighborTable {
 public:
  /// Ready on `stream`. It is kept until another mesh is asked for, so the directions must stay.
  const int* of(const Stream& stream, const Mesh& mesh, std::span<const Index3> directions);

 private:
  std::optional<Mesh> mesh_;
  Table<int> table_{"neighbors"};
};

/// Addresses over (block, direction), and the NeighborhoodPack that was made from them.
class NeighborhoodTable {
 public:
  /// `pack` is the field's own, and ready on `stream`. `directions` has one for each column, and a
  /// zero stands for the block's interior.
  const NeighborhoodEntry* rebuild(const Stream& stream, const FieldStore::Stored& stored,
                                   const PackTable& pack, std::span<const Index3> directions,
                                   NeighborTable& neighbors);
  void make_visible(const Stream& stream) const { table_.make_visible(stream); }

  NeighborhoodPack handle;

 private:
  Table<NeighborhoodEntry> table_{"neighborhood", Mirroring::never};
};

}  // namespace meshpack::detail
