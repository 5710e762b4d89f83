#pragma once

#include <array>
#include <cstddef>
#include <string>

// What the device that Kokkos started on is, and what it has room for.

namespace meshpack::detail {

/// What bounds the teams that a GPU runs at once.
struct DeviceLimits {
  int multiprocessors;
  int warp;                   ///< the threads that run in step: a warp, a wavefront or a sub-group
  int threads;                ///< of a multiprocessor
  std::size_t scratch_bytes;  ///< the shared memory of a multiprocessor
};

/// Tells apart the devices of a node, whichever of them each process can see.
using DeviceId = std::array<char, 16>;

struct DeviceDescription {
  std::string name;
  DeviceId id;
  DeviceLimits limits;
};

/// On a host backend it is all zeros, and has no name.
///
/// With CUDA, setting MESHPACK_TEST_AS_T4 gives a multiprocessor the limits of a T4, the smallest
/// card. From the first call on, Kokkos too refuses the launches that it would refuse there.
const DeviceDescription& this_device();

}  // namespace meshpack::detail
