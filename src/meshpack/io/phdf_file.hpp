#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include <meshpack/io/snapshot.hpp>

namespace meshpack::detail {

/// The HDF5 layout of a snapshot, written by one rank. Failures throw an Error with the bare
/// reason.
class PhdfFile {
 public:
  /// Writes everything but the variables' values.
  PhdfFile(const std::filesystem::path& path, const Mesh& mesh, const Snapshot& snapshot);
  ~PhdfFile();
  PhdfFile(const PhdfFile&) = delete;
  PhdfFile& operator=(const PhdfFile&) = delete;

  void write_blocks(int variable, int first_id, int count, const Real* values);
  void close();

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

}  // namespace meshpack::detail
