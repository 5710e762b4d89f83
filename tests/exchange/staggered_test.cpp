#include "support/staggered.hpp"

#include <gmock/gmock.h>

namespace meshpack::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// The block that contains a point, by looking at all; -1 beyond an end that is not periodic.
int block_around(const Mesh& mesh, Vec<3> x) {
  const MeshSpec& spec = mesh.spec();
  for (int axis = 0; axis < 3; ++axis) {
    const Real side = spec.upper[axis] - spec.lower[axis];
    if (spec.periodic(axis)) x[axis] -= side * std::floor((x[axis] - spec.lower[axis]) / side);
  }
  const Box interior = mesh.block_shape().interior();
  for (int id = 0; id < mesh.total_blocks(); ++id) {
    const BlockGeometry geometry = mesh.geometry(id);
    bool inside = true;
    for (int axis = 0; axis < 3; ++axis) {
      inside = inside && geometry.face(axis, interior.lower[axis]) < x[axis] &&
               x[axis] < geometry.face(axis, interior.upper[axis]);
    }
    if (inside) return id;
  }
  return -1;
}

TEST(StaggeredExchange, ASharedElementTakesTheValueOfTheFinestAndHighestBlock) {
  std::mt19937 random(31);
  const Stream stream;
  for (int trial = 0; trial < 9; ++trial) {
    MeshSpec spec = random_spec(random, {"periodic", "outflow"}, trial / 3);
    while (Mesh(Communicator(), spec).total_cells() > 6000)
      spec = random_spec(random, {"periodic", "outflow"}, trial / 3);
    const Mesh mesh(Communicator::world(), spec);
    Fields fields(mesh);
    GhostExchange ghosts(fields);
    const Field ids = fields.add(stream, "ids", {.centering = staggered_centerings[trial % 3]});
    visit_elements(fields, ids, [&](const Element& element, Real& value) {
      value = mesh.first_id() + element.block;
    });
    ghosts.synchronize(stream, fields.pack(stream, ids));

    int wrong = 0;
    const Box inner{mesh.block_shape().ghosts + mesh.block_shape().refinement() - Index3{1, 1, 1},
                    mesh.block_shape().interior().upper};
    visit_elements(fields, ids, [&](const Element& element, Real value) {
      int owner = mesh.first_id() + element.block;
      const Box sides{{}, element.between + Index3{1, 1, 1}};
      for (int n = 0; element.own && !inner.contains(element.index) && n < sides.size(); ++n) {
        Vec<3> x = element.x;
        for (int axis = 0; axis < 3; ++axis) x[axis] += 1e-6 * (2 * sides[n][axis] - 1);
        const int id = block_around(mesh, x);
        if (id >= 0 && mesh.key(id).level >= mesh.key(owner).level) owner = id;
      }
      wrong += value != owner;
    });
    EXPECT_EQ(wrong, 0) << "trial " << trial;
  }
}

TEST(StaggeredExchange, FillsEveryGhostOfLinearDataExactlyOnAnyLevels) {
  std::mt19937 random(32);
  const Stream stream;
  for (int trial = 0; trial < 12; ++trial) {
    Fields fields(
        Mesh(Communicator::world(), random_spec(random, {"continued"}, trial % 4 == 0 ? 0 : 2)));
    GhostExchange ghosts(fields);
    const Centering centering = staggered_centerings[trial % 3];
    const Field one = fields.add(stream, "one", {.centering = centering});
    const Field two = fields.add(stream, "two", {.components = 2, .centering = centering});
    for (const Field& field : {one, two}) {
      ghosts.add_boundary("continued", field, ContinuedLinearly{});
      set_elements(fields, field, linear);
    }
    const Pack both = fields.pack(stream, {one, two});
    ghosts.begin(stream, both);
    ghosts.finish(stream, both);
    int wrong = 0;
    for (const Field& field : {one, two}) {
      visit_elements(fields, field, [&](const Element& element, Real value) {
        wrong += !(std::abs(value - linear(element.x, element.component)) < 1e-12);
      });
    }
    EXPECT_EQ(wrong, 0) << "trial " << trial;
  }
}

TEST(StaggeredExchange, BuiltInBoundariesWrapMirrorAndRepeat) {
  std::mt19937 random(33);
  const Stream stream;
  for (int trial = 0; trial < 15; ++trial) {
    const MeshSpec spec = random_spec(random, {"periodic", "outflow", "reflecting"});
    const Mesh mesh(Communicator::world(), spec);
    Fields fields(mesh);
    GhostExchange ghosts(fields);
    const Centering centering = staggered_centerings[trial % 3];
    const Field field = fields.add(stream, "v",
                                   {.components = centering == Centering::node ? 3 : 1,
                                    .centering = centering,
                                    .vectors = {0}});
    set_elements(fields, field, rough);
    ghosts.fill(stream, fields.pack(stream, field));
    int wrong = 0;
    visit_elements(fields, field, [&](const Element& element, Real value) {
      Vec<3> x = element.x;
      Real sign = 1;
      for (int axis = 0; axis < 3; ++axis) {
        const Real side = spec.upper[axis] - spec.lower[axis];
        if (spec.periodic(axis))
          x[axis] -= side * std::floor((x[axis] - spec.lower[axis]) / side + 1e-9);
        const bool upper = x[axis] > spec.upper[axis] + 1e-9;
        if (!upper && x[axis] > spec.lower[axis] - 1e-9) continue;
        const Real end = upper ? spec.upper[axis] : spec.lower[axis];
        const bool mirrors = spec.boundaries[axis][upper] == "reflecting";
        const Real inward =
            (upper ? -0.5 : 0.5) * (1 - element.between[axis]) * side / spec.cells[axis];
        x[axis] = mirrors ? 2 * end - x[axis] : end + inward;
        if (mirrors && axis == element.component) sign = -sign;
      }
      wrong += !(std::abs(value - sign * rough(x, element.component)) < 1e-11);
    });
    EXPECT_EQ(wrong, 0) << "trial " << trial;
  }
}

TEST(StaggeredExchange, ACurlHasNoDivergenceInGhostsOfAnyLevel) {
  std::mt19937 random(34);
  const Stream stream;
  for (int trial = 0; trial < 8; ++trial) {
    MeshSpec spec = random_spec(random, {"periodic"}, 2);
    spec.ghosts = 2;
    Fields fields(Mesh(Communicator::world(), spec));
    GhostExchange ghosts(fields);
    const Field b = fields.add(stream, "b", {.centering = Centering::face});
    set_to_curl(stream, ghosts, b, RoughPotential{}, {1, 2, 3});
    const std::vector<Real> before = all_elements(fields, b);
    ghosts.fill(stream, fields.pack(stream, b));
    EXPECT_THAT(all_elements(fields, b), testing::Pointwise(testing::DoubleNear(1e-14), before));
    EXPECT_LT(largest_divergence(fields, b, fields.mesh().block_shape().padded()), 2e-14) << trial;
    EXPECT_EQ(fields.all().size(), 1U);
  }
}

struct Swirl {
  KOKKOS_FUNCTION Vec<3> operator()(const Vec<3>& x) const {
    return {2 * x[2], 3 * x[0], x[0] * x[1]};
  }
};

struct OperatorErrors {
  Pack b;
  KOKKOS_FUNCTION Vec<2> operator()(const Cell& cell) const {
    const Vec<3> x = b.position(cell);
    const Vec<3> error = cell_mean(b, cell) - Vec<3>{x[0], 2 - x[1], 4};
    return {dot(error, error), ::fabs(divergence(b, cell))};
  }
};

TEST(StaggeredExchange, TheCurlOfAQuadraticPotentialIsExact) {
  const Stream stream;
  Fields fields(Mesh(Communicator::world(), {.cells = {8, 4, 6}, .block_cells = {4, 4, 3}}));
  GhostExchange ghosts(fields);
  const Field b = fields.add(stream, "b", {.centering = Centering::face});
  set_to_curl(stream, ghosts, b, Swirl{}, {0, 0, 1});
  const Pack pack = fields.pack(stream, b);
  const Vec<2> worst = max_over_cells(stream, "errors", pack, OperatorErrors{pack});
  EXPECT_LT(worst[0], 1e-28);
  EXPECT_LT(worst[1], 1e-13);
}

TEST(StaggeredExchange, RefusesWhatOnlyCellFieldsCanDo) {
  const Stream stream;
  Fields fields(Mesh(Communicator::world(), {.cells = {8, 8, 1}}));
  GhostExchange ghosts(fields);
  const Field b = fields.add(stream, "b", {.centering = Centering::face, .derived = true});
  const Field u = fields.add(stream, "u", {.derived = true});
  EXPECT_THAT(([&] { fields.pack(stream, {u, b}); }), ThrowsMessage<Error>(HasSubstr("centring")));
  EXPECT_EQ(fields.pack(stream, Property::derived).variables(), 1);
  EXPECT_THROW(fields.neighborhood(stream, b), Error);
  EXPECT_THROW(ghosts.set_prolongation(b, MinmodProlongation{}), Error);
  EXPECT_THROW(set_to_curl(stream, ghosts, u, Swirl{}), Error);
  EXPECT_THROW(Field("thin", {.centering = Centering::node, .sparse = Sparsity{}}), Error);
}

}  // namespace
}  // namespace meshpack::test
