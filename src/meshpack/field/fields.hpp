#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <meshpack/exec/stream.hpp>
#include <meshpack/field/block_field.hpp>
#include <meshpack/field/block_pack.hpp>
#include <meshpack/field/neighborhood_pack.hpp>

namespace meshpack {
namespace detail {
class BlockFieldStore;
class FieldStore;
}  // namespace detail

/// The ownership policy of the views of views behind packs. Results do not depend on it.
enum class PackPolicy { managed, unmanaged };

/// Chooses fields for a pack: one by handle, one by name, or all cell fields that have a property.
using FieldSelector = std::variant<Field, std::string, Property>;

/// The data of any number of fields on this rank's blocks of a mesh, and the packs that reach it.
/// Not safe to use from two threads at once. Destroying it waits for the device.
class Fields {
 public:
  explicit Fields(const Mesh& mesh, PackPolicy policy = PackPolicy::managed);
  ~Fields();
  Fields(const Fields&) = delete;
  Fields& operator=(const Fields&) = delete;

  /// Gives a field storage, zeroed in the order of `stream`; a sparse field gets none yet.
  /// Collective: if memory runs out on one rank, all throw. Existing packs stay current.
  Field add(const Stream& stream, const Field& field);
  Field add(const Stream& stream, std::string name, FieldProperties properties = {});

  /// Takes a field away, and keeps its storage for one of the same size that is added later, on a
  /// stream that is ordered after the field's last use. Every pack goes stale.
  void remove(const Field& field);

  /// Gives a sparse field storage, zeroed where it is new, on exactly those of this rank's blocks
  /// whose flag is set. Collective. If that changes anything on any rank, every pack goes stale.
  void set_allocation(const Stream& stream, const Field& field, const std::vector<bool>& wanted);
  bool allocated(const Field& field, int block) const;
  /// The blocks on which a field has storage now.
  BlockSet allocated(const Field& field) const;

  /// In the order in which they were added.
  std::vector<Field> all() const;
  /// Throws if there is none of that name.
  Field find(const std::string& name) const;

  /// The pack of the chosen fields, in the order given and each once, ready for work on `stream`.
  /// The first call builds it without waiting for the device; later ones cost a look-up.
  Pack pack(const Stream& stream, const FieldSelector& selector);
  Pack pack(const Stream& stream, std::initializer_list<FieldSelector> selectors);
  Pack pack(const Stream& stream, std::span<const Field> fields);

  /// A cell field's neighbourhood pack, cached in the same way.
  NeighborhoodPack neighborhood(const Stream& stream, const Field& field,
                                Reach reach = Reach::faces);

  /// One component on one block, as `(k, j, i)` with ghosts. It keeps its memory alive,
  /// and is empty where a sparse field has no storage.
  Pack::Block view(const Field& field, int block, int component = 0) const;

  /// Gives a block field storage, zeroed. No field of either kind may have its name. Collective,
  /// and waits for the stream. Existing packs stay current.
  BlockField add(const Stream& stream, const BlockField& field);
  /// In the order in which they were added.
  std::vector<BlockField> block_fields() const;
  /// A block field for kernels on `stream`. It does not block.
  BlockPack pack(const Stream& stream, const BlockField& field);
  /// A block field on the host, as `[block, component]` for this rank's blocks. Both wait for the
  /// stream, and neither is collective.
  std::vector<Real> values(const Stream& stream, const BlockField& field) const;
  void set_values(const Stream& stream, const BlockField& field, std::span<const Real> values);

  /// The mesh of the moment; a remesh replaces it.
  const Mesh& mesh() const;
  /// Changes whenever packs go stale.
  std::uint64_t revision() const;
  /// The device memory that holds field data on this rank, and that with the vacant slots added.
  std::size_t bytes_in_use() const;
  std::size_t bytes_reserved() const;
  /// Makes reserving more than this on this rank count as running out of memory, which leaves room
  /// for others on the device. It never exceeds the device's memory.
  void set_memory_limit(std::size_t bytes);

  /// Of each of this rank's blocks, ready on `stream`.
  const BlockGeometry* geometry(detail::Internal, const Stream& stream);
  detail::FieldStore& store(detail::Internal);
  detail::BlockFieldStore& block_store(detail::Internal);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace meshpack
