#pragma once

#include <optional>
#include <string>
#include <vector>

#include <meshpack/comm/communicator.hpp>
#include <meshpack/core/session.hpp>
#include <meshpack/driver/command_line.hpp>

// How the driver starts Kokkos.

namespace meshpack::detail {

/// Left alone, every rank on a node would start a thread for each core that it may use. Collective.
std::vector<std::string> kokkos_arguments(const std::string& program, const CommandLine& command,
                                          const Communicator& ranks);

void start_kokkos(std::optional<Session>& session, std::vector<std::string> arguments);

/// Kokkos aborts where it finds no device, as on a cluster's login node.
bool kokkos_can_start();

}  // namespace meshpack::detail
