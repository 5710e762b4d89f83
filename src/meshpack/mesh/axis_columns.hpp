#pragma once

// A block of a curved or stretched mesh has a table for each axis, with a row for each index. Every
// volume, area and length is the product of one entry from each of the three.

namespace meshpack::detail::column {

/// What a cell's values are densities of. An angular momentum is weighed with its distance from the
/// axis: at the centroid in a cell, and at each point of a face.
enum Measure : int { plain, angular };

enum : int {
  face,  ///< the lower one
  centroid,
  width,
  inverse_width,
  inverse_gap,   ///< from the centroid below
  inverse_span,  ///< between the centroids on both sides
  /// Two each, for x2 and x3: one over what this axis gives to their scale factors; or zero.
  inverse_scale,
  inverse_face_scale = inverse_scale + 2,
  /// Two: how fast the unit vectors turn along x2 and x3, which is one over the radius; or zero.
  curvature = inverse_face_scale + 2,
  /// 1 if φ is x2, and else 0. A number, since a choice would keep a CPU's loops from vectorising.
  is_cylindrical = curvature + 2,
  edge,  ///< three: the factor of the lower edge along each axis

  // A second set of these follows, for the angular measure.
  volume = edge + 3,
  area,              ///< three: the factor of the lower face across each axis
  lower = area + 3,  ///< the area of a face across this axis, over the volume
  upper,
  across,  ///< two: the same for the faces across x2 and x3
  measure_end = across + 2,
  measure_columns = measure_end - volume,

  // The weights of Mignone (2014). Pairs are for the lower side and the upper one.
  slope_scale = measure_end + measure_columns,  ///< the width over the gap to a neighbour
  slope_limit = slope_scale + 2,                ///< the gap over the way to the face: equation 33
  face_reach = slope_limit + 2,                 ///< that way, in widths
  /// Three: the lower face's value less that of the cell below it, from the other three cells'.
  face_weight = face_reach + 2,
  parabola_limit = face_weight + 3,  ///< equation 45
  count = parabola_limit + 2
};

}  // namespace meshpack::detail::column
