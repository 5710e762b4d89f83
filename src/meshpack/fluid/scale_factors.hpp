#pragma once

#include <optional>
#include <string>

#include <meshpack/driver.hpp>

namespace meshpack::fluid::detail {

/// The axis of φ, or 0 if there is none.
MESHPACK_INLINE int azimuth_of(const BlockGeometry& block) {
  return block.coordinates == Coordinates::spherical_polar ? 2
         : block.coordinates == Coordinates::cylindrical   ? 1
                                                           : 0;
}

/// The lengths of a unit step along x2 and x3, as a field: 1, a radius, or r sin θ. A ghost's
/// belong to the state that it gets. So beyond a reflecting wall they are its mirror image's, which
/// leaves the wall free of stress and current, and across an axis they are negative.
class ScaleFactors {
 public:
  enum class At { centroids, centers };

  ScaleFactors(Simulation& sim, const std::string& name, At place);

  /// With all ghosts. It is set again after a remesh.
  Pack pack(const Stream& stream);

 private:
  Simulation& sim_;
  Field field_;
  At place_;
  std::optional<Mesh> mesh_;
};

/// Those along all three axes, from such a pack.
MESHPACK_INLINE Vec<3> scales_of(const Pack& scales, const Cell& cell) {
  return {1, scales(cell, 0), scales(cell, 1)};
}

/// Whether a factor passes through zero halfway between two cells.
MESHPACK_INLINE bool vanishes_between(Real below, Real above) {
  return 100 * Kokkos::abs(below + above) <= Kokkos::abs(below - above);
}

/// The offset to a cell's upper face; none along an inactive axis.
MESHPACK_INLINE Index3 to_upper_face(const Pack& pack, int axis) {
  return int{pack.shape().active(axis)} * static_cast<Axis>(axis);
}

/// Declares a scratch field, which outputs and decks do not know of.
Field add_scratch(Simulation& sim, const Field& scratch);

}  // namespace meshpack::fluid::detail
