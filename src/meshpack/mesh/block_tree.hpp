#pragma once

#include <optional>
#include <span>
#include <vector>

#include <meshpack/mesh/block_key.hpp>
#include <meshpack/mesh/mesh_spec.hpp>

namespace meshpack::detail {

/// The keys of all blocks of a mesh in curve order, and who neighbours whom. A block's place in
/// that order is its id. Blocks that touch, if only at a corner, differ by at most one level.
/// Every rank holds the whole tree.
class BlockTree {
 public:
  /// What lies in a direction when it is not one block of the same level.
  static constexpr int outside = -1;
  static constexpr int coarser = -2;
  static constexpr int finer = -3;

  /// The root blocks of a valid description.
  explicit BlockTree(const MeshSpec& spec);
  /// The same domain under other keys, which are balanced and in curve order.
  BlockTree(const BlockTree& earlier, std::vector<BlockKey> keys);

  int size() const { return static_cast<int>(keys_.size()); }
  const BlockKey& key(int id) const { return keys_[id]; }
  std::span<const BlockKey> keys() const { return keys_; }
  int finest_level() const { return finest_level_; }
  std::size_t bytes() const {
    return keys_.size() * sizeof(BlockKey) + ids_by_hash_.size() * sizeof(int);
  }
  /// Whether any two blocks differ in level.
  bool has_interfaces() const { return coarsest_level_ != finest_level_; }
  /// The values that `BlockKey::child` takes on this mesh, in curve order.
  const Box& halves() const { return halves_; }

  /// The id of the block with this key, if there is one.
  std::optional<int> find(const BlockKey& key) const;

  /// The id of the same-level block in a direction, which may be `id` itself; or else `outside`,
  /// `coarser` or `finer`.
  int neighbor(int id, const Index3& direction) const;
  int face(int id, int axis, bool upper) const {
    return neighbor(id, (upper ? 1 : -1) * static_cast<Axis>(axis));
  }

  /// The place on a block's own level in a direction; nothing beyond an end that is not periodic.
  std::optional<BlockKey> beside(int id, const Index3& direction) const {
    return wrapped(shifted(keys_[id], direction));
  }

  /// Stores the answers for the faces of a run of blocks. Packs and plans all ask about a rank's
  /// own.
  void remember_faces(int first, int count);

  /// Calls `visit(id, key)` for each block that holds ghost cells of block `id` in a direction.
  /// Across a periodic end the key is that of the image, which lies outside the domain.
  template <class Visit>
  void for_each_neighbor(int id, const Index3& direction, const Visit& visit) const {
    const int found = neighbor(id, direction);
    const BlockKey place = shifted(keys_[id], direction);
    if (found >= 0) {
      visit(found, place);
    } else if (found == coarser) {
      visit(*find(*wrapped(place.parent())), place.parent());
    } else if (found == finer) {
      Box touching = halves_;
      for (int axis = 0; axis < 3; ++axis) {
        touching.lower[axis] += direction[axis] < 0;
        touching.upper[axis] -= direction[axis] > 0;
      }
      for (int n = 0; n < touching.size(); ++n) {
        visit(*find(*wrapped(place.child(touching[n]))), place.child(touching[n]));
      }
    }
  }

 private:
  static BlockKey shifted(BlockKey key, const Index3& direction) {
    for (int axis = 0; axis < 3; ++axis) key.position[axis] += direction[axis];
    return key;
  }
  /// The place inside the domain that `key` is an image of; nothing beyond an end that is not
  /// periodic.
  std::optional<BlockKey> wrapped(BlockKey key) const;
  int search(int id, const Index3& direction) const;
  void index_keys();

  Index3 roots_;
  Box halves_;
  Vec<3, bool> periodic_{};
  int coarsest_level_ = 0;
  int finest_level_ = 0;
  std::vector<BlockKey> keys_;
  std::vector<int> ids_by_hash_;  // open addressing; -1 is vacant
  int first_remembered_ = 0;
  std::vector<Vec<6, int>> faces_;
};

}  // namespace meshpack::detail
