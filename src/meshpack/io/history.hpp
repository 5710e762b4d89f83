#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <meshpack/comm/communicator.hpp>

namespace meshpack {

/// A text table that grows by a row at a time; see docs/output.md. Rank 0 writes. Every call is
/// collective, and if it fails, all ranks throw.
class HistoryFile {
 public:
  /// Starts the file anew, with a heading that names the columns.
  HistoryFile(Communicator ranks, std::filesystem::path path,
              const std::vector<std::string>& columns);

  /// Adds a row at full precision. It is with the operating system when this returns.
  void append(std::span<const double> row);

 private:
  Communicator ranks_;
  std::filesystem::path path_;
  std::size_t columns_;
};

}  // namespace meshpack
