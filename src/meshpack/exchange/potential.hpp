#pragma once

#include <concepts>
#include <functional>

#include <meshpack/exchange/ghost_exchange.hpp>
#include <meshpack/field/loops.hpp>

namespace meshpack {
namespace detail {

template <class Potential>
struct SamplePotential {
  Potential potential;
  Pack edges;

  MESHPACK_INLINE void operator()(const Cell& cell, int axis) const {
    edges(cell, axis) = potential(edges.position(cell, axis))[axis];
  }
};

void set_to_curl_of_samples(const Stream& stream, GhostExchange& ghosts, const Field& faces,
                            const Vec<3>& uniform,
                            const std::function<void(const Pack& edges)>& sample);

}  // namespace detail

/// Sets a face field to `uniform` plus the curl of the vector potential `potential(x)`, which runs
/// on the device and must be periodic where the mesh is. The result has no divergence, and its
/// fluxes agree across levels. Collective; every pack goes stale.
template <std::invocable<Vec<3>> Potential>
void set_to_curl(const Stream& stream, GhostExchange& ghosts, const Field& faces,
                 const Potential& potential, const Vec<3>& uniform = {}) {
  detail::set_to_curl_of_samples(stream, ghosts, faces, uniform, [&](const Pack& edges) {
    for_each_element(stream, "meshpack: sample a potential", edges,
                     detail::SamplePotential<Potential>{potential, edges});
  });
}

}  // namespace meshpack
