#include <meshpack/exchange/boundary.hpp>

namespace meshpack::detail {

struct Outflow {
  MESHPACK_INLINE void operator()(const Pack& u, const GhostCell& ghost) const {
    for (int n = ghost.component; n < u.variables(); n += placements(u.centering()))
      u(ghost.cell, n) = u(ghost.nearest, n);
  }
};

struct Reflecting {
  Vec<FieldProperties::most_vectors, int> vectors;
  int vector_count;
  AxialVector axial;

  MESHPACK_INLINE void operator()(const Pack& u, const GhostCell& ghost) const {
    for (int n = ghost.component; n < u.variables(); n += placements(u.centering()))
      u(ghost.cell, n) = u(ghost.mirror, n);
    for (int vector = 0; vector < vector_count; ++vector) {
      const int normal = vectors[vector] + ghost.axis;
      if (normal < u.variables() && normal % placements(u.centering()) == ghost.component)
        u(ghost.cell, normal) = -u(ghost.cell, normal);
    }
    if ((axial.ends >> (2 * int{ghost.axis} + (ghost.outward > 0)) & 1) == 0) return;
    for (int along = ghost.component; along < 3; along += placements(u.centering())) {
      const Real image = u(ghost.mirror, axial.first + along);
      u(ghost.cell, axial.first + along) = along == ghost.axis ? image : -image;
    }
  }
};

BoundaryLauncher built_in_boundary(const std::string& name, const Field& field,
                                   const AxialVector& axial) {
  if (name == "outflow") return boundary_launcher(name, Outflow{});
  if (name != "reflecting") return {};
  Reflecting reflecting{.axial = axial};
  for (const int first : field.properties().vectors)
    reflecting.vectors[reflecting.vector_count++] = first;
  return boundary_launcher(name, reflecting);
}

}  // namespace meshpack::detail
