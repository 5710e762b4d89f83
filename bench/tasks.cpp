// What the scheduler costs, and what suspending is worth against blocking.
#include <chrono>
#include <cmath>
#include <vector>

#include <meshpack/task.hpp>

#include "median_time.hpp"

namespace meshpack::bench {
namespace {

// 10,000 empty tasks in a tree: a chain if each has one child, and flat if the first has them all.
double nanoseconds_per_task(int threads, int children) {
  constexpr int count = 10'000;
  TaskGraph graph;
  std::vector<TaskGraph::Node> tasks;
  for (int n = 0; n < count; ++n) {
    tasks.push_back(graph.add("empty", [] {}));
    if (n > 0) tasks[n].succeed(tasks[(n - 1) / children]);
  }
  Executor executor(threads);
  return 1e9 * median_time([&] { executor.run(graph); }) / count;
}

void keep_thread_busy(std::chrono::microseconds time) {
  const auto end = std::chrono::steady_clock::now() + time;
  while (std::chrono::steady_clock::now() < end) {
  }
}

// One thread's chain of dependent operations: it leaves room for other streams' kernels.
struct NarrowKernel {
  DeviceView<double> sink{"sink"};
  int steps = 100'000;

  KOKKOS_FUNCTION void operator()(int first) const {
    double x = first + 0.3;
    for (int step = 0; step < steps; ++step) x = 3.9 * x * (1 - x);
    if (x < 0) sink() = x;
  }

  void queue(const Stream& stream) const {
    Kokkos::parallel_for("narrow kernel", Kokkos::RangePolicy<>(stream, 0, 1), *this);
  }
};

// 64 chains of 250 us on a thread, 500 us on one of 8 streams, and 250 us on a thread again. With
// equal work on both sides, a perfect overlap on 4 threads is twice as fast as none.
template <class Middle>
double time_mixed_graph(const StreamPool& pool, const Middle& middle) {
  TaskGraph graph(pool);
  const auto on_host = [] { keep_thread_busy(std::chrono::microseconds(250)); };
  for (int chain = 0; chain < 64; ++chain) {
    const auto before = graph.add("before", on_host);
    graph.add("kernel", middle).succeed(before).precede(graph.add("after", on_host));
  }
  Executor executor(4);
  return median_time([&] { executor.run(graph); });
}

void time_hand_offs() {
  StreamPool pool(8);
  NarrowKernel kernel;
  const auto work = [&](const Stream& stream) { kernel.queue(stream); };
  const auto time_kernel = [&] { return median_time([&] { work(pool[0]); }); };
  kernel.steps = static_cast<int>(std::ceil(kernel.steps * 500e-6 / time_kernel()));
  print_figure("mixed_kernel_us", 1e6 * time_kernel());

  const double blocking = time_mixed_graph(pool, [&] { wait(pool, work); });
  const double polling =
      time_mixed_graph(pool, [&]() -> Task<> { co_await suspend_polling(pool, work); });
  const double callback =
      time_mixed_graph(pool, [&]() -> Task<> { co_await suspend_callback(pool, work); });
  print_figure("mixed_wait_ms", 1e3 * blocking);
  print_figure("mixed_polling_ms", 1e3 * polling);
  print_figure("mixed_callback_ms", 1e3 * callback);
  print_figure("mixed_device_tasks_ms", 1e3 * time_mixed_graph(pool, work));
  print_figure("polling_speedup_over_wait", blocking / polling);
  print_figure("callback_speedup_over_wait", blocking / callback);
}

}  // namespace
}  // namespace meshpack::bench

int main(int argc, char** argv) {
  using namespace meshpack::bench;
  const meshpack::Session session(argc, argv);
  print_figure("empty_task_chain_1_thread_ns", nanoseconds_per_task(1, 1));
  print_figure("empty_task_flat_1_thread_ns", nanoseconds_per_task(1, 10'000));
  print_figure("empty_task_chain_4_threads_ns", nanoseconds_per_task(4, 1));
  print_figure("empty_task_tree_4_threads_ns", nanoseconds_per_task(4, 2));
  print_figure("empty_task_flat_4_threads_ns", nanoseconds_per_task(4, 10'000));
  time_hand_offs();
}
