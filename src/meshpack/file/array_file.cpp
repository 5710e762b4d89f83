#include <meshpack/core/config.hpp>

#if MESHPACK_HAS_HDF5

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/file/array_file.hpp>
#include <meshpack/file/file_reader.hpp>
#include <meshpack/file/hdf5_file.hpp>

namespace meshpack {

struct ArrayFile::State {
  using Handle = detail::Hdf5Handle;

  /// Calls `work(dataset)`. Datasets stay open, so that reads of neighbouring parts find the chunks
  /// that they share already decompressed.
  void with_dataset(const std::string& name, const std::function<void(hid_t)>& work) {
    const detail::QuietHdf5 quiet;
    try {
      if (!datasets.contains(name)) {
        const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
        detail::check_hdf5(H5Pset_chunk_cache(access, 4099, std::size_t{32} << 20, 0.75));
        Handle dataset(H5Dopen2(*file, name.c_str(), access));
        const H5T_class_t kind = H5Tget_class(Handle(H5Dget_type(dataset)));
        if (kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM)
          throw Error("does not hold real numbers");
        datasets.emplace(name, std::move(dataset));
      }
      work(datasets.at(name));
    } catch (const Error& error) {
      detail::refuse_file(path, fmt::format("dataset '{}': {}", name, error.what()));
    }
  }

  /// Calls `work(attribute, count)` if it exists and has values.
  void with_attribute(const std::string& owner, const std::string& name,
                      const std::function<void(hid_t, std::size_t)>& work) const {
    const detail::QuietHdf5 quiet;
    if (H5Aexists_by_name(*file, owner.c_str(), name.c_str(), H5P_DEFAULT) <= 0) return;
    try {
      const Handle attribute(
          H5Aopen_by_name(*file, owner.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
      const hssize_t count = H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute)));
      if (count > 0) work(attribute, count);
    } catch (const Error& error) {
      detail::refuse_file(path,
                          fmt::format("attribute '{}' of '{}': {}", name, owner, error.what()));
    }
  }

  std::filesystem::path path;
  std::unique_ptr<Handle> file;
  std::map<std::string, Handle> datasets{};
};

ArrayFile::ArrayFile(const std::filesystem::path& path) : state_(std::make_shared<State>()) {
  state_->path = path;
  state_->file = detail::open_to_read(path);
}

std::vector<std::string> ArrayFile::names() const {
  std::vector<std::string> all;
  detail::translate_hdf5_errors(state_->path, [&] { all = detail::dataset_names(*state_->file); });
  return all;
}

std::vector<std::int64_t> ArrayFile::shape(const std::string& name) const {
  std::vector<hsize_t> extents;
  state_->with_dataset(name, [&](hid_t dataset) {
    const State::Handle space(H5Dget_space(dataset));
    extents.resize(std::max(H5Sget_simple_extent_ndims(space), 0));
    detail::check_hdf5(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
  });
  return {extents.begin(), extents.end()};
}

double ArrayFile::epsilon(const std::string& name) const {
  double gap = 0;
  state_->with_dataset(name, [&](hid_t dataset) {
    const State::Handle type(H5Dget_type(dataset));
    if (H5Tget_class(type) != H5T_FLOAT) return;
    std::size_t mantissa = 0;
    detail::check_hdf5(H5Tget_fields(type, nullptr, nullptr, nullptr, nullptr, &mantissa));
    const int leading_bit = H5Tget_norm(type) == H5T_NORM_IMPLIED ? 0 : 1;
    gap = std::ldexp(1.0, leading_bit - static_cast<int>(mantissa));
  });
  return gap;
}

std::vector<double> ArrayFile::read(const std::string& name, const std::vector<std::int64_t>& first,
                                    const std::vector<std::int64_t>& count) const {
  const std::vector<std::int64_t> whole = shape(name);
  std::vector<double> values;
  state_->with_dataset(name, [&](hid_t dataset) {
    if (first.size() != whole.size() || count.size() != whole.size())
      throw Error(fmt::format("has {} axes", whole.size()));
    std::size_t size = 1;
    for (std::size_t axis = 0; axis < whole.size(); ++axis) {
      if (first[axis] < 0 || count[axis] < 0 || count[axis] > whole[axis] - first[axis])
        throw Error(fmt::format("has only {} entries along its axis {}", whole[axis], axis));
      size *= count[axis];
    }
    values.resize(size);
    if (size == 0) return;
    const std::vector<hsize_t> start(first.begin(), first.end());
    const std::vector<hsize_t> extents(count.begin(), count.end());
    const State::Handle in_file(H5Dget_space(dataset));
    if (!whole.empty()) {
      detail::check_hdf5(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr,
                                             extents.data(), nullptr));
    }
    const State::Handle in_memory(
        H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
    detail::check_hdf5(
        H5Dread(dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, values.data()));
  });
  return values;
}

std::vector<double> ArrayFile::attribute(const std::string& owner, const std::string& name) const {
  std::vector<double> values;
  state_->with_attribute(owner, name, [&](hid_t handle, std::size_t count) {
    values.resize(count);
    detail::check_hdf5(H5Aread(handle, H5T_NATIVE_DOUBLE, values.data()));
  });
  return values;
}

std::vector<std::string> ArrayFile::text_attribute(const std::string& owner,
                                                   const std::string& name) const {
  std::vector<std::string> texts;
  state_->with_attribute(owner, name, [&](hid_t handle, std::size_t count) {
    const State::Handle type(H5Aget_type(handle));
    if (H5Tis_variable_str(type) <= 0) throw Error("does not hold strings of variable length");
    std::vector<char*> pointers(count);
    detail::check_hdf5(H5Aread(handle, type, static_cast<void*>(pointers.data())));
    for (char* const text : pointers) {
      texts.emplace_back(text ? text : "");
      H5free_memory(text);
    }
  });
  return texts;
}

}  // namespace meshpack

#endif
