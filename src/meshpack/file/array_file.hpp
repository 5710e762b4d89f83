#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace meshpack {

/// Any HDF5 file, open for reading parts of its arrays of numbers, such as h5py writes. Copies
/// share the file. Nothing is collective, and no checksum is compared. Every failure is an
/// InputError with the file's name and the cause, on this rank alone: see `Communicator::agree`.
class ArrayFile {
 public:
  /// It does not need Kokkos to be running.
  explicit ArrayFile(const std::filesystem::path& path);

  /// The paths of all datasets, with no leading slash.
  std::vector<std::string> names() const;
  /// The slowest axis comes first. This and the next two refuse a dataset unless it holds
  /// floating-point numbers, integers or booleans.
  std::vector<std::int64_t> shape(const std::string& name) const;
  /// The gap between 1 and the next number of a dataset's type; zero for integers.
  double epsilon(const std::string& name) const;
  /// `count` entries from `first` along each axis, with the last axis fastest.
  std::vector<double> read(const std::string& name, const std::vector<std::int64_t>& first,
                           const std::vector<std::int64_t>& count) const;

  /// The numbers in an attribute of a group or a dataset; none if either is absent.
  std::vector<double> attribute(const std::string& owner, const std::string& name) const;
  /// The same for strings of variable length.
  std::vector<std::string> text_attribute(const std::string& owner, const std::string& name) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace meshpack
