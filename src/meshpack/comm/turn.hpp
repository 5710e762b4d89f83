#pragma once

#include <meshpack/comm/communicator.hpp>

namespace meshpack::detail {

class TurnQueue;

/// A task's sole use of a communicator's collectives. MPI matches collectives by their order, so
/// the ranks first agree on a task that all of them have waiting, and only that one goes on.
///
/// Taking a turn is collective. It costs nothing outside of a task, on one rank, or while the task
/// has the turn already. Every collective takes one; take one around several that must not be
/// interleaved with another task's.
class Turn {
 public:
  explicit Turn(const Communicator& ranks);
#if MESHPACK_HAS_MPI
  explicit Turn(MPI_Comm ranks);
#endif
  ~Turn();
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

 private:
  [[maybe_unused]] TurnQueue* taken_from_ = nullptr;
};

}  // namespace meshpack::detail
