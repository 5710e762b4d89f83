#pragma once

#include <vector>

#include <meshpack/comm/communicator.hpp>
#include <meshpack/exec/stream.hpp>

namespace meshpack {

struct ExchangeOptions {
  /// Hand device memory to MPI, instead of staging messages in pinned host memory.
  bool device_aware_mpi = false;
};

namespace detail {

/// The ways that messages between devices may take.
struct Routes {
  bool staged;  ///< through pinned host memory
  bool shared;  ///< through memory that the ranks of a node share, if the system lets them

  /// Messages are staged unless MPI can reach the device's memory, and shared unless it is asked to
  /// reach a GPU's. In the environment, MESHPACK_STAGE_MESSAGES stages them anyway, which tests
  /// that path where there is no GPU, and MESHPACK_SHARE_MEMORY=0 shares none.
  static Routes of(const ExchangeOptions& options);
};

/// A message space, and the route to each rank, for any number of Transports.
class Network {
 public:
  /// Collective.
  Network(const Communicator& ranks, const ExchangeOptions& options);
  Network(const Communicator& ranks, const Routes& routes);

  const Communicator& ranks() const { return ranks_; }
  bool staged() const { return staged_; }
  /// Staging has streams of its own, so that it overlaps kernels that need no message.
  const Stream& copies_out() const { return copies_out_; }
  const Stream& copies_in() const { return copies_in_; }
  bool shares_memory_with(int rank) const;
  /// The same on all ranks.
  bool shares_memory_anywhere() const { return shares_anywhere_; }
  /// One that no other Transport has. Collective.
  int new_tag();

 private:
  Communicator ranks_;
  bool staged_;
  Stream copies_out_;
  Stream copies_in_;
  std::vector<int> node_ranks_;  // if they share memory
  bool shares_anywhere_ = false;
  int tags_ = 0;
};

}  // namespace detail
}  // namespace meshpack
