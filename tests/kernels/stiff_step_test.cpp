#include <gmock/gmock.h>

#include "kernels/systems.hpp"
#include "support/long_kernel.hpp"
#include "support/meshes.hpp"
#include "support/tools_counter.hpp"

namespace meshpack::test {

/// The pack holds a density and a thermal energy, and denser gas cools faster.
struct CoolingGas {
  Real exponent;

  MESHPACK_INLINE PowerLaw system(const Pack& gas, const Cell& cell) const {
    return {gas(cell, 0), exponent};
  }
  MESHPACK_INLINE Vec<1> load(const Pack& gas, const Cell& cell) const {
    return {gas(cell, 1) / gas(cell, 0)};
  }
  MESHPACK_INLINE void store(const Pack& gas, const Cell& cell, const Vec<1>& temperature) const {
    gas(cell, 1) = gas(cell, 0) * temperature[0];
  }
};

namespace {

class StiffStep : public testing::Test {
 protected:
  /// Two levels: 4 fine blocks in the corner at the origin, then 3 coarse ones.
  static MeshSpec two_levels() {
    return {.cells = {8, 8, 1},
            .block_cells = {4, 4, 1},
            .max_level = 1,
            .regions = {{{0, 0, 0}, {0.1, 0.1, 1}, 1}}};
  }

  const Stream stream = Stream::create();
  MemoryPool memory;
  Fields fields{Mesh(Communicator::world(), two_levels())};
};

// The values at t = 1e11 are those of problem ROBER in the Test Set for IVP Solvers (University of
// Bari). The mesh has one block, so other ranks have none.
TEST_F(StiffStep, RobertsonsProblemReachesThePublishedValues) {
  const Vec<3> published{0.2083340149701255e-7, 0.8333360770334713e-13, 0.9999999791665050};
  const StiffOptions options{1e-8, 1e-22, 100'000};
  Fields small(Mesh(Communicator::world(), {.cells = {4, 1, 1}}));
  const Field species = small.add(stream, "species", {.components = 3});
  for (const bool with_jacobian : {false, true}) {
    set_interior(small, species, [](const Vec<3>&, int n) { return n == 0 ? 1.0 : 0.0; });
    const Pack pack = small.pack(stream, species);
    if (with_jacobian) {
      advance_stiff(stream, memory, pack, RobertsonWithJacobian{}, 1e11, options).check();
    } else {
      for (const Real dt : {40.0, 1e5 - 40, 1e11 - 1e5})
        advance_stiff(stream, memory, pack, Robertson{}, dt, options).check();
    }
    const std::vector<Real> y = all_values(small, species);
    ASSERT_EQ(y.size(), 12U);
    for (int n = 0; n < 12; ++n) EXPECT_NEAR(y[n] / published[n % 3], 1, 1e-7);
    EXPECT_NEAR(y[0] + y[1] + y[2], 1, with_jacobian ? 1e-13 : 1e-10);
  }
}

TEST_F(StiffStep, PowerLawCoolingFollowsItsExactSolution) {
  const Field gas = fields.add(stream, "gas", {.components = 2});
  const auto start = [](const Vec<3>& x, int n) {
    return rough(x, 0) * (n == 0 ? 1 : 1 + 100 * x[0]);
  };
  for (const auto& [exponent, dt] : {std::pair{-0.5, 0.2}, {0.5, 0.6}, {2.0, 1e-4}, {3.0, 1e9}}) {
    set_interior(fields, gas, start);
    advance_stiff(stream, memory, fields.pack(stream, gas), CoolingGas{exponent}, dt,
                  {.relative_tolerance = 1e-7})
        .check();
    HostField host(fields, gas);
    const PowerLaw unit_law{1, exponent};
    const Real time = dt;
    const BlockShape shape = fields.mesh().block_shape();
    host.for_each(shape.interior(), [&](int block, const Index3& index, const BlockGeometry& at) {
      const Real temperature = host(block, index, 1) / host(block, index, 0);
      const Vec<3> x = at.center(index);
      const Real exact = unit_law.exact(start(x, 1) / start(x, 0), start(x, 0) * time);
      EXPECT_NEAR(temperature / exact, 1, 1e-6);
    });
  }
}

TEST_F(StiffStep, SpeciesSumToOneWithTheSameBitsOnOneRankOrInPartitionsAndSets) {
  const RobertsonWithJacobian law{};
  const auto react = [&](Fields& all, bool block_by_block) {
    const Field species = all.add(stream, "species", {.components = 3});
    set_interior(all, species, [](const Vec<3>& x, int n) {
      return rough(x, n) / (rough(x, 0) + rough(x, 1) + rough(x, 2));
    });
    const Pack pack = all.pack(stream, species);
    if (!block_by_block) advance_stiff(stream, memory, pack, law, 1).check();
    for (int block = 0; block_by_block && block < pack.blocks(); block += 2)
      EXPECT_EQ(advance_stiff(stream, memory, pack.partition(block, 1), law, 1).failures(), 0);
    const BlockSet odd(all.mesh(), [&](int block) { return block_by_block && block % 2 == 1; });
    advance_stiff(stream, memory, pack.on(stream, odd), law, 1).check();
    return all_values(all, species);
  };
  Fields alone(Mesh(Communicator(), two_levels()));
  const std::vector<Real> y = react(fields, false);
  EXPECT_EQ(y, react(alone, true));
  for (std::size_t n = 0; n < y.size(); n += 3) {
    EXPECT_NEAR(y[n] + y[n + 1] + y[n + 2], 1, 1e-13);
    EXPECT_TRUE(y[n + 1] > 0 && y[n + 1] < 1e-4) << "the second species burns at once";
  }
}

TEST_F(StiffStep, AFailedCellIsNamedOnAllRanksAndKeepsItsValue) {
  const Field field = fields.add(stream, "temperature");
  const auto bad = [](const Vec<3>& x) { return x[0] == 0.8125 && x[1] > 0.6; };
  set_interior(fields, field, [&](const Vec<3>& x, int) { return bad(x) ? -1.0 : 1.0; });
  const PowerLaw law{1, 0.5};
  const StiffResult result = advance_stiff(stream, memory, fields.pack(stream, field), law, 1);
  EXPECT_EQ(result.failures(), fields.mesh().owns(6) ? 3 : 0);
  EXPECT_THAT(
      [&] { result.check(); },
      testing::ThrowsMessage<Error>(testing::HasSubstr(
          "3 cells, the first at position (0.8125, 0.6875, 0.5), in block 6 on level 0: its "
          "unknowns or their rates are NaN")));
  HostField host(fields, field);
  host.for_each(fields.mesh().block_shape().interior(),
                [&](int block, const Index3& index, const BlockGeometry& at) {
                  EXPECT_NEAR(host(block, index), bad(at.center(index)) ? -1 : 0.25, 1e-5);
                });
}

TEST_F(StiffStep, MisuseThrows) {
  const Pack one = fields.pack(stream, fields.add(stream, "one"));
  const Pack sparse = fields.pack(stream, fields.add(stream, "sparse", {.sparse = Sparsity{}}));
  const PowerLaw law{1, 2};
  EXPECT_THROW(advance_stiff(stream, memory, one, Robertson{}, 1).check(), Error);
  EXPECT_THROW(advance_stiff(stream, memory, sparse, law, 1).check(), Error);
  EXPECT_THROW(advance_stiff(stream, memory, one, law, -1).check(), Error);
  EXPECT_THROW(advance_stiff(stream, memory, one, law, NAN).check(), Error);
  EXPECT_THROW(advance_stiff(stream, memory, one, law, 1, {.absolute_tolerance = 0}).check(),
               Error);
}

TEST_F(StiffStep, AWarmStepNeitherAllocatesNorWaits) {
  const Field field = fields.add(stream, "temperature");
  set_interior(fields, field, rough);
  const Pack pack = fields.pack(stream, field);
  advance_stiff(stream, memory, pack, PowerLaw{1, 2}, 1).check();
  stream.wait();

  LongKernel kernel(stream);
  const ToolsCounter counter;
  const StiffResult result = advance_stiff(stream, memory, pack, PowerLaw{1, 2}, 1);
  EXPECT_EQ(counter.counts().allocations, 0);
  EXPECT_EQ(counter.counts().fences, 0);
  EXPECT_EQ(kernel.running(), LongKernel::available);
  EXPECT_EQ(result.event().ready(), !LongKernel::available);
  kernel.release();
  result.check();
}

}  // namespace
}  // namespace meshpack::test
