#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <meshpack/driver/run_files.hpp>

namespace meshpack::detail {

/// One run's hold on the names in its output folder that start with its stem. Only rank 0 has one.
class RunFolder {
 public:
  /// Creates the folder and checks that it takes files; throws an InputError if not.
  RunFolder(std::filesystem::path folder, std::string stem);
  ~RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;

  /// Keeps other runs of this stem out while this process lives. Throws an InputError if there is
  /// one. False if the file system has no locks.
  bool lock();

  /// Moves files into a new subfolder, under their own names, and returns its path.
  std::filesystem::path set_aside(const std::vector<RunFile>& files) const;

 private:
  std::filesystem::path lock_path() const { return folder_ / ("." + stem_ + ".lock"); }

  std::filesystem::path folder_;
  std::string stem_;
  int lock_ = -1;  // a descriptor
};

}  // namespace meshpack::detail
