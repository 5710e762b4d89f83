#include <gmock/gmock.h>

#include <meshpack/mesh/mesh.hpp>

#include "support/meshes.hpp"

namespace meshpack::test {
namespace {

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

}  // namespace
}  // namespace meshpack::test
