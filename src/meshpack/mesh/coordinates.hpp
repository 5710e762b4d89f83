#pragma once

#include <Kokkos_MathematicalFunctions.hpp>

#include <meshpack/core/vec.hpp>

namespace meshpack {

/// What x1, x2 and x3 are: x, y and z; R, φ and z; or r, θ and φ. The components of a vector are
/// those along the unit vectors of its own place.
enum class Coordinates { cartesian, cylindrical, spherical_polar };

/// The meshes for which a law or a tile loop is compiled: the `uniform` Cartesian ones, the
/// `curved` and stretched ones, or `any`, which takes twice as long.
enum class Meshes { uniform, curved, any };

/// The x, y and z of a position.
MESHPACK_INLINE Vec<3> to_cartesian(Coordinates coordinates, const Vec<3>& x) {
  if (coordinates == Coordinates::cartesian) return x;
  const bool spherical = coordinates == Coordinates::spherical_polar;
  const Real radius = spherical ? x[0] * Kokkos::sin(x[1]) : x[0];
  const Real azimuth = spherical ? x[2] : x[1];
  return {radius * Kokkos::cos(azimuth), radius * Kokkos::sin(azimuth),
          spherical ? x[0] * Kokkos::cos(x[1]) : x[2]};
}

/// The components at a position of a vector that is given along x, y and z.
MESHPACK_INLINE Vec<3> to_local(Coordinates coordinates, const Vec<3>& x, const Vec<3>& vector) {
  if (coordinates == Coordinates::cartesian) return vector;
  const bool spherical = coordinates == Coordinates::spherical_polar;
  const Real azimuth = spherical ? x[2] : x[1];
  const Real outward = vector[0] * Kokkos::cos(azimuth) + vector[1] * Kokkos::sin(azimuth);
  const Real around = vector[1] * Kokkos::cos(azimuth) - vector[0] * Kokkos::sin(azimuth);
  if (!spherical) return {outward, around, vector[2]};
  return {outward * Kokkos::sin(x[1]) + vector[2] * Kokkos::cos(x[1]),
          outward * Kokkos::cos(x[1]) - vector[2] * Kokkos::sin(x[1]), around};
}

namespace detail {

/// As decks spell them.
inline constexpr const char* coordinates_names[] = {"cartesian", "cylindrical", "spherical_polar"};

/// The axis of φ, or 0 if there is none.
MESHPACK_INLINE constexpr int azimuth_of(Coordinates coordinates) {
  return static_cast<int>(coordinates);
}

/// Whether a step along the axis `scaled` grows longer with the coordinate along `axis`: by the
/// radius, or by the sine of θ.
MESHPACK_INLINE constexpr bool scales(Coordinates coordinates, int axis, int scaled) {
  return axis < scaled && scaled <= azimuth_of(coordinates);
}

}  // namespace detail
}  // namespace meshpack
