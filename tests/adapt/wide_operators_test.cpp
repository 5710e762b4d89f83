#include <gmock/gmock.h>

#include "adaptive.hpp"
#include "support/polynomials.hpp"

namespace meshpack::test {
namespace {

TEST(WideRemesh, KeepsPolynomialsOfEveryCentring) {
  std::mt19937 random(71);
  for (int trial = 0; trial < 10; ++trial) {
    SCOPED_TRACE(trial);
    const int order = 2 + trial % 5;
    const Polynomial exact{order - 1, trial >= 5};
    MeshSpec spec = spec_with_blocks_of(exact.averages ? order | 1 : order, random, {"exact"});
    spec.regions.clear();
    Adaptive run(Communicator::world(), spec);
    for (const Centering centering : all_centerings) {
      const Field field = run.fields.add(run.stream, std::to_string(static_cast<int>(centering)),
                                         {.centering = centering});
      run.ghosts.add_boundary("exact", field, exact);
      set_polynomial_operators(run.ghosts, field, order, exact.averages);
      exact.set(run.fields, field);
    }
    for (int round = 0; round < 6; ++round) run.stir(round);
    for (const Field& field : run.fields.all())
      EXPECT_LT(exact.error(run.fields, field, false), 1e-12) << field.name();
  }
}

std::vector<bool> every_other_block(const Mesh& mesh) {
  std::vector<bool> chosen;
  for (int id = mesh.first_id(); mesh.owns(id); ++id) chosen.push_back(id % 2 == 0);
  return chosen;
}

TEST(WideRemesh, ConservesAveragesWithTheBitsOfOneRankAndLeavesOtherFieldsAlone) {
  std::mt19937 random(72);
  for (int trial = 0; trial < 5; ++trial) {
    SCOPED_TRACE(trial);
    const int order = 2 + trial;
    MeshSpec spec =
        spec_with_blocks_of(order | 1, random, {"periodic", "reflecting", "extrapolate_2"});
    spec.regions.clear();
    const Field averages("averages");
    const Field thin("thin", {.sparse = Sparsity{}});
    const Field points("points", {.centering = Centering::face});
    const Field plain_cells("plain cells");
    const Field plain_faces("plain faces", {.centering = Centering::face});
    const auto stirred = [&](const Communicator& ranks, bool wide) {
      Adaptive run(ranks, spec);
      for (const Field& field : {averages, thin, points, plain_cells, plain_faces}) {
        run.fields.add(run.stream, field);
        if (field == thin)
          run.fields.set_allocation(run.stream, thin, every_other_block(run.fields.mesh()));
        set_elements(run.fields, field, rough);
      }
      if (wide) {
        for (const Field& field : {averages, thin})
          set_polynomial_operators(run.ghosts, field, order, true);
        set_polynomial_operators(run.ghosts, points, order, false);
      }
      const Real total = integral(run.fields, averages);
      const Real thin_total = integral(run.fields, thin);
      for (int round = 0; round < 6; ++round) run.stir(round);
      EXPECT_NEAR(integral(run.fields, averages), total, 1e-13 * total);
      EXPECT_NEAR(integral(run.fields, thin), thin_total, 1e-13 * total);
      std::vector<std::vector<Real>> values;
      for (const Field& field : {averages, thin, points, plain_cells, plain_faces})
        values.push_back(all_elements(run.fields, field));
      return values;
    };
    const auto wide = stirred(Communicator::world(), true);
    const auto narrow = stirred(Communicator::world(), false);
    EXPECT_TRUE(wide == stirred(Communicator(), true));
    for (int n = 0; n < 5; ++n) EXPECT_EQ(wide[n] == narrow[n], n >= 3) << n;
  }
}

TEST(WideRemesh, AnIntegerFieldIsInjectedAndTakesItsLargestChild) {
  Adaptive run(Communicator::world(), {.cells = {4, 1, 1}, .max_level = 1});
  const Field mask = run.fields.add(run.stream, "mask", {.integer = true});
  set_interior(run.fields, mask, [](const Vec<3>& x, int) { return std::floor(8 * x[0]); });
  run.remesh([](int) { return Tag::refine; });
  EXPECT_THAT(all_values(run.fields, mask), testing::ElementsAre(1, 1, 3, 3, 5, 5, 7, 7));
  set_interior(run.fields, mask,
               [](const Vec<3>& x, int) { return static_cast<int>(8 * x[0]) % 3; });
  run.remesh([](int) { return Tag::coarsen; });
  EXPECT_THAT(all_values(run.fields, mask), testing::ElementsAre(1, 2, 2, 1));
}

}  // namespace
}  // namespace meshpack::test
