#include <gmock/gmock.h>

#include "support/meshes.hpp"
#include "support/tools_counter.hpp"

namespace meshpack::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Counts visits, by each of the ways to index a pack.
void count_visits(const Stream& stream, const Pack& pack, const Box& region) {
  for_each_cell(
      stream, "count", pack, region, KOKKOS_LAMBDA(Cell cell) {
        const Index3 at = cell.index;
        pack(cell) += 1;
        pack(cell.block, 1, at[2], at[1], at[0]) += 2;
        pack(cell.block, 2)(at[2], at[1], at[0]) += 3;
      });
}

void touch_with_plain_kokkos(const Pack& pack) {
  Kokkos::parallel_for(pack.blocks(), KOKKOS_LAMBDA(int block) { pack(block, 0, 0, 0, 0) = 1; });
}

struct ValueAndSquare {
  Pack pack;
  KOKKOS_FUNCTION Vec<2> operator()(const Cell& cell) const {
    return {pack(cell), pack(cell) * pack(cell)};
  }
};

struct Value {
  Pack pack;
  KOKKOS_FUNCTION Real operator()(const Cell& cell) const { return pack(cell); }
};

class FieldsTest : public testing::TestWithParam<PackPolicy> {
 protected:
  Stream stream;
  Fields fields{Mesh(Communicator::world(), {.cells = {12, 5, 1}, .block_cells = {4, 5, 1}}),
                GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Policies, FieldsTest,
                         testing::Values(PackPolicy::managed, PackPolicy::unmanaged));

TEST_P(FieldsTest, PacksChooseByHandleNameAndProperty) {
  const Field a = fields.add(stream, "a", {.components = 2, .conserved = true});
  const Field b = fields.add(stream, "b", {.derived = true});
  const Pack before = fields.pack(stream, Property::conserved);
  const Field c = fields.add(stream, "c", {.components = 3, .conserved = true});
  EXPECT_TRUE(before.current());
  EXPECT_THAT(fields.pack(stream, Property::conserved).fields(), testing::ElementsAre(a, c));
  EXPECT_EQ(fields.pack(stream, Property::sparse).variables(), 0);

  const Pack mixed = fields.pack(stream, {"c", Property::derived, a, c});
  EXPECT_EQ(mixed.variables(), 6);
  EXPECT_EQ(mixed.variable(b), 3);
  EXPECT_THROW(before.variable(b), Error);
  EXPECT_THAT([&] { fields.pack(stream, "d"); }, ThrowsMessage<Error>(HasSubstr("a, b, c")));
  EXPECT_THROW(fields.pack(stream, Field("a")), Error);
  EXPECT_THROW(fields.add(stream, "a"), Error);

  const ToolsCounter counter;
  fields.pack(stream, {c, b, a});
  EXPECT_EQ(counter.counts().allocations, 0);
}

TEST_P(FieldsTest, AStalePackThrowsWhereverItIsLaunched) {
  const Field kept = fields.add(stream, "kept", {.components = 3});
  const Field dropped = fields.add(stream, "dropped");
  const Pack stale = fields.pack(stream, kept);
  const std::size_t reserved = fields.bytes_reserved();
  fields.remove(dropped);
  EXPECT_FALSE(stale.current());
  EXPECT_THAT([&] { count_visits(stream, stale, {}); }, ThrowsMessage<Error>(HasSubstr("stale")));
  EXPECT_THROW(touch_with_plain_kokkos(stale), Error);
  EXPECT_THROW(count_visits(stream, Pack(), {}), Error);
  EXPECT_NO_THROW(touch_with_plain_kokkos(fields.pack(stream, kept)));

  fields.add(stream, "successor");
  EXPECT_EQ(fields.bytes_reserved(), reserved);

  Pack orphan;
  {
    Fields other(fields.mesh());
    orphan = other.pack(stream, other.add(stream, kept));
  }
  EXPECT_THROW(touch_with_plain_kokkos(orphan), Error);
}

TEST_P(FieldsTest, LoopsVisitEachCellOfARegionAndAPartitionOnce) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 12; ++trial) {
    const MeshSpec spec = trial == 0   ? MeshSpec{.cells = {40, 30, 20}}
                          : trial == 1 ? MeshSpec{.cells = {9001, 2, 1}}
                                       : random_spec(random, {"outflow"});
    Fields many(Mesh(Communicator::world(), spec), GetParam());
    const Field field = many.add(stream, "visits", {.components = 3});
    const int first = min(trial % 2, many.mesh().blocks());
    const Pack part = many.pack(stream, field).partition(first, many.mesh().blocks() - first);
    const Box region = trial % 3 == 0 ? part.shape().padded() : part.shape().interior();
    count_visits(stream, part, region);
    EXPECT_THROW(count_visits(stream, part, {{-1, 0, 0}, {1, 1, 1}}), Error);
    EXPECT_THROW(part.partition(1, many.mesh().blocks()), Error);

    HostField host(many, field);
    int wrong = 0;
    host.for_each(part.shape().padded(), [&](int block, const Index3& index, const BlockGeometry&) {
      for (int n = 0; n < 3; ++n) {
        const Real visits = host(block, index, n) + 1 - 1;  // without a checked build's ghost marks
        wrong += visits != (block >= first && region.contains(index) ? n + 1 : 0);
      }
    });
    EXPECT_EQ(wrong, 0) << "trial " << trial;
  }
}

TEST_P(FieldsTest, ReductionsAreRightAndHaveTheBitsOfOneRank) {
  const MeshSpec spec{.cells = {90, 24, 20}, .block_cells = {30, 24, 20}};
  std::vector<Vec<2>> sums;
  for (const Communicator& ranks : {Communicator::world(), Communicator()}) {
    Fields data(Mesh(ranks, spec), GetParam());
    const Field field = data.add(stream, "values");
    set_interior(data, field, rough);
    const Pack pack = data.pack(stream, field);
    const std::vector<Real> values = all_values(data, field);
    long double expected = 0;
    for (const Real value : values) expected += value * value;
    sums.push_back(sum_over_cells(stream, "sum", pack, ValueAndSquare{pack}));
    EXPECT_NEAR(sums.back()[1] / static_cast<Real>(expected), 1, 1e-14);
    EXPECT_EQ(min_over_cells(stream, "min", pack, Value{pack}), std::ranges::min(values));
    EXPECT_EQ(max_over_cells(stream, "max", pack, Value{pack}), std::ranges::max(values));

    set_interior(data, field,
                 [](const Vec<3>& x, int) { return dot(x, x) < 0.01 ? std::nan("") : 1; });
    EXPECT_TRUE(std::isnan(max_over_cells(stream, "max", pack, Value{pack})));
  }
  EXPECT_TRUE(sums[0] == sums[1]);
}

TEST_P(FieldsTest, ASparseFieldHasStorageOnlyWhereItIsAskedTo) {
  const Field field = fields.add(stream, "sparse", {.sparse = Sparsity{}});
  const std::size_t empty = fields.bytes_in_use();
  const Pack before = fields.pack(stream, field);
  std::vector<bool> wanted(fields.mesh().blocks());
  const bool mine = fields.mesh().owns(1);
  if (mine) wanted[1 - fields.mesh().first_id()] = true;
  fields.set_allocation(stream, field, wanted);
  EXPECT_FALSE(before.current());
  for (int block = 0; block < fields.mesh().blocks(); ++block)
    EXPECT_EQ(fields.allocated(field, block), wanted[block]);
  EXPECT_EQ(fields.bytes_in_use(), empty * (mine ? 2 : 1));

  const Pack after = fields.pack(stream, field);
  fields.set_allocation(stream, field, wanted);
  EXPECT_TRUE(after.current());
  EXPECT_THROW(fields.set_allocation(stream, fields.add(stream, "dense"), wanted), Error);
}

TEST_P(FieldsTest, RunningOutOfMemoryThrowsOnAllRanks) {
  Fields huge(Mesh(Communicator::world(), {.cells = {1000, 1000, 1000}}));
  EXPECT_THAT([&] { huge.add(stream, "huge", {.components = 100000}); },
              ThrowsMessage<Error>(HasSubstr("out of memory")));
  EXPECT_TRUE(huge.all().empty());
}

TEST(Field, ChecksItsDeclarationAndNamesItsComponents) {
  EXPECT_THROW(Field(""), Error);
  EXPECT_THROW(Field("a/b"), Error);
  EXPECT_THROW(Field("Restart"), Error);
  EXPECT_THROW(Field("a", {.components = 0}), Error);
  EXPECT_THROW(Field("a", {.components = 2, .component_names = {"x"}}), Error);
  EXPECT_THROW(Field("a", {.vectors = {1}}), Error);
  EXPECT_EQ(Field("a").component_name(0), "a");
  EXPECT_EQ(Field("a", {.components = 2}).component_name(1), "a_1");
  EXPECT_EQ(Field("a", {.component_names = {"x"}}).component_name(0), "a_x");
}

TEST(IntegerField, RefusesPropertiesThatNeedFractions) {
  EXPECT_THAT([] { return Field("mask", {.conserved = true, .integer = true}); },
              ThrowsMessage<Error>(HasSubstr("'mask' cannot be both integer and conserved")));
  EXPECT_THAT([] { return Field("mask", {.scalars = 1, .integer = true}); },
              ThrowsMessage<Error>(HasSubstr("'mask' cannot be integer and have scalars")));
  EXPECT_TRUE(
      Field("mask", {.sparse = Sparsity{}, .integer = true}).scratch("old").properties().integer);
}

}  // namespace
}  // namespace meshpack::test
