#pragma once

#include <array>
#include <chrono>
#include <cstdint>

#include <meshpack/driver/outputs.hpp>

namespace meshpack::detail {

/// Times a run, and prints its progress lines and its closing figures on rank 0.
class Progress {
 public:
  /// `tag` covers the cycles that leave the mesh as it is, and `remesh` the whole of the others'.
  enum class Phase { step, tag, remesh, sparse, output };

  Progress(const Communicator& ranks, const TimeSettings& settings)
      : speaks_(ranks.rank() == 0), settings_(settings) {}

  /// Call before each step. Timing starts afresh after the untimed cycles.
  void begin_cycle(const Clock& clock, const Mesh& mesh);
  /// Charges the time since the last call to a phase.
  void charge(Phase phase);
  /// Call when the last cycle has ended, and the device has drained.
  void stop();
  void print_summary(const Clock& clock, const Fields& fields) const;

 private:
  using Timer = std::chrono::steady_clock;
  struct Account {
    std::int64_t count = 0;
    std::chrono::duration<double> time{};
  };

  void print_line(const Clock& clock, const Mesh& mesh) const;

  bool speaks_;
  TimeSettings settings_;
  Timer::time_point start_ = Timer::now();
  Timer::time_point lap_ = start_;
  std::chrono::duration<double> elapsed_{};
  double zone_cycles_ = 0;
  std::array<Account, 5> accounts_{};
};

}  // namespace meshpack::detail
