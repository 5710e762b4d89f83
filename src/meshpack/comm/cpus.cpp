#include <algorithm>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif
#ifdef _OPENMP
#include <omp.h>
#endif

#include <meshpack/comm/cpus.hpp>
#include <meshpack/core/spaces.hpp>

namespace meshpack::detail {
namespace {

constexpr int most_cpus = CpuSet().size();

}  // namespace

CpuSet cpus_of_this_thread() {
  CpuSet cpus;
#ifdef __linux__
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof(allowed), &allowed) == 0) {
    for (int cpu = 0; cpu < most_cpus; ++cpu) cpus[cpu] = CPU_ISSET(cpu, &allowed);
    return cpus;
  }
#endif
  return ~cpus >> (most_cpus - std::clamp<int>(std::thread::hardware_concurrency(), 1, most_cpus));
}

CpuSet cpus_of_this_rank() {
  CpuSet cpus;
#ifdef _OPENMP
  // The runtime made its places of the process's CPUs, before it pinned anything.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> members(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, members.data());
    for (const int cpu : members) {
      if (cpu < most_cpus) cpus.set(cpu);
    }
  }
#endif
  return cpus.any() ? cpus : cpus_of_this_thread();
}

std::vector<CpuSet> cpus_of_kernel_threads() {
  std::vector<CpuSet> threads(device_is_host ? ExecutionSpace().concurrency() : 1,
                              cpus_of_this_thread());
#ifdef KOKKOS_ENABLE_OPENMP
#pragma omp parallel num_threads(threads.size())
  threads[omp_get_thread_num()] = cpus_of_this_thread();
#endif
  return threads;
}

void unpin_this_thread([[maybe_unused]] const CpuSet& cpus) {
#ifdef __linux__
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  for (int cpu = 0; cpu < most_cpus; ++cpu) {
    if (cpus[cpu]) CPU_SET(cpu, &allowed);
  }
  // OpenMP pins a thread as it starts its first parallel region, so this is that region.
#ifdef _OPENMP
#pragma omp parallel num_threads(1)
#endif
  sched_setaffinity(0, sizeof(allowed), &allowed);
#endif
}

int fair_thread_count(const CpuSet& mine, std::span<const CpuSet> ranks_of_node) {
  std::ptrdiff_t most_sharers = 1;
  for (int cpu = 0; cpu < most_cpus; ++cpu) {
    if (!mine[cpu]) continue;
    most_sharers = std::max(
        most_sharers,
        std::ranges::count_if(ranks_of_node, [&](const CpuSet& theirs) { return theirs[cpu]; }));
  }
  return std::max(static_cast<int>(mine.count() / most_sharers), 1);
}

std::optional<Crowding> find_crowding(std::span<const CpuSet> threads) {
  Crowding worst{1, 1};
  const auto consider = [&](const CpuSet& cpus) {
    const auto confined =
        std::ranges::count_if(threads, [&](const CpuSet& own) { return (own & ~cpus).none(); });
    const Crowding here{static_cast<int>(confined), static_cast<int>(cpus.count())};
    if (here.threads * worst.cpus > worst.threads * here.cpus) worst = here;
  };
  CpuSet all;
  for (const CpuSet& cpus : threads) all |= cpus;
  consider(all);
  for (const CpuSet& cpus : threads) consider(cpus);
  return worst.threads > worst.cpus ? std::optional(worst) : std::nullopt;
}

}  // namespace meshpack::detail
