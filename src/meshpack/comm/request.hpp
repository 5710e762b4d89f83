#pragma once

#include <utility>
#include <vector>

#include <meshpack/core/config.hpp>

#if MESHPACK_HAS_MPI
#include <mpi.h>
#endif

namespace meshpack {

/// A message in flight. A default-constructed request is complete. Destroying an incomplete one
/// abandons it without blocking: a receive is cancelled, and a send's buffer may still be read.
class Request {
 public:
  Request() = default;
  ~Request();
  Request(Request&& other) noexcept { swap(other); }
  Request& operator=(Request&& other) noexcept {
    Request(std::move(other)).swap(*this);
    return *this;
  }

  /// Whether the message has completed. Does not block, and lets MPI make progress.
  bool test();
  /// Blocks until the message has completed. In a task, other tasks run meanwhile.
  void wait();

#if MESHPACK_HAS_MPI
  /// Takes over an application's own request, which is never cancelled.
  explicit Request(MPI_Request handle) : handle_(handle) {}
#endif

 private:
  friend class Communicator;
  void swap(Request& other) noexcept;

#if MESHPACK_HAS_MPI
  MPI_Request handle_ = MPI_REQUEST_NULL;
  std::vector<MPI_Request> early_parts_;  // of a message too long for one
  bool is_receive_ = false;
#endif
};

}  // namespace meshpack
