#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include <meshpack/comm/task_context.hpp>
#include <meshpack/task/blocked_tasks.hpp>
#include <meshpack/task/strand.hpp>
#include <meshpack/task/work_deque.hpp>

namespace meshpack::detail {

/// A task as the scheduler sees it. At any time it is in one queue, or with one thread.
struct Job {
  int index = 0;
  bool caller_only = false;  ///< whether only worker 0 may run it, or poll for it
  Strand strand;
};

/// Threads that run jobs, steal them from each other, poll for suspended ones and otherwise sleep.
/// Worker 0 is the thread that calls `run`. It knows nothing of edges or streams.
class Scheduler {
 public:
  /// Takes a job a step further on a worker. It may return a ready job for that worker to run next.
  using Step = std::function<Job*(Job&, int worker)>;

  explicit Scheduler(int threads);
  ~Scheduler();
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  int threads() const { return static_cast<int>(deques_.size()); }

  /// Returns when `retire` has been called `count` times, and no worker is inside `step`.
  void run(std::size_t count, std::span<Job* const> ready, const Step& step);

  // For `step` to call. After `push` or `suspend`, the job may already be with another thread.
  void push(Job& job, int worker);
  /// Runs the job again when its strand's wait is over.
  void suspend(Job& job);
  /// Returns when `over` is true. The worker runs other jobs meanwhile.
  void block(int worker, const std::function<bool()>& over);
  void retire();
  std::size_t unretired() const { return unretired_; }
  /// The task that called `run`, if any.
  TaskContext* outer() const { return outer_; }
  /// Makes every wait for a message fail for the rest of the run.
  void abandon_messages() { abandoning_ = true; }

 private:
  using Clock = std::chrono::steady_clock;

  /// A list whose emptiness can be read without its lock.
  struct JobList {
    std::vector<Job*> jobs;
    std::atomic<bool> occupied = false;
  };
  struct PolledList : JobList {
    std::mutex mutex;
    Clock::time_point next_poll;
  };

  void serve(int worker);
  void work(int worker);
  void stop();
  Job* take(int worker);
  Job* take_from(JobList& list);
  Job* wait_for_job(int worker);
  void let_outer_tasks_run();
  void post(Job& job);
  bool poll(PolledList& list, int worker, bool idle);
  bool wait_is_over(Strand& strand, bool idle) const;
  bool any_worker_is_needed() const;
  void sleep(int worker, bool briefly);
  void wake_one();

  std::vector<WorkDeque<Job>> deques_;
  std::deque<BlockedTasks> blocked_;  // for each worker
  TaskContext* outer_ = nullptr;
  std::atomic<bool> waits_for_ranks_ = false;  // whether a job has, in this run
  PolledList polled_by_any_;
  PolledList polled_by_caller_;
  std::atomic<bool> watched_ = false;  // whether an idle worker is polling `polled_by_any_`
  std::atomic<bool> abandoning_ = false;
  std::atomic<std::size_t> unretired_ = 0;
  std::atomic<int> sleepers_ = 0;

  std::mutex mutex_;  // guards what follows
  JobList for_any_;   // heaps, with the lowest index on top
  JobList for_caller_;
  const Step* step_ = nullptr;
  int helpers_in_run_ = 0;
  bool stopping_ = false;
  std::condition_variable work_changed_;
  std::condition_variable run_changed_;

  std::vector<std::thread> helpers_;
};

}  // namespace meshpack::detail
