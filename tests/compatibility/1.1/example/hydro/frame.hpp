#pragma once

#include "set_up.hpp"

namespace hydro {

/// Lets a problem be written in x, y and z, whatever the mesh's coordinates.
class Frame {
 public:
  explicit Frame(const mp::MeshSpec& domain)
      : coordinates_(domain.coordinates),
        active_{domain.active(0), domain.active(1), domain.active(2)} {}

  MESHPACK_INLINE bool is_cartesian() const { return coordinates_ == mp::Coordinates::cartesian; }

  /// From the origin to a position. An inactive x, y or z adds no distance.
  MESHPACK_INLINE mp::Vec<3> place(mp::Vec<3> x) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (is_cartesian() || (coordinates_ == mp::Coordinates::cylindrical && axis == 2))
        x[axis] *= active_[axis];
    }
    return mp::to_cartesian(coordinates_, x);
  }

  /// From one position to another, which it shares along the inactive axes.
  MESHPACK_INLINE mp::Vec<3> offset(mp::Vec<3> from, const mp::Vec<3>& to) const {
    for (int axis = 0; axis < 3; ++axis) from[axis] = active_[axis] != 0 ? from[axis] : to[axis];
    return mp::to_cartesian(coordinates_, to) - mp::to_cartesian(coordinates_, from);
  }

  /// The mesh's components at a position of a vector that is given along x, y and z.
  MESHPACK_INLINE mp::Vec<3> local(const mp::Vec<3>& x, const mp::Vec<3>& vector) const {
    return mp::to_local(coordinates_, x, vector);
  }

  /// Those of a rotation about z at this angular velocity.
  MESHPACK_INLINE mp::Vec<3> rotation(const mp::Vec<3>& x, Real omega) const {
    const mp::Vec<3> at = place(x);
    return local(x, {-omega * at[1], omega * at[0], 0});
  }

 private:
  mp::Coordinates coordinates_;
  mp::Index3 active_;
};

}  // namespace hydro
