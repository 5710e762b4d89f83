#pragma once

#include <optional>

#include <meshpack/comm/communicator.hpp>

// What it takes to hand a GPU's memory to MPI.

namespace meshpack::detail {

enum class GpuRuntime { none, cuda, hip, level_zero };

/// That of the build.
GpuRuntime gpu_runtime();

/// Whether the running MPI takes pointers to such memory. Empty if there is no way to ask it.
std::optional<bool> mpi_takes_memory_of(GpuRuntime runtime);

/// Throws an InputError if there are several ranks, and the MPI of any says that it does not.
/// Collective.
void require_device_aware_mpi(const Communicator& ranks, GpuRuntime runtime = gpu_runtime());

/// This process's rank within its node, by the launcher's word, if the MPI needs the device to be
/// chosen before it starts. Open MPI drops its transport between the GPUs of a node unless it finds
/// a CUDA context then, and that device may never change.
std::optional<int> node_rank_before_mpi();

}  // namespace meshpack::detail
