#include <utility>

#include <meshpack/file/background_job.hpp>

namespace meshpack::detail {

// A run that is out of memory still needs its last checkpoint. So the thread is optional, and has a
// smaller stack than std::thread would give it.
bool BackgroundJob::start(std::function<void()> work) {
  wait();
  pthread_attr_t attributes{};
  if (pthread_attr_init(&attributes) != 0) return false;
  pthread_attr_setstacksize(&attributes, 1 << 20);
  const auto enter = [](void* job) -> void* {
    static_cast<BackgroundJob*>(job)->run();
    return nullptr;
  };
  work_ = std::move(work);
  running_ = true;
  if (pthread_t thread{}; pthread_create(&thread, &attributes, enter, this) == 0) thread_ = thread;
  pthread_attr_destroy(&attributes);
  if (!thread_) join();
  return thread_.has_value();
}

void BackgroundJob::wait() {
  join();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void BackgroundJob::run() {
  // OpenMP may have pinned the caller to one core, which this thread would have to share.
  if (cpus_ != cpus_of_this_thread()) unpin_this_thread(cpus_);
  try {
    work_();
  } catch (...) {
    failure_ = std::current_exception();
  }
  running_ = false;
}

void BackgroundJob::join() {
  if (thread_) pthread_join(*thread_, nullptr);
  thread_.reset();
  work_ = nullptr;
  running_ = false;
}

}  // namespace meshpack::detail
