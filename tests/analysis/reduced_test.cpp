#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <gmock/gmock.h>

#include <meshpack/analysis.hpp>
#include <meshpack/analysis/reduced_file.hpp>
#include <meshpack/file.hpp>

#include "support/meshes.hpp"
#include "support/shared_folder.hpp"

namespace meshpack::test {
namespace {

/// A cell of any rank, for the plain sums that the tests compare with.
struct PlainCell {
  Vec<3> x;
  Vec<3> widths;

  Real volume() const { return widths[0] * widths[1] * widths[2]; }
  /// The share of a stretch along an axis that the cell covers.
  double share(int axis, double from, double to) const {
    const double both = min(to, x[axis] + widths[axis] / 2) - max(from, x[axis] - widths[axis] / 2);
    return both > 1e-9 ? both / (to - from) : 0;
  }
};

std::vector<PlainCell> plain_cells(const Mesh& mesh) {
  std::vector<PlainCell> cells;
  const Box interior = mesh.block_shape().interior();
  for (int id = 0; id < mesh.total_blocks(); ++id) {
    const BlockGeometry geometry = mesh.geometry(id);
    for (int n = 0; n < interior.size(); ++n)
      cells.push_back({geometry.center(interior[n]), geometry.spacing});
  }
  return cells;
}

/// The sum over the cells of `term(cell)`, times the share of each pixel that the cell covers.
template <class Term>
std::vector<double> plain_image(const Mesh& mesh, const Reduced& like, const Term& term) {
  const std::vector<double>& xs = like.dimensions.at(0).edges;
  const std::vector<double>& ys = like.dimensions.at(1).edges;
  const int across = like.dimensions[0].name[1] - '1';
  const int up = like.dimensions[1].name[1] - '1';
  std::vector<double> image((xs.size() - 1) * (ys.size() - 1));
  for (const PlainCell& cell : plain_cells(mesh)) {
    const double value = term(cell);
    for (std::size_t j = 0; j + 1 < ys.size() && value != 0; ++j) {
      const double share = cell.share(up, ys[j], ys[j + 1]);
      for (std::size_t i = 0; i + 1 < xs.size() && share > 0; ++i)
        image[j * (xs.size() - 1) + i] += value * share * cell.share(across, xs[i], xs[i + 1]);
    }
  }
  return image;
}

int plain_bin(const std::vector<double>& edges, double value) {
  if (value == edges.back()) return static_cast<int>(edges.size()) - 2;
  if (value > edges.back()) return -1;
  return static_cast<int>(std::ranges::upper_bound(edges, value) - edges.begin()) - 1;
}

auto all_near(const std::vector<double>& expected) {
  return testing::Pointwise(testing::DoubleNear(1e-11), expected);
}

struct DoubledSum {
  KOKKOS_FUNCTION Real operator()(const Vec<2>& u) const { return 2 * (u[0] + u[1]); }
};

class Reducing : public testing::Test {
 protected:
  /// Two rough components on a mesh.
  struct Case {
    Case(const Communicator& ranks, const MeshSpec& spec)
        : fields(Mesh(ranks, spec)), u(fields.add(Stream(), "u", {.components = 2})) {
      set_interior(fields, u, rough);
    }
    Reduced operator()(const Analysis& analysis) { return analyze(Stream(), fields, analysis); }

    Fields fields;
    Field u;
  };

  static constexpr double infinity = std::numeric_limits<double>::infinity();
  const Communicator world = Communicator::world();
  std::mt19937 random{22};
};

TEST_F(Reducing, ImagesHoldWhatTheCellsGiveToEachPixel) {
  for (int trial = 0; trial < 18; ++trial) {
    const MeshSpec spec = random_spec(random, {"outflow"}, trial % 3);
    Case mesh(world, spec);
    const auto axis = static_cast<Axis>(pick(random, 0, 2));
    const int level = pick(random, 0, min(spec.max_level + 1, 2));
    const Real position =
        std::lerp(spec.lower[axis], spec.upper[axis], pick(random, 1, 100) / 101.);
    const auto expected = [&](const Reduced& like, const auto& term) {
      return plain_image(mesh.fields.mesh(), like, term);
    };

    const Reduced slice = mesh(Slice{{mesh.u}, axis, position, level});
    const int across = axis == x1 ? 1 : 0;
    ASSERT_EQ(slice.dimensions.at(0).edges.size() - 1,
              spec.cells[across] << (spec.active(across) ? level : 0));
    EXPECT_EQ(slice.dimensions[0].edges.back(), spec.upper[across]);
    EXPECT_THAT(
        slice.values.at("u_1"), all_near(expected(slice, [&](const PlainCell& cell) {
          return std::abs(cell.x[axis] - position) < cell.widths[axis] / 2 ? rough(cell.x, 1) : 0;
        })));

    const Reduced sum = mesh(Projection{{mesh.u}, axis, level});
    const std::vector<double> weights =
        expected(sum, [&](const PlainCell& cell) { return rough(cell.x, 0) * cell.widths[axis]; });
    EXPECT_THAT(sum.values.at("u_0"), all_near(weights));

    const Reduced mean = mesh(Projection{{{mesh.u, 1}}, axis, level, Components(mesh.u, 0)});
    std::vector<double> means = expected(mean, [&](const PlainCell& cell) {
      return rough(cell.x, 1) * rough(cell.x, 0) * cell.widths[axis];
    });
    std::ranges::transform(means, weights, means.begin(), std::divides{});
    EXPECT_THAT(mean.values, testing::ElementsAre(testing::Pair("u_1", all_near(means))));
  }
}

TEST_F(Reducing, ProfilesAndHistogramsHoldWhatPlainSumsDo) {
  for (int trial = 0; trial < 18; ++trial) {
    const MeshSpec spec = random_spec(random, {"outflow"}, trial % 3);
    Case mesh(world, spec);
    const bool weighted = trial % 2 == 0;
    const auto weight = weighted ? std::optional(Components(mesh.u, 0)) : std::nullopt;
    const auto along = static_cast<Axis>(pick(random, 0, 2));
    const auto axis = spec.active(along) ? std::optional(along) : std::nullopt;
    const Vec<3> center{0.31, -0.17, 0.23};
    const Bins bins{pick(random, 1, 9), 0.11, 2.7, trial % 4 < 2};
    const Reduced profile = mesh(Profile{{mesh.u}, axis, center, bins, weight});
    const Reduced histogram = mesh(Histogram{{mesh.u}, {bins, {.count = 3}}, weight});

    const int count = bins.count.value_or(0);
    std::vector<double> totals(count + 1), means(count + 1), pairs(3 * count + 1);
    for (const PlainCell& cell : plain_cells(mesh.fields.mesh())) {
      Vec<3> offset{};
      for (int n = 0; n < 3; ++n) offset[n] = spec.active(n) ? cell.x[n] - center[n] : 0;
      const double amount = cell.volume() * (weighted ? rough(cell.x, 0) : 1);
      const int bin = plain_bin(profile.dimensions.at(0).edges,
                                axis ? cell.x[along] : std::sqrt(dot(offset, offset)));
      totals[bin < 0 ? count : bin] += amount;
      means[bin < 0 ? count : bin] += amount * rough(cell.x, 1);
      const int i = plain_bin(histogram.dimensions.at(0).edges, rough(cell.x, 0));
      const int j = plain_bin(histogram.dimensions.at(1).edges, rough(cell.x, 1));
      ASSERT_GE(j, 0) << "the default bins span the values";
      pairs[i < 0 ? 3 * count : j * count + i] += amount;
    }
    EXPECT_NEAR(profile.outside.value_or(-1), totals.back(), 1e-11);
    EXPECT_NEAR(histogram.outside.value_or(-1), pairs.back(), 1e-11);
    for (std::vector<double>* list : {&totals, &means, &pairs}) list->pop_back();
    for (int n = 0; n < count; ++n) means[n] = totals[n] > 0 ? means[n] / totals[n] : 0;
    EXPECT_THAT(profile.values.at("weight"), all_near(totals));
    EXPECT_THAT(profile.values.at("u_1"), all_near(means));
    EXPECT_THAT(histogram.values, testing::ElementsAre(testing::Pair("weight", all_near(pairs))));
  }
}

TEST_F(Reducing, BitsDependNeitherOnRanksNorOnBlocks) {
  // The larger blocks also take several batches on a host.
  const auto results = [](const Communicator& ranks, int side) {
    Case mesh(ranks, {.cells = {48, 48, 16}, .block_cells = {side, side, 8}, .upper = {1, 3, 7}});
    set_interior(mesh.fields, mesh.u, [](const Vec<3>& x, int n) {
      return (rough(x, n) - 1.5) * std::exp(40 * rough(x, 5));
    });
    std::vector<std::map<std::string, std::vector<double>>> all;
    for (const Analysis& analysis : std::vector<Analysis>{
             Projection{{mesh.u}, x1}, Profile{.variables = {mesh.u}},
             Histogram{{{mesh.u, 0}}, {{.log_scale = true}}, Components(mesh.u, 1)}})
      all.push_back(mesh(analysis).values);
    return all;
  };
  EXPECT_TRUE(results(world, 4) == results(Communicator(), 16));
}

TEST_F(Reducing, EachPixelKeepsItsOwnPrecisionAndItsOwnInfinities) {
  Case mesh(world, {.cells = {8, 4, 1}, .block_cells = {4, 2, 1}, .upper = {8, 4, 1}});
  const double columns[8][4]{{5e-324, 1e-320, 0, 0},    {1e308, 5e307, -1e308, 0},
                             {0x1p40, 0.1, -0x1p40, 0}, {infinity, 1, 2, 3},
                             {1, -infinity, 2, 3},      {infinity, 1, 1, -infinity},
                             {1, 2, 3, std::nan("")},   {-0.3, 0, 0, 0}};
  set_interior(mesh.fields, mesh.u,
               [&](const Vec<3>& x, int) { return columns[int(x[0])][int(x[1])]; });
  const auto nan = testing::IsNan();
  EXPECT_THAT(
      mesh(Projection{{mesh.u}, x2}).values.at("u_0"),
      testing::ElementsAre(5e-324 + 1e-320, 5e307, 0.1, infinity, -infinity, nan, nan, -0.3));
  EXPECT_THAT(mesh(Slice{{mesh.u}, x2, 0}).values.at("u_1"),
              testing::ElementsAre(5e-324, 1e308, 0x1p40, infinity, 1, infinity, 1, -0.3));
  const Reduced histogram = mesh(Histogram{{{mesh.u, 0}}});
  EXPECT_EQ(histogram.outside, 5);
  EXPECT_EQ(histogram.dimensions.at(0).edges.front(), -1e308);
  EXPECT_EQ(histogram.dimensions.at(0).edges.back(), 1e308);
}

TEST_F(Reducing, TermsThatComeBeforeGreaterOnesLeaveTheSameTrace) {
  // A host takes these in many batches. The greatest terms cancel, so the last digit shows.
  constexpr int cells = 1 << 17;
  const auto sum = [&](const Communicator& ranks, int gap, bool rising) {
    Case line(ranks, {.cells = {cells, 1, 1}, .block_cells = {1024, 1, 1}, .upper = {cells, 1, 1}});
    set_interior(line.fields, line.u, [&](const Vec<3>& x, int) {
      const int n = rising ? int(x[0]) : cells - 1 - int(x[0]);
      return n < cells - 2 ? 1.0 / 3 : std::ldexp(n % 2 == 0 ? 1 : -1, gap);
    });
    return line(Projection{{{line.u, 0}}, x1}).values.at("u_0").at(0);
  };
  for (const int gap : {0, 40, 75, 120, 160, 400}) {
    const double rising = sum(world, gap, true);
    EXPECT_EQ(rising, sum(Communicator(), gap, false)) << gap;
    if (gap > 80) continue;
    EXPECT_DOUBLE_EQ(rising, (cells - 2) / 3.0) << gap;
  }
}

TEST_F(Reducing, APoolServesCallAfterCall) {
  Case mesh(world, {.cells = {8, 8, 8}, .block_cells = {4, 4, 4}});
  const Projection projection{{mesh.u}};
  MemoryPool memory;
  analyze(Stream(), memory, mesh.fields, projection);
  const std::size_t bytes = memory.reserved_bytes();
  EXPECT_EQ(analyze(Stream(), memory, mesh.fields, projection).values, mesh(projection).values);
  EXPECT_GT(bytes, 0U);
  EXPECT_EQ(memory.reserved_bytes(), bytes);
}

TEST_F(Reducing, ARankThatFailsMidwayLeavesNoneWaiting) {
  Case mesh(world, {.cells = {16, 8, 1}, .block_cells = {4, 4, 1}});
  if (world.rank() == world.size() - 1) mesh.fields.remove(mesh.u);  // seen only when it is read
  for (const Analysis& analysis :
       std::vector<Analysis>{Slice{{mesh.u}}, Profile{.variables = {mesh.u}}, Histogram{{mesh.u}}})
    EXPECT_THAT([&] { mesh(analysis); }, testing::ThrowsMessage<Error>(testing::HasSubstr("'u'")));
}

TEST_F(Reducing, DefaultsSpanTheMeshAndItsValues) {
  Case mesh(world,
            {.cells = {8, 1, 16}, .block_cells = {4, 1, 4}, .lower = {-1, 0, -3}, .max_level = 2});
  const Reduced slice = mesh(Slice{{mesh.u}});
  EXPECT_EQ(slice.dimensions.at(1).name, "x3");
  EXPECT_EQ(slice.values.at("u_0").size(), 32U * 64);
  for (const bool log_scale : {false, true}) {
    const Reduced profile = mesh(Profile{.variables = {mesh.u}, .bins = {.log_scale = log_scale}});
    EXPECT_EQ(profile.dimensions.at(0).edges.size(), 9U);
    EXPECT_EQ(profile.outside, 0);
  }
  EXPECT_THAT(mesh(Profile{{mesh.u}, x3}).values.at("weight"), testing::Each(0.5));

  for (const double value : {0.0, -3.0, 1e-30}) {
    set_interior(mesh.fields, mesh.u, [&](const Vec<3>&, int) { return value; });
    for (const Bins& bins :
         {Bins{}, Bins{.minimum = 1}, Bins{.maximum = -4}, Bins{.log_scale = true}}) {
      const Reduced histogram = mesh(Histogram{{{mesh.u, 1}}, {bins}});
      const std::vector<double>& edges = histogram.dimensions.at(0).edges;
      EXPECT_TRUE(std::ranges::adjacent_find(edges, std::greater_equal{}) == edges.end());
      const bool misses = bins.minimum || bins.maximum || (bins.log_scale && value <= 0);
      EXPECT_EQ(histogram.outside, misses ? 8 : 0);
    }
  }
}

TEST_F(Reducing, RoundingNeitherMovesATypedFaceNorSplitsARing) {
  Case line(world, {.cells = {100, 1, 1}});
  set_interior(line.fields, line.u, [](const Vec<3>& x, int) { return std::floor(100 * x[0]); });
  for (int face = 0; face < 100; face += 29)
    EXPECT_EQ(line(Slice{{line.u}, x1, face / 100.0}).values.at("u_0").at(0), face);

  Case disc(world,
            {.cells = {4, 64, 1}, .upper = {1, 6, 1}, .coordinates = Coordinates::cylindrical});
  const Reduced rings = disc(Profile{.variables = {disc.u}, .bins = {.count = 8}});
  for (const int empty : {0, 2, 4, 6}) EXPECT_EQ(rings.values.at("weight").at(empty), 0);
}

TEST_F(Reducing, DerivedAndSparseVariablesCount) {
  Case mesh(world, {.cells = {8, 8, 1}, .block_cells = {4, 4, 1}});
  const Field dye = mesh.fields.add(Stream(), "dye", {.sparse = Sparsity{}});
  std::vector<bool> stored(mesh.fields.mesh().blocks());
  if (mesh.fields.mesh().owns(0)) stored[0] = true;
  mesh.fields.set_allocation(Stream(), dye, stored);
  set_interior(mesh.fields, dye, [](const Vec<3>&, int) { return 3; });
  set_interior(mesh.fields, mesh.u, [](const Vec<3>& x, int n) { return x[n]; });
  const Variable sum = Variable::derived<Vec<2>>(Field("sum"), mesh.u, DoubledSum{});
  const Reduced profile = mesh(Profile{{sum, dye}, x1, {}, {.count = 2}, dye});
  using testing::ElementsAre;
  EXPECT_THAT(profile.values.at("weight"), ElementsAre(0.75, 0));
  EXPECT_THAT(profile.values.at("sum"), ElementsAre(1, 0));
  EXPECT_THAT(profile.values.at("dye"), ElementsAre(3, 0));
}

TEST_F(Reducing, WhatCannotBeDoneIsRefusedOnAllRanks) {
  Case mesh(world, {.cells = {8, 8, 1}, .block_cells = {4, 4, 1}});
  const Field u = mesh.u;
  const Field faces = mesh.fields.add(Stream(), "b", {.centering = Centering::face});
  const Field weight = mesh.fields.add(Stream(), "weight");
  for (const auto& [analysis, cause] : std::vector<std::pair<Analysis, std::string>>{
           {Slice{}, "no variable"},
           {Slice{{faces}}, "'b' has none"},
           {Slice{{{u, 2}}}, "components 0 to 1"},
           {Slice{{u, {u, 1}}}, "named 'u_1'"},
           {Slice{{u}, x1, 1.5}, "misses the mesh"},
           {Slice{.variables = {u}, .level = -1}, "a level is"},
           {Slice{.variables = {u}, .level = 50}, "GiB"},
           {Projection{.variables = {u}, .weight = u}, "a weight is one component"},
           {Profile{{weight}}, "named 'weight'"},
           {Profile{{u}, x3}, "along x3"},
           {Profile{{u}, x1, {}, {.log_scale = true}}, "cannot end at 0"},
           {Profile{{u}, x1, {}, {.minimum = 2}}, "must be below"},
           {Profile{{u}, {}, {infinity, 0, 0}}, "finite"},
           {Histogram{{u, weight}}, "not 3"},
           {Histogram{{weight}, {{}, {}}}, "one set of bins"},
           {Histogram{{u}, {{.count = 0}}}, "at least one"},
           {Histogram{{u}, {{.count = 1 << 30}}}, "GiB"}}) {
    const Analysis& asked = analysis;
    EXPECT_THAT([&] { mesh(asked); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(cause)));
  }
  EXPECT_THROW(mesh(Slice{{Field("absent")}}), Error);
  if (world.size() == 1) return;
  EXPECT_THROW(mesh(Histogram{{u}, {{.count = 1 + world.rank()}}}), Error);
}

#if MESHPACK_HAS_HDF5
TEST_F(Reducing, AFileHoldsTheResultOrDoesNotAppear) {
  const SharedFolder folder;
  Case mesh(world, {.cells = {8, 8, 1}, .block_cells = {4, 4, 1}});
  Reduced histogram = mesh(Histogram{{mesh.u}, {{.count = 5, .maximum = 2.5}, {.count = 3}}});
  write_reduced(world, histogram, 0.25, folder / "a.h5");
  const ArrayFile file(folder / "a.h5");
  using testing::ElementsAre;
  EXPECT_THAT(file.shape("weight"), ElementsAre(3, 5));
  EXPECT_EQ(file.read("weight", {0, 0}, {3, 5}), histogram.values["weight"]);
  EXPECT_EQ(file.read("edges_2", {0}, {4}), histogram.dimensions[1].edges);
  EXPECT_THAT(file.attribute("weight", "outside"), ElementsAre(histogram.outside.value_or(-1)));
  EXPECT_THAT(file.attribute("/", "Time"), ElementsAre(0.25));
  EXPECT_THAT(file.text_attribute("/", "Axes"), ElementsAre("u_0", "u_1"));
  EXPECT_TRUE(detail::is_reduced_file(folder / "a.h5"));

  EXPECT_THROW(write_reduced(world, histogram, 0, folder / "absent/a.h5"), Error);
  EXPECT_THROW(write_reduced(world, {}, 0, folder / "b.h5"), Error);
  histogram.values["weight"].pop_back();
  EXPECT_THROW(write_reduced(world, histogram, 0, folder / "b.h5"), Error);
  EXPECT_THAT(folder.names(), ElementsAre("a.h5"));
}
#endif

}  // namespace
}  // namespace meshpack::test
