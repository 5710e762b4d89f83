#pragma once

#include <meshpack/field.hpp>

namespace meshpack::fluid::detail {

/// Along an active axis of a curved or stretched mesh. The ghost beyond an axis, a pole or the
/// origin is only a mirror image, so a cell there takes the parabola through the next two.
MESHPACK_INLINE Real derivative_on_any_mesh(const Pack& u, const Cell& cell, Axis axis) {
  const BlockGeometry& block = u.geometry(cell);
  const auto place = [&](int step) { return block.centroid(cell.index + step * axis)[axis]; };
  const auto slope = [&](int from, int to) {
    return (u(cell + to * axis) - u(cell + from * axis)) / (place(to) - place(from));
  };
  const Real lower = block.face_area(axis, cell.index);
  const Real upper = block.face_area(axis, cell.index + 1 * axis);
  const int inward = int{lower < Real(1e-5) * upper} - int{upper < Real(1e-5) * lower};
  const Real of_coordinate =
      inward == 0 ? Real(0.5) * (slope(-1, 0) + slope(0, 1))
                  : slope(0, inward) + slope(0, 2 * inward) - slope(inward, 2 * inward);
  const Real step = block.face(axis, cell.index[axis] + 1) - block.face(axis, cell.index[axis]);
  return of_coordinate * step / block.widths(cell.index)[axis];
}

/// The mean of the slopes through a cell's two faces, along each active axis. The code for any mesh
/// takes twice the registers, so a uniform one has its own.
template <bool Uniform>
struct Gradient {
  Pack u;

  MESHPACK_INLINE Vec<3> operator()(const Cell& cell) const {
    Vec<3> gradient{};
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const auto along = static_cast<Axis>(axis);
      if constexpr (Uniform) {
        const Index3 step = int{u.shape().active(axis)} * along;
        gradient[axis] =
            Real(0.5) * u.geometry(cell).inverse_spacing[axis] * (u(cell + step) - u(cell - step));
      } else if (u.shape().active(axis)) {
        gradient[axis] = derivative_on_any_mesh(u, cell, along);
      }
    }
    return gradient;
  }
};

}  // namespace meshpack::fluid::detail
