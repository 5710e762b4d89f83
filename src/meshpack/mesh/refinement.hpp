#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <meshpack/mesh/mesh.hpp>

namespace meshpack {

/// What a block asks of the next remesh.
enum class Tag : std::int8_t { coarsen = -1, keep = 0, refine = 1 };

// Turns wishes into splits and merges. Each rank settles those of its own blocks, and the ranks
// then share the outcome, so the work is in proportion to a rank's blocks and to the changes. The
// outcome does not depend on the order of the blocks, so a mirrored mesh stays mirrored.
namespace detail {

using Nodes = std::vector<BlockTree::Node>;

/// Whether a box overlaps a place. A bound within rounding of its side does not reach across.
bool overlaps(const MeshSpec& spec, const BlockKey& key, const Vec<3>& lower, const Vec<3>& upper);

/// The blocks that must split for this rank's: those that wish to and are below `max_level`, those
/// that a region wants finer, and any that the 2:1 balance and the rings at poles then need. There
/// may be no `wishes`.
Nodes splits_for(const Mesh& mesh, std::span<const Tag> wishes);

/// The parents of the families that merge, of those whose first block is this rank's. All siblings
/// must be `willing`, which has a bit for each id, and the regions, the balance and the rings must
/// allow it, given all ranks' `splits`.
Nodes merges_for(const Mesh& mesh, const BitString& willing, const Nodes& splits);

/// Adds every rank's `own` to `nodes`, which are each there once, in order. Collective.
void share_nodes(const Communicator& ranks, const Nodes& own, Nodes& nodes);

/// The root blocks, split in balance until none below `max_level` is wanted finer.
BlockTree refined_tree(const MeshSpec& spec,
                       const std::function<bool(const BlockKey&)>& wants_finer);
/// The same until every region has its level.
BlockTree initial_tree(const MeshSpec& spec);

}  // namespace detail
}  // namespace meshpack
