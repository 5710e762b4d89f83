#pragma once

#include <cstdint>

namespace meshpack::test {

struct ToolsCounts {
  std::int64_t allocations = 0;
  std::int64_t frees = 0;
  std::int64_t live_bytes = 0;  ///< allocated minus freed
  std::int64_t launches = 0;
  std::int64_t fences = 0;
};

/// Call before Kokkos starts. Otherwise it fences around every kernel while a counter listens.
void switch_off_tool_fences();

/// Counts, through Kokkos Tools, what happens during its lifetime. One at a time.
class ToolsCounter {
 public:
  ToolsCounter();
  ~ToolsCounter();
  ToolsCounter(const ToolsCounter&) = delete;
  ToolsCounter& operator=(const ToolsCounter&) = delete;

  ToolsCounts counts() const;
};

}  // namespace meshpack::test
