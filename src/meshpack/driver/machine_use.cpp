#include <array>
#include <cstdio>
#include <set>

#include <fmt/core.h>
#include <unistd.h>

#include <meshpack/comm/cpus.hpp>
#include <meshpack/core/spaces.hpp>
#include <meshpack/driver/machine_use.hpp>
#include <meshpack/exec/device_limits.hpp>

namespace meshpack::detail {
namespace {

std::string count_of(std::int64_t count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string this_host() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

MachineUse survey_machines(const Communicator& ranks) {
  const Communicator node = ranks.node();
  const auto over_hosts = [&](std::int64_t count) {
    return ranks.all_reduce(node.rank() == 0 ? count : 0, Reduction::sum);
  };
  MachineUse use;
  // One warning of each kind is enough: that of the first host with a complaint.
  const auto warn = [&](const std::string& complaint) {
    const std::int64_t hosts = over_hosts(!complaint.empty());
    if (hosts == 0) return;
    const std::int64_t first = ranks.all_reduce(
        std::int64_t{complaint.empty() ? ranks.size() : ranks.rank()}, Reduction::min);
    use.warnings.push_back(ranks.broadcast(
        fmt::format("{} is oversubscribed{}: {}", this_host(),
                    hosts > 1 ? ", like " + count_of(hosts - 1, "other host") : "", complaint),
        static_cast<int>(first)));
  };

  const std::vector<CpuSet> threads = cpus_of_kernel_threads();
  const std::optional<Crowding> crowding = find_crowding(node.all_gather<CpuSet>(threads));
  warn(crowding ? fmt::format("{} threads share {}; start fewer ranks or threads, or bind each "
                              "rank to CPUs of its own",
                              crowding->threads, count_of(crowding->cpus, "CPU"))
                : "");
  const std::int64_t fewest = ranks.all_reduce(std::int64_t{std::ssize(threads)}, Reduction::min);
  const std::int64_t most = ranks.all_reduce(std::int64_t{std::ssize(threads)}, Reduction::max);
  use.summary = fmt::format("running on {}: {} with {}{}{}", count_of(over_hosts(1), "host"),
                            count_of(ranks.size(), "rank"),
                            fewest < most ? fmt::format("{} to ", fewest) : "",
                            count_of(most, "thread"), ranks.size() > 1 ? " each" : "");

  if (!device_is_host) {
    const std::vector<DeviceId> ids = node.all_gather<DeviceId>({&this_device().id, 1});
    const std::int64_t gpus = std::ssize(std::set<DeviceId>(ids.begin(), ids.end()));
    warn(gpus < node.size() ? fmt::format("{} ranks share {}; one rank for each GPU is faster",
                                          node.size(), count_of(gpus, "GPU"))
                            : "");
    use.summary += fmt::format(", and {} ({})", count_of(over_hosts(gpus), "GPU"),
                               ranks.broadcast(this_device().name));
  }
  return use;
}

void report_machines(const Communicator& ranks) {
  const MachineUse use = survey_machines(ranks);
  if (ranks.rank() != 0) return;
  std::puts(use.summary.c_str());
  std::fflush(stdout);
  for (const std::string& warning : use.warnings)
    std::fputs(("warning (machine): " + warning + "\n").c_str(), stderr);
}

}  // namespace meshpack::detail
