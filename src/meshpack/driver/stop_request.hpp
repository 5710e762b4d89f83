#pragma once

#include <array>
#include <chrono>
#include <csignal>
#include <optional>
#include <string>

#include <meshpack/comm/communicator.hpp>

namespace meshpack::detail {

/// What asks a run to stop early: its wall-time limit, or SIGTERM or SIGUSR1 to any rank. It
/// catches those signals while it lives, so there can be only one at a time.
class StopRequest {
 public:
  StopRequest(Communicator ranks, std::chrono::steady_clock::time_point started,
              std::optional<double> wall_limit_seconds);
  ~StopRequest();
  StopRequest(const StopRequest&) = delete;
  StopRequest& operator=(const StopRequest&) = delete;

  /// Such as "on SIGTERM"; or nothing, to go on. Collective, and the same on every rank.
  std::optional<std::string> reason() const;

 private:
  Communicator ranks_;
  std::chrono::steady_clock::time_point started_;
  std::optional<double> wall_limit_seconds_;
  std::array<struct sigaction, 2> earlier_actions_{};
};

}  // namespace meshpack::detail
