#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <meshpack/core/error.hpp>
#include <meshpack/file/whole_file.hpp>

namespace meshpack::detail {
namespace {

std::string system_reason(int number) { return std::generic_category().message(number); }

[[noreturn]] void throw_unwritable(const std::filesystem::path& path, int number) {
  throw Error(fmt::format("cannot write {}: {}", path.string(), system_reason(number)));
}

/// Returns the system's number for a failure, or 0. Not being able to flush at all is none.
int try_to_flush(int descriptor) {
  return fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP ? 0 : errno;
}

int try_to_flush(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return errno;
  const int failure = try_to_flush(descriptor);
  close(descriptor);
  return failure;
}

bool within_size_limit(std::int64_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) != 0 || static_cast<rlim_t>(bytes) <= limit.rlim_cur;
}

}  // namespace

WholeFile::WholeFile(const std::filesystem::path& path)
    : path_(path), temporary_(temporary_for(path)) {}

WholeFile::~WholeFile() { unlink(temporary_.c_str()); }

void WholeFile::commit() {
  if (const int failure = try_to_flush(temporary_)) throw_unwritable(path_, failure);
  if (rename(temporary_.c_str(), path_.c_str()) != 0) throw_unwritable(path_, errno);
  try_to_flush(path_.parent_path() / ".");  // for the name; a folder need not be readable
}

void write_text(const std::filesystem::path& path, std::string_view text, WriteMode mode) {
  const int flags = O_WRONLY | O_CREAT | O_CLOEXEC;
  const int descriptor =
      open(path.c_str(), flags | (mode == WriteMode::append ? O_APPEND : O_TRUNC), 0666);
  if (descriptor < 0) throw_unwritable(path, errno);
  const off_t earlier_size = lseek(descriptor, 0, SEEK_END);
  int failure = within_size_limit(earlier_size + std::ssize(text)) ? 0 : EFBIG;
  while (!text.empty() && failure == 0) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written >= 0) text.remove_prefix(written);
    if (written < 0 && errno != EINTR) failure = errno;
  }
  if (close(descriptor) != 0 && failure == 0) failure = errno;
  if (failure == 0) return;
  std::error_code ignored;
  std::filesystem::resize_file(path, earlier_size, ignored);
  throw_unwritable(path, failure);
}

void flush_to_disk(const std::filesystem::path& path) {
  if (const int failure = try_to_flush(path)) throw_unwritable(path, failure);
}

PendingWrites::PendingWrites(const std::filesystem::path& path)
    : descriptor_(open(path.c_str(), O_WRONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) throw Error(system_reason(errno));
}

PendingWrites::~PendingWrites() {
  flusher_.join();
  close(descriptor_);
}

void PendingWrites::count(std::int64_t bytes) {
  constexpr std::int64_t worth_a_flush = 16 << 20;
  unflushed_ += bytes;
  if (unflushed_ < worth_a_flush || flusher_.running()) return;
  unflushed_ = 0;
  flusher_.start([this] { flush_here(); });
}

void PendingWrites::flush() {
  wait();
  flush_here();
}

void PendingWrites::flush_here() const {
  if (const int failure = try_to_flush(descriptor_)) throw Error(system_reason(failure));
}

bool may_write(const std::filesystem::path& path, std::int64_t bytes) {
  return access(path.c_str(), W_OK) == 0 && within_size_limit(bytes);
}

DiskReservation::DiskReservation(std::filesystem::path path)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw Error(system_reason(errno));
}

DiskReservation::~DiskReservation() { close(descriptor_); }

void DiskReservation::reserve(std::int64_t bytes) {
  const off_t size = lseek(descriptor_, 0, SEEK_END);
  if (!within_size_limit(size + bytes)) throw Error(system_reason(EFBIG));
#ifdef FALLOC_FL_KEEP_SIZE
  int failure = EINTR;
  while (failure == EINTR)
    failure = fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, size, bytes) == 0 ? 0 : errno;
  if (failure == 0) return;
  if (failure == ENOSPC || failure == EDQUOT || failure == EFBIG)
    throw Error(system_reason(failure));
#endif
  guaranteed_ = false;
  std::error_code unknown;
  const std::filesystem::space_info space = std::filesystem::space(path_, unknown);
  if (!unknown && space.capacity > 0 && space.available < static_cast<std::uintmax_t>(bytes))
    throw Error(system_reason(ENOSPC));
}

void DiskReservation::release() {
  if (ftruncate(descriptor_, lseek(descriptor_, 0, SEEK_END)) != 0)
    throw Error(system_reason(errno));
}

}  // namespace meshpack::detail
