#pragma once

#include <string>
#include <vector>

#include <meshpack/comm/communicator.hpp>

namespace meshpack::detail {

/// What a run takes of its machines.
struct MachineUse {
  std::string summary;                ///< a line with the hosts, ranks, threads and GPUs
  std::vector<std::string> warnings;  ///< of CPUs and GPUs that are oversubscribed
};

/// The same on every rank. Kokkos must have started. Collective.
MachineUse survey_machines(const Communicator& ranks);

/// Prints that from rank 0. Its warnings are none of the deck's, and do not look like them.
void report_machines(const Communicator& ranks);

}  // namespace meshpack::detail
