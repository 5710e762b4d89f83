#pragma once

#include <concepts>
#include <string>
#include <type_traits>

#include <meshpack/field/reductions.hpp>
#include <meshpack/particle/particle_pack.hpp>

namespace meshpack {
namespace detail {

/// To the kernel of reductions, a rank's particles are the cells of one long row.
template <>
class ReductionWork<ParticlePack> {
 public:
  ReductionWork(const ParticlePack& pack, int piece_size)
      : particles_(pack.size()), piece_size_(piece_size) {}

  int teams() const { return static_cast<int>(divide_up<std::int64_t>(particles_, piece_size_)); }
  MESHPACK_INLINE int block(int) const { return 0; }
  MESHPACK_INLINE Box piece(int team) const {
    const int first = team * piece_size_;
    return {{first, 0, 0}, {first + min(piece_size_, particles_ - first), 1, 1}};
  }

 private:
  int particles_;
  int piece_size_;
};

/// A `body(particle)` or a `body(particle, group)` on that row. A removed particle gives the value
/// that changes no result.
template <Reduction Operation, class Body, bool TakesGroup = !std::invocable<Body, Particle>>
struct ParticleGroups {
  using Result = typename std::conditional_t<TakesGroup, std::invoke_result<Body, Particle, int>,
                                             std::invoke_result<Body, Particle>>::type;
  using Values = AsVec<std::decay_t<Result>>;

  ParticlePack pack;
  Body body;

  MESHPACK_INLINE Values operator()(const Cell& place, [[maybe_unused]] int group) const {
    const Particle particle = pack[place.index[0]];
    if constexpr (TakesGroup) {
      return particle.removed() ? neutral() : as_vec(body(Particle{particle}, group));
    } else {
      return particle.removed() ? neutral() : as_vec(body(Particle{particle}));
    }
  }

  MESHPACK_INLINE static Values neutral() {
    constexpr Real infinity = Kokkos::Experimental::infinity_v<Real>;
    Values values;
    MESHPACK_UNROLL
    for (int n = 0; n < Values::size; ++n)
      values[n] = Operation == Reduction::sum   ? 0
                  : Operation == Reduction::min ? infinity
                                                : -infinity;
    return values;
  }
};

template <Reduction Operation, class Body>
auto reduce_particles(const Stream& stream, const std::string& label, const ParticlePack& pack,
                      const Body& body) {
  using Groups = ParticleGroups<Operation, Body>;
  return reduce_one_group<Operation, typename Groups::Result>(stream, label, pack,
                                                              Groups{pack, body});
}

}  // namespace detail

/// The sum of `body(particle)`, a number or a Vec, over the pack's particles on all ranks, but for
/// the removed ones. As in `sum_over_cells`, it is the exact sum of the values, rounded once.
/// Collective; waits for the device.
template <std::invocable<Particle> Body>
auto sum_over_particles(const Stream& stream, const std::string& label, const ParticlePack& pack,
                        const Body& body) {
  return detail::reduce_particles<Reduction::sum>(stream, label, pack, body);
}

/// Likewise the least value, element by element; NaN if any is, and infinity if there is none.
template <std::invocable<Particle> Body>
auto min_over_particles(const Stream& stream, const std::string& label, const ParticlePack& pack,
                        const Body& body) {
  return detail::reduce_particles<Reduction::min>(stream, label, pack, body);
}

/// Likewise the greatest value; minus infinity if there is none.
template <std::invocable<Particle> Body>
auto max_over_particles(const Stream& stream, const std::string& label, const ParticlePack& pack,
                        const Body& body) {
  return detail::reduce_particles<Reduction::max>(stream, label, pack, body);
}

/// Queues what one of those does, with the same bits. It does not block, and reuses the pool's
/// memory. Reading the future is collective.
template <Reduction Operation = Reduction::sum, std::invocable<Particle> Body>
CollectiveFuture reduce_over_particles(const Stream& stream, MemoryPool& memory,
                                       const std::string& label, const ParticlePack& pack,
                                       const Body& body) {
  return detail::reduce_later<Operation>(stream, memory, label, pack, 1,
                                         detail::ParticleGroups<Operation, Body>{pack, body});
}

/// The same for `body(particle, n)`, with a result, or a Vec of them, for each n below `count`.
template <Reduction Operation = Reduction::sum, std::invocable<Particle, int> Body>
CollectiveFuture reduce_over_particles(const Stream& stream, MemoryPool& memory,
                                       const std::string& label, const ParticlePack& pack,
                                       int count, const Body& body) {
  return detail::reduce_later<Operation>(stream, memory, label, pack, count,
                                         detail::ParticleGroups<Operation, Body, true>{pack, body});
}

/// Either of these into a contiguous scalar or vector view, as `reduce_over_cells` does.
template <Reduction Operation = Reduction::sum, detail::ResultView Result, class Body>
  requires std::invocable<Body, Particle> || std::invocable<Body, Particle, int>
void reduce_over_particles(const Stream& stream, MemoryPool& memory, const std::string& label,
                           const ParticlePack& pack, const Result& result, const Body& body) {
  detail::reduce_into<Operation>("reduce_over_particles", stream, memory, label, pack, result,
                                 detail::ParticleGroups<Operation, Body>{pack, body},
                                 !std::invocable<Body, Particle>);
}

}  // namespace meshpack
