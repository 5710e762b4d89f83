#include <cmath>
#include <utility>

#include <meshpack/core/numbers.hpp>
#include <meshpack/driver/schedule.hpp>

namespace meshpack::detail {
namespace {

/// In intervals. Rounding must not put an output off by a whole step.
constexpr double schedule_slack = 1e-9;

}  // namespace

std::optional<std::int64_t> Schedule::take_turn(const Clock& clock) {
  const double time = clock.time + schedule_slack * dt_;
  if (count_ > 0 && (dt_ >= 0 ? time < next_time_ : clock.cycle % dn_ != 0)) return std::nullopt;
  if (dt_ > 0) next_time_ = min(dt_ * (std::floor(time / dt_) + 1), time + dt_);
  if (std::exchange(last_cycle_, clock.cycle) == clock.cycle) return std::nullopt;
  return count_++;
}

std::int64_t Schedule::saved_count(const SavedState& state, const std::string& name) {
  return state.has(name + ":count") ? state.get<std::int64_t>(name + ":count") : 0;
}

void Schedule::save(SavedState& state, const std::string& name) const {
  state.set(name + ":interval", dt_);
  state.set(name + ":next time", next_time_);
  state.set(name + ":count", count_);
  state.set(name + ":last cycle", last_cycle_);
}

void Schedule::restore(const SavedState& state, const std::string& name, const Clock& clock) {
  if (!state.has(name + ":count")) return;
  count_ = state.get<std::int64_t>(name + ":count");
  last_cycle_ = state.get<std::int64_t>(name + ":last cycle");
  if (state.get<double>(name + ":interval") == dt_) {
    next_time_ = state.get<double>(name + ":next time");
  } else if (dt_ > 0) {
    next_time_ = min(dt_ * std::ceil(clock.time / dt_ - schedule_slack), clock.time + dt_);
  }
}

}  // namespace meshpack::detail
