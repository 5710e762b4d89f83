#include <limits>

#include <meshpack/field/reductions.hpp>
#include <meshpack/field/staggered.hpp>
#include <meshpack/solver/walls.hpp>

namespace meshpack::detail {

/// The size of the normal field on each end of the domain that a cell touches, and on any face.
struct FieldThroughEnds {
  Pack faces;
  Vec<2, Vec<3>> bounds;

  MESHPACK_INLINE Vec<7> operator()(const Cell& cell) const {
    const BlockGeometry& geometry = faces.geometry(cell);
    Vec<7> sizes{};
    for (int end = 0; end < 6; ++end) {
      const int axis = end / 2;
      const Cell face = cell + end % 2 * next_along(faces.shape(), axis);
      const Real distance = geometry.face(axis, face.index[axis]) - bounds[end % 2][axis];
      const Real size = Kokkos::abs(faces(face, axis));
      const Real width =
          geometry.face(axis, cell.index[axis] + 1) - geometry.face(axis, cell.index[axis]);
      if ((geometry.uniform() ? 2 : 200) * Kokkos::abs(distance) < width &&
          geometry.face_area(axis, face.index) > 0)
        sizes[end] = size;
      sizes[6] = max(sizes[6], size);
    }
    return sizes;
  }
};

int reflecting_ends(const MeshSpec& spec) {
  int ends = 0;
  for (int end = 0; end < 6; ++end) {
    if (spec.active(end / 2) && spec.boundaries[end / 2][end % 2] == "reflecting") ends |= 1 << end;
  }
  return ends;
}

int crossed_walls(const Stream& stream, const Pack& faces) {
  // A curl's rounding grows with the count of cells across the domain.
  constexpr Real rounding =
      (MESHPACK_SINGLE_PRECISION ? 256 : 4096) * std::numeric_limits<Real>::epsilon();
  const MeshSpec& spec = faces.mesh().spec();
  const Vec<7> largest = max_over_cells(stream, "meshpack: field through walls", faces,
                                        FieldThroughEnds{faces, {spec.lower, spec.upper}});
  int crossed = 0;
  for (int end = 0; end < 6; ++end) crossed |= int{largest[end] > rounding * largest[6]} << end;
  return crossed & reflecting_ends(spec);
}

}  // namespace meshpack::detail
