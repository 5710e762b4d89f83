#pragma once

#include <meshpack/core/internal.hpp>
#include <meshpack/exchange/level_transfer.hpp>

namespace meshpack {

/// The values that an operator with a `radius` reads, corners included. It holds none of them, and
/// is good only during the call. Offsets count from the coarse element in a prolongation, and from
/// its first child in a restriction.
template <class State>
class LevelStencil {
 public:
  MESHPACK_INLINE LevelStencil(detail::Internal, const detail::LevelArguments& field,
                               int first_component, const Cell& origin, const Box& box)
      : field_(&field), first_component_(first_component), origin_(origin), box_(box) {}

  /// The value at an offset within `box()`. Along an inactive axis every offset counts as 0.
  MESHPACK_INLINE State operator()(const Index3& offset) const {
    const Index3 active = field_->endpoints.pack.shape().refinement() - Index3{1, 1, 1};
    if constexpr (detail::file_is_checked) {
      if (!box_.contains(detail::times(active, offset))) {
        detail::fail_check("meshpack: offset (%d, %d, %d) is outside a LevelStencil's box()\n",
                           offset[0], offset[1], offset[2]);
      }
    }
    return field_->load<State::size>(origin_ + detail::times(active, offset), first_component_);
  }

  /// The offsets that may be read; only 0 along an inactive axis. A prolongation has `radius`
  /// elements on each side of the coarse one. A restriction has as many on each side of the
  /// children, but near the surface of the fine block the box is shifted to stay within it. An
  /// element on that surface has only 0 along the axes on which it is staggered.
  MESHPACK_INLINE const Box& box() const { return box_; }

  /// Whether the elements lie between cells along an axis. The lower child is then where its parent
  /// is, and the upper one halfway to the next; a restriction has only the lower.
  MESHPACK_INLINE bool staggered(int axis) const {
    const Pack& pack = field_->endpoints.pack;
    return detail::stagger(pack.shape(), pack.centering(), first_component_)[axis] != 0;
  }

 private:
  const detail::LevelArguments* field_;
  int first_component_;
  Cell origin_;
  Box box_;
};

}  // namespace meshpack
