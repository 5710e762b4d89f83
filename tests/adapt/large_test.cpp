// It needs 12 GiB of memory, so it runs only with --gtest_also_run_disabled_tests; see .ci/full.
#include <gmock/gmock.h>

#include "adaptive.hpp"

namespace meshpack::test {

struct NumberTheCells {
  Pack pack;
  KOKKOS_FUNCTION Real operator()(const Cell& cell) const {
    return dot(pack.geometry(cell).center(cell.index), {1, 3, 7});
  }
};

struct SetNumbers : NumberTheCells {
  KOKKOS_FUNCTION void operator()(const Cell& cell) const {
    pack(cell) = NumberTheCells::operator()(cell);
  }
};

struct CountWrongNumbers : NumberTheCells {
  KOKKOS_FUNCTION Real operator()(const Cell& cell) const {
    return pack(cell) != NumberTheCells::operator()(cell);
  }
};

namespace {

TEST(Remesher, DISABLED_MovesMoreThanTwoGibibytesToOnePeer) {
  const Communicator ranks = Communicator::world();
  if (ranks.size() != 2) GTEST_SKIP() << "needs two ranks";
  constexpr int blocks = 264;  // of 16 MiB, and all but one of rank 0's go to rank 1
  Adaptive run(ranks,
               {.cells = {128 * blocks, 128, 128}, .block_cells = {128, 128, 128}, .ghosts = 1});
  const Field field = run.fields.add(run.stream, "field");
  Pack pack = run.fields.pack(run.stream, field);
  for_each_cell(run.stream, "set", pack, SetNumbers{{pack}});
  std::vector<double> costs(pack.blocks(), 1);
  if (ranks.rank() == 0) costs[0] = blocks;
  EXPECT_TRUE(run.remesher.remesh(run.stream, {.costs = costs}));
  pack = run.fields.pack(run.stream, field);
  EXPECT_EQ(pack.blocks(), ranks.rank() == 0 ? 1 : blocks - 1);
  EXPECT_EQ(sum_over_cells(run.stream, "check", pack, CountWrongNumbers{{pack}}), 0);
}

}  // namespace
}  // namespace meshpack::test
