#include <set>

#include <gmock/gmock.h>

#include <meshpack/mesh/refinement.hpp>

#include "support/meshes.hpp"

namespace meshpack::test {
namespace {

using detail::BlockTree;

TEST(MeshSpec, RefusesWhatCannotBeBuilt) {
  const auto expect_refusal = [](const MeshSpec& spec, const char* cause) {
    EXPECT_THAT([&] { Mesh(Communicator(), spec); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(cause)));
  };
  expect_refusal({}, "more than one cell");
  expect_refusal({.cells = {8, 0, 1}}, "along x2");
  expect_refusal({.cells = {10, 1, 1}, .block_cells = {4, 1, 1}}, "do not divide");
  expect_refusal({.cells = {8, 1, 1}, .block_cells = {1, 1, 1}}, "thinner");
  expect_refusal({.cells = {8, 1, 1}, .upper = {0, 1, 1}}, "must be above");
  expect_refusal({.cells = {9, 1, 1}, .max_level = 1}, "even");
  expect_refusal({.cells = {2000, 2000, 2000}}, "too large");
  expect_refusal({.cells = {1 << 30, 1 << 30, 1}, .block_cells = {2, 2, 1}}, "too many");
  expect_refusal({.cells = {8, 1, 1}, .max_level = 1, .regions = {{{2, 0, 0}, {3, 1, 1}, 1}}},
                 "outside");
  MeshSpec half_periodic{.cells = {8, 1, 1}};
  half_periodic.boundaries[0][1] = "periodic";
  expect_refusal(half_periodic, "both ends");
}

TEST(Mesh, OrdersBlocksByInterleavedBits) {
  const Mesh mesh(Communicator(), {.cells = {10, 6, 14}, .block_cells = {2, 2, 2}});
  ASSERT_EQ(mesh.total_blocks(), 5 * 3 * 7);
  std::int64_t previous = -1;
  for (int id = 0; id < mesh.total_blocks(); ++id) {
    std::int64_t code = 0;
    for (int bit = 0; bit < 9; ++bit)
      code |= (mesh.key(id).position[bit % 3] >> (bit / 3) & 1) << bit;
    EXPECT_GT(code, std::exchange(previous, code));
  }
}

TEST(Mesh, DealsEveryBlockToOneRank) {
  const Communicator ranks = Communicator::world();
  for (const int blocks : {1, 2, 7}) {
    const Mesh mesh(ranks, {.cells = {4 * blocks, 1, 1}, .block_cells = {4, 1, 1}});
    EXPECT_EQ(ranks.all_reduce(std::int64_t{mesh.blocks()}, Reduction::sum), blocks);
    EXPECT_LE(mesh.blocks(), detail::divide_up(blocks, ranks.size()));
    for (int id = 0; id < blocks; ++id) EXPECT_EQ(mesh.owns(id), mesh.owner(id) == ranks.rank());
  }
}

TEST(Mesh, CellCentresMirrorExactly) {
  const Mesh mesh(
      Communicator(),
      {.cells = {21, 1, 1}, .block_cells = {7, 1, 1}, .lower = {-0.3, 0, 0}, .upper = {0.3, 1, 1}});
  EXPECT_DOUBLE_EQ(mesh.geometry(0).face(0, 2), -0.3);
  for (int i = 0; i < 11; ++i)
    EXPECT_EQ(mesh.geometry(0).center(0, i), -mesh.geometry(2).center(0, 10 - i));
}

TEST(Partition, NoRankCarriesMoreThanItsShareAndOneBlock) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<double> costs(pick(random, 1, 60));
    double total = 0;
    for (double& cost : costs) total += cost = pick(random, 1, 9);
    const int ranks = pick(random, 1, 12);
    const detail::Partition partition(costs, ranks);
    EXPECT_EQ(partition.first(ranks - 1) + partition.count(ranks - 1), std::ssize(costs));
    EXPECT_LE(partition.heaviest_load(costs), total / ranks + 9);
  }
}

/// The blocks that overlap the thin layer beyond block `id` in a direction, by trying them all.
std::set<int> neighbors_by_search(const MeshSpec& spec, const BlockTree& tree, int id,
                                  const Index3& direction) {
  std::set<int> found;
  for (int other = 0; other < tree.size(); ++other) {
    bool overlaps = true;
    for (int axis = 0; axis < 3 && overlaps; ++axis) {
      if (!spec.active(axis)) continue;
      const std::int64_t width = std::int64_t{1} << (spec.max_level - tree.key(id).level);
      const std::int64_t other_width = std::int64_t{1} << (spec.max_level - tree.key(other).level);
      const std::int64_t period = std::int64_t{spec.root_blocks()[axis]} << spec.max_level;
      std::int64_t lower =
          tree.key(id).position[axis] * width + (direction[axis] > 0 ? width : direction[axis]);
      if (spec.periodic(axis)) lower = (lower + period) % period;
      const std::int64_t start = tree.key(other).position[axis] * other_width;
      overlaps = lower < start + other_width && lower + (direction[axis] == 0 ? width : 1) > start;
    }
    if (overlaps) found.insert(other);
  }
  return found;
}

void check_tree(const MeshSpec& spec, const BlockTree& tree) {
  double volume = 0;
  for (int id = 0; id < tree.size(); ++id) {
    volume += std::pow(tree.halves().size(), -tree.key(id).level);
    ASSERT_TRUE(id == 0 || detail::precedes_on_curve(tree.key(id - 1), tree.key(id)));
    ASSERT_EQ(tree.find(tree.key(id)), id);
    for (const Index3& direction : detail::directions_within(Reach::all, spec.block_shape())) {
      const std::set<int> expected = neighbors_by_search(spec, tree, id, direction);
      for (const int other : expected)
        ASSERT_LE(std::abs(tree.key(other).level - tree.key(id).level), 1);
      std::set<int> found;
      tree.for_each_neighbor(id, direction,
                             [&](int other, const BlockKey&) { found.insert(other); });
      ASSERT_EQ(found, expected);
    }
  }
  ASSERT_NEAR(volume, Box({{}, spec.root_blocks()}).size(), 1e-12);
}

TEST(BlockTree, StaysBalancedAndFindsTheNeighborsThatASearchDoes) {
  std::mt19937 random(11);
  std::int64_t merges = 0;
  for (int trial = 0; trial < 12; ++trial) {
    MeshSpec spec = random_spec(random, {"periodic", "outflow"}, 3);
    spec.regions.clear();
    BlockTree tree(spec);
    for (int round = 0; round < 6; ++round) {
      std::vector<Tag> wishes(tree.size(), round % 3 == 2 ? Tag::coarsen : Tag::keep);
      if (tree.size() < 150) wishes[pick(random, 0, tree.size() - 1)] = Tag::refine;
      const std::vector<Tag> tags = detail::settle_tags(spec, tree, wishes);
      for (int id = 0; id < tree.size(); ++id) {
        if (wishes[id] == Tag::refine && tree.key(id).level < 3) {
          ASSERT_EQ(tags[id], Tag::refine);
        }
        ASSERT_TRUE(tags[id] != Tag::coarsen || wishes[id] == Tag::coarsen);
      }
      merges += std::ranges::count(tags, Tag::coarsen);
      tree = detail::apply_tags(tree, tags).tree;
      ASSERT_NO_FATAL_FAILURE(check_tree(spec, tree));
    }
  }
  EXPECT_GT(merges, 50);
}

TEST(BlockTree, RefinesToTwentyFiveLevelsAcrossAPeriodicCornerAndBack) {
  MeshSpec spec = periodic_spec({12, 8, 1}, {4, 4, 1}, 25);
  spec.regions = {{{0, 0, 0}, {1e-9, 1e-9, 1}, 25}};
  BlockTree tree = detail::initial_tree(spec);
  EXPECT_EQ(tree.finest_level(), 25);
  check_tree(spec, tree);
  const auto coarsened = [&] {
    return detail::apply_tags(
               tree, detail::settle_tags(spec, tree, std::vector(tree.size(), Tag::coarsen)))
        .tree;
  };
  EXPECT_EQ(coarsened().size(), tree.size());
  spec.regions.clear();
  for (int round = 0; round < 25; ++round) tree = coarsened();
  EXPECT_EQ(tree.size(), 6);
}

}  // namespace
}  // namespace meshpack::test
