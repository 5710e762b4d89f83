#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include <meshpack/exec/table.hpp>
#include <meshpack/field/field.hpp>
#include <meshpack/field/ghost_watch.hpp>
#include <meshpack/field/slab_pool.hpp>
#include <meshpack/mesh/mesh.hpp>

namespace meshpack::detail {

struct ValueSpan {
  Real* values;
  int size;
};

/// Which slot holds each field on each of this rank's blocks. It knows nothing of packs but that
/// they go stale when its revision moves.
class FieldStore {
 public:
  struct Stored {
    Field field;
    SlabPool* pool;
    std::vector<Slot> slots;  ///< one for each block, in curve order
    std::vector<int> idle;    ///< for how many updates a sparse field's block has been needless
    Slot zeros;               ///< what a sparse field reads as where it has no slot
    std::unique_ptr<GhostWatch> watch{};  ///< if the program has checked files

    std::vector<bool> allocation() const;
  };

  /// Whether a sparse field, never a scratch one, is to have storage on a block.
  using Wanted = std::function<bool(const Field&, int block)>;

  explicit FieldStore(Mesh mesh) : mesh_(std::move(mesh)) {}
  ~FieldStore() { ++*revision_; }
  FieldStore(const FieldStore&) = delete;
  FieldStore& operator=(const FieldStore&) = delete;

  /// Collective. Hold a Turn, or another task could take the slots that it reserves.
  void add(const Stream& stream, const Field& field);
  void remove(const Field& field);

  /// Makes sure of the memory for `relocate`. Collective: if any rank lacks it, all throw, and no
  /// field has changed.
  void reserve(const Stream& stream, const std::vector<int>& survivors, const Wanted& wanted);
  /// Moves to `mesh`, where this rank's block n was its block `survivors[n]`, or is new if that is
  /// negative. Survivors keep their slots, and new slots are zeroed.
  void relocate(const Stream& stream, const Mesh& mesh, const std::vector<int>& survivors,
                const Wanted& wanted);

  /// Both steps on the present mesh, for new flags of some sparse fields.
  void reallocate(const Stream& stream, std::map<Field, std::vector<bool>> flags);

  const std::vector<Stored>& all() const { return stored_; }
  /// Throws if the field was not added.
  Stored& operator[](const Field& field);

  const Mesh& mesh() const { return mesh_; }
  std::shared_ptr<const std::uint64_t> revision() const { return revision_; }
  std::size_t bytes_in_use() const;
  std::size_t bytes_reserved() const;
  void set_memory_limit(std::size_t bytes) { memory_limit_ = bytes; }

 private:
  std::pair<int, int> pool_key(const Field& field) const;
  void reserve_in(const Stream& stream, SlabPool& pool, int slots) const;
  Slot take_slot(SlabPool& pool);
  void zero_taken_slots(const Stream& stream);
  /// Tells a field's watch of its slots. Ghosts are unfilled but on the blocks that are `kept`.
  void update_watch(const Stream& stream, const Stored& stored,
                    const std::vector<bool>& kept) const;

  Mesh mesh_;
  std::shared_ptr<std::uint64_t> revision_ = std::make_shared<std::uint64_t>(0);
  std::size_t memory_limit_ = SIZE_MAX;
  std::map<std::pair<int, int>, SlabPool> pools_;  // by the count and the size of a slot's arrays
  std::vector<Stored> stored_;
  std::vector<ValueSpan> taken_;
  Table<ValueSpan> taken_on_device_{"slots to zero"};
};

}  // namespace meshpack::detail
