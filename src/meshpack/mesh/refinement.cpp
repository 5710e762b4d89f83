#include <algorithm>
#include <cmath>

#include <meshpack/mesh/poles.hpp>
#include <meshpack/mesh/refinement.hpp>

namespace meshpack::detail {
namespace {

bool region_wants_finer(const MeshSpec& spec, const BlockKey& key) {
  return std::ranges::any_of(spec.regions, [&](const RefinedRegion& region) {
    return region.level > key.level && overlaps(spec, key, region.lower, region.upper);
  });
}

/// The directions in which a block touches blocks outside its family. Any other leads to a sibling,
/// or to a place in the same parent as one of these.
template <class Visit>
void for_each_outward(const BlockTree& tree, const BlockKey& key, const Visit& visit) {
  Index3 outward;
  for (int axis = 0; axis < 3; ++axis) outward[axis] = key.position[axis] % 2 == 0 ? -1 : 1;
  for_each_in(tree.halves(), [&](const Index3& crossed) {
    if (crossed != Index3{}) visit(times(crossed, outward));
  });
}

/// These blocks, and all that must split with them.
Nodes with_balance(const MeshSpec& spec, const Topology& topology, std::vector<int> pending) {
  const BlockTree& tree = topology.tree();
  Nodes splits;
  BitString found(pending.empty() ? 0 : tree.size());
  for (const int id : pending) found.set(id);
  const auto add = [&](int id, const BlockKey&) {
    if (!found[id]) pending.push_back(id);
    found.set(id);
  };
  while (!pending.empty()) {
    const Topology::Neighbors block = topology.around(pending.back());
    pending.pop_back();
    splits.push_back(tree.find(block.key));
    if (touches_pole(spec, block.key))  // the next of its ring, which passes it on
      block.for_each(1 * static_cast<Axis>(azimuth_of(spec.coordinates)), add);
    if (block.key.level == 0) continue;
    for_each_outward(tree, block.key, [&](const Index3& direction) {
      block.for_each(direction, [&](int other, const BlockKey& key) {
        if (key.level < block.key.level) add(other, key);
      });
    });
  }
  std::ranges::sort(splits);
  return splits;
}

/// Decides which families merge. That depends only on the finer families that touch one, and at a
/// pole on the others of its ring.
class MergeJudge {
 public:
  MergeJudge(const Mesh& mesh, const BitString& willing, const Nodes& splits)
      : spec_(mesh.spec()),
        topology_(mesh.topology(internal)),
        tree_(topology_.tree()),
        willing_(willing),
        splitting_(tree_.size()),
        judged_(tree_.size()),
        merging_(tree_.size()) {
    for (const BlockTree::Node& node : splits) splitting_.set(node.id);
  }

  /// Of the family of a block, whose key may be that of a periodic image.
  bool merges(int id, const BlockKey& key) {
    const int first = id - tree_.sibling_number(key);
    if (!willing_[id] || first < 0 || first + tree_.siblings() > tree_.size()) return false;
    if (!is_family(first, key.level)) return false;
    if (!judged_[first]) judge(first);
    return merging_[first];
  }

 private:
  void judge(int first) {
    const BlockKey parent = topology_.key(first).parent();
    if (!touches_pole(spec_, parent)) return note(first, may_merge(first));
    const std::vector<int> ring = ids_round_axis(spec_, tree_, parent);
    const bool allowed = std::ranges::all_of(
        ring, [&](int one) { return is_family(one, parent.level + 1) && may_merge(one); });
    for (const int one : ring) note(one, allowed);
  }

  void note(int first, bool allowed) {
    judged_.set(first);
    if (allowed) merging_.set(first);
  }

  /// Whether the run from `first` on is of willing siblings on that level.
  bool is_family(int first, int level) const {
    const int last = first + tree_.siblings() - 1;
    for (int id = first; id <= last; ++id) {
      if (!willing_[id] || splitting_[id]) return false;
    }
    const BlockKey eldest = topology_.key(first);
    return eldest.level == level && tree_.sibling_number(eldest) == 0 &&
           topology_.key(last) == eldest.parent().child(tree_.halves().upper - Index3{1, 1, 1});
  }

  /// Whether no neighbour will be finer than the siblings are now.
  bool may_merge(int first) {
    bool allowed = !region_wants_finer(spec_, topology_.key(first).parent());
    for (int n = 0; n < tree_.siblings() && allowed; ++n) {
      const Topology::Neighbors block = topology_.around(first + n);
      for_each_outward(tree_, block.key, [&](const Index3& direction) {
        if (!allowed) return;
        block.for_each(direction, [&](int other, const BlockKey& key) {
          allowed = allowed && (key.level > block.key.level
                                    ? merges(other, key)
                                    : key.level < block.key.level || !splitting_[other]);
        });
      });
    }
    return allowed;
  }

  const MeshSpec& spec_;
  const Topology& topology_;
  const BlockTree& tree_;
  const BitString& willing_;
  BitString splitting_;
  BitString judged_;  // these two are by a family's first id
  BitString merging_;
};

}  // namespace

bool overlaps(const MeshSpec& spec, const BlockKey& key, const Vec<3>& lower, const Vec<3>& upper) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!spec.active(axis)) continue;
    // In block widths.
    const double blocks = std::ldexp(spec.root_blocks()[axis], key.level);
    const auto position = static_cast<double>(key.position[axis]);
    double origin = spec.lower[axis];
    double scale = blocks / (spec.upper[axis] - spec.lower[axis]);
    if (spec.stretched(axis)) {  // as if all blocks were as wide as this one
      const double first = spec.position(axis, position / blocks);
      scale = 1 / (spec.position(axis, (position + 1) / blocks) - first);
      origin = first - position / scale;
    }
    const double from = (lower[axis] - origin) * scale;
    const double to = (upper[axis] - origin) * scale;
    const double slack =
        std::min(45 * double{std::numeric_limits<Real>::epsilon()} * blocks, (to - from) / 4);
    if (!(from + slack < position + 1 && to - slack > position)) return false;
  }
  return true;
}

Nodes splits_for(const Mesh& mesh, std::span<const Tag> wishes) {
  const MeshSpec& spec = mesh.spec();
  const std::span<const BlockKey> keys = mesh.topology(internal).own_keys();
  std::vector<int> ids;
  for (int block = 0; block < mesh.blocks(); ++block) {
    if ((!wishes.empty() && wishes[block] == Tag::refine && keys[block].level < spec.max_level) ||
        (!spec.regions.empty() && region_wants_finer(spec, keys[block])))
      ids.push_back(mesh.first_id() + block);
  }
  return with_balance(spec, mesh.topology(internal), std::move(ids));
}

Nodes merges_for(const Mesh& mesh, const BitString& willing, const Nodes& splits) {
  const BlockTree& tree = mesh.tree(internal);
  MergeJudge judge(mesh, willing, splits);
  Nodes merges;
  for (int id = mesh.first_id(); mesh.owns(id); ++id) {
    if (!willing[id]) continue;
    const BlockKey& key = mesh.key(id);
    if (key.level > 0 && tree.sibling_number(key) == 0 && judge.merges(id, key))
      merges.push_back(tree.find(key.parent()));
  }
  return merges;
}

void share_nodes(const Communicator& ranks, const Nodes& own, Nodes& nodes) {
  Nodes all = ranks.all_gather<BlockTree::Node>(own);
  if (!std::ranges::is_sorted(all, {}, &BlockTree::Node::id))
    std::ranges::sort(all, {}, &BlockTree::Node::id);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  Nodes merged(nodes.size() + all.size());
  std::ranges::merge(nodes, all, merged.begin(), {}, &BlockTree::Node::id, &BlockTree::Node::id);
  nodes = std::move(merged);
}

BlockTree refined_tree(const MeshSpec& spec,
                       const std::function<bool(const BlockKey&)>& wants_finer) {
  BlockTree tree(spec);
  for (;;) {
    std::vector<int> ids;
    int id = 0;
    tree.walk(0, tree.size(), [&](const BlockKey& key) {
      if (key.level < spec.max_level && wants_finer(key)) ids.push_back(id);
      ++id;
    });
    if (ids.empty()) return tree;
    tree = TreeChange(tree, with_balance(spec, Topology(tree, 0, 0), std::move(ids))).tree();
  }
}

BlockTree initial_tree(const MeshSpec& spec) {
  if (spec.regions.empty()) return BlockTree(spec);
  return refined_tree(spec, [&](const BlockKey& key) { return region_wants_finer(spec, key); });
}

}  // namespace meshpack::detail
