#pragma once

#include <vector>

#include <meshpack/mesh/mesh.hpp>

// A *pole* is an end of the domain with the boundary "polar" and cells along φ. The blocks that
// touch it at one place along the axis are a *ring*. They split and merge together, so a block
// finds its own level across the axis. To a Topology, a pole is an end like any other.

namespace meshpack::detail {

/// The parts that x1, x2 and x3 play at a pole, on a mesh that has one.
struct PoleAxes {
  explicit PoleAxes(const MeshSpec& spec)
      : azimuth(azimuth_of(spec.coordinates)), normal(azimuth - 1), along(3 - azimuth - normal) {}

  int azimuth;
  int normal;  ///< R or θ
  int along;   ///< z or r
};

bool is_pole(const MeshSpec& spec, int axis, bool upper);
bool has_poles(const MeshSpec& spec);
/// Whether a place touches the pole at one end, or at either.
bool touches_pole(const MeshSpec& spec, const BlockKey& key, bool upper);
bool touches_pole(const MeshSpec& spec, const BlockKey& key);

/// For the places of a key's level all round the axis, in the order of φ, the first block in each.
std::vector<int> ids_round_axis(const MeshSpec& spec, const BlockTree& tree, BlockKey key);

struct Ring {
  bool upper;            ///< whether it is at θ = π
  std::vector<int> ids;  ///< in the order of φ
};

/// Those in which this rank has a block, in an order that all ranks share.
std::vector<Ring> rings_of(const Mesh& mesh);

}  // namespace meshpack::detail
