#include <meshpack/core/config.hpp>

#if MESHPACK_HAS_HDF5

#include <algorithm>
#include <string_view>

#include <meshpack/core/error.hpp>
#include <meshpack/io/hdf5_file.hpp>

namespace meshpack::detail {
namespace {

/// The innermost entry of HDF5's error stack; or just the system's message, if it quotes one.
std::string hdf5_reason() {
  std::string reason = "HDF5 gave no reason";
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* entry, void* text) -> herr_t {
    if (depth == 0 && entry->desc) *static_cast<std::string*>(text) = entry->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &reason);
  constexpr std::string_view marker = "error message = '";
  const std::size_t found = reason.find(marker);
  if (found == std::string::npos) return reason;
  const std::size_t start = found + marker.size();
  return reason.substr(start, reason.find('\'', start) - start);
}

void check_hdf5(hid_t status) {
  if (status < 0) throw Error(hdf5_reason());
}

Hdf5Handle dataspace(const Hdf5Extents& extents) {
  return Hdf5Handle(extents.empty() ? H5Screate(H5S_SCALAR)
                                    : H5Screate_simple(static_cast<int>(extents.size()),
                                                       extents.data(), nullptr));
}

/// Without time stamps, the same run writes the same bytes.
Hdf5Handle timeless(hid_t property_class) {
  Hdf5Handle properties(H5Pcreate(property_class));
  check_hdf5(H5Pset_obj_track_times(properties, false));
  return properties;
}

void write_texts(hid_t parent, const std::string& name, const Hdf5Extents& extents,
                 const std::vector<std::string>& texts) {
  const Hdf5Handle type(H5Tcopy(H5T_C_S1));
  check_hdf5(H5Tset_size(type, H5T_VARIABLE));
  check_hdf5(H5Tset_cset(type, H5T_CSET_UTF8));
  std::vector<const char*> pointers(texts.size());
  std::ranges::transform(texts, pointers.begin(), &std::string::c_str);
  write_attribute(parent, name, type, extents, static_cast<const void*>(pointers.data()));
}

}  // namespace

Hdf5Handle::Hdf5Handle(hid_t id) : id_(id) { check_hdf5(id); }

Hdf5Handle::~Hdf5Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

void Hdf5Handle::close() { check_hdf5(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

QuietHdf5::QuietHdf5() {
  // After a failed write, HDF5's own clean-up at exit would trip over the file it could not close.
  H5dont_atexit();
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

QuietHdf5::~QuietHdf5() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

Hdf5Handle create_hdf5_file(const std::filesystem::path& path) {
  return Hdf5Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, timeless(H5P_FILE_CREATE), H5P_DEFAULT));
}

Hdf5Handle create_group(hid_t parent, const std::string& name) {
  return Hdf5Handle(
      H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, timeless(H5P_GROUP_CREATE), H5P_DEFAULT));
}

Hdf5Handle create_dataset(hid_t parent, const std::string& name, hid_t type,
                          const Hdf5Extents& extents, int compression_level) {
  const Hdf5Handle properties = timeless(H5P_DATASET_CREATE);
  if (compression_level > 0) {
    Hdf5Extents chunk = extents;
    chunk[0] = chunk[1] = 1;
    check_hdf5(H5Pset_chunk(properties, static_cast<int>(chunk.size()), chunk.data()));
    check_hdf5(H5Pset_shuffle(properties));
    check_hdf5(H5Pset_deflate(properties, compression_level));
  }
  return Hdf5Handle(H5Dcreate2(parent, name.c_str(), type, dataspace(extents), H5P_DEFAULT,
                               properties, H5P_DEFAULT));
}

void write_rows(hid_t dataset, hsize_t first, hsize_t count, hid_t type, const void* values) {
  const Hdf5Handle in_file(H5Dget_space(dataset));
  Hdf5Extents extents(H5Sget_simple_extent_ndims(in_file));
  H5Sget_simple_extent_dims(in_file, extents.data(), nullptr);
  Hdf5Extents start(extents.size());
  start[0] = first;
  extents[0] = count;
  check_hdf5(
      H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, extents.data(), nullptr));
  check_hdf5(H5Dwrite(dataset, type, dataspace(extents), in_file, H5P_DEFAULT, values));
}

void write_attribute(hid_t parent, const std::string& name, hid_t type, const Hdf5Extents& extents,
                     const void* values) {
  const Hdf5Handle attribute(
      H5Acreate2(parent, name.c_str(), type, dataspace(extents), H5P_DEFAULT, H5P_DEFAULT));
  if (values) check_hdf5(H5Awrite(attribute, type, values));
}

void set_attribute(hid_t parent, const std::string& name, const std::string& text) {
  write_texts(parent, name, {}, {text});
}

void set_attribute(hid_t parent, const std::string& name, const std::vector<std::string>& texts) {
  write_texts(parent, name, {texts.size()}, texts);
}

}  // namespace meshpack::detail

#endif
