// What files hold for other projects' readers takes nothing away from a program.
#include <meshpack/core/config.hpp>

#if MESHPACK_HAS_HDF5

#include <meshpack/file/checkpoint.hpp>
#include <meshpack/file/file_reader.hpp>

#include "support/meshes.hpp"
#include "support/messages.hpp"
#include "support/shared_folder.hpp"

namespace meshpack::test {
namespace {

class OtherReaders : public testing::Test {
 protected:
  CheckpointReader saved(Fields& fields, const Checkpoint& checkpoint = {}) const {
    write_checkpoint(stream, fields, checkpoint, folder / "a.rhdf");
    return {world, folder / "a.rhdf"};
  }
  bool suits_phdf_py() const {
    return detail::FileReader(world, folder / "a.rhdf")
        .has_dataset("Blocks/loc.level-gid-lid-cnghost-gflag");
  }

  const Stream stream{};
  const Communicator world = Communicator::world();
  const SharedFolder folder;
  const Mesh mesh{world, {.cells = {8, 1, 8}, .block_cells = {4, 1, 4}}};
};

TEST_F(OtherReaders, AFieldKeepsANameThatTheLayoutUses) {
  for (const char* const name : {"Blocks", "LogicalLocations"}) {
    Fields before(mesh), after(mesh);
    const Field field = before.add(stream, name);
    set_interior(before, field, linear);
    const Field copy = after.add(stream, name);
    saved(before).read_fields(stream, after);
    EXPECT_EQ(all_values(after, copy), all_values(before, field));
    EXPECT_FALSE(suits_phdf_py());
  }
}

TEST_F(OtherReaders, SoDoesABlockField) {
  for (const char* const name : {"Blocks", "LogicalLocations"}) {
    const BlockField field{name, BlockMerge::max, 3};
    const std::vector<Real> values(std::size_t{3} * mesh.blocks(), 2.5);
    Fields before(mesh), after(mesh);
    before.add(stream, field);
    after.add(stream, field);
    before.set_values(stream, field, values);
    const CheckpointReader reader = saved(before);
    EXPECT_THAT(reader.block_fields(), testing::ElementsAre(name));
    reader.read_fields(stream, after);
    EXPECT_EQ(after.values(stream, field), values);
    EXPECT_FALSE(suits_phdf_py());
  }
}

TEST_F(OtherReaders, TheLayoutIsNotTakenForAFieldOfItsName) {
  Fields none(mesh), with_block_field(mesh), with_field(mesh);
  const CheckpointReader reader = saved(none);
  EXPECT_TRUE(suits_phdf_py());
  EXPECT_THAT(reader.block_fields(), testing::IsEmpty());

  const BlockField field{"LogicalLocations", BlockMerge::max, 3};
  const std::vector<Real> values(std::size_t{3} * mesh.blocks(), 2.5);
  with_block_field.add(stream, field);
  with_block_field.set_values(stream, field, values);
  reader.read_fields(stream, with_block_field);
  EXPECT_EQ(with_block_field.values(stream, field), values);

  with_field.add(stream, "LogicalLocations", {.components = 3});
  EXPECT_THAT(input_error_of([&] { reader.read_fields(stream, with_field); }),
              mentions("no dense field 'LogicalLocations'"));
}

TEST_F(OtherReaders, ACheckpointGivesBackJustTheProgramsParameters) {
  Fields fields(mesh);
  for (const char* const name : {"mass", "periodicity"}) {
    const Checkpoint checkpoint{.parameters = {{name, 3}}};
    EXPECT_EQ(saved(fields, checkpoint).contents().parameters, checkpoint.parameters);
    EXPECT_THAT(detail::FileReader(world, folder / "a.rhdf").attributes_of("Params"),
                testing::Contains("periodicity"));
  }
}

}  // namespace
}  // namespace meshpack::test

#endif
