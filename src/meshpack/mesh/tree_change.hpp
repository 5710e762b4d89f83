#pragma once

#include <span>
#include <vector>

#include <meshpack/mesh/block_tree.hpp>

namespace meshpack::detail {

/// The splits and merges of one remesh, the tree that they leave, and how they renumber blocks.
class TreeChange {
 public:
  /// What a block after the change is made from.
  struct Origin {
    int id;            ///< the earlier one of itself, of its parent, or of its first child
    int level_change;  ///< 0, 1 or -1
  };
  /// What becomes of an earlier block: the id of itself, of its first child, or of its parent.
  using Fate = Origin;

  /// `nodes` are as for `BlockTree::toggled`. Throws if there would be too many blocks to index.
  TreeChange(const BlockTree& before, std::span<const BlockTree::Node> nodes);

  const BlockTree& tree() const { return tree_; }
  bool refines() const { return refines_; }
  /// In the earlier ids.
  std::span<const Splice> splices() const { return splices_; }

  /// These take one binary search, for a block or for a run of blocks.
  Origin origin(int id) const { return cross(id, inverse_, splices_); }
  Fate fate(int earlier_id) const { return cross(earlier_id, splices_, inverse_); }
  std::vector<Origin> origins(int first, int count) const;
  std::vector<Fate> fates(int first, int count) const;

 private:
  using Splices = std::span<const Splice>;

  /// Follows an id from one side of the change to the other, past so many splices.
  Origin cross(int id, Splices here, Splices there, std::size_t passed) const;
  Origin cross(int id, Splices here, Splices there) const;
  std::vector<Origin> cross_run(int first, int count, Splices here, Splices there) const;

  std::vector<Splice> splices_;
  std::vector<Splice> inverse_;  // which would undo them, in the new ids
  bool refines_ = false;
  BlockTree tree_;
};

}  // namespace meshpack::detail
