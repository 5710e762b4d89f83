#pragma once

#include <cstdlib>
#include <string_view>
#include <vector>

namespace meshpack::test {

/// The tool of compute-sanitizer that this program runs under, or an empty name.
inline std::string_view compute_sanitizer_tool() {
  const char* const tool = std::getenv("MESHPACK_TEST_COMPUTE_SANITIZER");
  return tool ? tool : "";
}

/// The sizes of executor for tasks that launch kernels. Racecheck can lose track of launches from
/// several threads, and counts that as a hazard. It looks only within teams, so one will do.
inline std::vector<int> launching_threads(const std::vector<int>& counts) {
  return compute_sanitizer_tool() == "racecheck" ? std::vector{1} : counts;
}

}  // namespace meshpack::test
