#pragma once

// Which threads may call MPI, and which device a rank should use.
#include <meshpack/comm/communicator.hpp>

namespace meshpack {

/// The device for this rank: its rank within its node, modulo `device_count()`. Collective.
int device_for_rank(const Communicator& ranks);

namespace detail {

/// Whether no process of the job is outside these ranks.
bool is_whole_job(const Communicator& ranks);
/// How many of the ranks keep their fields in the same memory as this one: a GPU's, or a node's.
/// Kokkos must have started. Collective.
int ranks_sharing_device(const Communicator& ranks);

/// Whether several threads may be inside MPI at once. True if MPI is not running.
bool mpi_allows_concurrent_calls();
/// Whether the calling thread may call MPI, provided that no other thread does.
bool mpi_allows_this_thread();

}  // namespace detail
}  // namespace meshpack
