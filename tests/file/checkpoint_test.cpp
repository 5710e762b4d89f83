#include <numbers>

#include <meshpack/field/field_store.hpp>
#include <meshpack/file/checkpoint.hpp>
#include <meshpack/file/snapshot.hpp>

#include "support/meshes.hpp"
#include "support/messages.hpp"
#include "support/shared_folder.hpp"

namespace meshpack::test {
namespace {

TEST(SavedState, KeepsValuesAndRefusesOtherSizes) {
  std::mt19937 random(7);
  SavedState state;
  state.set("generator", random);
  state.set("list", std::vector{1.5, -2.0, 4.0});
  state.set("text", std::string("a\0b", 3));
  state.set("nothing", std::vector<int>());
  EXPECT_EQ(state.get<std::mt19937>("generator")(), random());
  EXPECT_THAT(state.get<std::vector<double>>("list"), testing::ElementsAre(1.5, -2, 4));
  EXPECT_EQ(state.get<std::string>("text"), std::string("a\0b", 3));
  EXPECT_THAT(state.get<std::vector<int>>("nothing"), testing::IsEmpty());
  EXPECT_THAT(input_error_of([&] { state.get<double>("list"); }), mentions("'list'", "24 bytes"));
  EXPECT_THAT(input_error_of([&] { state.get<std::vector<int>>("text"); }), mentions("3 bytes"));
  EXPECT_THAT(input_error_of([&] { state.get<int>("other"); }), mentions("'other'"));
  EXPECT_THROW(state.set("a/b", 1), Error);
}

#if MESHPACK_HAS_HDF5

class Checkpoints : public testing::Test {
 protected:
  void add_all(Fields& fields) const {
    for (const Field& field : saved) fields.add(stream, field);
    fields.add(stream, derived);
    fields.add(stream, saved[0].scratch("stage"));
  }

  /// Calls `visit(value, expected)` for each element of the saved fields that has storage.
  template <class Visit>
  void for_each_value(Fields& fields, const Visit& visit) const {
    const Mesh& mesh = fields.mesh();
    for (const Field& field : saved) {
      HostField host(fields, field);
      for (int n = 0; n < field.components(); ++n) {
        host.for_each(field.elements(mesh.block_shape(), n), [&](int block, const Index3& index,
                                                                 const BlockGeometry& geometry) {
          if (!fields.allocated(field, block)) return;
          visit(host(block, index, n), rough(geometry.center(index), n) + geometry.id);
        });
      }
      host.upload();
    }
  }

  static bool has_storage(int id) { return id % 5 < 3; }

  void write(const Communicator& ranks, const MeshSpec& spec, const Checkpoint& checkpoint,
             const std::string& name) const {
    Fields fields(Mesh(ranks, spec));
    add_all(fields);
    const Mesh& mesh = fields.mesh();
    std::vector<bool> wanted;
    for (int id = mesh.first_id(); mesh.owns(id); ++id) wanted.push_back(has_storage(id));
    fields.set_allocation(stream, sparse, wanted);
    for (int block = 0; block < mesh.blocks(); ++block)
      fields.store(detail::internal)[sparse].idle[block] =
          wanted[block] * ((mesh.first_id() + block) % 4);
    for_each_value(fields, [](Real& value, Real expected) { value = expected; });
    write_checkpoint(stream, fields, checkpoint, folder / name);
  }

  void expect_restored(const CheckpointReader& reader, const Mesh& mesh) const {
    Fields fields(mesh);
    add_all(fields);
    reader.read_fields(stream, fields);
    for (int block = 0; block < mesh.blocks(); ++block) {
      const int id = mesh.first_id() + block;
      EXPECT_EQ(fields.allocated(sparse, block), has_storage(id));
      EXPECT_EQ(fields.store(detail::internal)[sparse].idle[block], has_storage(id) * (id % 4));
    }
    int wrong = 0;
    for_each_value(fields, [&](Real value, Real expected) { wrong += value != expected; });
    EXPECT_EQ(wrong, 0);
  }

  const Stream stream{};
  const Communicator world = Communicator::world();
  const SharedFolder folder;
  const Field sparse{"trace", {.components = 2, .sparse = Sparsity{}}};
  const Field derived{"pressure", {.derived = true}};
  const std::vector<Field> saved{
      Field("gas", {.components = 5}),
      Field("dye"),
      Field("flux", {.centering = Centering::face}),
      Field("potential", {.components = 2, .centering = Centering::edge}),
      Field("corner", {.centering = Centering::node}),
      sparse};
};

TEST_F(Checkpoints, AnyMeshAndFieldsComeBackOnAnyCountOfRanks) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 9; ++trial) {
    SCOPED_TRACE(trial);
    const MeshSpec spec = random_spec(random, {"periodic", "outflow", "my own"}, trial % 3);
    write(world, spec, {.compression_level = trial / 6, .collective = trial < 3}, "a.rhdf");
    for (const Communicator& ranks : {world, Communicator()}) {
      const CheckpointReader reader(ranks, folder / "a.rhdf");
      const Mesh mesh = reader.mesh();
      EXPECT_TRUE(std::ranges::equal(mesh.tree(detail::internal).keys(),
                                     Mesh(ranks, spec).tree(detail::internal).keys()));
      EXPECT_EQ(mesh.spec().boundaries, spec.boundaries);
      EXPECT_EQ(mesh.spec().regions.size(), spec.regions.size());
      EXPECT_EQ(std::pair(mesh.spec().ghosts, mesh.spec().max_level),
                std::pair(spec.ghosts, spec.max_level));
      expect_restored(reader, mesh);
    }
  }
}

TEST_F(Checkpoints, ACurvedMeshComesBackAndNoOtherIsTakenForIt) {
  const MeshSpec spec{.cells = {8, 8, 1},
                      .block_cells = {4, 4, 1},
                      .lower = {1, 0, 0},
                      .upper = {2, std::numbers::pi_v<Real>, 1},
                      .coordinates = Coordinates::spherical_polar,
                      .ratios = {Real(1.1), Real(0.9), 1}};
  write(world, spec, {}, "a.rhdf");
  const CheckpointReader reader(world, folder / "a.rhdf");
  EXPECT_EQ(reader.spec().coordinates, spec.coordinates);
  EXPECT_EQ(reader.spec().ratios, spec.ratios);
  expect_restored(reader, reader.mesh());

  MeshSpec other = spec;
  other.ratios[1] = 1;
  EXPECT_THAT(input_error_of([&] { reader.mesh(other); }), mentions("along x2 is 0.9, not 1"));
  other.coordinates = Coordinates::cylindrical;
  Fields fields(Mesh(world, other));
  EXPECT_THAT(input_error_of([&] { reader.read_fields(stream, fields); }),
              mentions("are spherical_polar, not cylindrical"));
}

TEST_F(Checkpoints, ASpacingFunctionMustBeGivenAgain) {
  const MeshSpec even = periodic_spec({8, 4, 1}, {4, 4, 1});
  const auto bent = [&](double amount) {
    MeshSpec spec = even;
    spec.spacings[0] = [amount](double share) { return share + amount * share * (1 - share); };
    return spec;
  };
  write(world, bent(0.5), {}, "bent.rhdf");
  const CheckpointReader reader(world, folder / "bent.rhdf");
  expect_restored(reader, reader.mesh(bent(0.5)));
  EXPECT_THAT(input_error_of([&] { reader.mesh(); }), mentions("x1", "MeshSpec::spacings"));
  EXPECT_THAT(input_error_of([&] { reader.mesh(bent(0.501)); }), mentions("another spacing"));
  EXPECT_THAT(input_error_of([&] { reader.mesh(even); }), mentions("now has none"));

  write(world, even, {}, "even.rhdf");
  const CheckpointReader plain(world, folder / "even.rhdf");
  EXPECT_THAT(input_error_of([&] { plain.mesh(bent(0.5)); }), mentions("now has one"));
}

TEST_F(Checkpoints, TheBytesDoNotDependOnWhoWritesEvenIfSomeRanksHaveNoBlock) {
  const MeshSpec spec = periodic_spec({8, 4, 1}, {4, 4, 1});
  write(world, spec, {}, "together.rhdf");
  write(world, spec, {.collective = false}, "through.rhdf");
  if (world.rank() == 0) write(Communicator(), spec, {}, "alone.rhdf");
  EXPECT_TRUE(folder.read("together.rhdf") == folder.read("alone.rhdf"));
  EXPECT_TRUE(folder.read("through.rhdf") == folder.read("alone.rhdf"));
  const CheckpointReader reader(world, folder / "alone.rhdf");
  expect_restored(reader, reader.mesh());
}

TEST_F(Checkpoints, KeepsItsContentsAndTheParametersOfAllRanks) {
  Checkpoint checkpoint{.time = 0.1, .dt = 1e-300, .cycle = 1LL << 40, .deck = "<a>\nb = c\n"};
  checkpoint.parameters = {{"rank/" + std::to_string(world.rank()), 1}, {"shared", world.rank()}};
  checkpoint.state.set("a list", std::vector{1, 2, 3});
  checkpoint.state.set("empty", std::string());
  write(world, periodic_spec({8, 1, 1}, {4, 1, 1}), checkpoint, "a.rhdf");
  const Checkpoint read = CheckpointReader(world, folder / "a.rhdf").contents();
  EXPECT_EQ(std::tie(read.time, read.dt, read.cycle, read.deck),
            std::tie(checkpoint.time, checkpoint.dt, checkpoint.cycle, checkpoint.deck));
  EXPECT_EQ(read.state.all(), checkpoint.state.all());
  EXPECT_EQ(std::ssize(read.parameters), world.size() + 1);
  EXPECT_EQ(read.parameters.at("shared"), 0);
}

TEST_F(Checkpoints, RefusesWhatDoesNotFitTheFile) {
  MeshSpec spec{.cells = {16, 1, 1}, .block_cells = {4, 1, 1}, .max_level = 2};
  spec.regions.push_back({{0, 0, 0}, {0.01, 1, 1}, 2});
  write(world, spec, {}, "a.rhdf");
  const CheckpointReader reader(world, folder / "a.rhdf");
  const auto refusal_of_mesh = [&](const auto& change) {
    MeshSpec other = spec;
    change(other);
    return input_error_of([&] { reader.mesh(other); });
  };
  EXPECT_EQ(refusal_of_mesh([](MeshSpec& other) { other.ghosts = 1; }), "no error");
  EXPECT_THAT(refusal_of_mesh([](MeshSpec& other) { other.upper[0] = 2; }), mentions("bounds"));
  EXPECT_THAT(refusal_of_mesh([](MeshSpec& other) { other.max_level = 1; }), mentions("level 2"));
  EXPECT_THAT(refusal_of_mesh([](MeshSpec& other) { other.boundaries[0].fill("periodic"); }),
              mentions("2:1 balance"));

  const auto refusal_of_field = [&](const Mesh& mesh, const Field& field) {
    Fields fields(mesh);
    fields.add(stream, field);
    return input_error_of([&] { reader.read_fields(stream, fields); });
  };
  EXPECT_THAT(refusal_of_field(reader.mesh(), Field("pressure")), mentions("a.rhdf", "'pressure'"));
  EXPECT_THAT(refusal_of_field(reader.mesh(), Field("stage")), mentions("'stage'"));
  EXPECT_THAT(refusal_of_field(reader.mesh(), Field("gas")), mentions("'gas'", "components"));
  spec.regions.clear();
  EXPECT_THAT(refusal_of_field(Mesh(world, spec), saved[1]), mentions("other blocks"));
}

TEST_F(Checkpoints, TwoVariablesCannotShareAName) {
  Fields fields(Mesh(world, periodic_spec({8, 1, 1}, {4, 1, 1})));
  const Snapshot snapshot{.variables = {fields.add(stream, "u"), Field("u")}};
  EXPECT_THAT([&] { write_snapshot(stream, fields, snapshot, folder / "a.phdf"); },
              testing::ThrowsMessage<Error>(mentions("two variables named 'u'")));
  EXPECT_THAT(folder.names(), testing::IsEmpty());
}

#endif

}  // namespace
}  // namespace meshpack::test
