#include <atomic>
#include <thread>

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_team_scal.hpp>
#include <gtest/gtest.h>

#include <meshpack/algorithm.hpp>

#include "support/long_kernel.hpp"
#include "support/meshes.hpp"

namespace meshpack::test {

struct ScaleEntries {
  Pack pack;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team) const {
    const auto values = as_vector(pack(team.league_rank(), 0));
    KokkosBlas::Experimental::scal(team, values, Real(team.league_rank() + 2), values);
  }
};

namespace {

class Blas : public testing::Test {
 protected:
  Blas() {
    for (const Field& field : {x, y}) {
      HostField host(fields, field);
      host.for_each(padded, [&](int block, const Index3& index, const BlockGeometry& at) {
        host(block, index) = (field == x ? rough : linear)(at.center(index), 0);
      });
      host.upload();
    }
  }

  const Stream stream = Stream::create();
  Fields fields{Mesh(Communicator(), {.cells = {8, 4, 4}, .block_cells = {4, 4, 4}})};
  const Box padded = fields.mesh().block_shape().padded();
  const Field x = fields.add(stream, "x");
  const Field y = fields.add(stream, "y");
};

TEST_F(Blas, CallsTakeBlocksAndQueueOnTheStream) {
  const auto first = as_vector(fields.view(x, 1));
  const auto second = as_vector(fields.view(y, 1));
  const Kokkos::View<Real, MemorySpace> product("product");
  const auto queue = [&] {
    with_blas(stream, [&](const ExecutionSpace& space) {
      KokkosBlas::axpy(space, Real{1.5}, first, second);
      KokkosBlas::dot(space, product, first, second);
    });
  };
  queue();
  stream.wait();
  LongKernel kernel(stream);
  queue();
  EXPECT_EQ(kernel.running(), LongKernel::available);
  kernel.release();

  Real expected = 0;
  HostField host(fields, y);
  host.for_each(padded, [&](int block, const Index3& index, const BlockGeometry& at) {
    const Vec<3> place = at.center(index);
    const Real value = linear(place, 0) + 3 * block * rough(place, 0);
    EXPECT_NEAR(host(block, index), value, 1e-13);
    expected += block * rough(place, 0) * value;
  });
  MemoryPool memory;
  EXPECT_NEAR(read_back(stream, memory, product).get() / expected, 1, 1e-13);
}

TEST_F(Blas, TeamCallsTakeAPacksEntries) {
  const Pack pack = fields.pack(stream, x);
  Kokkos::parallel_for(Kokkos::TeamPolicy<>(stream, pack.blocks(), Kokkos::AUTO),
                       ScaleEntries{pack});
  HostField host(fields, x);
  host.for_each(padded, [&](int block, const Index3& index, const BlockGeometry& at) {
    EXPECT_EQ(host(block, index), (block + 2) * rough(at.center(index), 0));
  });
}

TEST_F(Blas, AViewWithGapsIsRefused) {
  EXPECT_THROW(as_vector(Kokkos::subview(fields.view(x, 0), Kokkos::ALL, Kokkos::ALL, 0)), Error);
}

TEST_F(Blas, OneThreadIsInsideAtATime) {
  std::atomic<int> inside = 0;
  std::atomic<int> overlaps = 0;
  const auto enter_often = [&] {
    for (int n = 0; n < 200; ++n) {
      with_blas(stream, [&](const ExecutionSpace&) {
        overlaps += inside++;
        std::this_thread::yield();
        --inside;
      });
    }
  };
  std::thread other(enter_often);
  enter_often();
  other.join();
  EXPECT_EQ(overlaps, 0);
}

}  // namespace
}  // namespace meshpack::test
