#pragma once

namespace meshpack::detail {

/// Whether messages between devices pass through pinned host memory. They must, unless MPI can
/// reach the device's. The environment variable MESHPACK_STAGE_MESSAGES makes them do so anyway,
/// which tests that path where there is no GPU.
bool messages_are_staged(bool device_aware_mpi);

}  // namespace meshpack::detail
