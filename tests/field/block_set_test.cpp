#include <gmock/gmock.h>

#include "support/meshes.hpp"

namespace meshpack::test {
namespace {

std::vector<int> ids_on_all_ranks(const BlockSet& set) {
  std::vector<int> ids;
  for (const int block : set.blocks()) ids.push_back(set.mesh().first_id() + block);
  return set.mesh().communicator().all_gather<int>(ids);
}

/// Four blocks along x1, of which the second is split: the ids 1 and 2 are its halves.
Mesh five_blocks() {
  return {Communicator::world(),
          {.cells = {16, 1, 1},
           .block_cells = {4, 1, 1},
           .upper = {4, 1, 1},
           .max_level = 1,
           .regions = {{{1, 0, 0}, {2, 1, 1}, 1}}}};
}

void add_one_in_cells(const Stream& stream, const Pack& pack) {
  for_each_cell(stream, "add one", pack, KOKKOS_LAMBDA(Cell cell) { pack(cell) += 1; });
}

struct IdOfCell {
  Pack pack;
  KOKKOS_FUNCTION Real operator()(Cell cell) const { return pack.geometry(cell).id; }
};

TEST(BlockSet, ChoosesByLevelRegionAndStorageAndCombines) {
  using testing::ElementsAre;
  const Mesh mesh = five_blocks();
  const BlockSet fine = BlockSet::on_level(mesh, 1);
  const BlockSet region = BlockSet::in_region(mesh, {1.5, 0, 0}, {3, 0, 0});
  EXPECT_THAT(ids_on_all_ranks(fine), ElementsAre(1, 2));
  EXPECT_THAT(ids_on_all_ranks(region), ElementsAre(2, 3));
  EXPECT_THAT(ids_on_all_ranks(fine | region), ElementsAre(1, 2, 3));
  EXPECT_THAT(ids_on_all_ranks(fine & region), ElementsAre(2));
  EXPECT_THAT(ids_on_all_ranks(fine - region), ElementsAre(1));
  EXPECT_THAT(ids_on_all_ranks(BlockSet::on_level(mesh, 2)), ElementsAre());
  EXPECT_FALSE(fine.contains(-1) || fine.contains(mesh.blocks()));

  const Stream stream;
  Fields fields(mesh);
  const Field dust = fields.add(stream, "dust", {.sparse = Sparsity{}});
  std::vector<bool> wanted(mesh.blocks());
  for (const int block : region.blocks()) wanted[block] = true;
  fields.set_allocation(stream, dust, wanted);
  EXPECT_THAT(ids_on_all_ranks(fields.allocated(dust)), ElementsAre(2, 3));
  EXPECT_THAT(ids_on_all_ranks(fields.allocated(fields.add(stream, "dense"))),
              ElementsAre(0, 1, 2, 3, 4));
}

TEST(BlockSet, ConfinesLoopsAndReductions) {
  std::mt19937 random(17);
  const Stream stream = Stream::create();
  for (int trial = 0; trial < 10; ++trial) {
    SCOPED_TRACE(trial);
    const Mesh mesh(Communicator::world(), random_spec(random, {"outflow"}, trial % 3));
    Fields fields(mesh);
    const Field visits = fields.add(stream, "visits");
    const int step = pick(random, 2, 4);
    const auto chosen = [&](int id) { return trial > 0 && id % step == 0; };
    // The pack keeps its set alive.
    const Pack some =
        fields.pack(stream, visits).on(stream, {mesh, [&](int block) {
                                                  return chosen(mesh.first_id() + block);
                                                }});
    add_one_in_cells(stream, some);
    add_one_in_cells(stream, some.partition(0, mesh.blocks()));

    const std::vector<Real> values = all_values(fields, visits);
    const int cells = mesh.block_shape().interior().size();
    std::vector<Real> expected;
    Real sum_of_ids = 0;
    Real greatest_id = -INFINITY;
    for (int id = 0; id < mesh.total_blocks(); ++id) {
      expected.insert(expected.end(), cells, chosen(id) ? 2 : 1);
      sum_of_ids += static_cast<Real>(chosen(id) ? id * cells : 0);
      if (chosen(id)) greatest_id = id;
    }
    EXPECT_EQ(values, expected);
    EXPECT_EQ(sum_over_cells(stream, "ids", some, IdOfCell{some}), sum_of_ids);
    EXPECT_EQ(max_over_cells(stream, "ids", some, IdOfCell{some}), greatest_id);
  }
}

TEST(BlockSet, RefusesAnotherMeshAndAnEmptyRegion) {
  const Stream stream;
  Fields fields(five_blocks());
  const Pack pack = fields.pack(stream, fields.add(stream, "heat"));
  const BlockSet other = BlockSet::on_level(five_blocks(), 0);
  EXPECT_THAT([&] { pack.on(stream, other); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("another mesh")));
  EXPECT_THROW(other | BlockSet::on_level(fields.mesh(), 0), Error);
  EXPECT_THROW(BlockSet::in_region(fields.mesh(), {2, 0, 0}, {1, 1, 1}), Error);
}

}  // namespace
}  // namespace meshpack::test
