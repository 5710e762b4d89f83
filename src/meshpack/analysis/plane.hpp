#pragma once

#include <optional>

#include <meshpack/mesh/block_key.hpp>
#include <meshpack/mesh/mesh_spec.hpp>

namespace meshpack::detail {

/// Where a slice cuts a mesh, with the defaults filled in.
struct CutPlane {
  /// Throws an InputError if there is no such axis, or the plane misses the mesh.
  CutPlane(const MeshSpec& spec, std::optional<Axis> axis, std::optional<Real> where);

  /// Which of a block's `cells` along the normal it cuts, counted without ghosts.
  std::optional<int> layer(const MeshSpec& spec, int cells, const BlockKey& key) const;

  int normal;
  Real position;
  int across;  ///< the lower of the other two axes
  int up;
};

}  // namespace meshpack::detail
