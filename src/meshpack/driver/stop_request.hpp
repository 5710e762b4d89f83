#pragma once

#include <chrono>
#include <optional>
#include <string>

#include <meshpack/comm/communicator.hpp>

namespace meshpack::detail {

struct Interruption {
  std::string reason;  ///< such as "on SIGTERM"
  enum class By { user, program, failure } by;
};

/// What ends a run early: its wall-time limit; SIGTERM, SIGUSR1 or SIGHUP to any rank; its program;
/// or a closed standard output. Signals are caught while any holds them, and stop them all.
class StopRequest {
 public:
  StopRequest(Communicator ranks, std::chrono::steady_clock::time_point started,
              std::optional<double> wall_limit_seconds);
  ~StopRequest() { release_signals(); }
  StopRequest(const StopRequest&) = delete;
  StopRequest& operator=(const StopRequest&) = delete;

  void release_signals();
  /// For the program, on any rank.
  void ask() { asked_ = true; }

  /// Nothing, to go on. Collective, and the same on every rank.
  std::optional<Interruption> check(bool output_is_closed = false) const;
  /// The same for work that is lost if it stops, and so gets a moment to finish.
  std::optional<Interruption> check_after_a_moment() const;

 private:
  std::optional<Interruption> share(std::int64_t cause) const;
  std::int64_t own_cause() const;
  double seconds_elapsed() const;

  Communicator ranks_;
  std::chrono::steady_clock::time_point started_;
  std::optional<double> wall_limit_seconds_;
  bool holds_signals_ = true;
  bool asked_ = false;
};

}  // namespace meshpack::detail
