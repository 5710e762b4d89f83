#pragma once

#include <cstddef>
#include <filesystem>

namespace meshpack::detail {

/// What this process may use of the node's memory, with the others of its job.
std::size_t host_memory_bytes();

/// The least limit on memory of this process's control group and those above it, in either version
/// of Linux's interface; the greatest number if there is none. Batch systems and containers set it.
/// `root` holds proc/ and sys/.
std::size_t cgroup_memory_limit(const std::filesystem::path& root = "/");

}  // namespace meshpack::detail
