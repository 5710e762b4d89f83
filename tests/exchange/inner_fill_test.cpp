#include <gmock/gmock.h>

#include <meshpack/exchange.hpp>
#include <meshpack/exchange/inner_fill.hpp>

#include "support/meshes.hpp"

namespace meshpack::test {
namespace {

TEST(InnerFill, GivesInnerBlocksTheirNeighboursValuesAndLeavesTheOthers) {
  std::mt19937 random(91);
  const Stream stream;
  int inner = 0;
  for (int trial = 0; trial < 8; ++trial) {
    const MeshSpec spec = trial == 0 ? periodic_spec({48, 24, 24}, {24, 24, 24})
                                     : random_spec(random, {"periodic"}, trial % 2);
    Fields fields(Mesh(trial == 0 ? Communicator() : Communicator::world(), spec));
    const Mesh& mesh = fields.mesh();
    const Field u = fields.add(stream, "u", {.components = 3});
    set_interior(fields, u, rough);
    detail::InnerFill fill;
    fill.rebuild(stream, mesh);
    fill.run(stream, fields.pack(stream, u));

    HostField host(fields, u);
    host.for_each(spec.block_shape().padded(),
                  [&](int block, const Index3& index, const BlockGeometry& geometry) {
                    if (spec.block_shape().interior().contains(index)) return;
                    if (!detail::is_inner(mesh, geometry.id)) {
                      ASSERT_TRUE(std::isnan(host(block, index, 2)));
                      return;
                    }
                    Vec<3> x = geometry.center(index);
                    for (int axis = 0; axis < 3; ++axis) {
                      const Real side = spec.upper[axis] - spec.lower[axis];
                      x[axis] -= side * std::floor((x[axis] - spec.lower[axis]) / side);
                    }
                    for (int n = 0; n < 3; ++n)
                      ASSERT_NEAR(host(block, index, n), rough(x, n), 1e-12);
                    ++inner;
                  });
  }
  EXPECT_GT(inner, 0);
}

}  // namespace
}  // namespace meshpack::test
