#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

#include <unistd.h>

#include <meshpack/exec/host_memory.hpp>

namespace meshpack::detail {

std::size_t host_memory_bytes() {
  static const std::size_t bytes =
      std::min(static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
               cgroup_memory_limit());
  return bytes;
}

std::size_t cgroup_memory_limit(const std::filesystem::path& root) {
  std::size_t least = std::numeric_limits<std::size_t>::max();
  // A container may see its own group at the top, and none of the folders that the name has.
  const auto descend = [&](std::filesystem::path folder, const std::filesystem::path& group,
                           const char* file) {
    for (const std::filesystem::path& part : group) {
      folder /= part.relative_path();
      if (std::size_t limit = 0; std::ifstream(folder / file) >> limit)  // it may also say "max"
        least = std::min(least, limit);
    }
  };
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);) {
    if (controllers.empty()) descend(root / "sys/fs/cgroup", group, "memory.max");
    if (controllers == "memory")
      descend(root / "sys/fs/cgroup/memory", group, "memory.limit_in_bytes");
  }
  return least;
}

}  // namespace meshpack::detail
