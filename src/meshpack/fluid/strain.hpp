#pragma once

#include <meshpack/fluid/scale_factors.hpp>

// The rate of strain in orthogonal coordinates. The scale factors go through the same differences
// as the velocity, so a velocity that is in proportion to one, as in a rigid rotation, has none.

namespace meshpack::fluid::detail {

/// Derivatives along lengths: by direction, then by component.
using Slopes = Vec<3, Vec<3>>;

MESHPACK_INLINE Real along(const Vec<3>& vector, int axis) {
  return axis == 0 ? vector[0] : axis == 1 ? vector[1] : vector[2];
}

/// One row of grad v + (grad v)^T - 2/3 div v.
MESHPACK_INLINE Vec<3> strain(const Slopes& slope, int axis) {
  const Real expansion = (slope[0][0] + slope[1][1]) + slope[2][2];
  Vec<3> row;
  MESHPACK_UNROLL
  for (int n = 0; n < 3; ++n) {
    row[n] = along({slope[0][n], slope[1][n], slope[2][n]}, axis) + along(slope[n], axis);
    row[n] = n == axis ? mul_add(Real(-2.0 / 3), expansion, row[n]) : row[n];
  }
  return row;
}

/// The slopes of a velocity's components, with what the turning of the unit vectors adds to their
/// symmetric part. `growth` has the slopes of the scale factors' logarithms.
MESHPACK_INLINE Slopes with_turning(Slopes slope, const Vec<3>& velocity, const Slopes& growth) {
  MESHPACK_UNROLL
  for (int scaled = 1; scaled < 3; ++scaled) {
    MESHPACK_UNROLL
    for (int by = 0; by < scaled; ++by) {
      slope[by][scaled] -= velocity[scaled] * growth[by][scaled];
      slope[scaled][scaled] += velocity[by] * growth[by][scaled];
    }
  }
  return slope;
}

/// The length from the centroid of the cell before to that of the one after, along an active axis.
MESHPACK_INLINE Real span_across(const Pack& scales, const Cell& cell, int axis) {
  const BlockGeometry& block = scales.geometry(cell);
  const Index3 step = 1 * static_cast<Axis>(axis);
  return along(scales_of(scales, cell), axis) *
         along(block.centroid(cell.index + step) - block.centroid(cell.index - step), axis);
}

/// How much more area a cell's upper face has than its lower one, over its volume.
MESHPACK_INLINE Real flare(const Pack& pack, const Cell& cell, int axis) {
  const BlockGeometry& block = pack.geometry(cell);
  return fast_divide(block.face_area(axis, cell.index + to_upper_face(pack, axis)) -
                         block.face_area(axis, cell.index),
                     block.cell_volume(cell.index));
}

/// The force along x1 and x2 on a unit of volume as the unit vectors turn, for a kinematic
/// viscosity of 1. Its factors are those of the divergence, so an even expansion feels none.
MESHPACK_INLINE Vec<2> viscous_turning_force(const NeighborhoodPack& cons, const Pack& scales,
                                             const Cell& cell) {
  const auto velocity = [&](const Cell& at) {
    const Vec<4> u = cons.load<4>(at);
    return fast_reciprocal(u[0]) * Vec<3>{u[1], u[2], u[3]};
  };
  const Vec<3> own = scales_of(scales, cell);
  Slopes slope{};
  Slopes growth{};
  MESHPACK_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if (!scales.shape().active(axis)) continue;
    const auto step = static_cast<Axis>(axis);
    const Real inverse = fast_reciprocal(span_across(scales, cell, axis));
    slope[axis] = inverse * (velocity(cell + step) - velocity(cell - step));
    MESHPACK_UNROLL
    for (int scaled = axis + 1; scaled < 3; ++scaled) {
      const Real rise = scales(cell + step, scaled - 1) - scales(cell - step, scaled - 1);
      growth[axis][scaled] = inverse * fast_divide(rise, own[scaled]);
    }
  }
  slope = with_turning(slope, velocity(cell), growth);
  const Vec<3> second = cons(cell) * strain(slope, 1);
  const Real radial = flare(scales, cell, 0);
  if (azimuth_of(scales.geometry(cell)) == 1) return {-radial * second[1], 0};
  const Real azimuthal = cons(cell) * strain(slope, 2)[2];
  return {-radial / 2 * (second[1] + azimuthal),
          radial / 2 * second[0] - flare(scales, cell, 1) * azimuthal};
}

}  // namespace meshpack::fluid::detail
