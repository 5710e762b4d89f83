#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <hdf5.h>

#include <meshpack/file/file_contents.hpp>

// The HDF5 calls that our files need, with owned handles. A failure throws an Error with the bare
// reason.

namespace meshpack::detail {

class Hdf5Handle {
 public:
  /// Takes what an HDF5 call returned. Throws with HDF5's reason if that was a failure.
  explicit Hdf5Handle(hid_t id);
  ~Hdf5Handle();
  Hdf5Handle(Hdf5Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}

  operator hid_t() const { return id_; }
  /// Unlike the destructor, reports a failure to write what was still buffered.
  void close();

 private:
  hid_t id_;
};

/// Keeps HDF5 from printing its error stack, for a scope; the exceptions carry the reason.
class QuietHdf5 {
 public:
  QuietHdf5();
  ~QuietHdf5();
  QuietHdf5(const QuietHdf5&) = delete;
  QuietHdf5& operator=(const QuietHdf5&) = delete;

 private:
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

void check_hdf5(hid_t status);

enum class FileAccess { create, change, read };

/// For this rank alone.
Hdf5Handle open_hdf5_file(const std::filesystem::path& path, FileAccess access);
/// For all ranks to change; collective. It needs a parallel HDF5.
Hdf5Handle open_hdf5_file(const std::filesystem::path& path, const Communicator& ranks);

/// Creates a group and those above it, unless they exist.
void require_group(hid_t file, const std::string& name);
/// Unless it is compressed, its space in the file is settled here.
Hdf5Handle create_dataset(hid_t file, const Dataset& dataset, std::int64_t rows,
                          int compression_level);
Hdf5Handle open_dataset(hid_t file, const std::string& name);
/// What an open dataset holds, and in how many rows.
std::pair<Dataset, std::int64_t> describe_dataset(hid_t handle, const std::string& name);
/// Where in the file the rows start, one after another as in memory. There must be some, and they
/// cannot be compressed.
std::int64_t offset_of_rows(hid_t handle);
/// The paths of all datasets.
std::vector<std::string> dataset_names(hid_t file);

/// With `collective`, every rank that has the file open must call it, if only with no rows.
void write_rows(hid_t handle, const Dataset& dataset, std::int64_t first, std::int64_t count,
                const void* rows, bool collective = false);
void read_rows(hid_t handle, const Dataset& dataset, std::int64_t first, std::int64_t count,
               void* rows);

void write_attribute(hid_t file, const Attribute& attribute);
/// Throws unless it has `count` numbers.
void read_attribute(hid_t file, const std::string& owner, const std::string& name, NumberType type,
                    std::size_t count, void* numbers);
std::vector<std::string> attribute_names(hid_t file, const std::string& owner);

}  // namespace meshpack::detail
