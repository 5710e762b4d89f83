#pragma once

#include <string>
#include <vector>

#include <meshpack/mesh/mesh_spec.hpp>

// A file cannot hold a spacing function. A checkpoint keeps enough of its values to know it again.

namespace meshpack::detail {

inline std::string saved_spacing_name(int axis) {
  return "Restart/Spacing" + std::to_string(axis + 1);
}

inline bool is_spaced_by_function(const MeshSpec& spec, int axis) {
  return spec.active(axis) && spec.spacings[axis];
}

/// The values of an axis's function at the faces of level 1.
std::vector<double> spacing_samples(const MeshSpec& spec, int axis);

/// Stands for a function in the description of a saved mesh, and is linear between its samples.
struct SavedSpacing {
  std::vector<double> samples;

  double operator()(double share) const;
};

/// Why an axis with the saved count of cells does not have the saved function; empty if it does, or
/// if neither has one.
std::string spacing_mismatch(const MeshSpec& spec, const MeshSpec& saved, int axis);

}  // namespace meshpack::detail
