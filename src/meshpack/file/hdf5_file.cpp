#include <meshpack/core/config.hpp>

#if MESHPACK_HAS_HDF5

#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/file/hdf5_file.hpp>

namespace meshpack::detail {
namespace {

using Hdf5Extents = std::vector<hsize_t>;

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

/// In the order of NumberType.
std::array<hid_t, 6> native_types() {
  return {H5T_NATIVE_UINT8,  H5T_NATIVE_INT32, H5T_NATIVE_INT64,
          H5T_NATIVE_UINT64, H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
}

hid_t hdf5_type(NumberType type) { return native_types()[static_cast<int>(type)]; }

Hdf5Handle dataspace(const Hdf5Extents& extents) {
  return Hdf5Handle(extents.empty() ? H5Screate(H5S_SCALAR)
                                    : H5Screate_simple(static_cast<int>(extents.size()),
                                                       extents.data(), nullptr));
}

Hdf5Extents extents_of(const Dataset& dataset, std::int64_t rows) {
  Hdf5Extents extents{static_cast<hsize_t>(rows)};
  for (const std::int64_t extent : dataset.row_shape) extents.push_back(extent);
  return extents;
}

Hdf5Handle selection(hid_t handle, const Dataset& dataset, std::int64_t first, std::int64_t count) {
  Hdf5Handle space(H5Dget_space(handle));
  const Hdf5Extents extents = extents_of(dataset, count);
  Hdf5Extents start(extents.size());
  start.front() = first;
  check_hdf5(count == 0 ? H5Sselect_none(space)
                        : H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr,
                                              extents.data(), nullptr));
  return space;
}

/// Without time stamps, the same run writes the same bytes.
Hdf5Handle timeless(hid_t property_class) {
  Hdf5Handle properties(H5Pcreate(property_class));
  check_hdf5(H5Pset_obj_track_times(properties, false));
  return properties;
}

Hdf5Handle file_access_properties() {
  Hdf5Handle properties(H5Pcreate(H5P_FILE_ACCESS));
  // Since 1.8, HDF5 checksums its own records, and with them the numbers in attributes.
  check_hdf5(H5Pset_libver_bounds(properties, H5F_LIBVER_V18, H5F_LIBVER_V18));
  // No cache of chunks: each is written once, and must fit in the room reserved for its batch.
  check_hdf5(H5Pset_cache(properties, 0, 0, 0, 1));
#if H5_VERSION_GE(1, 12, 1) || (H5_VERS_MINOR == 10 && H5_VERS_RELEASE >= 7)
  // Many cluster file systems have no locks, and a file under its final name never changes.
  check_hdf5(H5Pset_file_locking(properties, false, true));
#endif
  return properties;
}

void write_attribute_values(hid_t file, const Attribute& attribute, hid_t type, hsize_t count,
                            const void* values) {
  const Hdf5Handle owner(H5Oopen(file, attribute.group.c_str(), H5P_DEFAULT));
  const Hdf5Handle handle(H5Acreate2(
      owner, attribute.name.c_str(), type,
      dataspace(attribute.is_list ? Hdf5Extents{count} : Hdf5Extents{}), H5P_DEFAULT, H5P_DEFAULT));
  if (count > 0) check_hdf5(H5Awrite(handle, type, values));
}

template <class Information>
herr_t collect_name(hid_t, const char* name, const Information*, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

}  // namespace

void start_hdf5() { const QuietHdf5 first_use; }

const char* hdf5_kind() {
#ifdef H5_HAVE_PARALLEL
  return "parallel";
#else
  return "serial";
#endif
}

void check_hdf5(hid_t status) {
  if (status < 0) throw Error(hdf5_reason());
}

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

Hdf5Handle open_hdf5_file(const std::filesystem::path& path, FileAccess access) {
  const Hdf5Handle properties = file_access_properties();
  if (access == FileAccess::create) {
    const Hdf5Handle creation = timeless(H5P_FILE_CREATE);
    return Hdf5Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, properties));
  }
  // Other programs' files may have a newer layout than ours.
  if (access == FileAccess::read)
    check_hdf5(H5Pset_libver_bounds(properties, H5F_LIBVER_V18, H5F_LIBVER_LATEST));
  return Hdf5Handle(H5Fopen(
      path.c_str(), access == FileAccess::read ? H5F_ACC_RDONLY : H5F_ACC_RDWR, properties));
}

Hdf5Handle open_hdf5_file([[maybe_unused]] const std::filesystem::path& path,
                          [[maybe_unused]] const Communicator& ranks) {
#ifdef H5_HAVE_PARALLEL
  const Hdf5Handle properties = file_access_properties();
  check_hdf5(H5Pset_fapl_mpio(properties, ranks.native(), MPI_INFO_NULL));
  return Hdf5Handle(H5Fopen(path.c_str(), H5F_ACC_RDWR, properties));
#else
  throw Error("this HDF5 is not parallel");
#endif
}

void require_group(hid_t file, const std::string& name) {
  if (const std::size_t slash = name.rfind('/'); slash != std::string::npos)
    require_group(file, name.substr(0, slash));
  if (H5Lexists(file, name.c_str(), H5P_DEFAULT) > 0) return;
  const Hdf5Handle properties = timeless(H5P_GROUP_CREATE);
  Hdf5Handle(H5Gcreate2(file, name.c_str(), H5P_DEFAULT, properties, H5P_DEFAULT)).close();
}

Hdf5Handle create_dataset(hid_t file, const Dataset& dataset, std::int64_t rows,
                          int compression_level) {
  if (const std::size_t slash = dataset.name.rfind('/'); slash != std::string::npos)
    require_group(file, dataset.name.substr(0, slash));
  const Hdf5Handle properties = timeless(H5P_DATASET_CREATE);
  check_hdf5(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER));
  if (compression_level > 0 && rows > 0) {
    // One component of one block; or less, since a chunk cannot reach 4 GiB; or a batch of numbers.
    Hdf5Extents chunk = extents_of(dataset, 1);
    if (chunk.size() == 1) chunk[0] = std::min(rows, dataset.rows_per_batch());
    if (chunk.size() > 2) chunk[1] = 1;
    if (chunk.size() > 2 && dataset.row_bytes() >> 32 != 0) chunk[2] = 1;
    check_hdf5(H5Pset_chunk(properties, static_cast<int>(chunk.size()), chunk.data()));
    check_hdf5(H5Pset_shuffle(properties));
    check_hdf5(H5Pset_deflate(properties, compression_level));
  } else {
    check_hdf5(H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY));
  }
  const Hdf5Handle space = dataspace(extents_of(dataset, rows));
  return Hdf5Handle(H5Dcreate2(file, dataset.name.c_str(), hdf5_type(dataset.type), space,
                               H5P_DEFAULT, properties, H5P_DEFAULT));
}

Hdf5Handle open_dataset(hid_t file, const std::string& name) {
  return Hdf5Handle(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
}

std::pair<Dataset, std::int64_t> describe_dataset(hid_t handle, const std::string& name) {
  const Hdf5Handle space(H5Dget_space(handle));
  const Hdf5Handle stored(H5Dget_type(handle));
  const Hdf5Handle type(H5Tget_native_type(stored, H5T_DIR_DEFAULT));
  Hdf5Extents extents(std::max(H5Sget_simple_extent_ndims(space), 0));
  check_hdf5(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
  const auto types = native_types();
  const auto found =
      std::ranges::find_if(types, [&](hid_t known) { return H5Tequal(type, known) > 0; });
  if (found == types.end() || extents.empty())
    throw Error(fmt::format("/{} is not an array of numbers", name));
  return {
      {name, static_cast<NumberType>(found - types.begin()), {extents.begin() + 1, extents.end()}},
      static_cast<std::int64_t>(extents.front())};
}

std::int64_t offset_of_rows(hid_t handle) {
  const haddr_t offset = H5Dget_offset(handle);
  if (offset == HADDR_UNDEF) throw Error("HDF5 has set no room aside for a dataset");
  return static_cast<std::int64_t>(offset);
}

std::vector<std::string> dataset_names(hid_t file) {
  std::vector<std::string> names;
  check_hdf5(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, collect_name<H5L_info_t>, &names));
  std::erase_if(names, [&](const std::string& name) {
    return H5Iget_type(Hdf5Handle(H5Oopen(file, name.c_str(), H5P_DEFAULT))) != H5I_DATASET;
  });
  return names;
}

void write_rows(hid_t handle, const Dataset& dataset, std::int64_t first, std::int64_t count,
                const void* rows, [[maybe_unused]] bool collective) {
  const Hdf5Handle transfer(H5Pcreate(H5P_DATASET_XFER));
#ifdef H5_HAVE_PARALLEL
  if (collective) check_hdf5(H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE));
#endif
  const Hdf5Handle in_memory = dataspace(extents_of(dataset, std::max<std::int64_t>(count, 1)));
  if (count == 0) check_hdf5(H5Sselect_none(in_memory));
  check_hdf5(H5Dwrite(handle, hdf5_type(dataset.type), in_memory,
                      selection(handle, dataset, first, count), transfer, count > 0 ? rows : ""));
}

void read_rows(hid_t handle, const Dataset& dataset, std::int64_t first, std::int64_t count,
               void* rows) {
  if (count == 0) return;
  check_hdf5(H5Dread(handle, hdf5_type(dataset.type), dataspace(extents_of(dataset, count)),
                     selection(handle, dataset, first, count), H5P_DEFAULT, rows));
}

void write_attribute(hid_t file, const Attribute& attribute) {
  if (attribute.type != NumberType::uint8) {
    return write_attribute_values(file, attribute, hdf5_type(attribute.type),
                                  attribute.numbers.size() / bytes_of(attribute.type),
                                  attribute.numbers.data());
  }
  const Hdf5Handle type(H5Tcopy(H5T_C_S1));
  check_hdf5(H5Tset_size(type, H5T_VARIABLE));
  check_hdf5(H5Tset_cset(type, H5T_CSET_UTF8));
  std::vector<const char*> texts(attribute.texts.size());
  std::ranges::transform(attribute.texts, texts.begin(), &std::string::c_str);
  write_attribute_values(file, attribute, type, texts.size(),
                         static_cast<const void*>(texts.data()));
}

void read_attribute(hid_t file, const std::string& owner, const std::string& name, NumberType type,
                    std::size_t count, void* numbers) {
  const Hdf5Handle handle(
      H5Aopen_by_name(file, owner.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  if (std::cmp_not_equal(H5Sget_simple_extent_npoints(Hdf5Handle(H5Aget_space(handle))), count))
    throw Error(fmt::format("{} of /{} does not hold {} numbers", name, owner, count));
  check_hdf5(H5Aread(handle, hdf5_type(type), numbers));
}

std::vector<std::string> attribute_names(hid_t file, const std::string& owner) {
  std::vector<std::string> names;
  const Hdf5Handle handle(H5Oopen(file, owner.c_str(), H5P_DEFAULT));
  check_hdf5(
      H5Aiterate2(handle, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect_name<H5A_info_t>, &names));
  return names;
}

}  // namespace meshpack::detail

#endif
