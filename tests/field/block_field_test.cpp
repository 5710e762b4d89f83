#include "support/meshes.hpp"
#include "support/messages.hpp"

namespace meshpack::test {
namespace {

struct CountCellsOfBlock {
  BlockPack tally;
  KOKKOS_FUNCTION void operator()(const Cell& cell) const {
    Kokkos::atomic_add(&tally(cell, 1), tally(cell.block));  // of whole numbers, so in any order
  }
};

TEST(BlockField, IsSharedByKernelsAndTheHost) {
  const Stream stream = Stream::create();
  Fields fields(Mesh(Communicator::world(), periodic_spec({12, 4, 1}, {4, 4, 1})));
  const Mesh& mesh = fields.mesh();
  const Pack cells = fields.pack(stream, fields.add(stream, "u"));
  const BlockField tally = fields.add(stream, BlockField("tally", BlockMerge::sum, 2));
  const BlockPack pack = fields.pack(stream, tally);
  const BlockField flag = fields.add(stream, BlockField("flag"));
  EXPECT_TRUE(fields.block_fields() == (std::vector{tally, flag}));
  EXPECT_EQ(std::pair(pack.blocks(), pack.components()), std::pair(mesh.blocks(), 2));

  std::vector<Real> before, after;
  for (int id = mesh.first_id(); mesh.owns(id); ++id) {
    before.insert(before.end(), {id + 1.0, 5});
    after.insert(after.end(), {id + 1.0, 5 + 16 * (id + 1.0)});
  }
  fields.set_values(stream, tally, before);
  for_each_cell(stream, "count", cells, CountCellsOfBlock{pack});
  EXPECT_EQ(fields.values(stream, tally), after);
  EXPECT_EQ(fields.values(stream, flag), std::vector<Real>(mesh.blocks()));

  fields.remove(fields.find("u"));
  EXPECT_THAT([&] { return BlockPack(pack); },
              testing::ThrowsMessage<Error>(mentions("'tally'", "stale")));
}

TEST(BlockField, RefusesMisuseByName) {
  const auto refused = [](const char* cause) {
    return testing::ThrowsMessage<Error>(mentions("'timer'", cause));
  };
  const Stream stream;
  Fields fields(Mesh(Communicator::world(), periodic_spec({8, 1, 1}, {4, 1, 1})));
  const BlockField timer = fields.add(stream, BlockField("timer"));
  EXPECT_THAT([] { return BlockField("timer", BlockMerge::max, 0); }, refused("one component"));
  EXPECT_THAT([&] { fields.add(stream, timer); }, refused("already"));
  EXPECT_THAT([&] { fields.add(stream, "timer"); }, refused("already"));
  EXPECT_THAT([&] { fields.pack(stream, BlockField("timer")); }, refused("Fields::add"));
  EXPECT_THAT([&] { fields.set_values(stream, timer, std::vector<Real>(3)); }, refused("given 3"));
  fields.add(stream, "u");
  EXPECT_THROW(fields.add(stream, BlockField("u")), Error);
}

}  // namespace
}  // namespace meshpack::test
