#include <gmock/gmock.h>

#include <meshpack/exchange.hpp>

#include "support/meshes.hpp"

namespace meshpack::test {
namespace {

/// A user's boundary: the mirror image, plus a number that tells the end and the time.
struct Marked {
  KOKKOS_FUNCTION void operator()(const Pack& u, const GhostCell& ghost) const {
    for (int n = 0; n < u.variables(); ++n)
      u(ghost.cell, n) = u(ghost.mirror, n) + ghost.time * ghost.outward * (ghost.axis + 1);
  }
};

/// A user's boundary that continues linear data.
struct Sloped {
  KOKKOS_FUNCTION void operator()(const Pack& u, const GhostCell& ghost) const {
    const Real rise = dot(u.position(ghost.cell) - u.position(ghost.nearest), {1, -2, 0.5});
    for (int n = 0; n < u.variables(); ++n) u(ghost.cell, n) = u(ghost.nearest, n) + rise;
  }
};

constexpr Real fill_time = 7;

/// What a ghost cell at x must hold. Later axes act on what earlier ones have set.
Real expected_ghost(const MeshSpec& spec, const Field& field, const Vec<3>& spacing, Vec<3> x,
                    int component, int axis = 2) {
  if (axis < 0) return rough(x, component);
  const auto inner = [&] { return expected_ghost(spec, field, spacing, x, component, axis - 1); };
  const int outward = x[axis] < spec.lower[axis] ? -1 : x[axis] > spec.upper[axis] ? 1 : 0;
  if (outward == 0) return inner();
  const Real end = outward < 0 ? spec.lower[axis] : spec.upper[axis];
  const std::string& name = spec.boundaries[axis][outward > 0];
  x[axis] = name == "periodic"  ? x[axis] - outward * (spec.upper[axis] - spec.lower[axis])
            : name == "outflow" ? end - outward * spacing[axis] / 2
                                : 2 * end - x[axis];
  if (name == "marked") return inner() + fill_time * outward * (axis + 1);
  return name == "reflecting" && !field.properties().vectors.empty() && component == 1 + axis
             ? -inner()
             : inner();
}

bool within(Reach reach, const BlockShape& shape, const Index3& index) {
  int crossings = 0;
  for (int axis = 0; axis < 3; ++axis)
    crossings += index[axis] < shape.ghosts[axis] || index[axis] >= shape.interior().upper[axis];
  return reach == Reach::all || crossings <= 1;
}

/// Writes what a neighbourhood pack sees in a region into an ordinary pack.
void copy_through(const Stream& stream, const NeighborhoodPack& from, const Pack& to,
                  const Box& region) {
  for_each_cell(
      stream, "read in place", to, region, KOKKOS_LAMBDA(Cell cell) {
        for (int n = 0; n < to.variables(); ++n) to(cell, n) = from(cell, n);
      });
}

Field read_in_place(const Stream& stream, GhostExchange& ghosts, const Field& field, Reach reach) {
  Fields& fields = ghosts.fields();
  const Field copy = fields.add(stream, field.scratch(reach == Reach::all ? "all" : "faces"));
  const NeighborhoodPack around = fields.neighborhood(stream, field, reach);
  ghosts.fill(stream, around, fill_time);
  std::vector<Index3> directions = detail::directions_within(reach, fields.mesh().block_shape());
  directions.push_back({});
  for (const Index3& direction : directions)
    copy_through(stream, around, fields.pack(stream, copy),
                 fields.mesh().block_shape().region(direction));
  return copy;
}

/// How many values within a reach are not `expected(x, spacing, component)`.
template <class Expected>
int count_wrong(Fields& fields, const Field& field, Reach reach, const Expected& expected) {
  const BlockShape shape = fields.mesh().block_shape();
  HostField host(fields, field);
  int wrong = 0;
  host.for_each(shape.padded(), [&](int block, const Index3& index, const BlockGeometry& geometry) {
    for (int n = 0; n < field.components() && within(reach, shape, index); ++n) {
      wrong += !(std::abs(host(block, index, n) -
                          expected(geometry.center(index), geometry.spacing, n)) < 1e-11);
    }
  });
  return wrong;
}

TEST(GhostExchange, EveryGhostOfARandomMeshIsTheFunctionOfItsPosition) {
  std::mt19937 random(1);
  const Stream stream = Stream::create();
  for (int trial = 0; trial < 30; ++trial) {
    SCOPED_TRACE(trial);
    const MeshSpec spec =
        trial == 0 ? periodic_spec({3, 2, 5}, {3, 2, 5})  // its own neighbour
        : trial == 1
            ? periodic_spec({80, 36, 4}, {40, 36, 2})  // faces in several pieces
            : random_spec(random, {"periodic", "outflow", "reflecting", "marked", "outflow"});
    Fields fields(Mesh(Communicator::world(), spec),
                  trial % 2 == 0 ? PackPolicy::managed : PackPolicy::unmanaged);
    GhostExchange ghosts(fields);
    const Field scalar = fields.add(stream, "scalar");
    const Field flow = fields.add(stream, "flow", {.components = 4, .vectors = {1}});
    const auto wrong_in = [&](const Field& field, Reach reach) {
      return count_wrong(fields, field, reach, [&](const Vec<3>& x, const Vec<3>& spacing, int n) {
        return expected_ghost(spec, field, spacing, x, n);
      });
    };
    for (const Field& field : {scalar, flow}) ghosts.add_boundary("marked", field, Marked{});

    for (const Reach reach : {Reach::faces, Reach::all}) {
      set_interior(fields, flow, rough);
      EXPECT_EQ(wrong_in(read_in_place(stream, ghosts, flow, reach), reach), 0);
    }
    for (const Field& field : {scalar, flow}) set_interior(fields, field, rough);
    ghosts.fill(stream, fields.pack(stream, {scalar, flow}), fill_time);
    EXPECT_EQ(wrong_in(scalar, Reach::all), 0);
    EXPECT_EQ(wrong_in(flow, Reach::all), 0);
  }
}

TEST(GhostExchange, LinearDataCrossesLevelsAndBoundariesExactly) {
  std::mt19937 random(2);
  const Stream stream;
  for (int trial = 0; trial < 16; ++trial) {
    SCOPED_TRACE(trial);
    Fields fields(Mesh(Communicator::world(), random_spec(random, {"sloped"}, 2)));
    GhostExchange ghosts(fields);
    const Field field = fields.add(stream, "linear", {.components = 2});
    ghosts.add_boundary("sloped", field, Sloped{});
    const auto expected = [](const Vec<3>& x, const Vec<3>&, int n) { return linear(x, n); };
    for (const Reach reach : {Reach::faces, Reach::all}) {
      set_interior(fields, field, linear);
      EXPECT_EQ(count_wrong(fields, read_in_place(stream, ghosts, field, reach), reach, expected),
                0);
    }
    set_interior(fields, field, linear);
    sync_wait(ghosts.fill_async(stream, fields.pack(stream, field)));
    EXPECT_EQ(count_wrong(fields, field, Reach::all, expected), 0);
  }
}

struct Hundred {
  using State = Vec<1>;
  KOKKOS_FUNCTION State operator()(const Children<State>&) const { return {100}; }
};

struct Labelled {
  using State = Vec<2>;
  KOKKOS_FUNCTION Children<State> operator()(const Cross<State>& coarse) const {
    Children<State> fine;
    for (int child = 0; child < 8; ++child) fine[child] = {Real(child), -coarse.center[1]};
    return fine;
  }
};

TEST(GhostExchange, LevelOperatorsCanBeReplacedForOneField) {
  const Stream stream;
  // Blocks 0 and 1 are fine, and block 2 is coarse.
  Fields fields(Mesh(Communicator(), {.cells = {8, 1, 1},
                                      .block_cells = {4, 1, 1},
                                      .max_level = 1,
                                      .regions = {{{0, 0, 0}, {0.5, 1, 1}, 1}}}));
  GhostExchange ghosts(fields);
  const Field plain = fields.add(stream, "plain");
  const Field custom = fields.add(stream, "custom", {.components = 2});
  EXPECT_THROW(ghosts.set_prolongation(plain, Labelled{}), Error);
  ghosts.set_restriction(custom, Hundred{});
  ghosts.set_prolongation(custom, Labelled{});
  for (const Field& field : {plain, custom})
    set_interior(fields, field, [](const Vec<3>&, int) { return 5; });
  ghosts.fill(stream, fields.pack(stream, {plain, custom}));
  HostField host(fields, custom);
  EXPECT_EQ(host(2, {0, 0, 0}, 1), 100);
  EXPECT_EQ(host(1, {7, 0, 0}, 0), 1);
  EXPECT_EQ(host(1, {7, 0, 0}, 1), -5);
  EXPECT_EQ(HostField(fields, plain)(1, {7, 0, 0}), 5);
}

TEST(GhostExchange, TwoFillsCanBeInFlightAndMisuseThrows) {
  const Stream stream;
  const MeshSpec spec = periodic_spec({12, 8, 1}, {4, 4, 1});
  Fields fields(Mesh(Communicator::world(), spec));
  GhostExchange ghosts(fields);
  const Field a = fields.add(stream, "a");
  const Field b = fields.add(stream, "b", {.components = 2});
  for (const Field& field : {a, b}) set_interior(fields, field, rough);
  EXPECT_THROW(ghosts.finish(stream, fields.pack(stream, a)), Error);
  for (const Field& field : {a, b}) ghosts.begin(stream, fields.pack(stream, field));
  EXPECT_THROW(ghosts.begin(stream, fields.pack(stream, a)), Error);
  for (const Field& field : {b, a}) {
    ghosts.finish(stream, fields.pack(stream, field));
    EXPECT_EQ(count_wrong(fields, field, Reach::all,
                          [&](const Vec<3>& x, const Vec<3>& spacing, int n) {
                            return expected_ghost(spec, field, spacing, x, n);
                          }),
              0);
  }

  Fields other(Mesh(
      Communicator::world(),
      {.cells = {16, 1, 1}, .block_cells = {4, 1, 1}, .boundaries = {{{"inflow", "outflow"}}}}));
  const Pack foreign = other.pack(stream, other.add(stream, a));
  EXPECT_THROW(ghosts.fill(stream, foreign), Error);
  EXPECT_THAT([&] { GhostExchange(other).fill(stream, foreign); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("'inflow'")));
}

TEST(GhostExchange, TwentyThousandBlocksOnARankNeedNoMoreTags) {
  const Stream stream;
  const Communicator ranks = Communicator::world();
  const MeshSpec spec = periodic_spec({400, 200 * ranks.size(), 1}, {2, 2, 1});
  Fields fields(Mesh(ranks, spec));
  ASSERT_EQ(fields.mesh().blocks(), 20000);
  GhostExchange ghosts(fields);
  const Field field = fields.add(stream, "field");
  set_interior(fields, field, rough);
  ghosts.fill(stream, fields.pack(stream, field));  // Communicator refuses a tag above 32767
  EXPECT_EQ(count_wrong(fields, field, Reach::all,
                        [&](const Vec<3>& x, const Vec<3>& spacing, int n) {
                          return expected_ghost(spec, field, spacing, x, n);
                        }),
            0);
}

struct WrongInLines {
  NeighborhoodPack u;

  KOKKOS_FUNCTION Real operator()(const Cell& cell) const {
    Real wrong = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const Index3 step = int{u.pack().shape().active(axis)} * static_cast<Axis>(axis);
      const Vec<5> line = u.line<2>(cell, axis, 1);
      for (int n = -2; n <= 2; ++n) wrong += line[2 + n] != u(cell + n * step, 1);
    }
    return wrong;
  }
};

TEST(Neighborhood, ALineHasTheValuesOfItsCells) {
  std::mt19937 random(19);
  const Stream stream;
  for (int trial = 0; trial < 12; ++trial) {
    const MeshSpec spec = random_spec(random, {"periodic", "reflecting"}, trial % 2);
    if (spec.ghosts < 2) continue;
    Fields fields(Mesh(Communicator::world(), spec));
    const Field field = fields.add(stream, "u", {.components = 2});
    set_interior(fields, field, rough);
    const auto u = fields.neighborhood(stream, field, trial % 3 == 0 ? Reach::all : Reach::faces);
    GhostExchange(fields).fill(stream, u);
    EXPECT_EQ(sum_over_cells(stream, "lines", u.pack(), WrongInLines{u}), 0) << trial;
  }
}

}  // namespace
}  // namespace meshpack::test
