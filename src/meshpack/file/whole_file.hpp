#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include <meshpack/file/background_job.hpp>

// Writing files so that neither a kill nor a full disk leaves part of one under its name. Failures
// throw an Error with the path and the system's reason.

namespace meshpack::detail {

/// A file that is written under a temporary name, and takes its real one only when it is whole.
/// If it is never committed, the temporary is removed and an earlier file of that name stays.
class WholeFile {
 public:
  explicit WholeFile(const std::filesystem::path& path);
  ~WholeFile();
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;

  static std::filesystem::path temporary_for(const std::filesystem::path& path) {
    return path.string() + ".partial";
  }
  const std::filesystem::path& temporary() const { return temporary_; }
  /// Waits for the bytes to reach the disk, and then renames.
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_;
};

enum class WriteMode { replace, append };

/// A failure to append leaves the file as it was.
void write_text(const std::filesystem::path& path, std::string_view text,
                WriteMode mode = WriteMode::replace);

/// Waits until what this machine has written to the file is on the disk.
void flush_to_disk(const std::filesystem::path& path);

/// Watches over the writes that this machine makes to a file from now on, by any descriptor. Some
/// fail long after they have returned, and the system tells only those that had the file open.
class PendingWrites {
 public:
  explicit PendingWrites(const std::filesystem::path& path);
  ~PendingWrites();
  PendingWrites(const PendingWrites&) = delete;
  PendingWrites& operator=(const PendingWrites&) = delete;

  /// Counts bytes that were written. When they are many, a thread flushes them, so that the last
  /// flush finds less to wait for: nothing but a true flush gets a disk to empty its own cache.
  void count(std::int64_t bytes);
  /// Waits for that thread. These three throw the bare reason if they find that a write has failed.
  void wait() { flusher_.wait(); }
  /// Waits until all are on the disk.
  void flush();

 private:
  void flush_here() const;

  int descriptor_;
  std::int64_t unflushed_ = 0;
  BackgroundJob flusher_;
};

/// Whether this process may write to an existing file, up to this size.
bool may_write(const std::filesystem::path& path, std::int64_t bytes);

/// Room on the disk for a file that another writer fills.
class DiskReservation {
 public:
  /// Creates the file, or empties it.
  explicit DiskReservation(std::filesystem::path path);
  ~DiskReservation();
  DiskReservation(const DiskReservation&) = delete;
  DiskReservation& operator=(const DiskReservation&) = delete;

  /// Throws the bare reason unless the file can grow by this much. Its size does not change.
  void reserve(std::int64_t bytes);
  /// False if the file system sets no room aside, so that `reserve` could only look for it.
  bool guaranteed() const { return guaranteed_; }
  /// Gives back the room beyond the file's end.
  void release();

 private:
  std::filesystem::path path_;
  int descriptor_;
  bool guaranteed_ = true;
};

}  // namespace meshpack::detail
