#include <cstdlib>
#include <thread>

#include <fmt/core.h>
#include <sched.h>

#include <meshpack/core/error.hpp>
#include <meshpack/core/numbers.hpp>
#include <meshpack/driver/kokkos_start.hpp>
#include <meshpack/exec/stream.hpp>

namespace meshpack::detail {

std::vector<std::string> kokkos_arguments(const std::string& program, const CommandLine& command,
                                          const Communicator& ranks) {
  std::vector<std::string> arguments{program};
  const int sharers = ranks.node().size();
  cpu_set_t allowed;
  if (sharers > 1 && !std::getenv("OMP_NUM_THREADS") && !std::getenv("KOKKOS_NUM_THREADS") &&
      sched_getaffinity(0, sizeof(allowed), &allowed) == 0) {
    const int share = static_cast<int>(std::thread::hardware_concurrency()) / sharers;
    arguments.push_back(
        fmt::format("--kokkos-num-threads={}", max(1, min(share, CPU_COUNT(&allowed)))));
  }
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
