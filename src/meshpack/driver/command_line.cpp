#include <algorithm>
#include <charconv>
#include <set>
#include <string_view>

#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/driver/command_line.hpp>

namespace meshpack::detail {
namespace {

/// The value of a string of digits, or nothing for any other string and on overflow.
std::optional<int> parse_digits(std::string_view text) {
  int value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_whole_text = stop == text.data() + text.size();
  if (error != std::errc() || !is_whole_text || text.starts_with('-')) return std::nullopt;
  return value;
}

double parse_wall_limit(const std::string_view whole) {
  const std::size_t dash = whole.find('-');
  const bool has_days = dash != std::string_view::npos;
  const auto days = has_days ? parse_digits(whole.substr(0, dash)) : 0;
  const std::string_view text = has_days ? whole.substr(dash + 1) : whole;
  const std::size_t first = text.find(':');
  const std::size_t last = text.rfind(':');
  if (first != last) {
    const auto hours = parse_digits(text.substr(0, first));
    const auto minutes = parse_digits(text.substr(first + 1, last - first - 1));
    const auto seconds = parse_digits(text.substr(last + 1));
    if (days && hours && minutes && seconds && *minutes < 60 && *seconds < 60)
      return 86400.0 * *days + 3600.0 * *hours + 60.0 * *minutes + *seconds;
  }
  throw InputError(fmt::format(
      "-t needs a wall time as HH:MM:SS or D-HH:MM:SS, with minutes and seconds below 60, not '{}'",
      whole));
}

int parse_plan_ranks(std::string_view text) {
  const auto ranks = parse_digits(text);
  if (ranks && *ranks > 0) return *ranks;
  throw InputError(fmt::format("-m needs a count of ranks, 1 or more, not '{}'", text));
}

/// Applies `flag`, and takes its value, if it has one, from the front of `rest`.
void apply_flag(CommandLine& command, std::string_view flag, std::span<const std::string>& rest) {
  const auto take_value = [&](std::string_view what) {
    if (rest.empty()) throw InputError(fmt::format("{} needs {}", flag, what));
    const std::string_view value = rest.front();
    if (value.empty() || value.starts_with('-')) {
      throw InputError(fmt::format("{} needs {}, not '{}'", flag, what, value));
    }
    rest = rest.subspan(1);
    return value;
  };

  if (flag == "-i") {
    command.deck = take_value("the path of a deck");
  } else if (flag == "-r") {
    command.restart = take_value("the path of a checkpoint, or of a folder of them");
  } else if (flag == "-d") {
    command.output_folder = take_value("the path of an output folder");
    command.names_output_folder = true;
  } else if (flag == "-t") {
    command.wall_limit_seconds = parse_wall_limit(take_value("a wall time as HH:MM:SS"));
  } else if (flag == "-m") {
    command.plan_ranks = parse_plan_ranks(take_value("a count of ranks"));
  } else if (flag == "-n") {
    command.check_only = true;
  } else if (flag == "--strict") {
    command.strict = true;
  } else if (flag == "-c") {
    command.show_build = true;
  } else if (flag == "-h" || flag == "--help") {
    command.show_help = true;
  } else {
    throw InputError(fmt::format("unknown flag '{}'; -h lists the flags", flag));
  }
}

bool is_override(std::string_view argument) {
  const std::size_t equals = argument.find('=');
  return equals != std::string_view::npos && argument.find('/') < equals;
}

/// Its value follows a `=`, or is the next argument if that can be nothing else.
void add_own_flag(OwnFlags& flags, const std::string& flag, std::span<const std::string>& rest) {
  if (const std::size_t equals = flag.find('='); equals != std::string::npos)
    return flags.add(flag.substr(0, equals), flag.substr(equals + 1));
  const auto is_flag = [](const std::string& word) {
    return word.starts_with('-') && word.find_first_of("0123456789.") != 1;
  };
  if (rest.empty() || is_override(rest.front()) || is_flag(rest.front()))
    return flags.add(flag, {});
  flags.add(flag, rest.front());
  rest = rest.subspan(1);
}

void check_override_shape(std::string_view argument) {
  if (is_override(argument)) return;
  throw InputError(fmt::format(
      "unexpected argument '{}': a deck follows -i, and an override is block/key=value with no "
      "spaces",
      argument));
}

/// Kokkos aborts on a bad number, where a program should exit with the status for bad input.
void check_kokkos_flag(std::string_view flag) {
  const std::string_view name = flag.substr(0, flag.find('='));
  if (name != "--kokkos-num-threads" && name != "--kokkos-device-id") return;
  const int least = name == "--kokkos-num-threads" ? 1 : 0;
  const std::string_view text = flag.substr(std::min(name.size() + 1, flag.size()));
  int value = -1;
  if (std::from_chars(text.begin(), text.end(), value).ptr == text.end() && value >= least) return;
  throw InputError(fmt::format("write {}=N, with a whole number of at least {}", name, least));
}

}  // namespace

CommandLine parse_command_line(std::span<const std::string> arguments) {
  CommandLine command;
  std::set<std::string_view> seen;
  while (!arguments.empty()) {
    const std::string& argument = arguments.front();
    arguments = arguments.subspan(1);
    if (argument.starts_with("--kokkos-")) {
      check_kokkos_flag(argument);
      command.kokkos_flags.push_back(argument);
    } else if (argument.starts_with("--") && argument != "--strict" && argument != "--help") {
      add_own_flag(command.own_flags, argument, arguments);
    } else if (argument.starts_with('-')) {
      if (!seen.insert(argument).second) {
        throw InputError(fmt::format("{} is given more than once", argument));
      }
      apply_flag(command, argument, arguments);
    } else {
      check_override_shape(argument);
      command.overrides.push_back(argument);
    }
  }
  if (!command.deck && !command.restart && !command.show_help && !command.show_build) {
    throw InputError("nothing to run: give a deck with -i or a checkpoint with -r; -h helps");
  }
  return command;
}

}  // namespace meshpack::detail
