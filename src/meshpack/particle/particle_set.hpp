#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <vector>

#include <meshpack/field/loops.hpp>
#include <meshpack/particle/depositor.hpp>

namespace meshpack {
namespace detail {

template <class Initialize>
struct InitializeNewborn {
  Newborn newborn;
  Box interior;
  Initialize initialize;

  MESHPACK_INLINE void operator()(std::int64_t n) const {
    initialize(Particle(newborn.arrays, newborn.first + static_cast<int>(n), 0, {interior}),
               newborn.on_lower_ranks + n);
  }
};

template <class Count>
struct SizeLitters {
  CellNumbers numbers;
  std::int64_t* sizes;
  Count count;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    // A count that is out of range makes the total too large, and no total can overflow.
    const std::int64_t size = count(cell);
    sizes[numbers(cell)] = size < 0 || size > INT32_MAX ? INT32_MAX : size;
  }
};

template <class Initialize>
struct InitializeLitters {
  Litters litters;
  Pack blocks;
  Initialize initialize;

  MESHPACK_INLINE void operator()(std::int64_t n) const {
    const int cell = litters.cell_of(n);
    const Particle particle(litters.newborn.arrays, litters.newborn.first + static_cast<int>(n),
                            cell, {blocks.shape().interior()});
    particle.move_to(blocks.position(particle.cell()));
    initialize(particle, static_cast<int>(n) - litters.first_of(cell));
  }
};

template <class Amount>
struct EvaluateAmounts {
  ParticlePack pack;
  Real* amounts;
  Amount amount;

  MESHPACK_INLINE void operator()(std::int64_t n) const {
    const auto values = as_vec(amount(pack[static_cast<int>(n)]));
    for (int v = 0; v < values.size; ++v) amounts[std::int64_t{pack.size()} * v + n] = values[v];
  }
};

}  // namespace detail

/// The particles of one species on the mesh of a `Fields`, which must outlive the set. The
/// constructor and every call that takes a stream are collective and may wait for that stream,
/// unless they say otherwise. If one throws, all ranks do, and no particle is lost or added. Not
/// safe to use from two threads at once. See docs/particles.md.
class ParticleSet {
 public:
  ParticleSet(Fields& fields, const Species& species, const ExchangeOptions& options = {})
      : species_(species), store_(fields, species.name(), species.final_columns(), options) {}

  /// Adds `count` particles in all, and migrates. The device calls `initialize(particle, n)` once
  /// for each n below `count`, on some rank. The particle has the n-th new id, zero for its
  /// position and attributes, and no cell yet.
  template <std::invocable<Particle, std::int64_t> Initialize>
  void add(const Stream& stream, std::int64_t count, const Initialize& initialize) {
    const detail::Newborn newborn = store_.conceive(stream, store_.share_of(count));
    detail::launch(stream, "meshpack::add particles", newborn.count,
                   detail::InitializeNewborn<Initialize>{newborn, interior(), initialize});
    store_.admit(stream, newborn);
  }

  /// Adds `count(cell)` particles at the centre of each cell, with ids in the order of the curve,
  /// and migrates. The device calls `initialize(particle, n)` for the n-th of each cell.
  template <std::invocable<Cell> Count, std::invocable<Particle, int> Initialize>
  void add_in_cells(const Stream& stream, const Count& count, const Initialize& initialize) {
    const Pack blocks = store_.fields().pack(stream, std::span<const Field>());  // for geometry
    std::int64_t* const sizes = store_.litter_sizes(stream, interior());
    for_each_cell(stream, "meshpack::count new particles", blocks,
                  detail::SizeLitters<Count>{{interior()}, sizes, count});
    const detail::Litters litters = store_.conceive_litters(stream);
    detail::launch(stream, "meshpack::add particles", litters.newborn.count,
                   detail::InitializeLitters<Initialize>{litters, blocks, initialize});
    store_.admit(stream, litters.newborn);
  }

  /// This rank's particles, for work on `stream`. The first call, and the first after a remesh,
  /// migrate; the others are not collective and do not block.
  ParticlePack pack(const Stream& stream);

  /// Applies the boundaries, drops the removed particles, and sorts the others into their cells on
  /// whichever rank. Packs go stale. Throws if a position is not finite.
  void migrate(const Stream& stream) { store_.migrate(stream); }

  // The next three migrate first, unless no pack has been taken since the last migration.

  /// Sets a field to the density of `amount(particle)`, which returns a number, or a Vec with the
  /// field's count of components. Its integral is the sum of the amounts. Ghost cells need filling.
  template <std::invocable<Particle> Amount>
  void deposit(const Stream& stream, const Field& field, const Amount& amount,
               const DepositOptions& options = {}) {
    using Values = detail::AsVec<std::invoke_result_t<Amount, Particle>>;
    Real* const amounts = depositor_.amounts(stream, field, Values::size);
    detail::launch(stream, "meshpack::amounts to deposit", store_.size(),
                   detail::EvaluateAmounts<Amount>{store_.pack(stream), amounts, amount});
    depositor_.finish(stream, field, options);
  }

  /// The count of particles on all ranks.
  std::int64_t total(const Stream& stream);
  /// The count on each of this rank's blocks, from which to make the costs of a remesh.
  std::vector<int> counts(const Stream& stream);

  const Species& species() const { return species_; }

  detail::ParticleStore& store(detail::Internal) { return store_; }

 private:
  Box interior() const { return store_.fields().mesh().block_shape().interior(); }

  Species species_;
  detail::ParticleStore store_;
  detail::Depositor depositor_{store_};
};

}  // namespace meshpack
