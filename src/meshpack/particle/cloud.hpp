#pragma once

#include <meshpack/core/vec.hpp>

namespace meshpack {

/// The shape by which a particle meets the mesh. Its value is the count of cells that it touches
/// along an axis, at the level of the particle's block.
enum class Cloud {
  nearest_point = 1,  ///< all in the particle's cell
  in_cell = 2,        ///< linear weights
  triangular = 3      ///< quadratic weights
};

namespace detail {

/// The weights of the touched cells along one axis, the lowest first. The `phase` goes from 0 to 1
/// while a particle moves up through the positions from which it touches those same cells.
template <Cloud Shape>
MESHPACK_INLINE Vec<static_cast<int>(Shape)> cloud_weights([[maybe_unused]] Real phase) {
  if constexpr (Shape == Cloud::nearest_point) {
    return {1};
  } else if constexpr (Shape == Cloud::in_cell) {
    return {1 - phase, phase};
  } else {
    return {(1 - phase) * (1 - phase) / 2, Real(0.5) + phase * (1 - phase), phase * phase / 2};
  }
}

}  // namespace detail
}  // namespace meshpack
