#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <meshpack/comm/communicator.hpp>
#include <meshpack/core/session.hpp>
#include <meshpack/driver/command_line.hpp>

// How the driver starts Kokkos.

namespace meshpack::detail {

/// Call it before MPI starts; see `node_rank_before_mpi`. It leaves a user's choice of device
/// alone.
void open_device_for_mpi(std::span<char* const> arguments);

/// Shares out each node's CPUs and devices among its ranks, unless the user has. Collective.
std::vector<std::string> kokkos_arguments(const std::string& program, const CommandLine& command,
                                          const Communicator& ranks);

void start_kokkos(std::optional<Session>& session, std::vector<std::string> arguments);

/// Kokkos aborts where it finds no device, as on a cluster's login node.
bool kokkos_can_start();

}  // namespace meshpack::detail
