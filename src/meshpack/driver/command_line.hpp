#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <meshpack/driver/own_flags.hpp>

namespace meshpack::detail {

/// What the arguments of a program ask for.
struct CommandLine {
  std::optional<std::filesystem::path> deck;     ///< -i DECK
  std::optional<std::filesystem::path> restart;  ///< -r FILE or -r DIR
  std::filesystem::path output_folder = ".";     ///< -d DIR
  bool names_output_folder = false;
  std::optional<double> wall_limit_seconds;  ///< -t [D-]HH:MM:SS
  std::optional<int> plan_ranks;             ///< -m RANKS
  bool check_only = false;                   ///< -n
  bool strict = false;                       ///< --strict
  bool show_build = false;                   ///< -c
  bool show_help = false;                    ///< -h or --help
  std::vector<std::string> overrides;        ///< block/key=value, in order
  std::vector<std::string> kokkos_flags;     ///< --kokkos-*, in order
  OwnFlags own_flags;
};

/// Parses the arguments that follow the program's name, and touches no file. Throws InputError for
/// an unknown, repeated or incomplete flag, and if there is none of -i, -r, -c and -h.
CommandLine parse_command_line(std::span<const std::string> arguments);

}  // namespace meshpack::detail
