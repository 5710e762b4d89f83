#include <meshpack/comm/turn.hpp>

#if MESHPACK_HAS_MPI
#include <algorithm>
#include <array>
#include <chrono>
#include <limits>
#include <mutex>
#include <optional>

#include <fmt/core.h>

#include <meshpack/comm/mpi_status.hpp>
#include <meshpack/comm/task_context.hpp>

namespace meshpack::detail {

/// This rank's tasks that wait for a turn on one communicator.
///
/// While nobody has the turn, the ranks that have a task waiting vote, each for its least key that
/// is no less than the greatest of the vote before. So a pass through the keys ends either at one
/// that all ranks have, or at a rank that has no more, and then the next pass begins.
///
/// Ranks that name their tasks differently would never find one. They take the task that was added
/// first, once nothing else can run. A task that awaits a message may never run before then, so
/// they also do that after a while, if no rank has the task that another waits in, and no earlier
/// task is waiting elsewhere.
class TurnQueue {
 public:
  /// It is an attribute of the communicator, so an application's own one has a queue too.
  static TurnQueue& of(MPI_Comm ranks) {
    static std::mutex making;
    const std::scoped_lock lock(making);
    static const int attribute = make_attribute();
    TurnQueue* queue = nullptr;
    int found = 0;
    check_mpi(MPI_Comm_get_attr(ranks, attribute, static_cast<void*>(&queue), &found), action);
    if (found == 0) {
      queue = new TurnQueue(ranks);
      check_mpi(MPI_Comm_set_attr(ranks, attribute, queue), action);
    }
    return *queue;
  }

  /// Waits for the turn. False if the task, or one that it runs in, has it already.
  bool take(TaskContext& task) {
    Waiter waiter{&task, task.key()};
    {
      const std::scoped_lock lock(mutex_);
      for (const TaskContext* asking = &task; asking; asking = asking->outer()) {
        if (asking == holder_) return false;
      }
      waiters_.push_back(&waiter);
    }
    try {
      task.wait_until([&] {
        const std::scoped_lock lock(mutex_);
        if (!waiter.answered) make_progress();
        return waiter.answered;
      });
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      std::erase(waiters_, &waiter);  // MPI has failed, so the vote is void
      voting_ = false;
      least_key_ = 0;
      throw;
    }
    if (!waiter.refusal.empty()) throw Error(waiter.refusal);
    return true;
  }

  void give_back() {
    const std::scoped_lock lock(mutex_);
    holder_ = nullptr;
  }

 private:
  static constexpr const char* action = "ordering the collective calls of tasks";
  static constexpr std::int64_t no_key = std::numeric_limits<std::int64_t>::max();

  struct Waiter {
    TaskContext* task;
    std::int64_t key;
    bool answered = false;
    std::string refusal{};
  };

  /// A vote finds the greatest of each over the ranks.
  enum Ballot {
    key,
    negated_key,
    waiters,
    negated_waiters,
    outermost_key,  // of the first waiter, or of the task that it runs in
    negated_outermost_key,
    may_change,
    is_patient,
    ballot_size
  };
  using Clock = std::chrono::steady_clock;

  explicit TurnQueue(MPI_Comm ranks) : ranks_(ranks) {}

  static int make_attribute() {
    const auto destroy = [](MPI_Comm, int, void* queue, void*) {
      delete static_cast<TurnQueue*>(queue);
      return MPI_SUCCESS;
    };
    int attribute = MPI_KEYVAL_INVALID;
    check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, destroy, &attribute, nullptr), action);
    return attribute;
  }

  void make_progress() {
    if (holder_) return;
    if (!voting_) start_vote();
    if (!vote_.test()) return;
    voting_ = false;
    if (ballot_[key] == no_key) return end_pass();
    if (ballot_[key] == -ballot_[negated_key])
      return grant(*std::ranges::find(waiters_, ballot_[key], &Waiter::key));
    least_key_ = ballot_[key];
  }

  void start_vote() {
    std::int64_t proposed = no_key;
    for (const Waiter* waiter : waiters_) {
      if (waiter->key >= least_key_) proposed = std::min(proposed, waiter->key);
    }
    // What counts is how things stood when the pass began.
    if (least_key_ == 0) {
      may_change_ = !first_failure_ || !nothing_else_can_run();
      earliest_ = first_waiter();
      earliest_of_ = std::ssize(waiters_);
      is_patient_ = !first_failure_ ||
                    Clock::now() - *first_failure_ < std::chrono::milliseconds(100) ||
                    knows_a_peers_task() || earliest_->task->follows_a_blocked_task();
    }
    const std::int64_t outermost = outermost_task().key();
    ballot_ = {proposed,  -proposed,  earliest_of_, -earliest_of_,
               outermost, -outermost, may_change_,  is_patient_};
    MPI_Request request = MPI_REQUEST_NULL;
    check_mpi(MPI_Iallreduce(MPI_IN_PLACE, ballot_.data(), ballot_size, MPI_INT64_T, MPI_MAX,
                             ranks_, &request),
              action);
    vote_ = Request(request);
    voting_ = true;
  }

  bool nothing_else_can_run() const {
    std::vector<TaskContext*> tasks(waiters_.size());
    std::ranges::transform(waiters_, tasks.begin(), &Waiter::task);
    return tasks.front()->all_is_held_up_by(tasks);
  }

  /// The waiter whose task, or else the outermost one that it runs in, was added first.
  Waiter* first_waiter() const {
    return *std::ranges::min_element(waiters_, {}, [](const Waiter* waiter) {
      std::vector<int> indices;
      for (const TaskContext* task = waiter->task; task; task = task->outer())
        indices.insert(indices.begin(), task->index());
      return indices;
    });
  }

  const TaskContext& outermost_task() const {
    const TaskContext* task = first_waiter()->task;
    while (task->outer()) task = task->outer();
    return *task;
  }

  /// As the last vote tells.
  bool knows_a_peers_task() const {
    const TaskContext& own = outermost_task();
    const std::array ends{ballot_[outermost_key], -ballot_[negated_outermost_key]};
    return ends[0] == ends[1] || std::ranges::any_of(ends, [&](std::int64_t theirs) {
             return theirs != own.key() && own.graph_has_key(theirs);
           });
  }

  // No task waits on all ranks.
  void end_pass() {
    least_key_ = 0;
    if (!first_failure_) first_failure_ = Clock::now();
    const bool is_final = ballot_[may_change] == 0;
    if (!is_final && ballot_[is_patient] != 0) return;
    if (ballot_[waiters] == -ballot_[negated_waiters]) return grant(earliest_);
    if (!is_final) return;
    std::string names;
    for (const Waiter* waiter : waiters_)
      names += fmt::format("{}'{}'", names.empty() ? "" : ", ", waiter->task->name());
    for (Waiter* waiter : std::exchange(waiters_, {})) {
      waiter->answered = true;
      waiter->refusal = fmt::format(
          "the ranks wait in collective calls of different tasks (this one in {}): give such a "
          "task the same name on every rank, and the same order among the others",
          names);
    }
    first_failure_.reset();
  }

  void grant(Waiter* waiter) {
    holder_ = waiter->task;
    waiter->answered = true;
    std::erase(waiters_, waiter);
    least_key_ = 0;
    first_failure_.reset();
  }

  MPI_Comm ranks_;
  std::mutex mutex_;  // guards what follows
  std::vector<Waiter*> waiters_;
  const TaskContext* holder_ = nullptr;
  bool voting_ = false;
  Request vote_;
  std::array<std::int64_t, ballot_size> ballot_{};
  std::int64_t least_key_ = 0;
  std::optional<Clock::time_point> first_failure_;  // of a pass, since the last turn
  Waiter* earliest_ = nullptr;
  std::int64_t earliest_of_ = 0;  // how many waiters
  bool may_change_ = true;
  bool is_patient_ = true;
};

Turn::Turn(const Communicator& ranks) : Turn(ranks.size() > 1 ? ranks.native() : MPI_COMM_NULL) {}

Turn::Turn(MPI_Comm ranks) {
  TaskContext* const task = TaskContext::current();
  if (!task || ranks == MPI_COMM_NULL) return;
  if (!task->may_call_mpi()) {
    throw Error(
        fmt::format("task '{}' makes a collective call, so mark it with uses_mpi()", task->name()));
  }
  TurnQueue& queue = TurnQueue::of(ranks);
  if (queue.take(*task)) taken_from_ = &queue;
}

Turn::~Turn() {
  if (taken_from_) taken_from_->give_back();
}

}  // namespace meshpack::detail

#else

meshpack::detail::Turn::Turn(const Communicator&) {}
meshpack::detail::Turn::~Turn() = default;

#endif
