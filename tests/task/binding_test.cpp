// CTest also runs these with OMP_PROC_BIND set, under which OpenMP pins the main thread.
#include <latch>
#include <thread>

#include <gtest/gtest.h>

#ifdef _OPENMP
#include <omp.h>
#endif

#include <meshpack/comm/cpus.hpp>
#include <meshpack/exec/launch.hpp>
#include <meshpack/task.hpp>

namespace meshpack::test {
namespace {

int cpus_at_launch() {
#ifdef _OPENMP
  return omp_get_num_procs();
#else
  return static_cast<int>(detail::cpus_of_this_thread().count());
#endif
}

struct IdleKernel {
  KOKKOS_FUNCTION void operator()(std::int64_t) const {}
};

TEST(Binding, ARankKnowsAllOfItsCpus) {
  EXPECT_EQ(detail::cpus_of_this_rank().count(), cpus_at_launch());
}

TEST(Binding, AnExecutorsThreadHasThemAllEvenAfterItLaunchesAKernel) {
  const std::thread::id caller = std::this_thread::get_id();
  std::latch both_running(2);
  detail::CpuSet before;
  detail::CpuSet after;
  TaskGraph graph;
  for (const char* name : {"one", "other"}) {
    graph.add(name, [&] {
      both_running.arrive_and_wait();
      if (std::this_thread::get_id() == caller) return;
      before = detail::cpus_of_this_thread();
      detail::launch(Stream(), "nothing", 8, IdleKernel{});
      after = detail::cpus_of_this_thread();
    });
  }
  Executor(2).run(graph);
  EXPECT_EQ(before.count(), cpus_at_launch());
  EXPECT_EQ(after, before);
}

}  // namespace
}  // namespace meshpack::test
