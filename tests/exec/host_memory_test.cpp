#include <fstream>
#include <limits>
#include <map>

#include <gtest/gtest.h>

#include <meshpack/exec/host_memory.hpp>

#include "support/shared_folder.hpp"

namespace meshpack::test {
namespace {

/// The limit of a process in these groups, with these files under /sys/fs/cgroup/.
std::size_t limit_with(const std::string& groups, const std::map<std::string, std::string>& files) {
  const SharedFolder root;
  const auto write = [&](const std::string& name, const std::string& text) {
    std::filesystem::create_directories(std::filesystem::path(root / name).parent_path());
    root.write(name, text + "\n");
  };
  write("proc/self/cgroup", groups);
  for (const auto& [name, text] : files) write("sys/fs/cgroup/" + name, text);
  return detail::cgroup_memory_limit(root / "");
}

TEST(CgroupMemory, IsTheLeastLimitOnTheWayToTheRoot) {
  EXPECT_EQ(limit_with("0::/slurm/job_7/step_0/task_3", {{"slurm/memory.max", "90000000000"},
                                                         {"slurm/job_7/memory.max", "8000000000"},
                                                         {"slurm/job_8/memory.max", "1000"},
                                                         {"slurm/job_7/step_0/memory.max", "max"}}),
            8'000'000'000);
}

TEST(CgroupMemory, ReadsTheFirstVersionToo) {
  EXPECT_EQ(limit_with("5:cpu,cpuacct:/other\n4:memory:/slurm/job_7\n0::/",
                       {{"memory/memory.limit_in_bytes", "9223372036854771712"},
                        {"memory/other/memory.limit_in_bytes", "1000"},
                        {"memory/slurm/job_7/memory.limit_in_bytes", "5000"}}),
            5000);
}

TEST(CgroupMemory, FindsAContainersOwnGroupAtTheTop) {
  EXPECT_EQ(limit_with("0::/", {{"memory.max", "7000"}}), 7000);
  EXPECT_EQ(limit_with("4:memory:/docker/3f", {{"memory/memory.limit_in_bytes", "6000"}}), 6000);
}

TEST(CgroupMemory, MayHaveNoLimit) {
  constexpr std::size_t none = std::numeric_limits<std::size_t>::max();
  EXPECT_EQ(limit_with("0::/user", {{"user/memory.max", "max"}}), none);
  EXPECT_EQ(limit_with("nonsense", {{"memory.max", "7000"}}), none);
  EXPECT_EQ(detail::cgroup_memory_limit(SharedFolder() / ""), none);
}

}  // namespace
}  // namespace meshpack::test
