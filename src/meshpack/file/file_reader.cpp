#include <meshpack/core/config.hpp>

#if MESHPACK_HAS_HDF5

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <fmt/core.h>
#include <unistd.h>

#include <meshpack/core/error.hpp>
#include <meshpack/file/file_reader.hpp>
#include <meshpack/file/hdf5_file.hpp>

namespace meshpack::detail {

void refuse_file(const std::filesystem::path& path, const std::string& cause) {
  throw InputError(fmt::format("cannot read {}: {}", path.string(), cause));
}

void translate_hdf5_errors(const std::filesystem::path& path, const std::function<void()>& work) {
  const QuietHdf5 quiet;
  try {
    work();
  } catch (const InputError&) {
    throw;
  } catch (const Error& error) {
    const std::string reason = error.what();
    const char* const state = reason.starts_with("truncated") ? "truncated"
                              : reason.starts_with("bad version number")
                                  ? "corrupted, or in the format of a newer HDF5"
                                  : "corrupted";
    refuse_file(path, fmt::format("it is {} ({})", state, reason));
  }
}

std::unique_ptr<Hdf5Handle> open_to_read(const std::filesystem::path& path) {
  if (access(path.c_str(), R_OK) != 0) refuse_file(path, std::generic_category().message(errno));
  if (std::filesystem::is_directory(path)) refuse_file(path, "it is a folder, not a file");
  if (!std::filesystem::is_regular_file(path)) refuse_file(path, "it is not a plain file");
  if (std::filesystem::file_size(path) == 0)
    refuse_file(path, "it is empty, and may have been truncated");
  std::unique_ptr<Hdf5Handle> file;
  translate_hdf5_errors(path, [&] {
    if (H5Fis_hdf5(path.c_str()) == 0) refuse_file(path, "it is not an HDF5 file");
    file = std::make_unique<Hdf5Handle>(open_hdf5_file(path, FileAccess::read));
  });
  return file;
}

std::vector<std::uint64_t> total_checksums(const Communicator& ranks,
                                           const std::vector<std::uint64_t>& shares) {
  const std::vector<std::uint64_t> all = ranks.all_gather<std::uint64_t>(shares);
  std::vector<std::uint64_t> totals(shares.size());
  for (std::size_t n = 0; n < all.size(); ++n) totals[n % totals.size()] += all[n];
  return totals;
}

FileReader::FileReader(Communicator ranks, std::filesystem::path path)
    : ranks_(std::move(ranks)), path_(std::move(path)) {
  ranks_.agree([&] { open(); });
}

FileReader::~FileReader() = default;

void FileReader::open() {
  file_ = open_to_read(path_);
  translate_errors([&] {
    for (const std::string& name : dataset_names(*file_)) {
      // Ours have checksums. Whatever else a user has added is no concern here.
      const Hdf5Handle handle = open_dataset(*file_, name);
      if (H5Aexists(handle, checksum_attribute) != 0)
        catalog_.emplace(name, describe_dataset(handle, name));
    }
  });
}

void FileReader::refuse(const std::string& cause) const { refuse_file(path_, cause); }

void FileReader::translate_errors(const std::function<void()>& work) const {
  translate_hdf5_errors(path_, work);
}

bool FileReader::has_group(const std::string& name) const {
  const QuietHdf5 quiet;
  return H5Lexists(*file_, name.c_str(), H5P_DEFAULT) > 0;
}

std::vector<std::string> FileReader::datasets_in(const std::string& group) const {
  std::vector<std::string> names;
  const std::string prefix = group.empty() ? group : group + "/";
  for (const auto& [name, description] : catalog_) {
    if (name.starts_with(prefix)) names.push_back(name.substr(prefix.size()));
  }
  return names;
}

std::int64_t FileReader::rows(const Dataset& dataset) const {
  const auto found = catalog_.find(dataset.name);
  if (found == catalog_.end()) refuse(fmt::format("it has no dataset /{}", dataset.name));
  if (found->second.first != dataset)
    refuse(fmt::format("its dataset /{} has another shape or type than expected", dataset.name));
  return found->second.second;
}

std::vector<std::string> FileReader::attributes_of(const std::string& owner) const {
  std::vector<std::string> names;
  translate_errors([&] { names = attribute_names(*file_, owner); });
  return names;
}

void FileReader::read_numbers(const std::string& owner, const std::string& name, NumberType type,
                              std::size_t count, void* numbers) const {
  translate_errors([&] { read_attribute(*file_, owner, name, type, count, numbers); });
}

std::uint64_t FileReader::read(const Dataset& dataset, std::int64_t first, std::int64_t count,
                               void* values) const {
  translate_errors(
      [&] { read_rows(open_dataset(*file_, dataset.name), dataset, first, count, values); });
  return dataset.checksum(first, count, values);
}

void FileReader::compare_checksum(const Dataset& dataset, std::uint64_t sum) const {
  if (attribute<std::uint64_t>(dataset.name, checksum_attribute).front() != sum)
    refuse(fmt::format("it is corrupted (/{} does not match its checksum)", dataset.name));
}

void FileReader::read_whole(const Dataset& dataset, void* values) const {
  compare_checksum(dataset, read(dataset, 0, rows(dataset), values));
}

void FileReader::read_batches(const Dataset& dataset, std::int64_t first, std::int64_t count,
                              const std::function<void*(std::int64_t, std::int64_t)>& place,
                              const std::function<void(std::int64_t, std::int64_t)>& use) const {
  std::uint64_t share = 0;
  ranks_.agree([&] {
    if (first < 0 || count < 0 || first + count > rows(dataset))
      refuse(fmt::format("its dataset /{} has too few rows", dataset.name));
    for (std::int64_t done = 0; done < count; done += dataset.rows_per_batch()) {
      const std::int64_t batch = std::min(count - done, dataset.rows_per_batch());
      share += read(dataset, first + done, batch, place(done, batch));
      if (use) use(done, batch);
    }
  });

  struct Rows {
    std::int64_t first, count;
  };
  const Rows mine{first, count};
  std::int64_t covered = 0;
  for (const Rows& part : ranks_.all_gather<Rows>({&mine, 1})) {
    if (part.count > 0) covered = part.first == covered ? covered + part.count : -1;
  }
  if (covered != rows(dataset)) return verify(dataset);
  const std::uint64_t sum = total_checksums(ranks_, {share}).front();
  ranks_.agree([&] { compare_checksum(dataset, sum); });
}

void FileReader::verify(const Dataset& dataset) const {
  const auto first_of = [&](int rank) { return rows(dataset) * rank / ranks_.size(); };
  const std::int64_t first = first_of(ranks_.rank());
  std::vector<std::byte> batch;
  read_batches(dataset, first, first_of(ranks_.rank() + 1) - first,
               [&](std::int64_t, std::int64_t count) -> void* {
                 batch.resize(count * dataset.row_bytes());
                 return batch.data();
               });
}

void FileReader::verify() const {
  for (const auto& [name, description] : catalog_) verify(description.first);
}

}  // namespace meshpack::detail

#endif
