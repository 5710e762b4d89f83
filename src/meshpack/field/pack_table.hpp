#pragma once

#include <cstddef>
#include <span>

#include <meshpack/field/field_store.hpp>
#include <meshpack/field/fields.hpp>

// The device tables behind packs. A stale one is written again in place, which reuses its memory.

namespace meshpack::detail {

/// A view of views over (block, variable), and the Pack that was made from it.
///
/// An entry is a byte copy of a view, as on a GPU it would be anyway, so writing the table counts
/// no references. Under the managed policy that view is the pool's, which shares the slab.
class PackTable {
 public:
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

  Pack handle;
  Table<VariableRecord> records{"pack records"};  ///< empty unless the program has checked files

 private:
  Table<Entry> table_{"pack"};
};

/// Addresses over (block, direction), and the NeighborhoodPack that was made from them.
class NeighborhoodTable {
 public:
  /// `directions` has one for each column. A zero stands for the block's interior.
  const NeighborhoodEntry* rebuild(const Stream& stream, FieldStore& store, const Field& field,
                                   std::span<const Index3> directions);
  void make_visible(const Stream& stream) const { table_.make_visible(stream); }

  NeighborhoodPack handle;

 private:
  Table<NeighborhoodEntry> table_{"neighborhood"};
};

}  // namespace meshpack::detail
