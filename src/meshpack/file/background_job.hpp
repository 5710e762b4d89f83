#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <optional>

#include <pthread.h>

#include <meshpack/comm/cpus.hpp>

namespace meshpack::detail {

/// Work on a thread of its own, which may use any of the rank's CPUs. The work must make no call to
/// HDF5, MPI or Kokkos. The destructor waits for it.
class BackgroundJob {
 public:
  BackgroundJob() = default;
  ~BackgroundJob() { join(); }
  BackgroundJob(const BackgroundJob&) = delete;
  BackgroundJob& operator=(const BackgroundJob&) = delete;

  /// First waits for earlier work. If no thread can be had, it does nothing and returns false.
  bool start(std::function<void()> work);
  bool running() const { return running_; }
  void join();
  /// Joins, and throws what the work threw, once.
  void wait();

 private:
  void run();

  const CpuSet cpus_ = cpus_of_this_rank();
  std::function<void()> work_;
  std::optional<pthread_t> thread_;
  std::atomic<bool> running_ = false;
  std::exception_ptr failure_;
};

}  // namespace meshpack::detail
