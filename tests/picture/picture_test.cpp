#include <algorithm>
#include <limits>

#include <gmock/gmock.h>

#include <meshpack/picture/font.hpp>
#include <meshpack/picture/plot.hpp>

#include "support/meshes.hpp"
#include "support/shared_folder.hpp"

namespace meshpack::test {
namespace {

class Pictures : public testing::Test {
 protected:
  std::string written(Fields& fields, const Picture& picture) const {
    write_picture(stream, fields, picture, folder / "a.png");
    return folder.read("a.png");
  }

  detail::Image drawn(Fields& fields, const Picture& picture) const {
    return plot(picture, fields.mesh().spec(), detail::gather_samples(stream, fields, picture));
  }

  static std::vector<std::string> labels(const detail::Scale& scale, int intervals) {
    std::vector<std::string> texts;
    for (const detail::Tick& tick : scale.ticks(intervals)) texts.push_back(tick.label);
    return texts;
  }

  static constexpr Real infinity = std::numeric_limits<Real>::infinity();
  const Stream stream{};
  const Communicator world = Communicator::world();
  const SharedFolder folder;
};

TEST_F(Pictures, ASliceTilesThePlaneWithTheCellsThatItCuts) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 30; ++trial) {
    const MeshSpec spec = random_spec(random, {"outflow"}, trial % 3);
    Fields fields(Mesh(world, spec));
    const Field field = fields.add(stream, "u", {.components = 2});
    set_interior(fields, field, rough);
    const auto axis = static_cast<Axis>(pick(random, 0, 2));
    const Real part = trial < 6 ? trial % 2 : pick(random, 1, 100) / 101.0;
    const Real position = spec.lower[axis] + part * (spec.upper[axis] - spec.lower[axis]);
    const detail::Samples slice = detail::gather_samples(
        stream, fields, {.variable = field, .component = 1, .axis = axis, .position = position});

    const int across = slice.plane.across;
    const int up = slice.plane.up;
    const Index3 ghosts = spec.block_shape().ghosts;
    std::vector<Real> expected;
    Real area = 0;
    for (const detail::SlicePatch& patch : slice.patches) {
      const BlockGeometry geometry = fields.mesh().geometry(patch.id);
      Index3 index = ghosts + patch.layer * axis;
      EXPECT_NEAR(geometry.center(index)[axis], position, 0.500001 * geometry.spacing[axis]);
      EXPECT_NEAR(geometry.face(up, ghosts[up]),
                  std::lerp(spec.lower[up], spec.upper[up], patch.lower[1]), 1e-12);
      for (int n = 0; n < patch.samples[0] * patch.samples[1]; ++n) {
        index[across] = ghosts[across] + n % patch.samples[0];
        index[up] = ghosts[up] + n / patch.samples[0];
        expected.push_back(rough(geometry.center(index), 1));
      }
      area += (patch.upper[0] - patch.lower[0]) * (patch.upper[1] - patch.lower[1]);
    }
    EXPECT_NEAR(area, 1, 1e-12);
    ASSERT_EQ(slice.values, expected);
    EXPECT_EQ(slice.least, *std::min_element(expected.begin(), expected.end()));
    EXPECT_EQ(slice.greatest, *std::max_element(expected.begin(), expected.end()));
  }
}

TEST_F(Pictures, CellsFinerThanPixelsAreSampledYetSetTheRange) {
  Fields fields(Mesh(world, {.cells = {8192, 2, 1}, .block_cells = {1024, 2, 1}}));
  const Field field = fields.add(stream, "u");
  set_interior(fields, field, [](const Vec<3>& x, int) { return x[0]; });
  const detail::Samples slice = detail::gather_samples(stream, fields, {.variable = field});
  EXPECT_EQ(slice.values.size(), 2 * 2U * detail::plot_pixels);
  EXPECT_EQ(slice.least, 0.5 / 8192);
  EXPECT_EQ(slice.greatest, 1 - 0.5 / 8192);
}

TEST_F(Pictures, TheBytesAreThoseOfOneRank) {
  for (const MeshSpec& spec : {MeshSpec{.cells = {8, 1, 1}, .block_cells = {4, 1, 1}},
                               MeshSpec{.cells = {8, 8, 8},
                                        .block_cells = {4, 4, 4},
                                        .upper = {4, 1, 1},
                                        .max_level = 1,
                                        .regions = {{{0, 0, 0.6}, {0.1, 0.1, 0.7}, 1}}}}) {
    const auto write = [&](const Communicator& ranks, const char* name) {
      Fields fields(Mesh(ranks, spec));
      const Field field = fields.add(stream, "u");
      set_interior(fields, field, rough);
      write_picture(stream, fields, {.variable = field}, folder / name);
    };
    if (world.rank() == 0) write(Communicator(), "alone.png");
    write(world, "together.png");
    EXPECT_TRUE(folder.read("alone.png").starts_with("\x89PNG"));
    EXPECT_TRUE(folder.read("alone.png") == folder.read("together.png"));
    EXPECT_THAT(folder.names(), testing::ElementsAre("alone.png", "together.png"));
  }
}

TEST_F(Pictures, ColoursFollowTheScaleAndUnfitValuesStandApart) {
  Fields fields(Mesh(world, {.cells = {4, 2, 1}, .upper = {4, 1, 1}}));
  const Field field = fields.add(stream, "u");
  const Real columns[] = {std::nan(""), -3, 1, 1e5};
  set_interior(fields, field, [&](const Vec<3>& x, int) { return columns[int(x[0])]; });
  const auto quarters = [&](const Picture& picture, const detail::Color& color) {
    const detail::Image image = drawn(fields, picture);
    const auto row = image.pixels.begin() + image.height / 2 * image.width;
    return std::count(row, row + image.width, color) / (detail::plot_pixels / 4);
  };
  const detail::Color unfit{128, 200, 190};
  EXPECT_EQ(quarters({.variable = field}, unfit), 1);
  EXPECT_EQ(quarters({.variable = field}, detail::color_map(0)), 2);
  EXPECT_EQ(quarters({.variable = field, .maximum = 0}, detail::color_map(1)), 2);
  EXPECT_EQ(quarters({.variable = field, .log_scale = true}, unfit), 2);
  EXPECT_EQ(quarters({.variable = field, .minimum = 0.1, .maximum = 1e4, .log_scale = true},
                     detail::color_map(0.2)),
            1);
}

TEST_F(Pictures, AProjectionLooksLikeTheSliceThatHoldsItsValues) {
  for (const Index3& cells : {Index3{8, 4, 4}, Index3{1, 8, 4}, Index3{8, 4, 1}}) {
    Fields fields(Mesh(world, {.cells = cells, .upper = {2, 4, 1}}));
    const Field field = fields.add(stream, "u", {.components = 3});
    set_interior(fields, field, [](const Vec<3>& x, int n) {
      const Real column = 3 * x[0] + x[2] * x[2];
      return n == 0 ? x[1] * column : n == 1 ? 8 * column : x[1] < 1;
    });
    const auto values = [&](const Picture& picture) {
      const Reduced image =
          analyze(stream, fields, detail::projection_of(picture, fields.mesh().spec()));
      return detail::samples_of(picture, fields.mesh().spec(), image);
    };
    const detail::Samples sum = values({.variable = field, .axis = x2, .projection = true});
    const detail::Samples slice =
        detail::gather_samples(stream, fields, {.variable = field, .component = 1, .axis = x2});
    EXPECT_EQ(sum.values, slice.values);
    EXPECT_EQ(sum.patches.at(0).samples, slice.patches.at(0).samples);
    EXPECT_EQ(sum.greatest, slice.greatest);
    const Picture mean{
        .variable = field, .axis = x2, .projection = true, .weight = Components(field, 2)};
    EXPECT_EQ(values(mean).least, slice.least / 16);
    EXPECT_TRUE(written(fields, mean).starts_with("\x89PNG"));
  }
}

TEST_F(Pictures, TicksAreRoundAndTellTheirValuesApart) {
  using testing::ElementsAre;
  EXPECT_THAT(labels({-0.3, 0.31}, 4), ElementsAre("-0.2", "0", "0.2"));
  EXPECT_THAT(labels({1 - 1e-6, 1 + 1e-6}, 3), ElementsAre("0.999999", "1", "1.000001"));
  EXPECT_THAT(labels({0.9, 30, true}, 8), ElementsAre("1", "2", "5", "10", "20"));
  EXPECT_THAT(labels({1e-21, 2e10, true}, 4), ElementsAre("1e-20", "1e-10", "1", "1e+10"));
  EXPECT_THAT(labels({5, 5}, 2), ElementsAre("4.5", "5", "5.5"));
  EXPECT_THAT(labels({infinity, -infinity}, 2), ElementsAre("-1", "0", "1"));
}

TEST_F(Pictures, AnyRangeGivesAScale) {
  const Real ends[] = {-1.79e308, -1, -5e-324,   0,         5e-324,
                       1e-300,    1,  1 + 3e-16, 1 + 1e-13, 1.79e308};
  for (const Real least : ends) {
    for (const Real greatest : ends) {
      for (const bool log : {false, true}) {
        if (log && min(least, greatest) <= 0) continue;
        for (const detail::Scale& scale :
             {detail::Scale(least, greatest, log), detail::Scale(least, least, log, greatest),
              detail::Scale(least, least, log, {}, greatest)}) {
          EXPECT_LT(scale.ticks(8).size(), 12U) << least << ' ' << greatest;
          for (const Real fraction : {scale.fraction(least), scale.fraction(greatest)})
            EXPECT_TRUE(fraction >= 0 && fraction <= 1) << least << ' ' << greatest;
        }
      }
    }
  }
}

TEST_F(Pictures, EveryCharacterHasAGlyphOfItsOwn) {
  std::vector<std::vector<detail::Stroke>> seen;
  for (char character = ' '; character <= '~'; ++character) {
    const auto strokes = detail::letter({&character, 1}).strokes;
    EXPECT_TRUE(std::find(seen.begin(), seen.end(), strokes) == seen.end()) << character;
    seen.push_back(strokes);
  }
  EXPECT_TRUE(detail::letter("ρ\n").strokes == detail::letter("??").strokes);
}

TEST_F(Pictures, BadRequestsThrowOnAllRanksAndLeaveNoFile) {
  Fields fields(Mesh(world, {.cells = {8, 1, 1}}));
  const Field u = fields.add(stream, "u");
  for (const Picture& picture :
       std::vector<Picture>{{.variable = u, .component = 1},
                            {.variable = u, .axis = x1},
                            {.variable = u, .weight = u},
                            {.variable = u, .position = 0.5, .projection = true},
                            {.variable = u, .position = 1.5},
                            {.variable = u, .position = std::nan("")},
                            {.variable = u, .maximum = infinity},
                            {.variable = u, .minimum = 1, .maximum = 1},
                            {.variable = u, .minimum = 0, .log_scale = true}})
    EXPECT_THROW(written(fields, picture), InputError);
  EXPECT_THROW(written(fields, {.variable = Field("absent")}), Error);
  EXPECT_THROW(write_picture(stream, fields, {.variable = u}, folder / "absent/a.png"), Error);
  EXPECT_TRUE(folder.names().empty());
}

}  // namespace
}  // namespace meshpack::test
