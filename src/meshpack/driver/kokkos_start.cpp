#include <algorithm>
#include <cstdlib>
#include <string_view>

#include <fmt/core.h>

#include <meshpack/comm/cpus.hpp>
#include <meshpack/comm/device_aware.hpp>
#include <meshpack/comm/placement.hpp>
#include <meshpack/core/error.hpp>
#include <meshpack/driver/kokkos_start.hpp>
#include <meshpack/exec/backend.hpp>

namespace meshpack::detail {
namespace {

template <class Words>
bool user_chooses_device(const Words& arguments) {
  return std::getenv("KOKKOS_DEVICE_ID") || std::getenv("KOKKOS_MAP_DEVICE_ID_BY") ||
         std::getenv("KOKKOS_VISIBLE_DEVICES") ||
         std::ranges::any_of(arguments, [](std::string_view word) {
           return word.starts_with("--kokkos-device-id") ||
                  word.starts_with("--kokkos-map-device-id-by");
         });
}

}  // namespace

void open_device_for_mpi(std::span<char* const> arguments) {
  const std::optional<int> rank = node_rank_before_mpi();
  if (rank && !Kokkos::is_initialized() && !user_chooses_device(arguments) && kokkos_can_start())
    set_current_device(*rank % device_count());
}

std::vector<std::string> kokkos_arguments(const std::string& program, const CommandLine& command,
                                          const Communicator& ranks) {
  std::vector<std::string> arguments{program};
  const CpuSet mine = cpus_of_this_rank();
  const std::vector<CpuSet> node = ranks.node().all_gather<CpuSet>({&mine, 1});
  if (node.size() > 1 && !std::getenv("OMP_NUM_THREADS") && !std::getenv("KOKKOS_NUM_THREADS"))
    arguments.push_back(fmt::format("--kokkos-num-threads={}", fair_thread_count(mine, node)));

  // Otherwise Kokkos goes by the launcher's word. A part of a job does not know which devices the
  // rest takes, and `device_count` does not count SYCL's.
  const std::int64_t assigns = ranks.size() > 1 && is_whole_job(ranks) &&
                               !user_chooses_device(command.kokkos_flags) && kokkos_can_start() &&
                               device_count() > 1;
  if (ranks.all_reduce(assigns, Reduction::min) != 0)
    arguments.push_back(fmt::format("--kokkos-device-id={}", device_for_rank(ranks)));
  arguments.insert(arguments.end(), command.kokkos_flags.begin(),
                   command.kokkos_flags.end());  // the last one wins
  return arguments;
}

void start_kokkos(std::optional<Session>& session, std::vector<std::string> arguments) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  int count = static_cast<int>(arguments.size());
  session.emplace(count, pointers.data());
}

bool kokkos_can_start() {
  try {
    return device_count() > 0;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace meshpack::detail
