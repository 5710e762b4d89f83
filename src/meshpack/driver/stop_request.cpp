#include <atomic>

#include <meshpack/driver/stop_request.hpp>

namespace meshpack::detail {
namespace {

constexpr std::array stopping_signals{SIGTERM, SIGUSR1};

// A signal handler can reach nothing but a global.
std::atomic<int> caught_signal = 0;

void note_signal(int number) { caught_signal = number; }

}  // namespace

StopRequest::StopRequest(Communicator ranks, std::chrono::steady_clock::time_point started,
                         std::optional<double> wall_limit_seconds)
    : ranks_(std::move(ranks)), started_(started), wall_limit_seconds_(wall_limit_seconds) {
  caught_signal = 0;
  struct sigaction action{};
  action.sa_handler = note_signal;
  action.sa_flags = SA_RESTART;
  sigemptyset(&action.sa_mask);
  for (std::size_t n = 0; n < stopping_signals.size(); ++n)
    sigaction(stopping_signals[n], &action, &earlier_actions_[n]);
}

StopRequest::~StopRequest() {
  for (std::size_t n = 0; n < stopping_signals.size(); ++n)
    sigaction(stopping_signals[n], &earlier_actions_[n], nullptr);
}

std::optional<std::string> StopRequest::reason() const {
  constexpr std::int64_t out_of_time = 1000;  // no signal has this number
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started_;
  const bool late = wall_limit_seconds_ && elapsed.count() >= *wall_limit_seconds_;
  const std::int64_t cause =
      ranks_.all_reduce(late ? out_of_time : std::int64_t{caught_signal}, Reduction::max);
  if (cause == 0) return std::nullopt;
  if (cause == out_of_time) return "at the wall-time limit";
  return cause == SIGTERM ? "on SIGTERM" : "on SIGUSR1";
}

}  // namespace meshpack::detail
