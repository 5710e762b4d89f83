// Integer fields and block fields in snapshots and checkpoints.
#include <meshpack/core/config.hpp>

#if MESHPACK_HAS_HDF5

#include <meshpack/file/file_reader.hpp>
#include <meshpack/file/logged_writers.hpp>

#include "support/meshes.hpp"
#include "support/messages.hpp"
#include "support/shared_folder.hpp"

namespace meshpack::test {
namespace {

class KeptData : public testing::Test {
 protected:
  /// Of the eight cells. Float32 cannot hold the first two.
  static std::vector<std::int64_t> labels() { return {1LL << 53, -16'777'217, 0, 1, 2, 3, -4, 5}; }

  void set_mask(const std::vector<Real>& values) {
    set_interior(fields, mask,
                 [&](const Vec<3>& x, int) { return values[std::lround(x[0] - 0.5)]; });
  }
  std::vector<std::int64_t> mask_in(const std::string& name) const {
    return detail::FileReader(world, folder / name)
        .read_list<std::vector<std::int64_t>>("mask", {1, 1, 1, 4});
  }
  /// What rank 0 prints while it writes a file.
  template <class Contents>
  std::string warnings_of(const Contents& contents, const std::string& name) {
    detail::WarningLog log(world);
    testing::internal::CaptureStderr();
    detail::write_logged(stream, fields, contents, folder / name, log);
    const std::string printed = world.broadcast(testing::internal::GetCapturedStderr());
    return log.count() > 0 ? printed : "";
  }

  static std::vector<Real> timers_on(const Mesh& mesh) {
    std::vector<Real> values;
    for (int id = mesh.first_id(); mesh.owns(id); ++id)
      values.insert(values.end(), {id + 0.1, -1e300});
    return values;
  }

  const Stream stream{};
  const Communicator world = Communicator::world();
  const SharedFolder folder;
  Fields fields{Mesh(world, {.cells = {8, 1, 1}, .block_cells = {4, 1, 1}, .upper = {8, 1, 1}})};
  const Field mask = fields.add(stream, "mask", {.integer = true});
  const BlockField timer{"timer", BlockMerge::max, 2};
};

TEST_F(KeptData, ASnapshotHasIntegersInEitherPrecision) {
  const std::vector<std::int64_t> whole = labels();
  set_mask({whole.begin(), whole.end()});
  const Field other = fields.add(stream, "other");
  for (const bool single : {false, true}) {
    const Snapshot snapshot{
        .variables = {mask, other}, .single_precision = single, .compression_level = single};
    EXPECT_EQ(warnings_of(snapshot, "a.phdf"), "");
    EXPECT_EQ(mask_in("a.phdf"), whole);
    EXPECT_THAT(folder.read("a.phdf.xdmf"),
                mentions(R"("Int" Precision="8" Dimensions="2 1 1 1 4">a.phdf:/mask<)",
                         std::string(R"("Float" Precision=")") + (single ? "4" : "8") +
                             R"(" Dimensions="2 1 1 1 4">a.phdf:/other<)"));
  }
}

TEST_F(KeptData, AValueThatIsNotWholeIsReportedAndOnlyASnapshotRoundsIt) {
  const std::vector<Real> values{0, 0x1p53, 0, 0, 0, 2.999999, -0.75, 7};
  set_mask(values);
  const auto warning = mentions("'mask' is 2.999999 at position (5.5, ", "whole numbers");
  EXPECT_THAT(warnings_of(Snapshot{.variables = {mask}}, "a.phdf"), warning);
  EXPECT_THAT(mask_in("a.phdf"), testing::ElementsAre(0, 1LL << 53, 0, 0, 0, 3, -1, 7));
  EXPECT_THAT(warnings_of(Checkpoint{}, "a.rhdf"), warning);

  set_mask({std::nan(""), 1e300, 0, 0, 0, 0, 0, 0});
  EXPECT_THAT(warnings_of(Snapshot{.variables = {mask}}, "a.phdf"),
              mentions("'mask' is NaN", "'mask' is 1e+300"));
  EXPECT_THAT(mask_in("a.phdf"), testing::ElementsAre(INT64_MIN, INT64_MIN, 0, 0, 0, 0, 0, 0));
  CheckpointReader(world, folder / "a.rhdf").read_fields(stream, fields);
  EXPECT_EQ(all_values(fields, mask), values);
}

TEST_F(KeptData, BlockFieldsComeBackOnAnyCountOfRanks) {
  fields.add(stream, timer);
  fields.set_values(stream, timer, timers_on(fields.mesh()));
  write_checkpoint(stream, fields, {}, folder / "a.rhdf");
  for (const Communicator& ranks : {world, Communicator()}) {
    const CheckpointReader reader(ranks, folder / "a.rhdf");
    EXPECT_THAT(reader.block_fields(), testing::ElementsAre("timer"));
    Fields restored(reader.mesh());
    restored.add(stream, timer);
    const BlockField unsaved = restored.add(stream, BlockField("unsaved"));
    const std::vector<Real> ones(restored.mesh().blocks(), 1);
    restored.set_values(stream, unsaved, ones);
    reader.read_fields(stream, restored);
    EXPECT_EQ(restored.values(stream, timer), timers_on(restored.mesh()));
    EXPECT_EQ(restored.values(stream, unsaved), ones);
  }

  const CheckpointReader reader(world, folder / "a.rhdf");
  Fields other(reader.mesh());
  other.add(stream, BlockField("timer"));
  const auto refusal = mentions("a.rhdf", "block field 'timer' has 2 components");
  EXPECT_THAT(input_error_of([&] { reader.read_fields(stream, other); }), refusal);
  EXPECT_THAT(input_error_of([&] { reader.verify({}, other.block_fields()); }), refusal);
  EXPECT_THAT(input_error_of([&] { reader.verify(std::vector{Field("timer")}); }),
              mentions("no dense field 'timer'"));
}

TEST_F(KeptData, ASnapshotHasTheBlockFieldsThatItLists) {
  fields.add(stream, timer);
  fields.add(stream, BlockField("unlisted"));
  fields.set_values(stream, timer, timers_on(fields.mesh()));
  write_snapshot(stream, fields, {.single_precision = true, .block_fields = {timer}},
                 folder / "a.phdf");
  const detail::FileReader file(world, folder / "a.phdf");
  EXPECT_THAT(file.read_list<std::vector<double>>("timer", {2}),
              testing::ElementsAre(0.1, -1e300, 1.1, -1e300));
  EXPECT_FALSE(file.has_dataset("unlisted"));
  EXPECT_THAT(
      [&] { write_snapshot(stream, fields, {.block_fields = {timer, timer}}, folder / "b.phdf"); },
      testing::ThrowsMessage<Error>(mentions("two variables named 'timer'")));
}

}  // namespace
}  // namespace meshpack::test

#endif
