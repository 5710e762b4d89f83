#include <algorithm>

#include <meshpack/comm/cpus.hpp>
#include <meshpack/core/error.hpp>
#include <meshpack/exec/backend.hpp>
#include <meshpack/task/scheduler.hpp>

namespace meshpack::detail {
namespace {

using std::chrono::microseconds;

// Waking a thread takes about as long as this, so an idle one looks for work that long first.
constexpr microseconds spin_before_sleep{50};
// Most kernels and messages end within this. Beyond it, a nap between polls adds little delay.
constexpr microseconds spin_before_naps{2000};
constexpr microseconds nap{50};
// A worker that has tasks to run polls no more often than this.
constexpr microseconds busy_poll_interval{20};

bool added_later(const Job* a, const Job* b) { return a->index > b->index; }

}  // namespace

Scheduler::Scheduler(int threads) : deques_(threads) {
  for (int worker = 0; worker < threads; ++worker)
    blocked_.emplace_back([this, worker] { work(worker); });
  try {
    for (int worker = 1; worker < threads; ++worker) {
      helpers_.emplace_back(
          [this, worker, device = resolve_device(default_device), cpus = cpus_of_this_rank()] {
            set_current_device(device);  // or else it would open a context on device 0
            unpin_this_thread(cpus);     // it inherits the one core that OpenMP left the caller
            serve(worker);
          });
    }
  } catch (...) {
    stop();
    throw;
  }
}

Scheduler::~Scheduler() { stop(); }

void Scheduler::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  run_changed_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void Scheduler::run(std::size_t count, std::span<Job* const> ready, const Step& step) {
  // With room for every job in every queue, nothing below can fail.
  for (WorkDeque<Job>& deque : deques_) deque.reserve(count);
  for (JobList* list : std::initializer_list<JobList*>{&for_any_, &for_caller_, &polled_by_any_,
                                                       &polled_by_caller_}) {
    list->jobs.reserve(count);
  }
  abandoning_ = false;
  waits_for_ranks_ = false;
  outer_ = TaskContext::current();
  for (Job* job : ready) push(*job, 0);
  {
    const std::scoped_lock lock(mutex_);
    step_ = &step;
    unretired_ = count;
  }
  run_changed_.notify_all();
  blocked_[0].run();
  std::unique_lock lock(mutex_);
  run_changed_.wait(lock, [&] { return helpers_in_run_ == 0; });
}

void Scheduler::serve(int worker) {
  std::unique_lock lock(mutex_);
  while (true) {
    run_changed_.wait(lock, [&] { return stopping_ || unretired_ > 0; });
    if (stopping_) return;
    ++helpers_in_run_;
    lock.unlock();
    blocked_[worker].run();
    lock.lock();
    if (--helpers_in_run_ == 0) run_changed_.notify_all();
  }
}

void Scheduler::work(int worker) {
  for (Job* job = nullptr;; job = (*step_)(*job, worker)) {
    poll(polled_by_any_, worker, false);
    if (worker == 0) poll(polled_by_caller_, worker, false);
    if (!job) job = take(worker);
    if (!job) job = wait_for_job(worker);
    if (!job) return;
  }
}

void Scheduler::push(Job& job, int worker) {
  if (job.caller_only) return post(job);
  deques_[worker].push(&job);
  wake_one();
}

// Any thread may call this. The driver's callback thread is done with the scheduler once it
// unlocks.
void Scheduler::post(Job& job) {
  const std::scoped_lock lock(mutex_);
  JobList& list = job.caller_only ? for_caller_ : for_any_;
  list.jobs.push_back(&job);
  std::push_heap(list.jobs.begin(), list.jobs.end(), added_later);
  list.occupied.store(true, std::memory_order_relaxed);
  if (sleepers_ == 0) return;
  if (job.caller_only) {
    work_changed_.notify_all();
  } else {
    work_changed_.notify_one();
  }
}

void Scheduler::suspend(Job& job) {
  if (const auto* callback = std::get_if<Callback>(&job.strand.wait)) {
    try {
      call_when_finished(*callback->stream, [this, &job](std::exception_ptr failure) {
        job.strand.wait_failure = std::move(failure);
        post(job);
      });
    } catch (...) {
      job.strand.wait_failure = std::current_exception();
      post(job);
    }
    return;
  }
  if (std::holds_alternative<Request*>(job.strand.wait)) waits_for_ranks_ = true;
  const bool shared = !job.caller_only;
  PolledList& list = shared ? polled_by_any_ : polled_by_caller_;
  {
    const std::scoped_lock lock(list.mutex);
    list.jobs.push_back(&job);
    list.occupied = true;
  }
  if (shared && !watched_) wake_one();
}

void Scheduler::block(int worker, const std::function<bool()>& over) {
  waits_for_ranks_ = true;
  const TaskContext::Scope between_tasks(worker == 0 ? outer_ : nullptr);
  blocked_[worker].block(over);
}

void Scheduler::retire() {
  if (--unretired_ > 0) return;
  const std::scoped_lock lock(mutex_);
  work_changed_.notify_all();
}

Job* Scheduler::take(int worker) {
  Job* job = worker == 0 ? take_from(for_caller_) : nullptr;
  if (!job) job = take_from(for_any_);
  if (!job) job = deques_[worker].pop();
  for (int step = 1; !job && step < threads(); ++step) {
    job = deques_[(worker + step) % threads()].steal();
  }
  return job;
}

Job* Scheduler::take_from(JobList& list) {
  if (!list.occupied) return nullptr;
  const std::scoped_lock lock(mutex_);
  if (list.jobs.empty()) return nullptr;
  std::pop_heap(list.jobs.begin(), list.jobs.end(), added_later);
  Job* job = list.jobs.back();
  list.jobs.pop_back();
  list.occupied.store(!list.jobs.empty(), std::memory_order_relaxed);
  return job;
}

// One idle worker watches the suspended jobs, so that the others can sleep. Null if the run has
// ended, or a blocked job of this worker can go on.
Job* Scheduler::wait_for_job(int worker) {
  const Clock::time_point idle_since = Clock::now();
  bool watching = false;
  bool unblocked = false;
  Job* job = nullptr;
  for (; !job && unretired_ > 0; job = take(worker)) {
    if (!watching) {
      watching = polled_by_any_.occupied && !watched_.exchange(true);
    } else if (!polled_by_any_.occupied) {
      watched_ = watching = false;
    }
    bool found = watching && poll(polled_by_any_, worker, true);
    if (worker == 0) found |= poll(polled_by_caller_, worker, true);
    unblocked = blocked_[worker].find_unblocked();
    if (unblocked) break;
    if (found) continue;
    if (worker == 0 && outer_ && waits_for_ranks_) let_outer_tasks_run();

    const bool polling = watching || !blocked_[worker].empty() ||
                         (worker == 0 && (polled_by_caller_.occupied || outer_));
    if (Clock::now() - idle_since < (polling ? spin_before_naps : spin_before_sleep)) {
      std::this_thread::yield();
    } else {
      sleep(worker, polling);
    }
  }
  if (watching) watched_ = false;
  // This worker may have been woken for something other than the job that it found.
  if ((job || unblocked) && any_worker_is_needed()) wake_one();
  return job;
}

// The ranks that this run waits for may be busy with another task of the outer graph.
void Scheduler::let_outer_tasks_run() {
  bool asked = false;
  outer_->wait_until([&] { return std::exchange(asked, true); });
}

// Queues the jobs whose wait is over, and says whether there were any.
bool Scheduler::poll(PolledList& list, int worker, bool idle) {
  if (!list.occupied) return false;
  const std::unique_lock lock(list.mutex, std::try_to_lock);
  if (!lock || (!idle && Clock::now() < list.next_poll)) return false;
  const std::size_t released = std::erase_if(list.jobs, [&](Job* job) {
    if (!wait_is_over(job->strand, idle)) return false;
    push(*job, worker);
    return true;
  });
  list.occupied = !list.jobs.empty();
  list.next_poll = Clock::now() + busy_poll_interval;
  return released > 0;
}

bool Scheduler::wait_is_over(Strand& strand, bool idle) const {
  if (std::holds_alternative<Yield>(strand.wait)) return idle;
  try {
    if (strand.poll()) return true;
    if (!abandoning_ || !std::holds_alternative<Request*>(strand.wait)) return false;
    throw Error("a message was abandoned because another task failed");
  } catch (...) {
    strand.wait_failure = std::current_exception();
    return true;
  }
}

bool Scheduler::any_worker_is_needed() const {
  return for_any_.occupied || (polled_by_any_.occupied && !watched_) ||
         std::any_of(deques_.begin(), deques_.end(),
                     [](const WorkDeque<Job>& deque) { return !deque.empty(); });
}

// A sleeper counts itself before it looks for work, and a waker adds work before it reads the
// count, so at least one of them sees the other.
void Scheduler::sleep(int worker, bool briefly) {
  std::unique_lock lock(mutex_);
  ++sleepers_;
  const bool needed =
      unretired_ == 0 || any_worker_is_needed() || (worker == 0 && for_caller_.occupied);
  if (!needed && briefly) work_changed_.wait_for(lock, nap);
  if (!needed && !briefly) work_changed_.wait(lock);
  --sleepers_;
}

void Scheduler::wake_one() {
  if (sleepers_ == 0) return;
  const std::scoped_lock lock(mutex_);
  work_changed_.notify_one();
}

}  // namespace meshpack::detail
