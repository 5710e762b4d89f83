#include <climits>
#include <cstdint>
#include <string_view>
#include <vector>

#include <meshpack/exchange/boundary.hpp>

namespace meshpack::detail {

struct Outflow {
  MESHPACK_INLINE void operator()(const Pack& u, const GhostCell& ghost) const {
    for (int n = ghost.component; n < u.variables(); n += placements(u.centering()))
      u(ghost.cell, n) = u(ghost.nearest, n);
  }
};

/// The polynomial through the last elements. The means of a polynomial over cells are one of the
/// same degree, so it serves averages too.
struct Extrapolating {
  int degree;

  MESHPACK_INLINE void operator()(const Pack& u, const GhostCell& ghost) const {
    const Index3 out = ghost.outward * ghost.axis;
    const int beyond = dot(ghost.cell.index - ghost.nearest.index, out);
    for (int n = ghost.component; n < u.variables(); n += placements(u.centering())) {
      // Newton's form, which continues a constant exactly.
      Vec<highest_extrapolation + 1> differences;
      MESHPACK_UNROLL
      for (int k = 0; k <= highest_extrapolation; ++k)
        differences[k] = u(ghost.nearest - min(k, degree) * out, n);
      Real value = differences[0];
      Real binomial = 1;
      MESHPACK_UNROLL
      for (int order = 1; order <= highest_extrapolation; ++order) {
        if (order > degree) continue;
        MESHPACK_UNROLL
        for (int k = 0; k < highest_extrapolation; ++k) differences[k] -= differences[k + 1];
        binomial = binomial * (beyond + order - 1) / order;
        value += binomial * differences[0];
      }
      u(ghost.cell, n) = value;
    }
  }
};

struct Reflecting {
  Vec<FieldProperties::most_vectors, int> vectors;
  int vector_count;
  AxialVector axial;
  /// Half a turn about an axis is a mirror across the normal, and one across φ, which comes next.
  bool turns;
  /// A launch sets the components from `first` up to `last`. Bit n of `odd[axis]` flips the n-th.
  int first = 0;
  int last = INT_MAX;
  Vec<3, std::uint64_t> odd{};

  MESHPACK_INLINE void operator()(const Pack& u, const GhostCell& ghost) const {
    const auto odd_across = [&](int axis) {
      return axis == 0 ? odd[0] : axis == 1 ? odd[1] : odd[2];
    };
    const std::uint64_t flips = odd_across(ghost.axis) ^ (turns ? odd_across(ghost.axis + 1) : 0);
    // With cells along φ, the fill has already brought the ghost its value from across the axis.
    const bool has_crossed =
        turns && dot(u.shape().ghosts, 1 * static_cast<Axis>(ghost.axis + 1)) > 0;
    const Cell source = has_crossed ? ghost.cell : ghost.mirror;
    for (int n = first + ghost.component; n < min(last, u.variables());
         n += placements(u.centering())) {
      const Real image = u(source, n);
      u(ghost.cell, n) = flips != 0 && (flips >> (n - first) & 1) != 0 ? -image : image;
    }
    for (int vector = 0; vector < vector_count; ++vector) {
      for (int turn = 0; turn <= int{turns}; ++turn) {
        const int flipped = vectors[vector] + ghost.axis + turn;
        if (flipped < u.variables() && flipped % placements(u.centering()) == ghost.component)
          u(ghost.cell, flipped) = -u(ghost.cell, flipped);
      }
    }
    if ((axial.ends >> (2 * int{ghost.axis} + (ghost.outward > 0)) & 1) == 0) return;
    for (int along = ghost.component; along < 3; along += placements(u.centering())) {
      const Real image = u(ghost.mirror, axial.first + along);
      u(ghost.cell, axial.first + along) = along == ghost.axis ? image : -image;
    }
  }
};

namespace {

BoundaryLauncher reflecting_boundary(const std::string& name, const Field& field,
                                     const AxialVector& axial) {
  Reflecting reflecting{.axial = axial, .turns = name == "polar"};
  for (const int first : field.original().properties().vectors)
    reflecting.vectors[reflecting.vector_count++] = first;
  const std::vector<Index3>& parity = field.properties().parity;
  if (parity.empty()) return boundary_launcher(name, reflecting);

  constexpr int components_per_launch = 63;  // whole faces and edges
  std::vector<BoundaryLauncher> launchers;
  for (int first = 0; first < field.components(); first += components_per_launch) {
    reflecting.first = first;
    reflecting.last = first + components_per_launch;
    reflecting.odd = {};
    for (int n = first; n < min(reflecting.last, static_cast<int>(parity.size())); ++n) {
      for (int axis = 0; axis < 3; ++axis)
        reflecting.odd[axis] |= std::uint64_t{parity[n][axis] < 0} << (n - first);
    }
    launchers.push_back(boundary_launcher(name, reflecting));
  }
  return [launchers](const Stream& stream, const Pack& pack, const BoundaryPatches& patches,
                     const BoundaryTime& time) {
    for (const BoundaryLauncher& launcher : launchers) launcher(stream, pack, patches, time);
  };
}

}  // namespace

int extrapolation_degree(const std::string& name) {
  const std::string_view stem = "extrapolate_";
  if (name.size() != stem.size() + 1 || !name.starts_with(stem)) return 0;
  const int degree = name.back() - '0';
  return degree >= 1 && degree <= highest_extrapolation ? degree : 0;
}

BoundaryLauncher built_in_boundary(const std::string& name, const Field& field,
                                   const AxialVector& axial) {
  if (name == "reflecting" || name == "polar") return reflecting_boundary(name, field, axial);
  const int degree = extrapolation_degree(name);
  // The solver's marks and bounds, like a mask, must keep their range.
  if (degree > 0 && !field.properties().integer && !field.is_workspace(internal))
    return boundary_launcher(name, Extrapolating{degree});
  if (degree > 0 || name == "outflow") return boundary_launcher(name, Outflow{});
  return {};
}

}  // namespace meshpack::detail
