// HDF5 does not recover from a failed write, and in parallel the failure may hang or go unnoticed.
// So rank 0 alone lays the file out, in room that it has reserved on the disk. All that the ranks
// do together is fill in the rows, which changes nothing else in the file.
#include <meshpack/core/config.hpp>

#if MESHPACK_HAS_HDF5

#include <algorithm>
#include <memory>
#include <optional>
#include <string_view>

#include <fmt/core.h>

#include <meshpack/comm/turn.hpp>
#include <meshpack/core/error.hpp>
#include <meshpack/file/background_writer.hpp>
#include <meshpack/file/file_reader.hpp>
#include <meshpack/file/hdf5_file.hpp>
#include <meshpack/file/whole_file.hpp>

namespace meshpack::detail {
namespace {

/// More than HDF5's own records take: for a file; and for a dataset, an attribute or a chunk.
constexpr std::int64_t file_overhead = 16 << 10;
constexpr std::int64_t object_overhead = 1 << 10;

/// The most that one call to MPI moves, since it counts with an int.
constexpr std::int64_t longest_message = 1 << 30;

class FileWriter {
 public:
  FileWriter(const Communicator& ranks, const std::filesystem::path& path,
             const FileContents& contents)
      : ranks_(ranks.duplicate()),
        path_(path),
        temporary_(WholeFile::temporary_for(path)),
        contents_(contents),
        checksums_(contents.parts.size()) {}

  void write(bool collective, BackgroundJob* commit) {
    share_row_counts();
    on_root([&] { lay_out(); });
    if (!contents_.parts.empty()) write_parts(collective);
    on_root([&] { room_->release(); });
    ranks_.agree([&] {
      const auto finish = [whole = whole_] { whole->commit(); };
      if (whole_ && !(commit && commit->start(finish))) finish();
    });
  }

 private:
  /// After a failure a rank does no more work, but keeps its part in the communication.
  template <class Work>
  void attempt(const Work& work) {
    try {
      if (!failure_) work();
    } catch (const std::exception& error) {
      failure_ = error.what();
    }
  }

  void throw_if_any_failed() const {
    ranks_.agree([&] {
      if (failure_) throw Error(fmt::format("cannot write {}: {}", path_.string(), *failure_));
    });
  }

  template <class Work>
  void on_root(const Work& work) {
    if (ranks_.rank() == 0) attempt(work);
    throw_if_any_failed();
  }

  void share_row_counts() {
    std::string description;
    for (const DatasetPart& part : contents_.parts) {
      description += fmt::format("{} {} {}\n", part.dataset.name, part.dataset.row_bytes(),
                                 part.compression_level);
    }
    if (ranks_.broadcast(description) != description) failure_ = "the ranks' variables differ";
    throw_if_any_failed();
    std::vector<std::int64_t> mine(contents_.parts.size());
    std::ranges::transform(contents_.parts, mine.begin(), &DatasetPart::rows);
    const std::vector<std::int64_t> all = ranks_.all_gather<std::int64_t>(mine);
    first_rows_.assign(mine.size(), {0});
    for (std::size_t n = 0; n < all.size(); ++n) {
      std::vector<std::int64_t>& firsts = first_rows_[n % mine.size()];
      firsts.push_back(firsts.back() + all[n]);
    }
  }

  std::int64_t rows_of(std::size_t part, int rank) const {
    return first_rows_[part][rank + 1] - first_rows_[part][rank];
  }

  /// A bound on the file's size without its compressed rows.
  std::int64_t fixed_bytes() const {
    std::int64_t bytes = file_overhead;
    for (const Attribute& attribute : contents_.attributes) {
      bytes += object_overhead + std::ssize(attribute.numbers);
      for (const std::string& text : attribute.texts) bytes += 2 * (std::ssize(text) + 64);
    }
    for (const DatasetPart& list : contents_.lists)
      bytes += object_overhead + list.rows * list.dataset.row_bytes();
    for (std::size_t n = 0; n < contents_.parts.size(); ++n) {
      const DatasetPart& part = contents_.parts[n];
      bytes += object_overhead +
               (part.compression_level > 0 ? 0 : first_rows_[n].back() * part.dataset.row_bytes());
    }
    return bytes;
  }

  void lay_out() {
    whole_ = std::make_shared<WholeFile>(path_);
    room_.emplace(temporary_);
    room_->reserve(file_overhead);
    Hdf5Handle file = open_hdf5_file(temporary_, FileAccess::create);
    room_->reserve(fixed_bytes());  // anew, as HDF5 has emptied the file
    for (const std::string& group : contents_.groups) require_group(file, group);
    for (const auto& [dataset, rows, source, level] : contents_.lists) {
      const Hdf5Handle handle = create_dataset(file, dataset, rows, 0);
      const void* const values = source(0, rows);
      write_rows(handle, dataset, 0, rows, values);
      set_checksum(file, dataset, dataset.checksum(0, rows, values));
    }
    for (std::size_t n = 0; n < contents_.parts.size(); ++n) {
      const DatasetPart& part = contents_.parts[n];
      create_dataset(file, part.dataset, first_rows_[n].back(), part.compression_level).close();
    }
    for (const Attribute& attribute : contents_.attributes) {
      if (attribute.group != "/") require_group(file, attribute.group);
      write_attribute(file, attribute);
    }
    file.close();
  }

  void write_parts(bool collective) {
    if (can_write_together(collective)) {
      write_together();
    } else {
      write_through_root();
    }
    checksums_ = total_checksums(ranks_, checksums_);
    on_root([&] { record_checksums(); });
  }

  bool can_write_together(bool wanted) const {
    if (ranks_.size() == 1 || hdf5_kind() != std::string_view("parallel")) return false;
    const std::int64_t can =
        wanted && may_write(temporary_, fixed_bytes()) &&
        std::ranges::all_of(contents_.parts, [](const DatasetPart& part) {
          return part.compression_level == 0 && part.dataset.row_bytes() <= longest_message;
        });
    return ranks_.all_reduce(can, Reduction::min) != 0;
  }

  /// A batch of this rank's rows, which now count in the checksum; null after a failure.
  const void* take_rows(std::size_t n, std::int64_t first, std::int64_t count) {
    const DatasetPart& part = contents_.parts[n];
    const void* rows = nullptr;
    attempt([&] {
      rows = part.source(first, count);
      checksums_[n] += part.dataset.checksum(first_rows_[n][ranks_.rank()] + first, count, rows);
    });
    return rows;
  }

  void write_together() {
    // MPI-IO may keep quiet when a collective write fails. So where the disk can still fill up,
    // each rank makes its own writes, whose lengths HDF5 checks, and sees them to the disk.
    const std::int64_t at_risk = room_ && !room_->guaranteed();
    const bool collective = ranks_.all_reduce(at_risk, Reduction::max) == 0;
    attempt([&] { pending_.emplace(temporary_); });
    throw_if_any_failed();
    std::optional<Hdf5Handle> file;
    attempt([&] { file.emplace(open_hdf5_file(temporary_, ranks_)); });
    throw_if_any_failed();
    for (std::size_t n = 0; n < contents_.parts.size(); ++n) {
      const DatasetPart& part = contents_.parts[n];
      std::optional<Hdf5Handle> handle;
      attempt([&] { handle.emplace(open_dataset(*file, part.dataset.name)); });
      std::int64_t most = 0;
      for (int rank = 0; rank < ranks_.size(); ++rank) most = std::max(most, rows_of(n, rank));
      for (std::int64_t first = 0; first < most; first += part.dataset.rows_per_batch()) {
        const auto count =
            std::clamp<std::int64_t>(part.rows - first, 0, part.dataset.rows_per_batch());
        const void* const rows = count > 0 ? take_rows(n, first, count) : nullptr;
        throw_if_any_failed();
        attempt([&] {
          write_rows(*handle, part.dataset, first_rows_[n][ranks_.rank()] + first, count, rows,
                     collective);
          if (ranks_.rank() == 0) pending_->count(count * part.dataset.row_bytes());
        });
        if (failure_ && !collective) *failure_ += "; the disk may be full";  // MPI hides errno
      }
    }
    throw_if_any_failed();
    attempt([&] {
      file->close();
      pending_->flush();
    });
    throw_if_any_failed();
  }

  void write_through_root() {
    std::optional<Hdf5Handle> file;
    on_root([&] {
      file.emplace(open_hdf5_file(temporary_, FileAccess::change));
      pending_.emplace(temporary_);
      background_.emplace(temporary_);
      for (std::size_t n = 0; n < contents_.parts.size(); ++n) {
        const Dataset& dataset = contents_.parts[n].dataset;
        const std::int64_t theirs = first_rows_[n].back() - rows_of(n, 0);
        const auto bytes = std::min(theirs, dataset.rows_per_batch()) * dataset.row_bytes();
        receive_buffer_.resize(std::max(std::ssize(receive_buffer_), bytes));
      }
    });
    for (std::size_t n = 0; n < contents_.parts.size(); ++n) {
      if (ranks_.rank() == 0) {
        collect_rows(*file, n);
      } else {
        send_rows(n);
      }
    }
    on_root([&] {
      background_->close();
      pending_->wait();
      file->close();
    });
  }

  void send_rows(std::size_t n) {
    const DatasetPart& part = contents_.parts[n];
    if (part.rows == 0) return;
    // Unasked, thousands of ranks would flood rank 0 with their small batches.
    ranks_.receive({}, 0, 0).wait();
    for (std::int64_t first = 0; first < part.rows; first += part.dataset.rows_per_batch()) {
      const std::int64_t count = std::min(part.rows - first, part.dataset.rows_per_batch());
      const auto* const rows = static_cast<const std::byte*>(take_rows(n, first, count));
      in_messages(count * part.dataset.row_bytes(), [&](std::size_t start, std::size_t length) {
        return ranks_.send(rows ? std::span(rows + start, length) : std::span(rows, 0), 0, 0);
      });
    }
  }

  void collect_rows(hid_t file, std::size_t n) {
    const DatasetPart& part = contents_.parts[n];
    const Dataset& dataset = part.dataset;
    std::optional<Hdf5Handle> handle;
    attempt([&] { handle.emplace(open_dataset(file, dataset.name)); });
    for (int owner = 0; owner < ranks_.size(); ++owner) {
      if (owner > 0 && rows_of(n, owner) > 0) ranks_.send({}, owner, 0).wait();
      for (std::int64_t first = 0; first < rows_of(n, owner); first += dataset.rows_per_batch()) {
        const std::int64_t count = std::min(rows_of(n, owner) - first, dataset.rows_per_batch());
        const std::int64_t bytes = count * dataset.row_bytes();
        const void* const rows = owner == 0 ? take_rows(n, first, count) : receive_buffer_.data();
        in_messages(owner == 0 ? 0 : bytes, [&](std::size_t start, std::size_t length) {
          return ranks_.receive({receive_buffer_.data() + start, length}, owner, 0);
        });
        attempt([&] { store_rows(*handle, part, first_rows_[n][owner] + first, count, rows); });
      }
    }
  }

  /// Rows that are not compressed have their place already. So they need no call to HDF5, and can
  /// be written in the background.
  void store_rows(hid_t handle, const DatasetPart& part, std::int64_t first, std::int64_t count,
                  const void* rows) {
    const Dataset& dataset = part.dataset;
    const std::int64_t bytes = count * dataset.row_bytes();
    if (part.compression_level > 0) {
      // The room for the worst case: tiny chunks that grow, and an index of them.
      room_->reserve(file_overhead + 4 * bytes);
      write_rows(handle, dataset, first, count, rows);
      check_hdf5(H5Fflush(handle, H5F_SCOPE_LOCAL));
    } else if (bytes > 0) {
      background_->write({static_cast<const std::byte*>(rows), static_cast<std::size_t>(bytes)},
                         offset_of_rows(handle) + first * dataset.row_bytes());
    }
    pending_->count(bytes);
  }

  template <class Start>
  static void in_messages(std::int64_t bytes, const Start& start_message) {
    for (std::int64_t start = 0; start < bytes; start += longest_message)
      start_message(start, std::min(bytes - start, longest_message)).wait();
  }

  static void set_checksum(hid_t file, const Dataset& dataset, std::uint64_t sum) {
    FileContents holder;
    holder.set_attribute(dataset.name, checksum_attribute, sum);
    write_attribute(file, holder.attributes.front());
  }

  void record_checksums() {
    room_->reserve(object_overhead * (1 + std::ssize(contents_.parts)));
    Hdf5Handle file = open_hdf5_file(temporary_, FileAccess::change);
    for (std::size_t n = 0; n < contents_.parts.size(); ++n)
      set_checksum(file, contents_.parts[n].dataset, checksums_[n]);
    file.close();
  }

  const QuietHdf5 quiet_;
  Communicator ranks_;
  std::filesystem::path path_;
  std::filesystem::path temporary_;
  const FileContents& contents_;
  std::vector<std::vector<std::int64_t>> first_rows_;  // of each part and rank, and then the total
  std::vector<std::uint64_t> checksums_;
  std::optional<std::string> failure_;
  std::optional<PendingWrites> pending_;
  // Only rank 0 has these.
  std::shared_ptr<WholeFile> whole_;
  std::optional<DiskReservation> room_;
  std::optional<BackgroundWriter> background_;
  std::vector<std::byte> receive_buffer_;
};

}  // namespace

void write_file(const Communicator& ranks, const std::filesystem::path& path,
                const FileContents& contents, bool collective, BackgroundJob* commit) {
  const Turn turn(ranks);  // parallel HDF5 blocks, so ranks must write files in one order
  FileWriter(ranks, path, contents).write(collective, commit);
}

}  // namespace meshpack::detail

#endif
