#pragma once

#include <optional>
#include <vector>

#include <meshpack/driver/run_files.hpp>
#include <meshpack/driver/settings.hpp>

namespace meshpack::detail {

/// Where a restart began.
struct Origin {
  std::filesystem::path checkpoint;
  Clock clock;
  SavedState schedules;  ///< of every output that the run has ever had
};

/// Of the files that were `found` before the program's set-up, those that a run must move aside. To
/// a new run they are all of its stem; to a restart, those that did not lead to its checkpoint.
std::vector<RunFile> leftovers(std::vector<RunFile> found, const Settings& settings,
                               const std::optional<Origin>& origin);

}  // namespace meshpack::detail
