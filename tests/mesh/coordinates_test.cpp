#include <gmock/gmock.h>

#include "support/curved.hpp"

namespace meshpack::test {
namespace {

constexpr double half_turn = std::numbers::pi;

TEST(Coordinates, SizesAreThoseOfTheClosedForms) {
  std::mt19937 random(20);
  for (int trial = 0; trial < 24; ++trial) {
    const MeshSpec spec = random_curved_spec(random, trial % 3);
    const Mesh mesh(Communicator(), spec);
    const Box interior = mesh.block_shape().interior();
    const bool curved = spec.coordinates != Coordinates::cartesian;
    const bool spherical = spec.coordinates == Coordinates::spherical_polar;
    const int power = static_cast<int>(spec.coordinates);
    const auto volume = [&](const Vec<3>& from, const Vec<3>& to) {
      return (std::pow(to[0], power + 1) - std::pow(from[0], power + 1)) / (power + 1) *
             (spherical ? std::cos(from[1]) - std::cos(to[1]) : to[1] - from[1]) *
             (to[2] - from[2]);
    };
    double total = 0;
    for (int id = 0; id < mesh.total_blocks(); ++id) {
      const BlockGeometry block = mesh.geometry(id);
      ASSERT_TRUE(std::isnan(block.cell_volume()) && std::isnan(block.inverse_spacing[0]));
      for (int n = 0; n < interior.size(); ++n) total += block.cell_volume(interior[n]);

      const Index3 at = interior[pick(random, 0, interior.size() - 1)];
      Vec<3> from, to;
      for (int axis = 0; axis < 3; ++axis) {
        from[axis] = block.face(axis, at[axis]);
        to[axis] = block.face(axis, at[axis] + 1);
      }
      const Vec<3> step = to - from;
      const auto moment = [&](int p) { return (std::pow(to[0], p) - std::pow(from[0], p)) / p; };
      EXPECT_NEAR(block.cell_volume(at), volume(from, to), 1e-13);
      EXPECT_NEAR(block.centroid(at)[0], moment(power + 2) / moment(power + 1), 1e-12);
      EXPECT_NEAR(block.face_area(0, at),
                  volume(from, to) / moment(power + 1) * std::pow(from[0], power), 1e-12);
      EXPECT_NEAR(block.widths(at)[1], (curved ? block.centroid(at)[0] : 1) * step[1], 1e-13);
      if (spherical && !spec.active(1)) {  // so that all that moves along φ has one speed
        EXPECT_NEAR(block.cell_volume(at) / block.face_area(2, at),
                    moment(3) / moment(2) * std::sin(block.centroid(at)[1]) * step[2], 1e-12);
        continue;
      }
      EXPECT_NEAR(block.face_area(2, at), moment(curved ? 2 : 1) * step[1], 1e-13);
      EXPECT_NEAR(block.edge_length(1, at), (curved ? from[0] : 1) * step[1], 1e-13);
      if (!spherical) continue;
      EXPECT_NEAR(block.face_area(1, at), moment(2) * std::sin(from[1]) * step[2], 1e-13);
      EXPECT_NEAR(block.edge_length(2, at), from[0] * std::sin(from[1]) * step[2], 1e-13);
    }
    EXPECT_NEAR(total / volume(spec.lower, spec.upper), 1, 1e-12);
  }
}

TEST(Coordinates, RatiosAndFunctionsPlaceTheFacesAndTheRegions) {
  const MeshSpec spec{.cells = {16, 8, 1},
                      .block_cells = {4, 4, 1},
                      .upper = {65535, 1, 1},
                      .max_level = 1,
                      .regions = {{{15, 0.25, 0}, {255, 1, 1}, 1}},
                      .ratios = {2, 1, 1},
                      .spacings = {{{}, [](double share) { return share * share; }, {}}}};
  const Mesh mesh(Communicator(), spec);
  EXPECT_EQ(mesh.total_blocks(), 8 + 3);
  const BlockGeometry first = mesh.geometry(0);
  EXPECT_NEAR(first.face(0, 2 + 3), 7, 1e-12);
  EXPECT_NEAR(first.face(0, 0), -3, 1e-12) << "ghosts mirror the cells within";
  EXPECT_EQ(first.face(1, 2 + 4), 0.25);
  EXPECT_NEAR(spec.share_below(0, 255), 0.5, 1e-14);
  EXPECT_THROW(mesh.spacing(0), Error);
}

TEST(Coordinates, AVectorKeepsItsMeaning) {
  const Vec<3> x{2, 0.7, 2.1};
  for (const Coordinates system : {Coordinates::cylindrical, Coordinates::spherical_polar}) {
    for (const Axis axis : {x1, x2, x3}) {
      Vec<3> moved = x;
      moved[axis] += 1e-7;
      const Vec<3> step = to_cartesian(system, moved) - to_cartesian(system, x);
      EXPECT_NEAR(to_local(system, x, step)[axis], std::sqrt(dot(step, step)), 1e-14);
    }
  }
}

TEST(Coordinates, ImpossibleDomainsAreRefused) {
  const auto refusal = [](const std::function<void(MeshSpec&)>& spoil) -> std::string {
    MeshSpec spec{.cells = {8, 8, 1},
                  .upper = {1, half_turn, 2 * half_turn},
                  .coordinates = Coordinates::spherical_polar};
    spec.boundaries[1].fill("polar");
    spoil(spec);
    try {
      spec.validate();
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  };
  using testing::HasSubstr;
  EXPECT_EQ(refusal([](MeshSpec&) {}), "");
  EXPECT_THAT(refusal([](MeshSpec& spec) { spec.lower[0] = -1; }), HasSubstr("negative"));
  EXPECT_THAT(refusal([](MeshSpec& spec) { spec.upper[2] = 7; }), HasSubstr("2π"));
  EXPECT_THAT(refusal([](MeshSpec& spec) { spec.upper[1] = 3; }), HasSubstr("'polar' belongs"));
  const auto with_azimuth = [&](int cells, Real upper, const char* ends, Real ratio) {
    return refusal([&](MeshSpec& spec) {
      spec.cells[2] = cells;
      spec.upper[2] = upper;
      spec.boundaries[2].fill(ends);
      spec.ratios[2] = ratio;
    });
  };
  EXPECT_EQ(with_azimuth(6, 2 * half_turn, "periodic", 1), "");
  EXPECT_THAT(with_azimuth(6, half_turn, "periodic", 1), HasSubstr("φ must span 2π"));
  EXPECT_THAT(with_azimuth(6, 2 * half_turn, "outflow", 1), HasSubstr("φ must be periodic"));
  EXPECT_THAT(with_azimuth(7, 2 * half_turn, "periodic", 1), HasSubstr("even count"));
  EXPECT_THAT(with_azimuth(6, 2 * half_turn, "periodic", 1.1), HasSubstr("equal cells"));
  EXPECT_THAT(refusal([](MeshSpec& spec) { spec.cells[0] = 1; }), HasSubstr("more than one cell"));
  EXPECT_THAT(refusal([](MeshSpec& spec) { spec.ratios[0] = 0; }), HasSubstr("positive"));
  EXPECT_THAT(refusal([](MeshSpec& spec) { spec.ratios[0] = 1e-3; }), HasSubstr("apart"));
  EXPECT_THAT(refusal([](MeshSpec& spec) { spec.boundaries[0].fill("periodic"); }),
              HasSubstr("radius cannot be periodic"));
  EXPECT_THAT(refusal([](MeshSpec& spec) { spec.boundaries[1].fill("periodic"); }),
              HasSubstr("wedge"));
  EXPECT_THAT(refusal([](MeshSpec& spec) { spec.spacings[0] = [](double x) { return 2 * x; }; }),
              HasSubstr("from 0 to 1"));
  EXPECT_THAT(refusal([](MeshSpec& spec) {
                spec.spacings[0] = [](double x) { return x + std::sin(2 * half_turn * x); };
              }),
              HasSubstr("must rise"));
}

}  // namespace
}  // namespace meshpack::test
