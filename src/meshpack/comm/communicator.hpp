#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <meshpack/comm/request.hpp>
#include <meshpack/core/internal.hpp>

namespace meshpack {

enum class Reduction { sum, min, max };

/// A group of ranks with a private message space. Copies share it. Every call but `rank`, `size`,
/// `send`, `receive` and `abort` is collective and blocks. Independent tasks may make such calls in
/// any order: see docs/tasks.md.
class Communicator {
 public:
  /// This process alone. It needs no MPI.
  Communicator() = default;
  /// All ranks of the job; this process alone if MPI is not built in or has not been started.
  static Communicator world();
  /// The same ranks with a message space of their own.
  Communicator duplicate() const;
  /// The ranks that share this one's memory.
  Communicator node() const;

#if MESHPACK_HAS_MPI
  /// Duplicates an application's communicator, which the application may then free.
  explicit Communicator(MPI_Comm ranks);
  /// The handle for direct MPI calls, valid while a copy of this object lives.
  MPI_Comm native() const;
#endif

  int rank() const { return rank_; }
  int size() const { return size_; }

  void barrier() const;

  /// A sum of doubles depends on the count of ranks; `sum_over_cells` gives one that does not.
  double all_reduce(double value, Reduction operation) const;
  std::int64_t all_reduce(std::int64_t value, Reduction operation) const;
  /// The same in place, for as many values on every rank.
  void all_reduce(std::span<std::int64_t> values, Reduction operation) const;

  /// The `root` rank's text, on every rank.
  std::string broadcast(std::string text, int root = 0) const;

  /// Every rank's items, of any count, joined in rank order.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  std::vector<T> all_gather(std::span<const T> items) const {
    std::vector<T> all;
    gather_items(items.data(), items.size(), sizeof(T), [&](std::size_t total) -> void* {
      all.resize(total);
      return all.data();
    });
    return all;
  }

  /// Start a message to or from another rank. The buffer must live until the request completes.
  /// Tags run from 0 to 32767. From 2 GiB on, both ends must give the same size.
  [[nodiscard]] Request send(std::span<const std::byte> data, int to, int tag) const;
  [[nodiscard]] Request receive(std::span<std::byte> data, int from, int tag) const;

  /// Runs `work`, which must not communicate. If it throws on any rank, all ranks throw the message
  /// of the lowest one that failed: as an InputError if it was one, or else as an Error.
  void agree(const std::function<void()>& work) const;

  /// A barrier that gives up. After it returns false, the only thing left to call is `abort`.
  bool meet_within(detail::Internal, std::chrono::duration<double> patience) const;

  /// Ends every rank of the job with this exit status.
  [[noreturn]] void abort(int status) const;

 private:
  struct Handle;

  void gather_items(const void* items, std::size_t count, std::size_t item_size,
                    const std::function<void*(std::size_t)>& make_room) const;
  void check_address(int peer, int tag) const;

  std::shared_ptr<const Handle> handle_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace meshpack
