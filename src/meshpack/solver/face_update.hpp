#pragma once

#include <meshpack/field/staggered.hpp>
#include <meshpack/solver/stage.hpp>

// What a team does to the faces of a piece of a block, once the edges have their electric field.

namespace meshpack::detail {

/// Of `all` a block's elements, those that go with a piece. Those on its upper sides are the next
/// piece's, if any.
MESHPACK_INLINE Box with_upper_sides(const Box& all, const BlockShape& shape, Box piece) {
  MESHPACK_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if (piece.upper[axis] == shape.interior().upper[axis]) piece.upper[axis] = all.upper[axis];
  }
  return piece;
}

MESHPACK_INLINE Box elements_of(const Pack& pack, const Box& piece, int variable) {
  return with_upper_sides(pack.elements(variable), pack.shape(), piece);
}

/// An inner block takes the edges on its upper sides from their owners.
MESHPACK_INLINE void take_upper_edges(const Team& team, const FaceStage& faces, int block,
                                      const Box& piece) {
  if (!faces.inner.contains(block)) return;
  const Pack& edges = faces.edges;
  const Index3 end = edges.shape().interior().upper;
  Box rest = with_upper_sides(edges.elements(), edges.shape(), piece);
  MESHPACK_UNROLL
  for (int normal = 2; normal >= 0; --normal) {
    Box plane = rest;
    plane.lower[normal] = end[normal];
    rest.upper[normal] = piece.upper[normal];
    if (plane.size() == 0) continue;
    const int a = (normal + 1) % 3;
    const int b = (normal + 2) % 3;
    for_each_index<Iterations::ordered>(team, plane, [&](const Index3& index) {
      const Cell owner = faces.inner.owner({block, index}, edges.shape());
      const Vec<2> values{edges(owner, a), edges(owner, b)};
      if (index[a] < end[a]) edges({block, index}, a) = values[0];
      if (index[b] < end[b]) edges({block, index}, b) = values[1];
    });
  }
}

/// One block's faces and edges, with the look-ups taken out of the loops.
template <bool Curved>
class FacesOfBlock {
 public:
  MESHPACK_INLINE FacesOfBlock(const Stage& stage, int block)
      : stage_(stage),
        geometry_(stage.out.geometry(block)),
        inverse_(stage.out.geometry(block).inverse_spacing),
        step_(stage.step()),
        face_strides_(stage.faces.out.strides()),
        edge_strides_(
            times(stage.faces.edges.strides(), stage.out.shape().refinement() - Index3{1, 1, 1})),
        face_size_(stage.faces.out.padded().size()),
        edge_size_(stage.faces.edges.elements().size()),
        edges_(stage.faces.edges.data(block, 0)),
        in_(stage.faces.in.data(block, 0)),
        base_(stage.faces.base.data(block, 0)),
        out_(stage.faces.out.data(block, 0)),
        backup_(is_there(stage.faces.backup) ? stage.faces.backup.data(block, 0) : nullptr) {}

  /// By the curl of the electric field.
  MESHPACK_INLINE void advance(const Team& team, const Box& piece) const {
    const Pack& faces = stage_.faces.out;
    if constexpr (device_is_host) {
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const Box box = elements_of(faces, piece, axis);
        if (backup_)
          for_each_index(team, box, [&](const Index3& index) {
            backup_[place(index, axis)] = base_[place(index, axis)];
          });
        for_each_index(team, box, [&](const Index3& index) {
          out_[place(index, axis)] = advanced(index, axis);
        });
      }
    } else {  // all loads of a cell's three faces are in flight at once
      const Index3 end = faces.shape().interior().upper;
      for_each_index(team, with_upper_sides(faces.elements(), faces.shape(), piece),
                     [&](const Index3& index) {
                       const auto exists = [&](int axis) {
                         return index[(axis + 1) % 3] < end[(axis + 1) % 3] &&
                                index[(axis + 2) % 3] < end[(axis + 2) % 3];
                       };
                       Vec<3> values;
                       MESHPACK_UNROLL
                       for (int axis = 0; axis < 3; ++axis)
                         values[axis] = exists(axis) ? advanced(index, axis) : 0;
                       MESHPACK_UNROLL
                       for (int axis = 0; axis < 3; ++axis) {
                         if (exists(axis) && backup_)
                           backup_[place(index, axis)] = base_[place(index, axis)];
                         if (exists(axis)) out_[place(index, axis)] = values[axis];
                       }
                     });
    }
  }

 private:
  MESHPACK_INLINE int place(const Index3& index, int axis) const {
    return axis * face_size_ + index[2] * face_strides_[2] + index[1] * face_strides_[1] + index[0];
  }

  MESHPACK_INLINE Real advanced(const Index3& index, int axis) const {
    const int edge = index[2] * edge_strides_[2] + index[1] * edge_strides_[1] + index[0];
    Real rate;
    if constexpr (Curved) {
      rate = -curl_on_face(
          geometry_, stage_.out.shape(), index, axis, [&](int component, const Index3& offset) {
            return edges_[component * edge_size_ + edge + dot(offset, edge_strides_)];
          });
    } else {
      const auto derivative = [&](int component, int along) {
        const Real* const lower = edges_ + (component * edge_size_ + edge);
        return (lower[edge_strides_[along]] - *lower) * inverse_[along];
      };
      const int a = (axis + 1) % 3;
      const int b = (axis + 2) % 3;
      rate = derivative(a, b) - derivative(b, a);
    }
    return stage_.advanced(in_[place(index, axis)], base_[place(index, axis)], rate, step_);
  }

  const Stage& stage_;
  const BlockGeometry& geometry_;
  Vec<3> inverse_;
  Real step_;
  Index3 face_strides_;
  Index3 edge_strides_;  // 0 along an inactive axis
  int face_size_;
  int edge_size_;
  const Real* edges_;
  const Real* in_;
  const Real* base_;
  Real* out_;
  Real* backup_;
};

}  // namespace meshpack::detail
