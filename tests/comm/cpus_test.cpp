#include <gmock/gmock.h>

#include <meshpack/comm.hpp>
#include <meshpack/comm/cpus.hpp>
#include <meshpack/core/spaces.hpp>

namespace meshpack::test {
namespace {

using detail::CpuSet;
using detail::Crowding;

CpuSet cpu_range(int first, int count) {
  CpuSet cpus;
  for (int cpu = first; cpu < first + count; ++cpu) cpus.set(cpu);
  return cpus;
}

std::vector<int> thread_counts(const std::vector<CpuSet>& ranks) {
  std::vector<int> counts;
  counts.reserve(ranks.size());
  for (const CpuSet& cpus : ranks) counts.push_back(detail::fair_thread_count(cpus, ranks));
  return counts;
}

TEST(Cpus, RanksDivideThoseThatTheyHaveInCommon) {
  const CpuSet left = cpu_range(0, 64);
  const CpuSet right = cpu_range(64, 64);
  EXPECT_EQ(thread_counts({left, right}), (std::vector{64, 64}));
  EXPECT_EQ(thread_counts({left, right, left, left}), (std::vector{21, 64, 21, 21}));
  EXPECT_EQ(thread_counts({left, cpu_range(1000, 3)}), (std::vector{64, 3}));
  EXPECT_EQ(thread_counts(std::vector(4, cpu_range(40, 8))), std::vector(4, 2));  // a small job
  EXPECT_EQ(thread_counts(std::vector(3, cpu_range(0, 2))), std::vector(3, 1));
}

TEST(Cpus, ThreadsAreCrowdedWhereTheyOutnumberThem) {
  const auto crowding = [](const std::vector<CpuSet>& threads) {
    return detail::find_crowding(threads);
  };
  const CpuSet four = cpu_range(0, 4);
  EXPECT_EQ(crowding(std::vector(4, four)), std::nullopt);
  EXPECT_EQ(crowding({cpu_range(0, 1), cpu_range(1, 1), four, four}), std::nullopt);
  EXPECT_EQ(crowding(std::vector(5, four)), (Crowding{5, 4}));
  // Ranks that are not bound pin their threads to the same CPUs, and leave others idle.
  EXPECT_EQ(crowding({cpu_range(0, 1), cpu_range(0, 1), cpu_range(1, 15)}), (Crowding{2, 1}));
  EXPECT_EQ(crowding({cpu_range(0, 2), cpu_range(0, 2), cpu_range(1, 2), cpu_range(1, 2)}),
            (Crowding{4, 3}));
}

TEST(Placement, KnowsAPartOfAJobAndTheRanksOfOneMemory) {
  const Communicator world = Communicator::world();
  EXPECT_TRUE(detail::is_whole_job(world));
  EXPECT_EQ(detail::is_whole_job(Communicator()), world.size() == 1);
  EXPECT_EQ(detail::ranks_sharing_device(Communicator()), 1);
  const int sharers = detail::ranks_sharing_device(world);
  const int neighbors = world.node().size();
  if (detail::device_is_host) {
    EXPECT_EQ(sharers, neighbors);
  } else {
    EXPECT_THAT(sharers, testing::AllOf(testing::Ge(1), testing::Le(neighbors)));
  }
}

}  // namespace
}  // namespace meshpack::test
