#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <meshpack/mesh/block_tree.hpp>

namespace meshpack {

/// What a block asks of the next remesh.
enum class Tag : std::int8_t { coarsen = -1, keep = 0, refine = 1 };

namespace detail {

/// Turns every block's wish into what will happen to it. Blocks stay within `spec.max_level` and at
/// or above their regions' levels, refinement spreads to keep the 2:1 balance, and a block coarsens
/// only with all its siblings and where the balance allows. The outcome does not depend on the
/// order of the blocks, so a mirrored mesh stays mirrored.
std::vector<Tag> settle_tags(const MeshSpec& spec, const BlockTree& tree,
                             std::span<const Tag> wishes);

/// A tree after settled tags have been applied.
struct ChangedTree {
  BlockTree tree;
  /// For each new block, the earlier id of itself, its parent or its first child.
  std::vector<int> origins;
};

/// Throws an Error if there would be too many blocks to index.
ChangedTree apply_tags(const BlockTree& tree, std::span<const Tag> tags);

/// The root blocks, refined until every region has its level.
BlockTree initial_tree(const MeshSpec& spec);

}  // namespace detail
}  // namespace meshpack
