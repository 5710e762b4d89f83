#include <algorithm>
#include <cerrno>
#include <cstring>
#include <new>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include <meshpack/core/error.hpp>
#include <meshpack/file/background_writer.hpp>

namespace meshpack::detail {
namespace {

/// Fewer take less time to write than to hand over.
constexpr std::size_t bytes_worth_a_thread = 256 << 10;

/// Returns the system's number for a failure, or 0.
int try_to_write_at(int descriptor, std::span<const std::byte> bytes, std::int64_t offset) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor, bytes.data(), bytes.size(), offset);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return written < 0 ? errno : ENOSPC;
    bytes = bytes.subspan(written);
    offset += written;
  }
  return 0;
}

void throw_if_failure(int number) {
  if (number != 0) throw Error(std::generic_category().message(number));
}

}  // namespace

BackgroundWriter::BackgroundWriter(const std::filesystem::path& path)
    : descriptor_(open(path.c_str(), O_WRONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) throw_if_failure(errno);
}

BackgroundWriter::~BackgroundWriter() {
  stop_thread();
  if (descriptor_ >= 0) ::close(descriptor_);
}

void BackgroundWriter::write(std::span<const std::byte> bytes, std::int64_t offset) {
  const bool is_large = bytes.size() >= bytes_worth_a_thread;
  if (is_large && !slots_ && cpus_of_this_rank().count() > 1) start_thread();
  if (!is_large || !slots_) return throw_if_failure(try_to_write_at(descriptor_, bytes, offset));
  for (std::size_t done = 0; done < bytes.size(); done += slot_bytes) {
    queue({bytes.subspan(done, std::min(bytes.size() - done, slot_bytes)),
           offset + static_cast<std::int64_t>(done)});
  }
}

void BackgroundWriter::close() {
  stop_thread();
  throw_if_failure(failure_);
  if (::close(std::exchange(descriptor_, -1)) != 0) throw_if_failure(errno);
}

void BackgroundWriter::queue(const Piece& piece) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return queued_ - written_ < slots; });
  throw_if_failure(failure_);
  const std::size_t slot = queued_ % slots;
  lock.unlock();
  std::byte* const copy = (*slots_)[slot].data();
  std::memcpy(copy, piece.bytes.data(), piece.bytes.size());
  lock.lock();
  pieces_[slot] = {{copy, piece.bytes.size()}, piece.offset};
  ++queued_;
  lock.unlock();
  changed_.notify_one();
}

void BackgroundWriter::start_thread() {
  slots_.reset(new (std::nothrow) Slots);
  if (slots_ && !thread_.start([this] { serve(); })) slots_.reset();
}

void BackgroundWriter::serve() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return written_ < queued_ || is_stopping_; });
    if (written_ == queued_) return;
    const Piece piece = pieces_[written_ % slots];
    lock.unlock();
    const int failure = try_to_write_at(descriptor_, piece.bytes, piece.offset);
    lock.lock();
    if (failure_ == 0) failure_ = failure;
    ++written_;
    lock.unlock();
    changed_.notify_one();
  }
}

void BackgroundWriter::stop_thread() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  changed_.notify_one();
  thread_.wait();
}

}  // namespace meshpack::detail
