#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

#include <meshpack/comm.hpp>

namespace meshpack::bench {

/// The median seconds that `work` and the device work that it queues take, after two runs to warm
/// up. `prepare` comes before each run and is not timed. Slow work is run fewer times. With
/// several `ranks`, a run takes the time of the slowest.
template <class Prepare, class Work>
double median_time(const Prepare& prepare, const Work& work, const Communicator& ranks = {}) {
  constexpr int warm_ups = 2;
  constexpr std::size_t fewest = 3, most = 51;
  constexpr double patience = 0.3;
  std::vector<double> times;
  double total = 0;
  for (int run = 0; times.size() < (total < patience ? most : fewest); ++run) {
    prepare();
    Kokkos::fence();
    ranks.barrier();
    const auto start = std::chrono::steady_clock::now();
    work();
    Kokkos::fence();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    if (run < warm_ups) continue;
    total += times.emplace_back(ranks.all_reduce(time.count(), Reduction::max));
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

template <class Work>
double median_time(const Work& work) {
  return median_time([] {}, work);
}

inline void print_figure(const char* name, double value) {
  std::printf("%s = %.4g\n", name, value);
}

}  // namespace meshpack::bench
