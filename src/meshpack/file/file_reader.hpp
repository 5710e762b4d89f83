#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <meshpack/comm/communicator.hpp>
#include <meshpack/file/dataset.hpp>

namespace meshpack::detail {

class Hdf5Handle;

/// Throws an InputError with the file's name and the cause.
[[noreturn]] void refuse_file(const std::filesystem::path& path, const std::string& cause);
/// Turns HDF5's failures into refusals.
void translate_hdf5_errors(const std::filesystem::path& path, const std::function<void()>& work);
/// For this rank alone. Refuses all but an HDF5 file.
std::unique_ptr<Hdf5Handle> open_to_read(const std::filesystem::path& path);

/// The sums of the ranks' shares in some checksums. Collective.
std::vector<std::uint64_t> total_checksums(const Communicator& ranks,
                                           const std::vector<std::uint64_t>& shares);

/// A file from `write_file`, which every rank reads for itself with serial or parallel HDF5 alike.
/// No rows go unchecked. Every failure is an InputError with the file's name and the cause, which
/// the collective calls throw on all ranks.
class FileReader {
 public:
  /// Collective.
  FileReader(Communicator ranks, std::filesystem::path path);
  ~FileReader();
  FileReader(const FileReader&) = delete;
  FileReader& operator=(const FileReader&) = delete;

  const Communicator& communicator() const { return ranks_; }
  [[noreturn]] void refuse(const std::string& cause) const;

  bool has_group(const std::string& name) const;
  /// The datasets in a group and below it, by their paths from there; with "", all of them.
  std::vector<std::string> datasets_in(const std::string& group) const;
  bool has_dataset(const std::string& name) const { return catalog_.contains(name); }
  /// Of a dataset that it has.
  const std::vector<std::int64_t>& row_shape(const std::string& name) const {
    return catalog_.at(name).first.row_shape;
  }
  NumberType type(const std::string& name) const { return catalog_.at(name).first.type; }
  /// Refuses the file unless it has just this dataset.
  std::int64_t rows(const Dataset& dataset) const;

  std::vector<std::string> attributes_of(const std::string& owner) const;
  template <class T>
  std::vector<T> attribute(const std::string& owner, const std::string& name,
                           std::size_t count = 1) const {
    std::vector<T> values(count);
    read_numbers(owner, name, number_type<T>(), count, values.data());
    return values;
  }

  /// All of a dataset, as a vector of numbers or a string of bytes.
  template <class Values>
  Values read_list(const std::string& name, std::vector<std::int64_t> row_shape = {}) const {
    const Dataset dataset{name, number_type<typename Values::value_type>(), std::move(row_shape)};
    Values values(rows(dataset) * dataset.row_values(), {});
    read_whole(dataset, values.data());
    return values;
  }

  /// Any run of rows on each rank. Collective. It is fastest if the runs follow one another in rank
  /// order and cover the dataset; otherwise all of it is read once more, for its checksum.
  template <class T>
  std::vector<T> read_part(const std::string& name, std::int64_t first, std::int64_t count,
                           std::vector<std::int64_t> row_shape = {}) const {
    const Dataset dataset{name, number_type<T>(), std::move(row_shape)};
    std::vector<T> values;
    ranks_.agree([&] { values.resize(count * dataset.row_values()); });
    read_batches(dataset, first, count, [&](std::int64_t done, std::int64_t) -> void* {
      return values.data() + done * dataset.row_values();
    });
    return values;
  }

  /// The same in batches: `place(done, count)` says where in host memory the next rows go, and
  /// `use(done, count)` is called when they are there, but before they are known to be sound.
  /// Neither may communicate.
  void read_batches(const Dataset& dataset, std::int64_t first, std::int64_t count,
                    const std::function<void*(std::int64_t, std::int64_t)>& place,
                    const std::function<void(std::int64_t, std::int64_t)>& use = {}) const;

  /// Compares every dataset with its checksum. Collective.
  void verify() const;

 private:
  void open();
  void read_numbers(const std::string& owner, const std::string& name, NumberType type,
                    std::size_t count, void* numbers) const;
  void read_whole(const Dataset& dataset, void* values) const;
  void verify(const Dataset& dataset) const;
  /// Returns the rows' share in the checksum.
  std::uint64_t read(const Dataset& dataset, std::int64_t first, std::int64_t count,
                     void* values) const;
  void compare_checksum(const Dataset& dataset, std::uint64_t sum) const;
  void translate_errors(const std::function<void()>& work) const;

  Communicator ranks_;
  std::filesystem::path path_;
  std::unique_ptr<Hdf5Handle> file_;
  std::map<std::string, std::pair<Dataset, std::int64_t>> catalog_;  // with the counts of rows
};

}  // namespace meshpack::detail
