#pragma once

#include <bitset>
#include <optional>
#include <span>
#include <vector>

// Which of a node's CPUs, or hardware threads, a rank and its threads may run on. Where the system
// does not say, as on macOS, they may run on all.

namespace meshpack::detail {

using CpuSet = std::bitset<1024>;

CpuSet cpus_of_this_thread();
/// Those that the launcher gave this process, even though OpenMP has pinned the caller to one.
CpuSet cpus_of_this_rank();
/// One set for each thread that runs or launches kernels. Kokkos must have started.
std::vector<CpuSet> cpus_of_kernel_threads();

/// Lets the calling thread run on these CPUs, and keeps OpenMP from pinning it later.
void unpin_this_thread(const CpuSet& cpus);

/// How many threads a rank can have on its CPUs, if every rank of its node takes its share too.
int fair_thread_count(const CpuSet& mine, std::span<const CpuSet> ranks_of_node);

/// Some threads that are confined to fewer CPUs than their number.
struct Crowding {
  int threads;
  int cpus;

  friend bool operator==(const Crowding&, const Crowding&) = default;
};
/// The worst, among all of a node's threads and among those within any one thread's set.
std::optional<Crowding> find_crowding(std::span<const CpuSet> threads);

}  // namespace meshpack::detail
