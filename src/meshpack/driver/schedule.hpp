#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <meshpack/driver/clock.hpp>
#include <meshpack/file/saved_state.hpp>

namespace meshpack::detail {

/// What a checkpoint's state of an output is named after. With no arguments, how all such start.
inline std::string saved_output_name(const std::string& id = "",
                                     const std::string& extension = "") {
  return "meshpack:output:" + id + (extension.empty() ? "" : "." + extension);
}

/// When an output is due, and the number of its next file.
class Schedule {
 public:
  /// Every `dt` of time; or if that is negative, every `dn` cycles.
  Schedule(double dt, std::int64_t dn) : dt_(dt), dn_(dn) {}

  /// If an output is due, counts it and returns its number. That is at the start, and then at the
  /// first cycle on or after each multiple of the interval; never twice in a cycle.
  std::optional<std::int64_t> take_turn(const Clock& clock);

  /// How many files a saved schedule had written.
  static std::int64_t saved_count(const SavedState& state, const std::string& name);

  void save(SavedState& state, const std::string& name) const;
  /// Goes on counting where `save` left off. A new interval applies from `clock` on.
  void restore(const SavedState& state, const std::string& name, const Clock& clock);

 private:
  double dt_;
  std::int64_t dn_;
  double next_time_ = 0;
  std::int64_t count_ = 0;
  std::int64_t last_cycle_ = -1;
};

}  // namespace meshpack::detail
