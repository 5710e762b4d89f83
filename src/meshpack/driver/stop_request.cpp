#include <array>
#include <atomic>
#include <csignal>
#include <utility>

#include <meshpack/driver/stop_request.hpp>

namespace meshpack::detail {
namespace {

constexpr std::array handled_signals{SIGTERM, SIGUSR1, SIGHUP, SIGPIPE};

// Causes beside the signals, which have lesser numbers. The greatest of all ranks counts.
constexpr std::int64_t out_of_time = 1000;
constexpr std::int64_t program_asks = 1001;
constexpr std::int64_t closed_output = 1002;

// A signal handler can reach nothing but a global.
std::atomic<int> caught_signal = 0;
int signal_holders = 0;
std::array<struct sigaction, handled_signals.size()> earlier_actions;

// A write to a closed pipe then fails, and its writer decides what that means.
void note_signal(int number) {
  if (number != SIGPIPE) caught_signal = number;
}

}  // namespace

StopRequest::StopRequest(Communicator ranks, std::chrono::steady_clock::time_point started,
                         std::optional<double> wall_limit_seconds)
    : ranks_(std::move(ranks)), started_(started), wall_limit_seconds_(wall_limit_seconds) {
  if (signal_holders++ > 0) return;
  caught_signal = 0;
  struct sigaction action{};
  action.sa_handler = note_signal;
  action.sa_flags = SA_RESTART;
  sigemptyset(&action.sa_mask);
  for (std::size_t n = 0; n < handled_signals.size(); ++n) {
    sigaction(handled_signals[n], nullptr, &earlier_actions[n]);
    // nohup ignores SIGHUP, and a program may have a use of its own for SIGPIPE.
    const auto earlier = earlier_actions[n].sa_handler;
    if (handled_signals[n] == SIGHUP && earlier == SIG_IGN) continue;
    if (handled_signals[n] == SIGPIPE && earlier != SIG_DFL) continue;
    sigaction(handled_signals[n], &action, nullptr);
  }
}

void StopRequest::release_signals() {
  if (!std::exchange(holds_signals_, false) || --signal_holders > 0) return;
  for (std::size_t n = 0; n < handled_signals.size(); ++n)
    sigaction(handled_signals[n], &earlier_actions[n], nullptr);
}

std::optional<Interruption> StopRequest::check(bool output_is_closed) const {
  return share(output_is_closed ? closed_output : asked_ ? program_asks : own_cause());
}

std::optional<Interruption> StopRequest::check_after_a_moment() const {
  constexpr double moment = 3;
  return share(seconds_elapsed() > moment ? own_cause() : 0);
}

double StopRequest::seconds_elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
}

std::int64_t StopRequest::own_cause() const {
  const bool late = wall_limit_seconds_ && seconds_elapsed() >= *wall_limit_seconds_;
  return late ? out_of_time : std::int64_t{caught_signal};
}

std::optional<Interruption> StopRequest::share(std::int64_t cause) const {
  using By = Interruption::By;
  switch (ranks_.all_reduce(cause, Reduction::max)) {
    case SIGTERM:
      return Interruption{"on SIGTERM", By::user};
    case SIGUSR1:
      return Interruption{"on SIGUSR1", By::user};
    case SIGHUP:
      return Interruption{"on SIGHUP", By::user};
    case out_of_time:
      return Interruption{"at the wall-time limit", By::user};
    case program_asks:
      return Interruption{"at the program's request", By::program};
    case closed_output:
      return Interruption{"because its standard output was closed", By::failure};
    default:
      return std::nullopt;
  }
}

}  // namespace meshpack::detail
