#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include <meshpack/driver/clock.hpp>
#include <meshpack/driver/settings.hpp>

namespace meshpack::detail {

/// Times a run from its construction on. Rank 0 shows the progress, as a bar on a terminal and as
/// plain lines elsewhere, and prints the closing figures.
class Progress {
 public:
  /// `tag` covers the cycles that leave the mesh as it is, and `remesh` the whole of the others'.
  enum class Phase { step, tag, remesh, sparse, output, checkpoint };

  Progress(const Communicator& ranks, const TimeSettings& settings);
  ~Progress() { end_bar(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Call before each step. Timing starts afresh after the untimed cycles.
  void begin_cycle(const Clock& clock, const Mesh& mesh);
  /// Charges the time since the last call to a phase, as `count` more runs of it.
  void charge(Phase phase, int count = 1);
  /// Call when the last cycle has ended, and the device has drained.
  void stop(const Clock& clock, const Mesh& mesh);
  void say(const std::string& line);
  /// `remarks` are whole lines that go before the closing figures. Collective.
  void print_summary(const Fields& fields, const std::string& remarks);
  /// Whether the reader of this rank's lines has gone.
  bool output_is_closed() const { return output_is_closed_; }

 private:
  using Timer = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  struct PhaseTime {
    std::int64_t count = 0;
    Seconds time{};
  };
  /// How far the run had come at some moment.
  struct Sample {
    Timer::time_point when;
    Clock clock;
    double zone_cycles;
  };

  void start_timing(const Clock& clock);
  void show(const Clock& clock, const Mesh& mesh);
  void draw_bar(const Clock& clock, const Mesh& mesh, double rate, double left);
  void print_now(const std::string& text);
  void end_bar();
  double seconds_left(const Sample& since, const Sample& now) const;

  bool prints_;
  bool on_terminal_;
  bool bar_is_open_ = false;
  bool output_is_closed_ = false;
  TimeSettings settings_;
  std::int64_t cycles_ = 0;  // since this process started
  double zone_cycles_ = 0;
  Timer::time_point created_ = Timer::now();
  Timer::time_point lap_ = created_;
  Timer::time_point shown_{};
  Sample timed_from_{};
  Timer::time_point stopped_{};
  std::array<Sample, 2> recent_{};  // rates are measured from the older
  std::array<PhaseTime, 6> phase_times_{};
};

}  // namespace meshpack::detail
