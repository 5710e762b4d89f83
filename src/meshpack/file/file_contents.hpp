#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include <meshpack/comm/communicator.hpp>
#include <meshpack/file/dataset.hpp>

namespace meshpack::detail {

class BackgroundJob;

struct Attribute {
  std::string group;  ///< or a dataset; "/" is the file itself
  std::string name;
  bool is_list;
  NumberType type;                 ///< uint8 stands for text
  std::string numbers;             ///< their bytes
  std::vector<std::string> texts;  ///< instead of numbers
};

/// The rows that one rank gives to a dataset. The ranks' rows follow one another in rank order.
struct DatasetPart {
  /// Returns `count` rows, at most a batch, from this rank's row `first` on. They are in host
  /// memory, and stay there until the next call to any source. It must not communicate.
  using Source = std::function<const void*(std::int64_t first, std::int64_t count)>;

  Dataset dataset;
  std::int64_t rows;
  Source source;
  int compression_level = 0;
};

/// All that goes into an HDF5 file. Groups arise from the names. Only rank 0's `groups`,
/// `attributes` and `lists` count, and every rank adds the same `parts` in the same order.
struct FileContents {
  std::vector<std::string> groups;
  std::vector<Attribute> attributes;
  std::vector<DatasetPart> lists;
  std::vector<DatasetPart> parts;

  /// A number, a string, or a vector of either.
  template <class T>
  void set_attribute(const std::string& group, const std::string& name, const T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string>) {
      set_attribute(group, name, std::vector<T>{value});
      attributes.back().is_list = false;
    } else if constexpr (std::same_as<T, std::vector<std::string>>) {
      attributes.push_back({group, name, true, NumberType::uint8, {}, value});
    } else {
      using Number = typename T::value_type;
      const auto* const bytes = reinterpret_cast<const char*>(value.data());
      attributes.push_back({group, name, true, number_type<Number>(),
                            std::string(bytes, bytes + value.size() * sizeof(Number))});
    }
  }

  /// A dataset of rank 0's values, which are a vector of numbers or a string of bytes.
  template <class Values>
  void add_list(std::string name, Values values, std::vector<std::int64_t> row_shape = {}) {
    lists.push_back(holding(std::move(name), std::move(values), std::move(row_shape)));
  }

  /// A dataset of every rank's values.
  template <class Values>
  void add_part(std::string name, Values values, std::vector<std::int64_t> row_shape = {}) {
    parts.push_back(holding(std::move(name), std::move(values), std::move(row_shape)));
  }

 private:
  template <class Values>
  static DatasetPart holding(std::string name, Values values, std::vector<std::int64_t> row_shape) {
    Dataset dataset{std::move(name), number_type<typename Values::value_type>(),
                    std::move(row_shape)};
    const std::int64_t width = dataset.row_values();
    const std::int64_t rows = std::ssize(values) / width;
    return {std::move(dataset), rows,
            [held = std::move(values), width](std::int64_t first, std::int64_t) -> const void* {
              return held.data() + first * width;
            }};
  }
};

/// Writes a file, which takes its name only when it is whole and on the disk. Every dataset gets a
/// checksum. With `collective` and a parallel HDF5 each rank writes its own rows, unless some are
/// compressed or a rank cannot reach the file; otherwise they pass through rank 0. Collective; if
/// it fails, all ranks throw an Error with the path and the cause.
///
/// With `commit`, rank 0 leaves the wait for the disk and the renaming to that job, which must have
/// no work yet, and which throws if they fail.
void write_file(const Communicator& ranks, const std::filesystem::path& path,
                const FileContents& contents, bool collective, BackgroundJob* commit = nullptr);

/// Call it before MPI starts. Otherwise a parallel HDF5 cleans up when MPI ends, and there stumbles
/// over any file that it found corrupted or could not close.
void start_hdf5();

/// "parallel", "serial", or "no".
const char* hdf5_kind();

}  // namespace meshpack::detail
