#include <meshpack/exchange/element_operators.hpp>
#include <meshpack/exchange/level_operators.hpp>

namespace meshpack::detail {

/// Sets each element of a transfer to `value(pack, transfer, variable, index)`.
template <class Value>
struct ElementTransfer {
  Endpoints endpoints;
  VariableRange variables;

  MESHPACK_INLINE void operator()(const Team& team, const Transfer& transfer) const {
    const Pack& pack = endpoints.pack;
    for (int variable = variables.first + transfer.axis;
         variable < variables.first + variables.count; variable += placements(pack.centering())) {
      const Patch to = endpoints.patch(transfer, transfer.to, variable);
      for_each_index<Iterations::ordered>(team, {{}, transfer.extent}, [&](const Index3& index) {
        to[index] = Value{}(pack, transfer.from, variable, index);
      });
    }
  }
};

/// The column of a curved mesh's tables that has the size of a face or an edge.
MESHPACK_INLINE int size_column(const Pack& pack, int variable) {
  return (pack.centering() == Centering::face ? column::area : column::edge) + variable % 3;
}

struct RestrictedElement {
  MESHPACK_INLINE Real operator()(const Pack& fine, const Place& from, int variable,
                                  const Index3& index) const {
    const Index3 refinement = fine.shape().refinement();
    const Index3 parts = refinement - stagger(fine.shape(), fine.centering(), variable);
    const Cell first{from.block, from.corner + times(refinement, index)};
    const BlockGeometry& block = fine.geometry(from.block);
    const int split = dot(parts, {1, 2, 4}) - 7;  // a bit for each axis with two parts
    Children<Real> values;
    MESHPACK_UNROLL
    for (int child = 0; child < 8; ++child) {
      const Cell element = first + child_offset(child, parts);
      values[child] = fine(element, variable);
      if (block.uniform() || fine.centering() == Centering::node) continue;
      values[child] *= Box{{}, parts}.size() * share_of_parent(block, fine.shape(), element.index,
                                                               size_column(fine, variable), split);
    }
    return MeanRestriction{}(values);
  }
};

struct ProlongedElement {
  MESHPACK_INLINE Real operator()(const Pack& coarse, const Place& from, int variable,
                                  const Index3& index) const {
    const Index3 refinement = coarse.shape().refinement();
    const Index3 between = stagger(coarse.shape(), coarse.centering(), variable);
    const Index3 sloped = refinement - Index3{1, 1, 1} - between;
    Box parents;
    Index3 odd;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int place = from.corner[axis] + index[axis];
      odd[axis] = place % refinement[axis];
      parents.lower[axis] = place / refinement[axis];
      parents.upper[axis] = parents.lower[axis] + 1 + odd[axis] * between[axis];
    }
    Real sum = 0;
    for (int n = 0; n < parents.size(); ++n) {
      const Cell parent{from.block, parents[n]};
      const Real center = coarse(parent, variable);
      Vec<3> change;
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const Index3 step = sloped[axis] * static_cast<Axis>(axis);
        change[axis] =
            (odd[axis] - upper_share(coarse, parent, variable, axis, sloped[axis] != 0)) *
            minmod(center - coarse(parent - step, variable),
                   coarse(parent + step, variable) - center);
      }
      sum += center + Real(0.5) * ((change[0] + change[1]) + change[2]);
    }
    return sum / parents.size();
  }

  /// Of a face or an edge, what its upper half along an axis has of its size.
  MESHPACK_INLINE static Real upper_share(const Pack& coarse, const Cell& element, int variable,
                                          int axis, bool has_halves) {
    const BlockGeometry& block = coarse.geometry(element);
    if (block.uniform() || !has_halves || coarse.centering() == Centering::node) return 0.5;
    const auto size = [&](int row) {
      return block.entry(Internal{}, axis, size_column(coarse, variable), row);
    };
    const int index = element.index[axis];
    return size(first_child(coarse.shape(), axis, index) + 1) / size(index);
  }
};

struct PreserveDivergence {
  Pack faces;
  VariableRange variables;

  MESHPACK_INLINE void operator()(const Team& team, const Transfer& box) const {
    for (int first = variables.first; first < variables.first + variables.count; first += 3) {
      for_each_index<Iterations::ordered>(team, {{}, box.extent}, [&](const Index3& index) {
        fill({box.to.block, box.to.corner + times(faces.shape().refinement(), index)}, first);
      });
    }
  }

  /// The moments of the flux through the coarse cell's surface give the quadratic and cubic terms
  /// of the field within it. They are per volume here; on a curved or stretched mesh they are
  /// fluxes, as if through a unit cube. `corner` is the first fine cell.
  MESHPACK_INLINE void fill(const Cell& corner, int first) const {
    const BlockShape& shape = faces.shape();
    const BlockGeometry& geometry = faces.geometry(corner.block);
    const bool uniform = geometry.uniform();
    const Vec<3> widths = geometry.widths(corner.index);
    const Vec<3> squared = times(widths, widths);
    const auto area = [&](const Cell& face, int axis) {
      return uniform ? 1 : geometry.face_area(axis, face.index);
    };
    const auto flux = [&](const Cell& face, int axis) {
      return faces(face, first + axis) * area(face, axis);
    };
    const auto side = [&](int child, int axis) {
      return shape.active(axis) ? Real(2 * (child >> axis & 1) - 1) : Real(0);
    };
    const auto outer_face = [&](int child, int axis) {
      const Index3 offset = child_offset(child, shape.refinement());
      return corner + offset + offset[axis] * static_cast<Axis>(axis);
    };

    Vec<3> quadratic{};
    Vec<3> cubic{};
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int a = (axis + 1) % 3;
      const int b = (axis + 2) % 3;
      // Differences come first, so that a uniform field has no moment at all.
      const Real reference = flux(corner, axis);
      for (int child = 0; child < 8; ++child) {
        const Real outflow = side(child, axis) * Real(0.125) *
                             (uniform ? geometry.inverse_spacing[axis] : 1) *
                             (flux(outer_face(child, axis), axis) - reference);
        quadratic[a] += side(child, a) * outflow;
        quadratic[b] += side(child, b) * outflow;
        cubic[axis] += side(child, a) * side(child, b) * outflow;
      }
      cubic[axis] /= squared[a] + squared[b];
    }

    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int a = (axis + 1) % 3;
      const int b = (axis + 2) % 3;
      const Index3 normal = 1 * static_cast<Axis>(axis);
      for (int child = 0; child < 8 && shape.active(axis); ++child) {
        if ((child >> axis & 1) != 0) continue;
        const Cell lower = outer_face(child, axis);
        const Real bulge = quadratic[axis] + (side(child, a) * squared[a] * cubic[b] +
                                              side(child, b) * squared[b] * cubic[a]);
        faces(lower + normal, first + axis) =
            (Real(0.5) * (flux(lower, axis) + flux(lower + 2 * normal, axis)) +
             (uniform ? widths[axis] : 1) * bulge) /
            area(lower + normal, axis);
      }
    }
  }
};

void restrict_elements(const Stream& stream, const TransferRange& transfers,
                       const LevelArguments& arguments) {
  for_each_transfer<64>(stream, "meshpack: restrict elements", transfers,
                        ElementTransfer<RestrictedElement>{
                            arguments.endpoints, {arguments.first_variable, arguments.variables}});
}

void prolong_elements(const Stream& stream, const TransferRange& transfers,
                      const LevelArguments& arguments) {
  for_each_transfer(stream, "meshpack: prolong elements", transfers,
                    ElementTransfer<ProlongedElement>{
                        arguments.endpoints, {arguments.first_variable, arguments.variables}});
}

void RefinedBoxes::add(const BlockShape& shape, int block, Box cells) {
  const Index3 refinement = shape.refinement();
  Box coarse;
  for (int axis = 0; axis < 3; ++axis) {
    cells.lower[axis] += (cells.lower[axis] + shape.ghosts[axis]) % refinement[axis];
    coarse.upper[axis] = cells.extent()[axis] / refinement[axis];
  }
  const BoxPieces pieces(coarse, 512);
  for (int n = 0; n < pieces.size(); ++n) {
    added_.push_back({.to = {block, cells.lower + times(refinement, pieces[n].lower)},
                      .extent = pieces[n].extent()});
  }
}

void RefinedBoxes::upload(const Stream& stream) {
  const std::vector<Transfer> boxes = std::exchange(added_, {});  // even if the upload fails
  table_.assign(stream, boxes);
  range_ = range_of(boxes, table_.device());
}

void RefinedBoxes::preserve_divergence(const Stream& stream, const Pack& faces,
                                       const VariableRange& variables) const {
  for_each_transfer<64>(stream, "meshpack: preserve divergence", range_,
                        PreserveDivergence{faces, variables});
}

}  // namespace meshpack::detail
