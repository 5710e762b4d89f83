#include <gmock/gmock.h>

#include "support/polynomials.hpp"

namespace meshpack::test {
namespace {

TEST(Boundaries, ExtrapolationContinuesPolynomialsOfItsDegreeAndNoOthers) {
  std::mt19937 random(61);
  const Stream stream;
  for (int trial = 0; trial < 20; ++trial) {
    SCOPED_TRACE(trial);
    const int degree = 1 + trial % 5;
    MeshSpec spec =
        spec_with_blocks_of(degree + 2, random, {"extrapolate_" + std::to_string(degree)});
    spec.ghosts = min(spec.ghosts, 2);  // each layer and axis multiplies the rounding errors
    Fields fields(Mesh(Communicator::world(), spec));
    GhostExchange ghosts(fields);
    const Field field =
        fields.add(stream, "u", {.components = 2, .centering = all_centerings[trial % 4]});
    const Polynomial exact{degree, trial % 3 == 0};
    set_polynomial_operators(ghosts, field, degree + 1, exact.averages);
    exact.set(fields, field);
    ghosts.fill(stream, fields.pack(stream, field));
    EXPECT_LT(exact.error(fields, field, true), 1e-7);

    Fields line(Mesh(Communicator(),
                     {.cells = {degree + 1, 1, 1},
                      .boundaries = {{{"extrapolate_" + std::to_string(degree), "outflow"}}}}));
    const Field spike = line.add(stream, "spike");
    set_interior(line, spike, [&](const Vec<3>& x, int) { return x[0] * (degree + 1) < 1; });
    GhostExchange(line).fill(stream, line.pack(stream, spike));
    EXPECT_EQ(HostField(line, spike)(0, {1, 0, 0}), degree + 1);
  }
}

TEST(Boundaries, ExtrapolationRefusesBlocksThatAreTooThinOnEveryRank) {
  const Stream stream;
  Fields fields(Mesh(Communicator::world(), {.cells = {16, 1, 1},
                                             .block_cells = {4, 1, 1},
                                             .boundaries = {{{"outflow", "extrapolate_4"}}}}));
  const Pack pack = fields.pack(stream, fields.add(stream, "u"));
  EXPECT_THAT([&] { GhostExchange(fields).fill(stream, pack); },
              testing::ThrowsMessage<InputError>(
                  testing::HasSubstr("'u' needs blocks of at least 5 cells")));
}

TEST(Boundaries, ExtrapolationLeavesTheSolversMarksInTheirRange) {
  const Stream stream;
  Fields fields(Mesh(Communicator(),
                     {.cells = {4, 1, 1}, .boundaries = {{{"extrapolate_1", "extrapolate_2"}}}}));
  const Field marks =
      fields.add(stream, Field::workspace(detail::internal, "marks", Centering::cell, true));
  set_interior(fields, marks, [](const Vec<3>& x, int) { return std::abs(x[0] - 0.5) < 0.25; });
  GhostExchange(fields).fill(stream, fields.pack(stream, marks));
  HostField host(fields, marks);
  for (const int ghost : {0, 1, 6, 7}) EXPECT_EQ(host(0, {ghost, 0, 0}), 0);
}

TEST(Boundaries, ReflectionGivesEachComponentItsParity) {
  std::mt19937 random(62);
  const Stream stream;
  for (int trial = 0; trial < 12; ++trial) {
    SCOPED_TRACE(trial);
    const MeshSpec spec = trial < 4 ? MeshSpec{.cells = {2, 2, 2},
                                               .boundaries = {{{"reflecting", "reflecting"},
                                                               {"reflecting", "reflecting"},
                                                               {"reflecting", "reflecting"}}}}
                                    : random_spec(random, {"reflecting"});
    std::vector<Index3> parity(trial < 4 ? 132 : 3);
    const auto centering = static_cast<Centering>(trial % 4);
    for (Index3& signs : parity) {
      for (int axis = 0; axis < 3; ++axis) signs[axis] = 2 * pick(random, 0, 1) - 1;
    }
    Fields fields(Mesh(Communicator::world(), spec));
    const Field original(
        "tensor", {.components = static_cast<int>(parity.size()) / detail::placements(centering),
                   .centering = centering,
                   .parity = parity});
    fields.add(stream, original);
    const Field field = trial < 8 ? original : fields.add(stream, original.scratch("stage"));
    set_elements(fields, field, rough);
    GhostExchange(fields).fill(stream, fields.pack(stream, field));
    int wrong = 0;
    visit_elements(fields, field, [&](const Element& element, Real value) {
      Vec<3> x = element.x;
      int sign = 1;
      for (int axis = 0; axis < 3; ++axis) {
        const Real inside = std::clamp(x[axis], spec.lower[axis], spec.upper[axis]);
        if (std::abs(x[axis] - inside) > 1e-9) sign *= parity[element.component][axis];
        x[axis] = 2 * inside - x[axis];
      }
      wrong += !(std::abs(value - sign * rough(x, element.component)) < 1e-11);
    });
    EXPECT_EQ(wrong, 0);
  }
}

}  // namespace
}  // namespace meshpack::test
