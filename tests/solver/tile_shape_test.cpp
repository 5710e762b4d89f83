#include <utility>

#include <gmock/gmock.h>

#include <meshpack/solver.hpp>

#include "support/meshes.hpp"

namespace meshpack::test {

// In the unnamed namespace, nvcc would warn of members that no kernel reads.
template <int N>
struct Carried {
  using State = Vec<N>;

  KOKKOS_FUNCTION Real max_speed(int, State) const { return 1; }
  KOKKOS_FUNCTION State flux(int, State left, State) const { return left; }
};

template <int N>
struct CarriedWithField : Carried<N> {
  static constexpr int magnetic_field = 1;
  KOKKOS_FUNCTION Vec<3> electric_field(Vec<N>) const { return {}; }
};

namespace {

using detail::DeviceLimits;
using detail::TileShape;

constexpr DeviceLimits t4{40, 32, 1024, 64 << 10};
constexpr DeviceLimits v100{80, 32, 2048, 96 << 10};
constexpr DeviceLimits rtx4090{128, 32, 1536, 100 << 10};  // and A40, L40 and RTX 30
constexpr DeviceLimits a100{108, 32, 2048, 164 << 10};
constexpr DeviceLimits h200{132, 32, 2048, 228 << 10};
constexpr DeviceLimits mi250x{110, 64, 2048, 64 << 10};
constexpr DeviceLimits mi300{304, 64, 2048, 64 << 10};

/// The two shapes that are compiled for one law and method.
struct Candidates {
  TileShape wide;
  TileShape narrow;

  const TileShape& on(const DeviceLimits& device, const Index3& cells) const {
    return detail::wide_tile_wins(device, cells, wide, narrow) ? wide : narrow;
  }
};

template <class Law, class Method,
          class Tiles = detail::TilesOf<detail::Discretization<Law, Method>>>
constexpr Candidates tiles_of{Tiles::Wide::Thread::shape, Tiles::Narrow::Thread::shape};

template <int N, class Method>
constexpr Candidates plain_tiles = tiles_of<Carried<N>, Method>;

template <int N, class Method = detail::PiecewiseParabolic>
constexpr Candidates magnetic_tiles = tiles_of<CarriedWithField<N>, Method>;

/// For all the counts of components that docs/solver.md allows.
std::vector<Candidates> all_plain_tiles() {
  return []<int... N>(std::integer_sequence<int, N...>) {
    return std::vector{plain_tiles<N + 1, detail::PiecewiseConstant>...,
                       plain_tiles<N + 1, detail::PiecewiseLinear>...,
                       plain_tiles<N + 1, detail::PiecewiseParabolic>...};
  }(std::make_integer_sequence<int, 41>());
}

std::vector<Candidates> all_magnetic_tiles() {
  return []<int... N>(std::integer_sequence<int, N...>) {
    return std::vector{magnetic_tiles<N + 4>...};
  }(std::make_integer_sequence<int, 22>());
}

TEST(TileShape, FitsOnEveryCardForEveryCountOfComponents) {
  for (const DeviceLimits& card : {t4, v100, rtx4090, a100, h200, mi250x, mi300}) {
    for (const auto& laws : {all_plain_tiles(), all_magnetic_tiles()}) {
      for (const Candidates& law : laws) {
        for (const int cells : {4, 8, 16, 24, 64}) {
          const TileShape& shape = law.on(card, {cells, cells, cells});
          const int teams = detail::resident_teams(card, shape);
          // As Kokkos counts: a double for each thread and two more, beside its static bytes.
          const std::size_t scratch = shape.scratch_bytes + 8 + 8 * (shape.threads + 2) + 16;
          ASSERT_GE(teams, 1);
          ASSERT_LE(scratch, 48 << 10);
          ASSERT_LE(teams * scratch, card.scratch_bytes);
          ASSERT_LE(teams * shape.threads, card.threads);
        }
      }
    }
  }
}

TEST(TileShape, ALaunchAsksForRoomForOneTeamOnly) {
  using Bounds = decltype(detail::teams<256, 4>(Stream(), 1))::launch_bounds;
  EXPECT_EQ(Bounds::minBperSM, 1);
  EXPECT_EQ(Bounds::maxTperB, 4 * 256);
}

TEST(TileShape, IsOnAnH200WhatWasTunedThere) {
  for (const Candidates& law :
       {plain_tiles<5, detail::PiecewiseLinear>, plain_tiles<5, detail::WenoZ>,
        magnetic_tiles<8, detail::PiecewiseLinear>, magnetic_tiles<8>}) {
    for (const int cells : {16, 32, 128}) EXPECT_EQ(law.on(h200, {cells, cells, cells}).width, 16);
    EXPECT_EQ(law.on(h200, {8, 8, 8}).width, 8);
  }
}

TEST(TileShape, FollowsTheScratchAndTheWarp) {
  const Candidates hydro = plain_tiles<5, detail::PiecewiseLinear>;
  EXPECT_EQ(detail::resident_teams(h200, hydro.wide), 3);
  EXPECT_EQ(detail::resident_teams(t4, hydro.wide), 2);
  EXPECT_EQ(detail::resident_teams(t4, hydro.narrow), 4);
  for (const DeviceLimits& card : {v100, rtx4090, a100, mi250x, mi300})
    EXPECT_EQ(hydro.on(card, {16, 16, 16}).width, 16);
  // An 8 by 8 tile has 96 threads, and so leaves much of its second wavefront idle.
  DeviceLimits wavefronts = h200;
  wavefronts.warp = 64;
  EXPECT_EQ(hydro.on(h200, {40, 16, 16}).width, 8);
  EXPECT_EQ(hydro.on(wavefronts, {40, 16, 16}).width, 16);
}

TEST(TileShape, MarchesAreShortOnlyWhereTeamsWouldLack) {
  const TileShape shape = plain_tiles<5, detail::PiecewiseLinear>.wide;
  const auto length = [&](const DeviceLimits& card, int blocks) {
    return detail::tiles_to_march(card, shape, {{}, {16, 8, 32}}, blocks)[0].extent()[2];
  };
  EXPECT_EQ(length(h200, 3 * 132), 32);
  EXPECT_EQ(length(h200, 3 * 132 - 1), 16);
  EXPECT_EQ(length(h200, 1), 4);
  EXPECT_EQ(length(t4, 80), 32);
  EXPECT_THAT([&] { length({8, 32, 1024, 16 << 10}, 1); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("shared memory")));
}

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
/// The stage of N components with PLM. A whole solver for so many takes long to compile.
template <int N>
struct StageAlone : detail::KernelsOf<Carried<1>> {
  StageAlone() : KernelsOf(Carried<1>{}) {}

  detail::LawTraits traits() const override { return {.components = N}; }
  void march(const Stream& stream, const detail::Stage& stage,
             const detail::BlockList& list) const override {
    detail::march(stream, "stage",
                  detail::Discretization<Carried<N>, detail::PiecewiseLinear>{{{}, stage}, {}},
                  list);
  }
};

/// The last of N components after a step. It starts the same for any N.
template <int N>
std::vector<Real> last_component_after_a_step() {
  const Stream stream;
  Fields fields(Mesh(Communicator::world(), {.cells = {32, 32, 8}, .block_cells = {16, 16, 8}}));
  GhostExchange ghosts(fields);
  const Field u = fields.add(stream, "u", {.components = N});
  set_interior(fields, u, [](const Vec<3>& x, int n) { return rough(x, N - 1 - n); });
  Solver(stream, ghosts, u, SolverOptions{}, std::make_shared<StageAlone<N>>())
      .advance(stream, 0, 1e-3);
  const std::vector<Real> all = all_values(fields, u);
  std::vector<Real> last;
  for (std::size_t n = N - 1; n < all.size(); n += N) last.push_back(all[n]);
  return last;
}

TEST(TileShape, ChangesNoBitOnAGpu) {
  // Too many components for a wide tile, and too many for a narrow one of full size.
  const std::vector<Real> alone = last_component_after_a_step<1>();
  EXPECT_TRUE(last_component_after_a_step<18>() == alone);
  EXPECT_TRUE(last_component_after_a_step<41>() == alone);
}
#endif

}  // namespace
}  // namespace meshpack::test
