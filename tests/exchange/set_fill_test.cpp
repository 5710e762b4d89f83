#include <gmock/gmock.h>

#include "support/staggered.hpp"

namespace meshpack::test {
namespace {

BlockSet random_set(std::mt19937& random, const Mesh& mesh) {
  std::vector<int> chosen(mesh.total_blocks());
  for (int& choice : chosen) choice = pick(random, 0, 3);
  return {mesh, [&](int block) { return chosen[mesh.first_id() + block] == 0; }};
}

/// Every element of this rank's blocks, ghost or not, in the order of `visit_elements`.
std::vector<Real> with_ghosts(Fields& fields, const Field& field) {
  std::vector<Real> values;
  visit_elements(fields, field, [&](const Element&, Real value) { values.push_back(value); });
  return values;
}

/// Sets own elements on which blocks agree, and leaves NaN in the ghosts.
void set_rough_elements(const Stream& stream, GhostExchange& ghosts, const Field& field) {
  set_elements(ghosts.fields(), field, rough);
  ghosts.synchronize(stream, ghosts.fields().pack(stream, field));
}

/// A mirror that leaves -1 where it has read a ghost that was never filled.
struct WaryMirror {
  KOKKOS_FUNCTION void operator()(const Pack& u, const GhostCell& ghost) const {
    const Real value = u(ghost.mirror, ghost.component);
    u(ghost.cell, ghost.component) = value == value ? value : -1;
  }
};

TEST(SetFill, GivesItsBlocksTheBitsOfAWholeFillAndLeavesTheFinestOfTheOthers) {
  std::mt19937 random(23);
  const Stream stream = Stream::create();
  for (int trial = 0; trial < 20; ++trial) {
    SCOPED_TRACE(trial);
    const Mesh mesh(Communicator::world(),
                    random_spec(random, {"periodic", "wary", "reflecting", "wary"}, trial % 4));
    Fields fields(mesh);
    GhostExchange ghosts(fields);
    const Field field = fields.add(
        stream, "field",
        {.centering = trial % 5 < 3 ? staggered_centerings[trial % 5] : Centering::cell});
    ghosts.add_boundary("wary", field, WaryMirror{});
    set_rough_elements(stream, ghosts, field);
    ghosts.fill(stream, fields.pack(stream, field));
    const std::vector<Real> whole = with_ghosts(fields, field);

    for (const BlockSet& set :
         {random_set(random, mesh), BlockSet::on_level(mesh, mesh.finest_level())}) {
      set_rough_elements(stream, ghosts, field);
      ghosts.fill(stream, fields.pack(stream, field).on(stream, set));
      int wrong = 0;
      int stray = 0;
      auto expected = whole.begin();
      visit_elements(fields, field, [&](const Element& element, Real value) {
        const bool finest = mesh.key(mesh.first_id() + element.block).level == mesh.finest_level();
        const bool wanted = element.own || set.contains(element.block);
        wrong += wanted && value != *expected;
        stray += !wanted && (finest ? !std::isnan(value) : value == -1);
        ++expected;
      });
      EXPECT_EQ(wrong, 0);
      EXPECT_EQ(stray, 0);
    }
  }
}

Real sum_of_differences(const Stream& stream, const NeighborhoodPack& u, const Pack& blocks) {
  return sum_over_cells(
      stream, "differences", blocks, KOKKOS_LAMBDA(Cell cell) {
        Real sum = 0;
        for (const Axis axis : blocks.shape().active_axes())
          sum += u(cell + 1 * axis) - 3 * u(cell - 1 * axis);
        return sum;
      });
}

TEST(SetFill, ServesANeighborhoodForMoreSetsThanItKeepsPlansFor) {
  std::mt19937 random(24);
  const Stream stream = Stream::create();
  MeshSpec spec = periodic_spec({16, 16, 1}, {4, 4, 1}, 2);
  spec.regions = {{{0.4, 0.4, 0}, {0.45, 0.45, 1}, 2}};
  Fields fields(Mesh(Communicator::world(), spec));
  GhostExchange ghosts(fields);
  const Field whole = fields.add(stream, "whole");
  const Field part = fields.add(stream, "part");
  set_interior(fields, whole, rough);
  const NeighborhoodPack reference = fields.neighborhood(stream, whole);
  ghosts.fill(stream, reference);
  for (int trial = 0; trial < 70; ++trial) {
    const BlockSet set = random_set(random, fields.mesh());
    set_interior(fields, part, rough);
    const NeighborhoodPack some = fields.neighborhood(stream, part).on(stream, set);
    ghosts.fill(stream, some);
    EXPECT_EQ(sum_of_differences(stream, some, some.pack()),
              sum_of_differences(stream, reference, some.pack()));
  }
}

struct NoFlux {
  KOKKOS_FUNCTION Real operator()(Cell, Axis) const { return 0; }
};

TEST(SetFill, FluxCorrectionRefusesASet) {
  const Stream stream;
  Fields fields(Mesh(Communicator::world(), periodic_spec({16, 1, 1}, {4, 1, 1})));
  GhostExchange ghosts(fields);
  const Pack some = fields.pack(stream, fields.add(stream, "heat"))
                        .on(stream, BlockSet::on_level(fields.mesh(), 0));
  EXPECT_THAT([&] { ghosts.share_fluxes(stream, some, NoFlux{}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("BlockSet")));
}

}  // namespace
}  // namespace meshpack::test
