#pragma once

#include <map>

#include <meshpack/particle/cloud.hpp>
#include <meshpack/particle/particle_store.hpp>

namespace meshpack {

struct DepositOptions {
  Cloud cloud = Cloud::in_cell;
  /// Whether to add to the field's values, where the default is to replace them.
  bool add = false;
};

namespace detail {

/// What particles give to the cells in all directions from theirs.
using Shares = Vec<27>;

/// Turns amounts on particles into densities on the mesh. A thread sums one cell's particles in
/// their order, and the cells take turns in a fixed order, so no two threads write one value.
///
/// What falls into a block's first ghost layer is its *spill*. Each such cell becomes a particle of
/// a second store, whose migration takes it across blocks, levels, ranks and periodic ends.
class Depositor {
 public:
  explicit Depositor(ParticleStore& store) : store_(store) {}

  /// Settles the store, and returns device memory for an amount of each particle, one component
  /// after another. Collective.
  Real* amounts(const Stream& stream, const Field& field, int components);
  /// Deposits those amounts. Collective.
  void finish(const Stream& stream, const Field& field, const DepositOptions& options);

 private:
  void collect_spill(const Stream& stream, const Field& field, const Pack& pack, const Box& region);

  ParticleStore& store_;
  DeviceView<Real*> amounts_;
  DeviceView<Shares*> chunk_sums_;
  std::map<int, ParticleStore> spills_;  // by the count of components
  Event finished_;
};

}  // namespace detail
}  // namespace meshpack
