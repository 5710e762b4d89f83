#pragma once

#include <meshpack/fluid/from_file/device.hpp>
#include <meshpack/fluid/from_file/source.hpp>

namespace meshpack::fluid::detail::from_file {

/// A file's gas on every level, in conserved variables: read where it has that level, averaged
/// where it is finer, and prolonged where it is coarser. A value follows from the file alone, so
/// blocks agree with each other on any mesh and with no message.
struct Sampler {
  /// Reads what lies under the region, and around it as far as slopes need. Not collective.
  Patch operator()(const Region& region) const;

  const Source& source;
  Device& device;
};

/// Refuses bad values, on all ranks, each of which reads a share. Returns whether the magnetic
/// field has a divergence that is only the file's rounding, but may be more than the run's.
bool check_values(const Communicator& ranks, const Sampler& sample);

/// Removes a small divergence from the run's field, and keeps the pressure. Collective.
void clean_divergence(const GasState& gas, const Layout& layout, Device& device);

}  // namespace meshpack::fluid::detail::from_file
