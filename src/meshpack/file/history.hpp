#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <meshpack/comm/communicator.hpp>

namespace meshpack {
namespace detail {
/// A name as one word.
std::string column_heading(std::string name);
/// Whether there is such a file, with just these columns. Collective.
bool has_columns(const Communicator& ranks, const std::filesystem::path& history,
                 const std::vector<std::string>& columns);
}  // namespace detail

/// A text table that grows by a row at a time; see docs/output.md. Rank 0 writes. Every call is
/// collective, and if it fails, all ranks throw.
class HistoryFile {
 public:
  /// Starts the file anew, with a heading that names the columns.
  ///
  /// With `resume_at` it continues the file, after the rows whose first column is at most that
  /// value. If that drops any rows, or the columns differ, the earlier file is kept as `PATH.1`, or
  /// under the next number that is free.
  HistoryFile(Communicator ranks, std::filesystem::path path,
              const std::vector<std::string>& columns, std::optional<double> resume_at = {});

  /// Adds a row at full precision. It is with the operating system when this returns.
  void append(std::span<const double> row);
  /// Waits until the rows are on the disk.
  void flush() const;

 private:
  Communicator ranks_;
  std::filesystem::path path_;
  std::size_t columns_;
};

}  // namespace meshpack
