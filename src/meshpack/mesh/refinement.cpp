#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <meshpack/mesh/refinement.hpp>

namespace meshpack::detail {
namespace {

/// Whether a region overlaps this place and wants it finer.
bool region_wants_finer(const MeshSpec& spec, const BlockKey& key) {
  return std::ranges::any_of(spec.regions, [&](const RefinedRegion& region) {
    bool overlaps = region.level > key.level;
    for (int axis = 0; axis < 3 && overlaps; ++axis) {
      if (!spec.active(axis)) continue;
      // In block widths. A bound within rounding of a block's edge does not reach across it.
      const double blocks = std::ldexp(spec.root_blocks()[axis], key.level);
      const double scale = blocks / (spec.upper[axis] - spec.lower[axis]);
      const double lower = (region.lower[axis] - spec.lower[axis]) * scale;
      const double upper = (region.upper[axis] - spec.lower[axis]) * scale;
      const double slack =
          std::min(45 * double{std::numeric_limits<Real>::epsilon()} * blocks, (upper - lower) / 4);
      const auto position = static_cast<double>(key.position[axis]);
      overlaps = lower + slack < position + 1 && upper - slack > position;
    }
    return overlaps;
  });
}

void spread_refinement(const BlockTree& tree, const std::vector<Index3>& directions,
                       std::vector<Tag>& tags) {
  std::vector<int> pending;
  for (int id = 0; id < tree.size(); ++id) {
    if (tags[id] == Tag::refine) pending.push_back(id);
  }
  while (!pending.empty() && tree.has_interfaces()) {
    const int id = pending.back();
    pending.pop_back();
    for (const Index3& direction : directions) {
      tree.for_each_neighbor(id, direction, [&](int other, const BlockKey& key) {
        if (key.level >= tree.key(id).level || tags[other] == Tag::refine) return;
        tags[other] = Tag::refine;
        pending.push_back(other);
      });
    }
  }
}

/// The first ids of the sets of siblings that all wish to coarsen and may, finest first.
std::vector<int> willing_families(const MeshSpec& spec, const BlockTree& tree,
                                  const std::vector<Tag>& tags) {
  const int siblings = tree.halves().size();
  std::vector<int> families;
  for (int id = 0; id + siblings <= tree.size(); ++id) {
    const BlockKey& key = tree.key(id);
    if (tags[id] != Tag::coarsen || key.level == 0) continue;
    bool willing = true;
    for (int n = 0; n < siblings && willing; ++n) {
      willing =
          tags[id + n] == Tag::coarsen && tree.key(id + n) == key.parent().child(tree.halves()[n]);
    }
    if (willing && !region_wants_finer(spec, key.parent())) families.push_back(id);
  }
  std::ranges::sort(families, std::greater{}, [&](int id) { return tree.key(id).level; });
  return families;
}

/// Whether no neighbour of a set of siblings will be finer than they are now.
bool may_merge(const BlockTree& tree, int first, const std::vector<Index3>& directions,
               const std::vector<Tag>& tags) {
  const int level = tree.key(first).level;
  bool allowed = true;
  for (int n = 0; n < tree.halves().size(); ++n) {
    const Index3 outward = 2 * tree.halves()[n] - Index3{1, 1, 1};
    for (const Index3& direction : directions) {
      // The other directions lead to siblings, or to places that a sibling touches too.
      if (dot(direction, outward) != dot(direction, direction)) continue;
      tree.for_each_neighbor(first + n, direction, [&](int other, const BlockKey& key) {
        allowed = allowed && key.level + static_cast<int>(tags[other]) <= level;
      });
      if (!allowed) return false;
    }
  }
  return true;
}

}  // namespace

std::vector<Tag> settle_tags(const MeshSpec& spec, const BlockTree& tree,
                             std::span<const Tag> wishes) {
  const std::vector<Index3> directions = directions_within(Reach::all, spec.block_shape());
  std::vector<Tag> tags(wishes.begin(), wishes.end());
  for (int id = 0; id < tree.size(); ++id) {
    if (tags[id] == Tag::refine && tree.key(id).level >= spec.max_level) tags[id] = Tag::keep;
    if (region_wants_finer(spec, tree.key(id))) tags[id] = Tag::refine;
  }
  spread_refinement(tree, directions, tags);

  const std::vector<int> families = willing_families(spec, tree, tags);
  std::ranges::replace(tags, Tag::coarsen, Tag::keep);
  for (const int first : families) {
    if (may_merge(tree, first, directions, tags))
      std::fill_n(&tags[first], tree.halves().size(), Tag::coarsen);
  }
  return tags;
}

ChangedTree apply_tags(const BlockTree& tree, std::span<const Tag> tags) {
  const int siblings = tree.halves().size();
  const std::int64_t most = tree.size() + (siblings - 1) * std::ranges::count(tags, Tag::refine);
  if (most > most_blocks) {
    throw InputError(
        fmt::format("refinement asks for {} blocks; the limit is {}", most, most_blocks));
  }
  std::vector<BlockKey> keys;
  std::vector<int> origins;
  keys.reserve(most);
  origins.reserve(most);
  for (int id = 0; id < tree.size(); id += tags[id] == Tag::coarsen ? siblings : 1) {
    const BlockKey& key = tree.key(id);
    if (tags[id] == Tag::refine) {
      for (int n = 0; n < siblings; ++n) keys.push_back(key.child(tree.halves()[n]));
    } else {
      keys.push_back(tags[id] == Tag::coarsen ? key.parent() : key);
    }
    origins.resize(keys.size(), id);
  }
  return {BlockTree(tree, std::move(keys)), std::move(origins)};
}

BlockTree initial_tree(const MeshSpec& spec) {
  BlockTree tree(spec);
  while (!spec.regions.empty()) {
    const std::vector<Tag> tags = settle_tags(spec, tree, std::vector(tree.size(), Tag::keep));
    if (std::ranges::count(tags, Tag::refine) == 0) break;
    tree = apply_tags(tree, tags).tree;
  }
  return tree;
}

}  // namespace meshpack::detail
