#include <thread>

#include <gmock/gmock.h>

#include "support/meshes.hpp"

namespace meshpack::test {
namespace {

/// One digit for each turn of a loop over axes, which leaves out one axis and stops at another.
MESHPACK_INLINE constexpr int turns_over_axes(const BlockShape& shape, int skip, int stop) {
  int digits = 0;
  for (const Axis axis : shape.active_axes()) {
    if (axis == skip) continue;
    if (axis == stop) break;
    digits = 10 * digits + axis + 1;
  }
  return digits;
}

static_assert(turns_over_axes({}, -1, -1) == 0);
static_assert(turns_over_axes({.ghosts = {1, 0, 1}}, -1, -1) == 13);
static_assert(turns_over_axes({.ghosts = {1, 1, 1}}, x2, -1) == 13);
static_assert(turns_over_axes({.ghosts = {1, 1, 1}}, -1, x2) == 1);

int expected_turns(const BlockShape& shape, int skip, int stop) {
  int digits = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (!shape.active(axis) || axis == skip) continue;
    if (axis == stop) break;
    digits = 10 * digits + axis + 1;
  }
  return digits;
}

/// A mesh whose active axes are the bits of `axes`.
MeshSpec spec_with_axes(int axes) {
  MeshSpec spec{.cells = {1, 1, 1}, .block_cells = {1, 1, 1}, .ghosts = 1};
  for (int axis = 0; axis < 3; ++axis) {
    if ((axes >> axis & 1) == 0) continue;
    spec.block_cells[axis] = 11 - 3 * axis;
    spec.cells[axis] = 2 * spec.block_cells[axis];
  }
  return spec;
}

/// Its second difference along x1, x2 and x3 is 2, 20 and 200.
MESHPACK_INLINE Real bowl(const Index3& at) {
  return static_cast<Real>(dot(detail::times(at, at), {1, 10, 100}));
}

void fill_with_bowl(const Stream& stream, const Pack& u) {
  for_each_cell(
      stream, "bowl", u, u.shape().padded(),
      KOKKOS_LAMBDA(Cell cell) { u(cell) = bowl(cell.index); });
}

template <class AnyPack>
// NOLINTNEXTLINE(performance-unnecessary-value-param)
KOKKOS_INLINE_FUNCTION Real bend_by_value(AnyPack u, Cell cell, Axis axis) {
  return u(cell + axis) + u(cell - axis) - 2 * u(cell);
}

struct BendOverAxes {
  Pack u;
  KOKKOS_FUNCTION Real operator()(const Cell& cell) const {
    Real sum = 0;
    for (const Axis axis : u.shape().active_axes()) sum += bend_by_value(u, cell, axis);
    return sum;
  }
};

/// Adds, so that a cell that is visited twice shows.
void add_bend(const Stream& stream, const Pack& u, const Pack& out) {
  const BendOverAxes bend{u};
  for_each_cell(stream, "bend", out, KOKKOS_LAMBDA(Cell cell) { out(cell) += bend(cell); });
}

void write_turns(const Stream& stream, const Pack& out, const BlockShape& other) {
  for_each_cell(
      stream, "turns", out, KOKKOS_LAMBDA(Cell cell) {
        out(cell, 0) = turns_over_axes(out.shape(), cell.index[0] % 4, cell.index[1] % 4);
        out(cell, 1) = turns_over_axes(other, -1, -1);
      });
}

TEST(PlainForms, ALoopOverAxesIsRightOnEveryKindOfMesh) {
  const Stream stream;
  for (int axes = 1; axes < 8; ++axes) {
    Fields fields(Mesh(Communicator::world(), spec_with_axes(axes)));
    const Field bend = fields.add(stream, "bend");
    const Pack u = fields.pack(stream, fields.add(stream, "u"));
    fill_with_bowl(stream, u);
    add_bend(stream, u, fields.pack(stream, bend));

    const Real expected = 2 * (axes & 1) + 10 * (axes & 2) + 50 * (axes & 4);
    HostField host(fields, bend);
    int wrong = 0;
    host.for_each(u.shape().interior(), [&](int block, const Index3& index, const BlockGeometry&) {
      wrong += host(block, index) != expected;
    });
    EXPECT_EQ(wrong, 0) << "axes " << axes;
    const Box all{{}, spec_with_axes(axes).cells};
    EXPECT_EQ(sum_over_cells(stream, "bend", u, BendOverAxes{u}), expected * all.size());
  }
}

TEST(PlainForms, ALoopOverAxesMayEndEarlyOrBeOverAnotherShape) {
  const Stream stream;
  for (int axes = 1; axes < 8; ++axes) {
    Fields fields(Mesh(Communicator::world(), spec_with_axes(axes)));
    const Field turns = fields.add(stream, "turns", {.components = 2});
    const Pack out = fields.pack(stream, turns);
    for (int others = 0; others < 8; ++others) {
      const BlockShape other{.ghosts = {others & 1, others & 2, others & 4}};
      write_turns(stream, out, other);
      HostField host(fields, turns);
      int wrong = 0;
      host.for_each(out.shape().interior(), [&](int block, const Index3& at, const BlockGeometry&) {
        wrong += host(block, at, 0) != expected_turns(out.shape(), at[0] % 4, at[1] % 4);
        wrong += host(block, at, 1) != expected_turns(other, -1, -1);
      });
      EXPECT_EQ(wrong, 0) << "axes " << axes << " and " << others;
    }
  }
}

template <class AnyPack>
Real bend_with_plain_kokkos(const AnyPack& u, int blocks) {
  Real sum = 0;
  Kokkos::parallel_reduce(
      blocks,
      KOKKOS_LAMBDA(int block, Real& part) { part += bend_by_value(u, {block, {2, 2, 2}}, x2); },
      sum);
  return sum;
}

TEST(PlainForms, CopiesInKernelsLeaveTheChecksOnTheHostInForce) {
  const Stream stream;
  Fields fields(Mesh(Communicator(), spec_with_axes(7)));
  const Field heat = fields.add(stream, "heat");
  const Pack u = fields.pack(stream, heat);
  const NeighborhoodPack around = fields.neighborhood(stream, heat, Reach::faces);
  fill_with_bowl(stream, u);
  add_bend(stream, u, fields.pack(stream, fields.add(stream, "bend")));
  stream.wait();
  EXPECT_EQ(bend_with_plain_kokkos(u, u.blocks()), 20 * u.blocks());
  EXPECT_EQ(bend_with_plain_kokkos(around, u.blocks()), 20 * u.blocks());

  fields.remove(fields.find("bend"));
  const auto names_the_field = testing::ThrowsMessage<Error>(testing::HasSubstr("'heat' is stale"));
  EXPECT_THAT([&] { return Pack(u); }, names_the_field);
  EXPECT_THAT([&] { return NeighborhoodPack(around); }, names_the_field);
  EXPECT_THAT([&] { return bend_with_plain_kokkos(u, 1); }, names_the_field);
  EXPECT_THAT([&] { add_bend(stream, u, fields.pack(stream, heat)); }, names_the_field);
}

struct KeepPack {
  Pack pack;
  Pack* kept;
  KOKKOS_FUNCTION void operator()(const Cell&) const { *kept = pack; }
};

TEST(PlainForms, APackThatAHostKernelAssignsMayOutliveItsFields) {
  if (!detail::device_is_host) GTEST_SKIP() << "a GPU cannot write to the host's stack";
  const Stream stream;
  Pack kept;
  {
    Fields fields(Mesh(Communicator(), spec_with_axes(1)));
    const Pack u = fields.pack(stream, fields.add(stream, "heat"));
    for_each_cell(stream, "keep", u.partition(0, 1), {{}, {1, 1, 1}}, KeepPack{u, &kept});
    stream.wait();
    EXPECT_TRUE(kept.current());
  }
  EXPECT_FALSE(kept.current());
  EXPECT_THAT([&] { return Pack(kept); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("'heat'")));
}

TEST(PlainForms, ThreadsMayCopyOnePackAtOnce) {
  const Stream stream;
  std::vector<std::vector<Pack>> copies(3);
  {
    Fields fields(Mesh(Communicator(), spec_with_axes(1)));
    const Pack u = fields.pack(stream, fields.add(stream, "heat"));
    std::vector<std::thread> threads;
    threads.reserve(copies.size());
    for (std::vector<Pack>& mine : copies) {
      threads.emplace_back([&u, &mine] {
        for (int n = 0; n < 1000; ++n) mine = std::vector<Pack>(10, u);
      });
    }
    for (std::thread& thread : threads) thread.join();
  }
  for (const std::vector<Pack>& mine : copies) EXPECT_FALSE(mine.back().current());
}

}  // namespace
}  // namespace meshpack::test
