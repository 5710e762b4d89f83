#include <gmock/gmock.h>

#include <meshpack/comm.hpp>
#include <meshpack/comm/device_aware.hpp>

namespace meshpack::test {
namespace {

using detail::GpuRuntime;

TEST(DeviceAwareMpi, IsNotNeededOnOneRankOrOnTheHost) {
  EXPECT_NO_THROW(detail::require_device_aware_mpi(Communicator(), GpuRuntime::cuda));
  EXPECT_NO_THROW(detail::require_device_aware_mpi(Communicator::world(), GpuRuntime::none));
}

TEST(DeviceAwareMpi, IsRefusedJustIfTheLibrarySaysNo) {
  const Communicator world = Communicator::world();
  if (world.size() == 1) GTEST_SKIP() << "one rank sends no messages";
#if defined(OPEN_MPI) || (defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40100000)
  EXPECT_TRUE(detail::mpi_takes_memory_of(GpuRuntime::cuda).has_value());
#endif
  for (const GpuRuntime runtime : {GpuRuntime::cuda, GpuRuntime::hip, GpuRuntime::level_zero}) {
    const auto require = [&] { detail::require_device_aware_mpi(world, runtime); };
    if (detail::mpi_takes_memory_of(runtime) == false) {
      EXPECT_THAT(require,
                  testing::ThrowsMessage<InputError>(testing::HasSubstr("device_aware_mpi")));
    } else {
      EXPECT_NO_THROW(require());
    }
  }
}

}  // namespace
}  // namespace meshpack::test
