#include "support/tools_counter.hpp"

#include <mutex>

#include <Kokkos_Core.hpp>

namespace meshpack::test {
namespace {

namespace tools = Kokkos::Tools::Experimental;

// Kokkos Tools callbacks carry no context.
std::mutex tally_mutex;
ToolsCounts tally;

// On CUDA, Kokkos reports an allocation of no bytes at every team launch.
void count_allocation(Kokkos_Profiling_SpaceHandle, const char*, const void*, std::uint64_t bytes) {
  if (bytes == 0) return;
  const std::scoped_lock lock(tally_mutex);
  ++tally.allocations;
  tally.live_bytes += static_cast<std::int64_t>(bytes);
}

void count_free(Kokkos_Profiling_SpaceHandle, const char*, const void*, std::uint64_t bytes) {
  if (bytes == 0) return;
  const std::scoped_lock lock(tally_mutex);
  ++tally.frees;
  tally.live_bytes -= static_cast<std::int64_t>(bytes);
}

template <std::int64_t ToolsCounts::* Count>
void count_call(const char*, std::uint32_t, std::uint64_t*) {
  const std::scoped_lock lock(tally_mutex);
  ++(tally.*Count);
}

}  // namespace

void switch_off_tool_fences() {
  tools::set_request_tool_settings_callback([](std::uint32_t, tools::ToolSettings* settings) {
    settings->requires_global_fencing = false;
  });
}

ToolsCounter::ToolsCounter() {
  tally = {};
  tools::set_allocate_data_callback(count_allocation);
  tools::set_deallocate_data_callback(count_free);
  tools::set_begin_parallel_for_callback(count_call<&ToolsCounts::launches>);
  tools::set_begin_parallel_reduce_callback(count_call<&ToolsCounts::launches>);
  tools::set_begin_parallel_scan_callback(count_call<&ToolsCounts::launches>);
  tools::set_begin_fence_callback(count_call<&ToolsCounts::fences>);
}

ToolsCounter::~ToolsCounter() { tools::set_callbacks(tools::EventSet{}); }

ToolsCounts ToolsCounter::counts() const {
  const std::scoped_lock lock(tally_mutex);
  return tally;
}

}  // namespace meshpack::test
