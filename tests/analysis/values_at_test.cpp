#include <meshpack/analysis.hpp>

#include "support/messages.hpp"
#include "support/staggered.hpp"

namespace meshpack::test {
namespace {

constexpr Centering sampled_centerings[] = {Centering::cell, Centering::face, Centering::edge,
                                            Centering::node};

/// A quarter of the coordinates are ends of the domain, and a quarter faces of blocks.
std::vector<Vec<3>> sample_positions(std::mt19937& random, const MeshSpec& spec, int count) {
  std::vector<Vec<3>> points(count);
  for (Vec<3>& x : points) {
    for (int axis = 0; axis < 3; ++axis) {
      const int steps[] = {1, spec.root_blocks()[axis] << spec.max_level, 9973, 9973};
      const int parts = steps[pick(random, 0, 3)];
      x[axis] =
          spec.lower[axis] + (spec.upper[axis] - spec.lower[axis]) * pick(random, 0, parts) / parts;
    }
  }
  return points;
}

/// Sets ghosts too, so that the only error is that of the interpolation.
template <class Value>
void set_with_ghosts(Fields& fields, const Field& field, const Value& value) {
  visit_elements(fields, field, [&](const Element& element, Real& stored) {
    stored = value(element.x, element.component);
  });
}

TEST(ValuesAt, AreExactForPolynomialsBelowTheOrder) {
  std::mt19937 random(3);
  const Stream stream = Stream::create();
  const Communicator ranks = Communicator::world();
  for (int trial = 0; trial < 12; ++trial) {
    const MeshSpec spec = random_spec(random, {"outflow"}, trial % 3);
    Fields fields(Mesh(ranks, spec));
    const Field field =
        fields.add(stream, "u", {.components = 2, .centering = sampled_centerings[trial % 4]});
    const int order = min(6 - trial % 5, 2 * spec.ghosts + 1);
    SCOPED_TRACE(testing::Message() << "trial " << trial << ", order " << order);
    const auto polynomial = [&](const Vec<3>& x, int component) {
      Real product = 1 + component;
      for (int axis = 0; axis < 3; ++axis)
        product *= spec.active(axis) ? 2 + std::pow(x[axis] / (2 + axis), order - 1) : 1;
      return product;
    };
    set_with_ghosts(fields, field, polynomial);

    std::mt19937 own(trial + 100 * ranks.rank());
    const auto points = sample_positions(own, spec, (trial + ranks.rank()) % 3 * 40);
    const std::vector<Real> values = values_at(stream, fields.pack(stream, field), points, order);
    ASSERT_EQ(values.size(), points.size() * field.components());
    for (int n = 0; n < std::ssize(values); ++n) {
      const Real exact = polynomial(points[n / field.components()], n % field.components());
      EXPECT_NEAR(values[n], exact, 1e-12 * (1 + std::abs(exact)));
    }
  }
}

// Any stencil is exact for polynomials. The error for the next power shows which one was used.
TEST(ValuesAt, UseTheNearestElements) {
  const Stream stream;
  Fields fields(
      Mesh(Communicator::world(),
           {.cells = {12, 1, 1}, .block_cells = {4, 1, 1}, .upper = {12, 1, 1}, .ghosts = 3}));
  const std::vector<Vec<3>> points{{0.2}, {3.7}, {4.1}, {6.45}, {6.55}, {11.9}};
  for (const Centering centering : {Centering::cell, Centering::node}) {
    const Field field = fields.add(stream, "u", {.centering = centering});
    for (int order = 1; order <= 6; ++order) {
      set_with_ghosts(fields, field, [&](const Vec<3>& x, int) { return std::pow(x[0], order); });
      const std::vector<Real> values = values_at(stream, fields.pack(stream, field), points, order);
      for (std::size_t n = 0; n < points.size(); ++n) {
        const Real x = points[n][0];
        Real error = 1;
        for (int i = -3; i <= 15; ++i) {
          const Real distance = x - i - (centering == Centering::cell ? 0.5 : 0);
          if (std::abs(distance) < 0.5 * order) error *= distance;
        }
        EXPECT_NEAR(values[n], std::pow(x, order) - error, 1e-7) << x << ", order " << order;
      }
    }
    fields.remove(field);
  }
}

TEST(ValuesAt, HaveTheBitsOfOneRankAndWrapAround) {
  std::mt19937 random(8);
  const Stream stream;
  for (int trial = 0; trial < 8; ++trial) {
    SCOPED_TRACE(trial);
    const MeshSpec spec = random_spec(random, {"periodic", "reflecting"}, trial % 3);
    std::mt19937 own(trial + 100 * Communicator::world().rank());
    const std::vector<Vec<3>> points = sample_positions(own, spec, 50);
    std::vector<std::vector<Real>> results;
    for (const Communicator& ranks : {Communicator::world(), Communicator()}) {
      Fields fields(Mesh(ranks, spec));
      const Field field = fields.add(stream, "u", {.centering = sampled_centerings[trial % 4]});
      set_elements(fields, field, rough);
      const Pack pack = fields.pack(stream, field);
      GhostExchange(fields).fill(stream, pack);
      results.push_back(
          values_at(stream, pack, points, 2 * spec.ghosts + 1 - trial % 2 - (spec.ghosts == 3)));

      // Off the faces, where rounding may choose between two levels.
      const Vec<3> x = spec.lower + detail::times(spec.upper - spec.lower, {0.003, 0.998, 0.41});
      Vec<3> image = x;
      for (int axis = 0; axis < 3; ++axis) {
        if (spec.periodic(axis) || !spec.active(axis))
          image[axis] += (3 - 4 * axis) * (spec.upper[axis] - spec.lower[axis]);
      }
      EXPECT_THAT(values_at(stream, pack, {&image, 1}),
                  testing::Pointwise(testing::DoubleNear(1e-11), values_at(stream, pack, {&x, 1})));
    }
    EXPECT_TRUE(results[0] == results[1]);  // so none is NaN
  }
}

TEST(ValuesAt, GiveTheCellOfAnIntegerFieldAndZeroWithoutStorage) {
  const Stream stream;
  MeshSpec spec{.cells = {16, 8, 1}, .block_cells = {4, 4, 1}, .upper = {16, 8, 1}, .max_level = 1};
  spec.regions.push_back({{1, 1, 0}, {2, 2, 1}, 1});
  Fields fields(Mesh(Communicator::world(), spec));
  const Mesh& mesh = fields.mesh();
  const Field mask = fields.add(stream, "mask", {.integer = true});
  const Field dye = fields.add(stream, "dye", {.sparse = Sparsity{}});
  std::vector<bool> fine;
  for (int id = mesh.first_id(); mesh.owns(id); ++id) fine.push_back(mesh.key(id).level == 1);
  fields.set_allocation(stream, dye, fine);
  set_interior(fields, mask, [](const Vec<3>& x, int) { return 4 * x[0] + 400 * x[1]; });
  set_with_ghosts(fields, dye, [](const Vec<3>& x, int) { return x[0]; });

  const std::vector<Vec<3>> points{{0, 0}, {3.9375, 1.1}, {4, 1.1}, {9.9, 7.1}, {16, 8}};
  EXPECT_THAT(values_at(stream, fields.pack(stream, {mask, dye}), points, 4),
              testing::Pointwise(testing::DoubleNear(1e-13), {101.0, 0.0, 515.0, 3.9375, 618.0, 0.0,
                                                              3038.0, 0.0, 3062.0, 0.0}));
}

TEST(ValuesAt, ABadRequestOfOneRankIsRefusedOnAll) {
  const Stream stream;
  const Communicator ranks = Communicator::world();
  Fields fields(Mesh(ranks, {.cells = {8, 1, 1}, .block_cells = {4, 1, 1}}));
  const Field field = fields.add(stream, "u");
  set_with_ghosts(fields, field, linear);
  const Pack pack = fields.pack(stream, field);
  const bool last = ranks.rank() == ranks.size() - 1;
  const auto refusal = [&](const Vec<3>& x, int order) -> std::string {
    try {
      values_at(stream, pack, std::vector<Vec<3>>{{0.5}, last ? x : Vec<3>{}}, order);
    } catch (const Error& error) {
      return error.what();
    }
    return "none";
  };
  EXPECT_THAT(refusal({1.001, 0, 0}, 2),
              mentions("point 1 of rank " + std::to_string(ranks.size() - 1), "(1.001, 0, 0)",
                       "outside the domain"));
  EXPECT_THAT(refusal({-1e-9, 0, 0}, 2), mentions("outside the domain"));
  EXPECT_THAT(refusal({0, std::nan(""), 0}, 2), mentions("NaN"));
  EXPECT_THAT(refusal({}, 0), mentions("from 1 to 6"));
  EXPECT_THAT(refusal({}, 6), mentions("needs 3 ghost layers"));
  EXPECT_THAT(refusal({}, last ? 2 : 3), mentions(ranks.size() > 1 ? "same order" : "none"));
  EXPECT_EQ(refusal({std::nextafter(1.0, 2.0), 0, 0}, 5), "none");
}

}  // namespace
}  // namespace meshpack::test
