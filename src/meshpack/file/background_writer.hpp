#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <span>

#include <meshpack/file/background_job.hpp>

namespace meshpack::detail {

/// Fills in parts of an existing file while its caller prepares the next. Failures throw the bare
/// reason.
class BackgroundWriter {
 public:
  explicit BackgroundWriter(const std::filesystem::path& path);
  ~BackgroundWriter();
  BackgroundWriter(const BackgroundWriter&) = delete;
  BackgroundWriter& operator=(const BackgroundWriter&) = delete;

  /// Queues a copy of the bytes, and waits only while 4 MiB are queued. It writes few bytes itself,
  /// and all if the rank has one CPU or no memory for a thread. It may throw for an earlier call.
  void write(std::span<const std::byte> bytes, std::int64_t offset);
  /// The last call. Waits until all bytes are with the operating system, and throws if any failed.
  void close();

 private:
  static constexpr std::size_t slots = 4;
  static constexpr std::size_t slot_bytes = 1 << 20;
  using Slots = std::array<std::array<std::byte, slot_bytes>, slots>;

  struct Piece {
    std::span<const std::byte> bytes;
    std::int64_t offset;
  };

  void queue(const Piece& piece);
  void start_thread();
  void serve();
  void stop_thread();

  int descriptor_;
  // Kernels that filled these directly would wait for each cache line to come back from the
  // thread's core, which costs more than one copy in order.
  std::unique_ptr<Slots> slots_;  // only while there is a thread
  BackgroundJob thread_;

  std::mutex mutex_;  // for all below
  std::condition_variable changed_;
  std::array<Piece, slots> pieces_{};  // the n-th is at n % slots
  std::size_t queued_ = 0;
  std::size_t written_ = 0;
  bool is_stopping_ = false;
  int failure_ = 0;  // the system's number for the thread's first
};

}  // namespace meshpack::detail
