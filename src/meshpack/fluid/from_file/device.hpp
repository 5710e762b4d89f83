#pragma once

#include <span>

#include <meshpack/fluid/from_file/patch.hpp>
#include <meshpack/fluid/gas_state.hpp>

namespace meshpack::fluid::detail::from_file {

/// Carries patches between the host and the device. Nothing is collective, and every
/// call waits for the device.
class Device {
 public:
  explicit Device(const GasState& gas);

  /// For one of this rank's blocks of the run, which has the patch's extent.
  void store(const Patch& patch, int block);
  void load(Patch& patch, int block);

  /// From primitives and fractions. The equation of state may run only on the device.
  void to_conserved(Values& cells);

 private:
  /// The values are `[block, variable, k, j, i]`, without ghosts.
  void store(const Pack& pack, std::span<const Real> values);
  void load(const Pack& pack, std::span<Real> values);
  DeviceView<Real*> room_for(std::size_t count);

  const GasState& gas_;
  Fields rows_;  // of cells, on this rank alone, in which any patch can be converted
  DeviceView<Real*> staged_;
};

}  // namespace meshpack::fluid::detail::from_file
