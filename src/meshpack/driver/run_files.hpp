#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <meshpack/driver/clock.hpp>
#include <meshpack/file/checkpoint.hpp>
#include <meshpack/file/warning_log.hpp>

// Finding the files that runs have left in a folder.

namespace meshpack::detail {

/// STEM.ID.NUMBER.EXTENSION or STEM.ID.hst; or a file that goes with one, such as its .xdmf.
struct RunFile {
  std::filesystem::path path;
  std::string stem_and_id;
  std::string extension;
  std::optional<std::int64_t> number;  ///< none for a `final` file and a history
  std::filesystem::file_time_type written;

  /// Whether it is still the file that was listed.
  bool is_unchanged() const;

  /// On the assumption that the id has no dot.
  std::string likely_stem() const { return stem_and_id.substr(0, stem_and_id.rfind('.')); }
  bool is_checkpoint() const { return path.extension() == ".rhdf"; }
};

/// In the order of their names; none if the folder cannot be listed.
std::vector<RunFile> run_files_in(const std::filesystem::path& folder);

/// The folder's checkpoint of the highest cycle whose checksums hold. Warns of each that it passes
/// over. Throws an InputError if there is none, or if they are of several runs. Collective.
std::filesystem::path newest_whole_checkpoint(const Communicator& ranks,
                                              const std::filesystem::path& folder, WarningLog& log);

/// Nothing if the file cannot be read. Not collective.
std::optional<Clock> clock_of_checkpoint(const std::filesystem::path& path);

}  // namespace meshpack::detail
