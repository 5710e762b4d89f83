#include <map>
#include <numbers>

#include <gmock/gmock.h>

#include "support/polynomials.hpp"

namespace meshpack::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// The lower half of every axis has level 1.
MeshSpec half_refined(const Index3& cells, const Index3& block_cells, int ghosts) {
  MeshSpec spec = periodic_spec(cells, block_cells, 1);
  spec.ghosts = ghosts;
  spec.regions = {{{0, 0, 0}, {0.5, 0.5, 0.5}, 1}};
  return spec;
}

TEST(LevelOperators, ReproducePolynomialsInEveryGhostOfEveryCentring) {
  std::mt19937 random(51);
  const Stream stream = Stream::create();
  for (int trial = 0; trial < 40; ++trial) {
    SCOPED_TRACE(trial);
    const int order = 2 + trial % 5;
    const Polynomial exact{order - 1, trial % 10 >= 5};
    const int least = exact.averages ? order | 1 : order;
    Fields fields(Mesh(Communicator::world(), spec_with_blocks_of(least, random, {"exact"})));
    GhostExchange ghosts(fields);
    const Field field = fields.add(
        stream, "u", {.components = 1 + trial % 3 / 2, .centering = all_centerings[trial / 10]});
    const Field stage = fields.add(stream, field.scratch("stage"));
    ghosts.add_boundary("exact", field, exact);
    set_polynomial_operators(ghosts, field, order, exact.averages);
    const Field& filled = trial % 2 == 0 ? field : stage;
    exact.set(fields, filled);
    ghosts.fill(stream, fields.pack(stream, filled));
    EXPECT_LT(exact.error(fields, filled, true), 1e-12);
  }
}

TEST(LevelOperators, ServeBlocksWhoseTransfersTakeSeveralTiles) {
  const Stream stream;
  for (const Index3& block : {Index3{4096, 1, 1}, Index3{1, 96, 80}, Index3{24, 8, 20}}) {
    MeshSpec spec = half_refined(block, block, 4);
    for (int axis = 0; axis < 3; ++axis) spec.cells[axis] *= block[axis] > 1 ? 2 : 1;
    spec.boundaries.fill({"exact", "exact"});
    Fields fields(Mesh(Communicator::world(), spec));
    GhostExchange ghosts(fields);
    const Field field = fields.add(stream, "u");
    const Polynomial exact{5};
    ghosts.add_boundary("exact", field, exact);
    set_polynomial_operators(ghosts, field, 6, false);
    exact.set(fields, field);
    ghosts.fill(stream, fields.pack(stream, field));
    EXPECT_LT(exact.error(fields, field, true), 1e-12);
  }
}

Real error_in_ghosts_of_a_wave(int cells, int ghost_layers, int order, bool averages) {
  const Stream stream;
  Fields fields(
      Mesh(Communicator::world(), half_refined({cells, cells, 1}, {8, 8, 1}, ghost_layers)));
  GhostExchange ghosts(fields);
  const Field field = fields.add(stream, "wave");
  set_polynomial_operators(ghosts, field, order, averages);
  const Mesh& mesh = fields.mesh();
  const auto wave = [&](const Element& element) {
    const Real phase = std::numbers::pi * mesh.geometry(mesh.first_id() + element.block).spacing[0];
    return std::sin(2 * std::numbers::pi * (element.x[0] + element.x[1]) + 1) *
           (averages ? std::pow(std::sin(phase) / phase, 2) : 1);
  };
  visit_elements(fields, field, [&](const Element& element, Real& value) {
    value = element.own ? wave(element) : 9;
  });
  ghosts.fill(stream, fields.pack(stream, field));
  Real largest = 0;
  visit_elements(fields, field, [&](const Element& element, Real value) {
    largest = max(largest, std::abs(value - wave(element)));
  });
  return mesh.communicator().all_reduce(largest, Reduction::max);
}

TEST(LevelOperators, ConvergeAtTheirOrder) {
  for (int order = 2; order <= 6; ++order) {
    for (const bool averages : {false, true}) {
      const int layers = 2 + order % 2;
      const Real ratio = error_in_ghosts_of_a_wave(32, layers, order, averages) /
                         error_in_ghosts_of_a_wave(64, layers, order, averages);
      EXPECT_NEAR(std::log2(ratio), averages ? order | 1 : order, 0.25) << averages;
    }
  }
}

/// The values in and around this rank's chosen blocks, by the blocks' ids.
std::map<int, std::vector<Real>> values_by_id(Fields& fields, const Field& field,
                                              const BlockSet& chosen) {
  std::map<int, std::vector<Real>> values;
  visit_elements(fields, field, [&](const Element& element, Real value) {
    if (chosen.contains(element.block))
      values[fields.mesh().first_id() + element.block].push_back(value);
  });
  return values;
}

struct ReadAcrossFaces {
  NeighborhoodPack from;
  Pack to;

  KOKKOS_FUNCTION void operator()(const Cell& cell) const {
    to(cell) = 0;
    for (const Axis axis : to.shape().active_axes()) {
      for (int step = 1; step <= to.shape().ghosts[axis]; ++step)
        to(cell) += step * (from(cell + step * axis) - 3 * from(cell - step * axis));
    }
  }
};

TEST(LevelOperators, GiveTheSameBitsOnAnyRanksInSetsAndInNeighborhoods) {
  std::mt19937 random(52);
  const Stream stream = Stream::create();
  for (int trial = 0; trial < 14; ++trial) {
    SCOPED_TRACE(trial);
    const MeshSpec spec = spec_with_blocks_of(
        6 + trial % 2, random, {"periodic", "reflecting", "extrapolate_2", "outflow"});
    const Field field("u", {.centering = all_centerings[max(trial - 7, 0) % 4]});
    std::map<int, std::vector<Real>> alone;
    for (const Communicator& ranks : {Communicator(), Communicator::world()}) {
      Fields fields(Mesh(ranks, spec));
      const Mesh& mesh = fields.mesh();
      GhostExchange ghosts(fields);
      set_polynomial_operators(ghosts, fields.add(stream, field), 6, trial % 2 == 1);
      const auto reset = [&] {
        set_elements(fields, field, rough);
        ghosts.synchronize(stream, fields.pack(stream, field));
      };
      const auto count_unlike = [&](const BlockSet& blocks) {
        return std::ranges::count_if(values_by_id(fields, field, blocks), [&](const auto& block) {
          return block.second != alone.at(block.first);
        });
      };
      const BlockSet all(mesh, [](int) { return true; });
      reset();
      ghosts.fill(stream, fields.pack(stream, field));
      if (alone.empty()) alone = values_by_id(fields, field, all);
      EXPECT_EQ(count_unlike(all), 0);

      const BlockSet some(mesh, [&](int block) { return (mesh.first_id() + block) % 3 == 1; });
      reset();
      ghosts.fill(stream, fields.pack(stream, field).on(stream, some));
      EXPECT_EQ(count_unlike(some), 0);
      if (field.staggered()) continue;

      const Field sums = fields.add(stream, "sums");
      const ReadAcrossFaces read{fields.neighborhood(stream, field), fields.pack(stream, sums)};
      ghosts.fill(stream, read.from.pack());
      for_each_cell(stream, "read", read.to, read);
      const std::vector<Real> after_whole_fill = all_values(fields, sums);
      reset();
      ghosts.fill(stream, read.from);
      for_each_cell(stream, "read", read.to, read);
      EXPECT_TRUE(all_values(fields, sums) == after_whole_fill);
    }
  }
}

/// The polynomial through all values in the box of a stencil, at `x`.
template <class State>
KOKKOS_FUNCTION State interpolate_in(const LevelStencil<State>& values, const Vec<3>& x) {
  const Box& box = values.box();
  State sum{};
  for (int n = 0; n < box.size(); ++n) {
    const Index3 offset = box[n];
    Real weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      for (int other = box.lower[axis]; other < box.upper[axis]; ++other) {
        if (other != offset[axis]) weight *= (x[axis] - other) / (offset[axis] - other);
      }
    }
    sum += weight * values(offset);
  }
  return sum;
}

template <int N>
struct QuarticUp {
  using State = Vec<N>;
  static constexpr int radius = 2;

  KOKKOS_FUNCTION Children<State> operator()(const LevelStencil<State>& coarse) const {
    Children<State> fine;
    for (int child = 0; child < 8; ++child) {
      Vec<3> x;
      for (int axis = 0; axis < 3; ++axis)
        x[axis] = 0.5 * (child >> axis & 1) - (coarse.staggered(axis) ? 0 : 0.25);
      fine[child] = interpolate_in(coarse, x);
    }
    return fine;
  }
};

template <int N>
struct QuinticDown {
  using State = Vec<N>;
  static constexpr int radius = 2;

  KOKKOS_FUNCTION State operator()(const LevelStencil<State>& fine) const {
    Vec<3> x;
    for (int axis = 0; axis < 3; ++axis) x[axis] = fine.staggered(axis) ? 0 : 0.5;
    return interpolate_in(fine, x);
  }
};

TEST(LevelOperators, AUsersOwnReadABoxWithItsCorners) {
  std::mt19937 random(53);
  const Stream stream;
  for (int trial = 0; trial < 8; ++trial) {
    SCOPED_TRACE(trial);
    MeshSpec spec = spec_with_blocks_of(6, random, {"exact"});
    while (trial > 0 && spec.active(0) && spec.active(1) && spec.active(2))
      spec = spec_with_blocks_of(6, random, {"exact"});
    if (trial == 0) spec = half_refined({12, 12, 12}, {6, 6, 6}, 2);
    spec.ghosts = 2;
    spec.boundaries.fill({"exact", "exact"});
    Fields fields(Mesh(Communicator::world(), spec));
    GhostExchange ghosts(fields);
    const Field field =
        fields.add(stream, "u", {.components = 2, .centering = all_centerings[trial % 4]});
    const Polynomial exact{4};
    ghosts.add_boundary("exact", field, exact);
    if (field.components() == 2) {
      ghosts.set_prolongation(field, QuarticUp<2>{});
      ghosts.set_restriction(field, QuinticDown<2>{});
    } else {
      ghosts.set_prolongation(field, QuarticUp<1>{});
      ghosts.set_restriction(field, QuinticDown<1>{});
    }
    exact.set(fields, field);
    ghosts.fill(stream, fields.pack(stream, field));
    EXPECT_LT(exact.error(fields, field, true), 1e-12);
  }
}

TEST(LevelOperators, TheLinearOneDoesNotFlattenAnExtremum) {
  const Stream stream;
  // Blocks 0 and 1 are fine, and block 2 is coarse.
  Fields fields(Mesh(Communicator(), half_refined({8, 1, 1}, {4, 1, 1}, 2)));
  GhostExchange ghosts(fields);
  const Field field = fields.add(stream, "u");
  ghosts.set_prolongation(field, LinearProlongation{});
  set_interior(fields, field, [](const Vec<3>& x, int) {
    return x[0] < 0.5 ? 1 : x[0] < 0.6 ? 20 : 17;
  });
  ghosts.fill(stream, fields.pack(stream, field));
  HostField host(fields, field);
  EXPECT_EQ(host(1, {6, 0, 0}), 18);
  EXPECT_EQ(host(1, {7, 0, 0}), 22);
}

TEST(LevelOperators, OtherFieldsOfAPackKeepTheirBits) {
  const Stream stream;
  for (const Centering centering : all_centerings) {
    Fields fields(Mesh(Communicator::world(), half_refined({8, 8, 1}, {4, 4, 1}, 2)));
    GhostExchange ghosts(fields);
    const BlockSet all(fields.mesh(), [](int) { return true; });
    std::vector<Field> group;
    for (const char* name : {"a", "b", "wide", "c"})
      group.push_back(fields.add(stream, name, {.centering = centering}));
    set_polynomial_operators(ghosts, group[2], 4, false);
    // A scratch field of another centring takes no operator from its original.
    const Field cells = fields.add(stream, "cells");
    set_polynomial_operators(ghosts, cells, 4, false);
    if (centering != Centering::cell)
      group.push_back(fields.add(stream, cells.scratch("d", centering)));
    const Field apart = fields.add(stream, "apart", {.centering = centering});
    for (const Field& field : fields.all()) set_elements(fields, field, rough);
    ghosts.fill(stream, fields.pack(stream, group));
    ghosts.fill(stream, fields.pack(stream, apart));
    for (const Field& field : group) {
      const bool same = values_by_id(fields, field, all) == values_by_id(fields, apart, all);
      const std::int64_t differs =
          fields.mesh().communicator().all_reduce(std::int64_t{!same}, Reduction::max);
      EXPECT_EQ(differs != 0, field == group[2]) << field.name();
    }
  }
}

TEST(LevelOperators, AnIntegerFieldGetsOnlyValuesThatWereThere) {
  std::mt19937 random(54);
  const Stream stream;
  for (int trial = 0; trial < 8; ++trial) {
    SCOPED_TRACE(trial);
    Fields fields(Mesh(Communicator::world(),
                       random_spec(random, {"extrapolate_5", "periodic", "reflecting"}, 2)));
    GhostExchange ghosts(fields);
    const Field mask =
        fields.add(stream, "mask", {.centering = all_centerings[trial % 4], .integer = true});
    set_elements(fields, mask, [](const Vec<3>& x, int n) {
      return rough(x, n) < 1.5 ? -7 : rough(x, n) < 2.5 ? 2 : 100;
    });
    ghosts.fill(stream, fields.pack(stream, mask));
    int strange = 0;
    visit_elements(fields, mask, [&](const Element&, Real value) {
      strange += value != -7 && value != 2 && value != 100;
    });
    EXPECT_EQ(strange, 0);
  }
}

TEST(LevelOperators, WhatCannotWorkIsRefusedByName) {
  const Stream stream;
  Fields fields(Mesh(Communicator::world(), half_refined({12, 8, 1}, {6, 4, 1}, 1)));
  GhostExchange ghosts(fields);
  const Field u = fields.add(stream, "u");
  const Field gas = fields.add(stream, "gas", {.scalars = 1});
  const Field mask = fields.add(stream, "mask", {.integer = true});
  const Field b = fields.add(stream, "b", {.components = 2, .centering = Centering::face});
  const auto says = [](const char* field, const char* cause) {
    return ThrowsMessage<Error>(AllOf(HasSubstr(field), HasSubstr(cause)));
  };
  using Call = std::function<void()>;
  EXPECT_THAT(Call([&] { ghosts.set_prolongation(u, LagrangeProlongation<5>{}); }),
              says("'u'", "6 cells along x2"));
  EXPECT_THAT(Call([&] { ghosts.set_prolongation(u, ConservativeProlongation<6>{}); }),
              says("'u'", "8 cells along x1"));
  EXPECT_THAT(Call([&] { ghosts.set_restriction(u, LagrangeRestriction<5>{}); }),
              says("'u'", "6 cells along x2"));
  EXPECT_THAT(Call([&] { ghosts.set_restriction(u, QuinticDown<1>{}); }),
              says("'u'", "6 cells along x2"));
  EXPECT_THAT(Call([&] { ghosts.set_prolongation(u, QuarticUp<1>{}); }),
              says("'u'", "2 ghost layers"));
  EXPECT_THAT(Call([&] { ghosts.set_prolongation(gas, LagrangeProlongation<2>{}); }),
              says("'gas'", "scalars"));
  EXPECT_THAT(Call([&] { ghosts.set_restriction(mask, LagrangeRestriction<2>{}); }),
              says("'mask'", "whole numbers"));
  EXPECT_THAT(Call([&] { ghosts.set_prolongation(b, LinearProlongation{}); }),
              says("'b'", "Cross"));
  EXPECT_THAT(Call([&] { ghosts.set_restriction(b, QuinticDown<2>{}); }), says("'b'", "Vec<1>"));

  Fields deep(Mesh(Communicator::world(), half_refined({12, 1, 1}, {6, 1, 1}, 3)));
  EXPECT_THAT(Call([&] { GhostExchange(deep).set_prolongation(u, QuarticUp<1>{}); }),
              says("'u'", "8 cells along x1"));
  Fields flat(Mesh(Communicator::world(), periodic_spec({8, 1, 1}, {2, 1, 1})));
  EXPECT_NO_THROW(GhostExchange(flat).set_prolongation(u, LagrangeProlongation<6>{}));
}

}  // namespace
}  // namespace meshpack::test
