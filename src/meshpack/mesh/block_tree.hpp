#pragma once

#include <optional>
#include <span>
#include <vector>

#include <meshpack/mesh/block_key.hpp>
#include <meshpack/mesh/mesh_spec.hpp>

namespace meshpack::detail {

/// The keys of all blocks of a mesh in curve order, and who neighbours whom. A block's place in
/// that order is its id. Every rank holds the whole tree.
class BlockTree {
 public:
  /// The root blocks of a valid description.
  explicit BlockTree(const MeshSpec& spec);

  int size() const { return static_cast<int>(keys_.size()); }
  const BlockKey& key(int id) const { return keys_[id]; }
  std::span<const BlockKey> keys() const { return keys_; }

  /// The id of the block with this key, if there is one.
  std::optional<int> find(const BlockKey& key) const;

  /// The place next to `key` on its level, across periodic ends; nothing beyond other ends.
  std::optional<BlockKey> step(const BlockKey& key, const Index3& direction) const;

  /// The block of the same level in a direction, if there is one. It may be `id` itself.
  std::optional<int> neighbor(int id, const Index3& direction) const;

 private:
  void index_keys();

  Index3 roots_;
  Vec<3, bool> periodic_{};
  std::vector<BlockKey> keys_;
  std::vector<int> ids_by_hash_;  // open addressing; -1 is vacant
};

}  // namespace meshpack::detail
