#pragma once

#include <optional>

#include <meshpack/mesh/mesh.hpp>

namespace meshpack::detail {

/// A position, by the cell that holds it.
struct MeshPoint {
  Vec<3> fraction;  ///< of the cell's width, from 0 to 1
  Index3 index;     ///< of an interior cell
  int id;           ///< of its block
};

/// Finds a finite position, or its periodic image, on whichever rank it is. A face belongs to the
/// cell above it, if there is one. Nothing if it is outside the domain by more than rounding.
std::optional<MeshPoint> locate_point(const Mesh& mesh, const Vec<3>& x);

}  // namespace meshpack::detail
