#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <meshpack/mesh/bit_string.hpp>
#include <meshpack/mesh/block_key.hpp>
#include <meshpack/mesh/mesh_spec.hpp>

namespace meshpack::detail {

/// All blocks of a mesh, as the leaves of a forest. A block's place in curve order is its id.
/// Blocks that touch, if only at a corner, differ by at most one level.
///
/// Every rank holds the whole forest, as one bit for each node, which says whether it is split. The
/// nodes of a level are in curve order, so the children of a level's n-th split node are the next
/// level's n-th family (Jacobson 1989). A search counts bits, once on each level. A rank's own
/// blocks need none: see Topology.
class BlockTree {
 public:
  /// A block, or a place that is split into blocks.
  struct Node {
    int id;  ///< of the first block in it
    int level;
    int index;  ///< among the nodes of its level
    int split;  ///< 1 or 0

    friend bool operator==(const Node&, const Node&) = default;  // nvcc does not infer it
    friend auto operator<=>(const Node&, const Node&) = default;
  };

  /// The root blocks of a valid description.
  explicit BlockTree(const MeshSpec& spec);
  /// The same domain under other keys. Throws unless they tile it in curve order.
  BlockTree(const BlockTree& earlier, std::span<const BlockKey> keys);
  /// Splits those of these nodes that are blocks, and merges the children of the others, which are
  /// blocks. They are in the order of their ids.
  BlockTree toggled(std::span<const Node> nodes) const;

  int size() const { return size_; }
  int finest_level() const { return static_cast<int>(levels_.size()) - 1; }
  int blocks_on(int level) const { return levels_[level].split.size() - levels_[level].splits(); }
  /// Whether any two blocks differ in level.
  bool has_interfaces() const { return blocks_on(finest_level()) != size_; }
  /// The values that `BlockKey::child` takes on this mesh, in curve order.
  const Box& halves() const { return halves_; }
  int siblings() const { return siblings_; }
  /// A key's place among its siblings.
  int sibling_number(const BlockKey& key, int levels_up = 0) const;
  std::size_t bytes() const;
  bool same_blocks(const BlockTree& other) const { return levels_ == other.levels_; }

  /// Calls `visit(key)` for each of a run of blocks.
  void walk(int first, int count, const std::function<void(const BlockKey&)>& visit) const;
  BlockKey key(int id) const;
  /// Written out at the first call, so it costs time and memory for each of all blocks.
  std::span<const BlockKey> keys() const;

  /// The node at a place inside the domain, or else the coarser block that covers the place.
  Node find(const BlockKey& place) const;
  /// The same on a block's own level in a direction; nothing beyond an end that is not periodic.
  std::optional<Node> beside(const BlockKey& key, const Index3& direction) const;

  /// The children of a split neighbour that touch the block from which it lies in a direction.
  Box touching_halves(const Index3& direction) const {
    Box touching = halves_;
    for (int axis = 0; axis < 3; ++axis) {
      touching.lower[axis] += direction[axis] < 0;
      touching.upper[axis] -= direction[axis] > 0;
    }
    return touching;
  }

  /// Calls `visit(id, key)` for each block that holds ghost cells of a block in a direction. Across
  /// a periodic end the key is that of the image, which lies outside the domain.
  template <class Visit>
  void for_each_neighbor(const BlockKey& key, const Index3& direction, const Visit& visit) const {
    const std::optional<Node> node = beside(key, direction);
    if (!node) return;
    const BlockKey place = shifted(key, direction);
    if (node->split == 0) return visit(node->id, node->level < key.level ? place.parent() : place);
    for_each_in(touching_halves(direction), [&](const Index3& offset) {
      visit(beside(place.child(offset), {})->id, place.child(offset));
    });
  }

 private:
  struct Level {
    explicit Level(BitString bits);
    int splits_before(int index) const;
    int splits() const { return splits_before(split.size()); }
    bool operator==(const Level& other) const { return split == other.split; }

    BitString split;
    std::vector<int> splits_before_word;
  };
  struct Roots;
  struct AllKeys;
  class Walk;

  BlockTree(const BlockTree& earlier, std::vector<BitString> levels);
  void set_levels(std::vector<BitString> levels);
  BlockKey root_key(int index) const;
  /// How many blocks lie in the nodes of a level from `first` up to `last`.
  int blocks_in(int level, int first, int last) const;

  std::shared_ptr<const Roots> roots_;  // which all successors share
  Box halves_;
  int siblings_;
  int size_ = 0;
  std::vector<Level> levels_;
  std::shared_ptr<AllKeys> all_keys_;
};

}  // namespace meshpack::detail
