#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <hdf5.h>

// The few HDF5 calls that snapshots need, with owned handles, and exceptions for failures.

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

template <class T>
hid_t hdf5_type() {
  if constexpr (std::same_as<T, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::same_as<T, float>) return H5T_NATIVE_FLOAT;
  if constexpr (std::same_as<T, std::int32_t>) return H5T_NATIVE_INT32;
  if constexpr (std::same_as<T, std::int64_t>) return H5T_NATIVE_INT64;
  if constexpr (std::same_as<T, std::uint64_t>) return H5T_NATIVE_UINT64;
}

using Hdf5Extents = std::vector<hsize_t>;

Hdf5Handle create_hdf5_file(const std::filesystem::path& path);
Hdf5Handle create_group(hid_t parent, const std::string& name);
/// A compressed dataset has one chunk for each value of its first two indices.
Hdf5Handle create_dataset(hid_t parent, const std::string& name, hid_t type,
                          const Hdf5Extents& extents, int compression_level = 0);
/// Writes `count` values of the first index from `first` on, and all of the other indices.
void write_rows(hid_t dataset, hsize_t first, hsize_t count, hid_t type, const void* values);

/// With no extents, a scalar.
void write_attribute(hid_t parent, const std::string& name, hid_t type, const Hdf5Extents& extents,
                     const void* values);
void set_attribute(hid_t parent, const std::string& name, const std::string& text);
void set_attribute(hid_t parent, const std::string& name, const std::vector<std::string>& texts);

template <class T>
  requires std::is_arithmetic_v<T>
void set_attribute(hid_t parent, const std::string& name, T value) {
  write_attribute(parent, name, hdf5_type<T>(), {}, &value);
}

template <class T>
void set_attribute(hid_t parent, const std::string& name, const std::vector<T>& values) {
  write_attribute(parent, name, hdf5_type<T>(), {values.size()}, values.data());
}

}  // namespace meshpack::detail
