#include <cerrno>
#include <cstdio>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include <meshpack/driver/progress.hpp>
#include <meshpack/driver/terminal.hpp>

namespace meshpack::detail {
namespace {

constexpr std::chrono::milliseconds between_redraws{100};
/// The rate and the time left follow the last one or two of these, as the mesh grows or shrinks.
constexpr std::chrono::seconds averaging_time{10};

}  // namespace

Progress::Progress(const Communicator& ranks, const TimeSettings& settings)
    : prints_(ranks.rank() == 0), on_terminal_(prints_ && terminal_width()), settings_(settings) {}

void Progress::begin_cycle(const Clock& clock, const Mesh& mesh) {
  lap_ = Timer::now();
  if (cycles_ == 0 || cycles_ == settings_.untimed_cycles) start_timing(clock);
  if (settings_.cycles_per_line > 0 &&
      (on_terminal_ ? lap_ - shown_ >= between_redraws
                    : cycles_ == 0 || clock.cycle % settings_.cycles_per_line == 0)) {
    show(clock, mesh);
  }
  ++cycles_;
  zone_cycles_ += static_cast<double>(mesh.total_cells());
}

void Progress::start_timing(const Clock& clock) {
  timed_from_ = {lap_, clock, zone_cycles_};
  recent_.fill(timed_from_);
  phase_times_ = {};
}

void Progress::charge(Phase phase, int count) {
  PhaseTime& spent = phase_times_[static_cast<int>(phase)];
  const Timer::time_point now = Timer::now();
  spent.time += now - std::exchange(lap_, now);
  spent.count += count;
}

void Progress::stop(const Clock& clock, const Mesh& mesh) {
  stopped_ = lap_ = Timer::now();
  if (cycles_ == 0) start_timing(clock);
  show(clock, mesh);
  end_bar();
}

double Progress::seconds_left(const Sample& since, const Sample& now) const {
  double stretches = std::numeric_limits<double>::infinity();  // like the one between the marks
  if (now.clock.cycle > since.clock.cycle) {
    stretches = (settings_.end - now.clock.time) / (now.clock.time - since.clock.time);
    if (settings_.most_cycles >= 0) {
      stretches = min(stretches, static_cast<double>(settings_.most_cycles - now.clock.cycle) /
                                     static_cast<double>(now.clock.cycle - since.clock.cycle));
    }
  }
  return stretches * Seconds(now.when - since.when).count();
}

void Progress::show(const Clock& clock, const Mesh& mesh) {
  if (!prints_) return;
  const Sample now{lap_, clock, zone_cycles_};
  shown_ = now.when;
  const Sample since = recent_[0];
  if (now.when - recent_[1].when >= averaging_time) recent_ = {recent_[1], now};
  const double work = now.zone_cycles - since.zone_cycles;
  const double rate = work > 0 ? work / Seconds(now.when - since.when).count() : 0;
  const double left = seconds_left(since, now);
  if (on_terminal_) return draw_bar(clock, mesh, rate, left);
  print_now(fmt::format("cycle={} time={:.8e} dt={:.8e} blocks={} rate={:.2e} left={}\n",
                        clock.cycle, clock.time, clock.dt, mesh.total_blocks(), rate,
                        duration_text(left)));
}

void Progress::draw_bar(const Clock& clock, const Mesh& mesh, double rate, double left) {
  double fraction = settings_.end > 0 ? clock.time / settings_.end : 1;
  if (settings_.most_cycles > 0) {
    fraction = max(fraction,
                   static_cast<double>(clock.cycle) / static_cast<double>(settings_.most_cycles));
  }
  const std::vector<std::string> figures{
      fmt::format("t={:.3e}", clock.time),           duration_text(left) + " left",
      fmt::format("{} blocks", mesh.total_blocks()), fmt::format("{:.1e} cells/s", rate),
      fmt::format("cycle {}", clock.cycle),          fmt::format("dt={:.1e}", clock.dt)};
  print_now("\r" + progress_bar(fraction, figures, terminal_width().value_or(80)) + "\033[K");
  bar_is_open_ = true;
}

// A log on a full disk is no reason to end a run, but one that nobody can ever read again is.
void Progress::print_now(const std::string& text) {
  const bool failed = std::fputs(text.c_str(), stdout) == EOF || std::fflush(stdout) == EOF;
  if (failed && errno == EPIPE) output_is_closed_ = true;
}

void Progress::end_bar() {
  if (std::exchange(bar_is_open_, false)) print_now("\n");
}

void Progress::say(const std::string& line) {
  end_bar();
  if (prints_) print_now(line + "\n");
}

void Progress::print_summary(const Fields& fields, const std::string& remarks) {
  const Mesh& mesh = fields.mesh();
  const auto per_cell = [&](std::size_t bytes) {
    return mesh.communicator().all_reduce(static_cast<double>(bytes), Reduction::sum) /
           static_cast<double>(mesh.total_cells());
  };
  const double in_use = per_cell(fields.bytes_in_use());
  const double reserved = per_cell(fields.bytes_reserved());
  if (!prints_) return;

  std::string text =
      fmt::format("\n{:<10}{:>10}{:>12}{:>12}\n", "phase", "count", "seconds", "ms each");
  const auto add_row = [&](const char* name, const PhaseTime& spent) {
    if (spent.count == 0) return;
    const double seconds = spent.time.count();
    text += fmt::format("{:<10}{:>10}{:>12.4f}{:>12.4f}\n", name, spent.count, seconds,
                        1e3 * seconds / static_cast<double>(spent.count));
  };
  const Timer::time_point now = Timer::now();
  constexpr std::array names{"step", "tag", "remesh", "sparse", "output", "checkpoint"};
  add_row("start", {1, timed_from_.when - created_});
  for (std::size_t n = 0; n < phase_times_.size(); ++n) add_row(names[n], phase_times_[n]);
  add_row("end", {1, now - stopped_});
  text += fmt::format("{:<20}{:>12.4f}\n", "total", Seconds(now - created_).count());

  const double work = zone_cycles_ - timed_from_.zone_cycles;
  if (!remarks.empty()) text += "\n" + remarks;
  text += fmt::format("\nfield bytes/cell = {:.1f} in use, {:.1f} reserved\n", in_use, reserved);
  text += fmt::format("zone-cycles/wallsecond = {:.2e}\n",
                      work > 0 ? work / Seconds(stopped_ - timed_from_.when).count() : 0);
  print_now(text);
}

}  // namespace meshpack::detail
