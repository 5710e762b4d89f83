#include <cstdio>

#include <fmt/core.h>

#include <meshpack/driver/progress.hpp>

namespace meshpack::detail {

void Progress::begin_cycle(const Clock& clock, const Mesh& mesh) {
  if (settings_.cycles_per_line > 0 && clock.cycle % settings_.cycles_per_line == 0)
    print_line(clock, mesh);
  lap_ = Timer::now();
  if (clock.cycle == 0 || clock.cycle == settings_.untimed_cycles) {
    start_ = lap_;
    zone_cycles_ = 0;
    accounts_ = {};
  }
  zone_cycles_ += static_cast<double>(mesh.total_cells());
}

void Progress::charge(Phase phase) {
  Account& account = accounts_[static_cast<int>(phase)];
  const Timer::time_point now = Timer::now();
  account.time += now - std::exchange(lap_, now);
  ++account.count;
}

void Progress::stop() { elapsed_ = Timer::now() - start_; }

void Progress::print_line(const Clock& clock, const Mesh& mesh) const {
  if (!speaks_) return;
  fmt::print("cycle={} time={:.8e} dt={:.8e} blocks={}\n", clock.cycle, clock.time, clock.dt,
             mesh.total_blocks());
  std::fflush(stdout);
}

void Progress::print_summary(const Clock& clock, const Fields& fields) const {
  const Mesh& mesh = fields.mesh();
  const auto per_cell = [&](std::size_t bytes) {
    return mesh.communicator().all_reduce(static_cast<double>(bytes), Reduction::sum) /
           static_cast<double>(mesh.total_cells());
  };
  const double in_use = per_cell(fields.bytes_in_use());
  const double reserved = per_cell(fields.bytes_reserved());
  if (!speaks_) return;
  print_line(clock, mesh);
  constexpr std::array names{"step", "tag", "remesh", "sparse", "output"};
  fmt::print("\n{:<8}{:>10}{:>12}{:>12}\n", "phase", "count", "seconds", "ms each");
  for (std::size_t n = 0; n < accounts_.size(); ++n) {
    const auto& [count, time] = accounts_[n];
    if (count > 0)
      fmt::print("{:<8}{:>10}{:>12.4f}{:>12.4f}\n", names[n], count, time.count(),
                 1e3 * time.count() / static_cast<double>(count));
  }
  fmt::print("\nfield bytes/cell = {:.1f} in use, {:.1f} reserved\n", in_use, reserved);
  fmt::print("zone-cycles/wallsecond = {:.2e}\n",
             zone_cycles_ > 0 ? zone_cycles_ / elapsed_.count() : 0);
  std::fflush(stdout);
}

}  // namespace meshpack::detail
