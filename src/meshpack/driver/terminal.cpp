#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <meshpack/driver/terminal.hpp>

namespace meshpack::detail {
namespace {

/// Open MPI gives its ranks a terminal of its own making, wherever their output goes from there.
bool launcher_writes_to_a_terminal() {
  std::error_code unknown;
  const auto output_of = [&](pid_t process) {
    return std::filesystem::read_symlink(fmt::format("/proc/{}/fd/1", process), unknown).string();
  };
  const std::string theirs = output_of(getppid());
  return theirs != output_of(getpid()) &&
         (theirs.starts_with("/dev/pts/") || theirs.starts_with("/dev/tty"));
}

}  // namespace

void open_missing_standard_streams() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDWR);  // it takes the least free one
  }
}

std::optional<int> terminal_width() {
  const char* const kind = std::getenv("TERM");
  if (isatty(STDOUT_FILENO) == 0 || (kind && kind == std::string_view("dumb"))) return std::nullopt;
  if (std::getenv("OMPI_COMM_WORLD_SIZE") && !launcher_writes_to_a_terminal()) return std::nullopt;
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string progress_bar(double fraction, const std::vector<std::string>& figures, int width) {
  constexpr int shortest = 10;
  constexpr int longest = 40;
  fraction = std::clamp(fraction, 0.0, 1.0);
  std::string text = fmt::format("] {:3}%", static_cast<int>(100 * fraction));
  const auto room = [&] { return width - 2 - static_cast<int>(text.size()); };
  for (const std::string& figure : figures) {
    if (room() - std::ssize(figure) - 2 < shortest) break;
    text += "  " + figure;
  }
  // A length that followed the figures' would make the bar flicker.
  const int length = std::clamp(std::min(room(), std::max(shortest, width - 90)), 0, longest);
  const auto done = static_cast<int>(fraction * length);
  return "[" + std::string(done, '#') + std::string(length - done, '.') + text;
}

std::string duration_text(double seconds) {
  if (!(seconds >= 0 && seconds < 3600 * 1e5)) return "?";
  const auto whole = std::llround(seconds);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace meshpack::detail
