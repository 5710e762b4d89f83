#include <set>

#include <gmock/gmock.h>

#include <meshpack/mesh/refinement.hpp>

#include "support/meshes.hpp"

namespace meshpack::test {
namespace {

using detail::BlockTree;
using detail::internal;

/// The blocks that overlap the thin layer beyond block `id` in a direction, by trying them all.
std::set<int> neighbors_by_search(const MeshSpec& spec, const BlockTree& tree, int id,
                                  const Index3& direction) {
  std::set<int> found;
  for (int other = 0; other < tree.size(); ++other) {
    bool overlaps = true;
    for (int axis = 0; axis < 3 && overlaps; ++axis) {
      if (!spec.active(axis)) continue;
      const std::int64_t width = std::int64_t{1} << (spec.max_level - tree.keys()[id].level);
      const std::int64_t other_width = std::int64_t{1}
                                       << (spec.max_level - tree.keys()[other].level);
      const std::int64_t period = std::int64_t{spec.root_blocks()[axis]} << spec.max_level;
      std::int64_t lower =
          tree.keys()[id].position[axis] * width + (direction[axis] > 0 ? width : direction[axis]);
      if (spec.periodic(axis)) lower = (lower + period) % period;
      const std::int64_t start = tree.keys()[other].position[axis] * other_width;
      overlaps = lower < start + other_width && lower + (direction[axis] == 0 ? width : 1) > start;
    }
    if (overlaps) found.insert(other);
  }
  return found;
}

/// Compares the tree, and what this rank knows of its blocks and its halo, with a search.
void check_neighbors(const Mesh& mesh) {
  const BlockTree& tree = mesh.tree(internal);
  const detail::Topology& topology = mesh.topology(internal);
  double volume = 0;
  std::set<int> halo;
  for (int id = 0; id < tree.size(); ++id) {
    const BlockKey key = tree.key(id);
    volume += std::pow(tree.siblings(), -key.level);
    ASSERT_TRUE(id == 0 || detail::precedes_on_curve(tree.key(id - 1), key));
    ASSERT_EQ(tree.find(key).id, id);
    const detail::Topology::Neighbors around = topology.around(id);
    ASSERT_EQ(around.key, key);
    for (const Index3& direction : detail::directions_within(Reach::all, mesh.block_shape())) {
      const std::set<int> expected = neighbors_by_search(mesh.spec(), tree, id, direction);
      bool regular = expected.size() == 1;
      for (const int other : expected) {
        ASSERT_LE(std::abs(tree.keys()[other].level - key.level), 1);
        regular = regular && tree.keys()[other].level == key.level && mesh.owns(other);
        if (mesh.owns(id) && !mesh.owns(other)) halo.insert(other);
      }
      std::set<int> found;
      around.for_each(direction, [&](int other, const BlockKey&) { found.insert(other); });
      ASSERT_EQ(found, expected);
      if (mesh.owns(id)) {
        ASSERT_EQ((around.irregular & detail::direction_bit(direction)) == 0, regular);
      }
    }
  }
  ASSERT_TRUE(std::ranges::equal(topology.halo(), halo));
  ASSERT_NEAR(volume, Box({{}, mesh.spec().root_blocks()}).size(), 1e-12);
}

/// The keys after a remesh without regions: all wishes are granted, and then overruled one at a
/// time until the balance holds.
std::vector<BlockKey> keys_by_relaxation(const Mesh& mesh, std::vector<Tag> tags) {
  const BlockTree& tree = mesh.tree(internal);
  const std::span<const BlockKey> keys = tree.keys();
  std::vector<std::set<int>> touching(keys.size());
  for (int id = 0; id < tree.size(); ++id) {
    for (const Index3& direction : detail::directions_within(Reach::all, mesh.block_shape()))
      touching[id].merge(neighbors_by_search(mesh.spec(), tree, id, direction));
    const int level = keys[id].level + static_cast<int>(tags[id]);
    if (level < 0 || level > mesh.spec().max_level) tags[id] = Tag::keep;
  }
  const auto level = [&](int id) { return keys[id].level + static_cast<int>(tags[id]); };
  const auto family_agrees = [&](int id) {
    int willing = 0;
    for (int other = 0; other < tree.size(); ++other)
      willing += tags[other] == Tag::coarsen && keys[other].parent() == keys[id].parent();
    return willing == tree.siblings();
  };
  for (bool changed = true; std::exchange(changed, false);) {
    for (int id = 0; id < tree.size(); ++id) {
      if (std::ranges::none_of(touching[id],
                               [&](int other) { return level(other) > level(id) + 1; }) &&
          (tags[id] != Tag::coarsen || family_agrees(id)))
        continue;
      tags[id] = tags[id] == Tag::coarsen ? Tag::keep : Tag::refine;
      changed = true;
    }
  }
  std::vector<BlockKey> after;
  for (int id = 0; id < tree.size(); ++id) {
    if (tags[id] == Tag::keep) after.push_back(keys[id]);
    if (tags[id] == Tag::coarsen && tree.sibling_number(keys[id]) == 0)
      after.push_back(keys[id].parent());
    for (int n = 0; tags[id] == Tag::refine && n < tree.siblings(); ++n)
      after.push_back(keys[id].child(tree.halves()[n]));
  }
  return after;
}

/// Each rank sees only its own of the wishes to refine.
detail::TreeChange settle(const Mesh& mesh, std::span<const Tag> wishes) {
  const std::span<const Tag> own = wishes.subspan(mesh.first_id(), mesh.blocks());
  detail::BitString willing(mesh.blocks());
  for (int block = 0; block < mesh.blocks(); ++block) {
    if (own[block] == Tag::coarsen) willing.set(block);
  }
  detail::Nodes nodes;
  detail::share_nodes(mesh.communicator(), detail::splits_for(mesh, own), nodes);
  detail::share_nodes(mesh.communicator(),
                      detail::merges_for(mesh, mesh.gather(internal, willing), nodes), nodes);
  return {mesh.tree(internal), nodes};
}

void check_ancestry(const BlockTree& before, const detail::TreeChange& change) {
  const BlockTree& after = change.tree();
  const auto origins = change.origins(0, after.size());
  for (int id = 0; id < after.size(); ++id) {
    const auto [earlier, level_change] = origins[id];
    const BlockKey key = after.key(id);
    ASSERT_EQ(before.key(earlier), level_change > 0   ? key.parent()
                                   : level_change < 0 ? key.child({})
                                                      : key);
    ASSERT_EQ(change.origin(id).id, earlier);
    ASSERT_EQ(change.fate(earlier).id, level_change > 0 ? id - after.sibling_number(key) : id);
  }
}

TEST(Refinement, GrantsWhatARelaxationDoesAndPatchesTheNeighborsThatASearchFinds) {
  std::mt19937 random(11);
  const Communicator ranks = Communicator::world();
  int shrunk = 0;
  for (int trial = 0; trial < 12; ++trial) {
    SCOPED_TRACE(trial);
    MeshSpec spec = random_spec(random, {"periodic", "outflow"}, 3);
    spec.regions.clear();
    if (trial == 0) spec = periodic_spec({40, 36, 1}, {4, 4, 1}, 3);  // most blocks are undisturbed
    Mesh mesh(ranks, spec);
    for (int round = 0; round < 7; ++round) {
      const int blocks = mesh.total_blocks();
      std::vector<Tag> wishes(blocks, round % 4 >= 2 ? Tag::coarsen : Tag::keep);
      wishes[pick(random, 0, blocks - 1)] = Tag::keep;
      if (blocks < 120) wishes[pick(random, 0, blocks - 1)] = Tag::refine;
      const detail::TreeChange change = settle(mesh, wishes);
      EXPECT_TRUE(std::ranges::equal(change.tree().keys(), keys_by_relaxation(mesh, wishes)));
      check_ancestry(mesh.tree(internal), change);
      shrunk += change.tree().size() < blocks;
      // Uneven costs move many blocks between ranks.
      std::vector<double> costs(change.tree().size());
      for (double& cost : costs) cost = std::pow(pick(random, 1, 9), 4);
      mesh = Mesh(mesh, change, {costs, ranks.size()});
      check_neighbors(mesh);
    }
  }
  EXPECT_GT(shrunk, 5);
}

TEST(Refinement, ReachesTwentyFiveLevelsAcrossAPeriodicCornerAndComesBack) {
  MeshSpec spec = periodic_spec({12, 8, 1}, {4, 4, 1}, 25);
  const Mesh roots(Communicator::world(), spec);
  spec.regions = {{{0, 0, 0}, {1e-9, 1e-9, 1}, 25}};
  const Mesh deep(Communicator::world(), spec);
  EXPECT_EQ(deep.finest_level(), 25);
  check_neighbors(deep);
  const auto coarsened = [](const Mesh& mesh) {
    const detail::TreeChange change = settle(mesh, std::vector(mesh.total_blocks(), Tag::coarsen));
    return Mesh(mesh, change, {change.tree().size(), mesh.communicator().size()});
  };
  EXPECT_EQ(coarsened(deep).total_blocks(), deep.total_blocks());
  Mesh mesh(roots, deep.tree(internal), deep.partition(internal));  // which has no region
  for (int round = 0; round < 25; ++round) mesh = coarsened(mesh);
  EXPECT_TRUE(mesh.has_blocks_of(internal, roots));
}

}  // namespace
}  // namespace meshpack::test
