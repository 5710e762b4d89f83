#pragma once

#include <numbers>

#include "set_up.hpp"

namespace hydro {

/// The space in which a particle takes straight steps. With cells along φ it is that of x, y and z,
/// where an axis is no special place. Otherwise it is the mesh's own, where an orbit is exact
/// however long the step.
class Chart {
 public:
  explicit Chart(const mp::MeshSpec& domain)
      : coordinates_(domain.coordinates),
        azimuth_(coordinates_ == mp::Coordinates::cylindrical ? 1 : 2),
        unrolls_(coordinates_ != mp::Coordinates::cartesian && domain.active(azimuth_)) {}

  KOKKOS_FUNCTION mp::Vec<3> point(const mp::Vec<3>& x) const {
    return unrolls_ ? mp::to_cartesian(coordinates_, x) : x;
  }

  /// The inverse, within half a turn of where a particle is.
  KOKKOS_FUNCTION mp::Vec<3> position(const mp::Vec<3>& point, const mp::Particle& near) const {
    if (!unrolls_) return point;
    constexpr Real turn = 2 * std::numbers::pi_v<Real>;
    const Real arm = Kokkos::hypot(point[0], point[1]);
    Real phi = Kokkos::atan2(point[1], point[0]);
    phi += turn * Kokkos::round((near.position()[azimuth_] - phi) / turn);
    if (azimuth_ == 1) return {arm, phi, point[2]};
    return {Kokkos::hypot(arm, point[2]), Kokkos::atan2(arm, point[2]), phi};
  }

  /// How fast the point of a position moves.
  KOKKOS_FUNCTION mp::Vec<3> rate(const mp::Vec<3>& x, const mp::Vec<3>& velocity) const {
    if (unrolls_) return along_xyz(x, velocity);
    if (coordinates_ == mp::Coordinates::cartesian) return velocity;
    const auto angular = [](Real speed, Real radius) { return radius != 0 ? speed / radius : 0; };
    return {velocity[0], angular(velocity[1], x[0]),
            azimuth_ == 1 ? velocity[2] : angular(velocity[2], x[0] * Kokkos::sin(x[1]))};
  }

  /// Close to an axis, a short step can swing past all the cells of a particle's block. This is the
  /// nearest position that has some, and so the one to whose unit vectors their values belong.
  KOKKOS_FUNCTION mp::Vec<3> in_reach(const mp::Pack& pack, const mp::Particle& p,
                                      mp::Vec<3> x) const {
    if (!unrolls_) return x;
    const mp::BlockGeometry& block = pack.geometry(p.block());
    x[azimuth_] = Kokkos::clamp(x[azimuth_], block.center(azimuth_, 0),
                                block.center(azimuth_, pack.padded().upper[azimuth_] - 1));
    return x;
  }

  /// The components of a vector from there at the true position.
  KOKKOS_FUNCTION mp::Vec<3> carried(const mp::Vec<3>& vector, const mp::Vec<3>& from,
                                     const mp::Vec<3>& to) const {
    return from == to ? vector : mp::to_local(coordinates_, to, along_xyz(from, vector));
  }

 private:
  KOKKOS_FUNCTION mp::Vec<3> along_xyz(const mp::Vec<3>& x, const mp::Vec<3>& vector) const {
    const auto along = [&](const mp::Vec<3>& unit) {
      return mp::dot(vector, mp::to_local(coordinates_, x, unit));
    };
    return {along({1, 0, 0}), along({0, 1, 0}), along({0, 0, 1})};
  }

  mp::Coordinates coordinates_;
  int azimuth_;
  bool unrolls_;
};

}  // namespace hydro
