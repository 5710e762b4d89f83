#pragma once

#include <functional>
#include <string>

#include <meshpack/field/pack.hpp>
#include <meshpack/field/team_loop.hpp>

namespace meshpack {

/// A ghost cell beyond an end of the domain, as a boundary condition sees it. For a staggered field
/// it is a face, edge or node; those in the boundary itself are not ghosts, and can be `nearest`.
struct GhostCell {
  Cell cell;     ///< the one to set
  Cell mirror;   ///< its image in the boundary
  Cell nearest;  ///< the last one before the boundary, on the same line
  Axis axis;     ///< the boundary's normal
  int outward;   ///< -1 at the lower end, 1 at the upper
  Real time;
  /// Of a face or edge field, the condition sets only this component, 0 to 2, and every third after
  /// it.
  int component;
  Real distance;  ///< from `mirror` to `cell`, in the coordinate along the normal
};

namespace detail {

/// The time that boundary conditions see. One on the device can change between replays of a launch.
struct BoundaryTime {
  Real value = 0;
  const Real* on_device = nullptr;

  MESHPACK_INLINE Real now() const { return on_device ? *on_device : value; }
};

/// Ghost cells of one block beyond one end of the domain, few enough for one team.
struct BoundaryPatch {
  int block;
  int axis;
  int outward;
  int component;
  Box box;
};

struct BoundaryPatches {
  const BoundaryPatch* first;
  int count;
};

/// Queues one condition on some patches of a single field's pack.
using BoundaryLauncher =
    std::function<void(const Stream&, const Pack&, const BoundaryPatches&, const BoundaryTime&)>;

template <class Condition>
struct BoundaryKernel {
  Condition condition;
  Pack pack;
  const BoundaryPatch* patches;
  BoundaryTime time;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const BoundaryPatch patch = patches[team.league_rank()];
    if (!pack.allocated(patch.block)) return;
    const Box interior = pack.elements(patch.component);
    const Index3 normal = 1 * static_cast<Axis>(patch.axis);
    const int last =
        patch.outward < 0 ? dot(interior.lower, normal) : dot(interior.upper, normal) - 1;
    // The mirror is half a cell beyond the last cell, but right at the last staggered element.
    const int gap =
        patch.outward * (1 - dot(stagger(pack.shape(), pack.centering(), patch.component), normal));
    const Real now = time.now();
    const BlockGeometry& block = pack.geometry(patch.block);
    const auto distance = [&](int place, int from_mirror) {
      if (block.uniform()) return from_mirror * block.spacing[patch.axis];
      return block.place(Internal{}, true, patch.axis, place, gap == 0) -
             block.place(Internal{}, true, patch.axis, place - from_mirror, gap == 0);
    };
    for_each_index(team, patch.box, [&](const Index3& index) {
      const Cell cell{patch.block, index};
      const int beyond = dot(index, normal) - last;
      const int from_mirror = 2 * beyond - gap;
      condition(pack, GhostCell{cell, cell - from_mirror * normal, cell - beyond * normal,
                                static_cast<Axis>(patch.axis), patch.outward, now, patch.component,
                                patch.outward * distance(dot(index, normal), from_mirror)});
    });
  }
};

template <class Condition>
BoundaryLauncher boundary_launcher(const std::string& name, const Condition& condition) {
  return [label = "boundary " + name, condition](const Stream& stream, const Pack& pack,
                                                 const BoundaryPatches& patches,
                                                 const BoundaryTime& time) {
    Kokkos::parallel_for(label, teams<128>(stream, patches.count),
                         BoundaryKernel<Condition>{condition, pack, patches.first, time});
  };
}

/// A vector that some reflecting ends mirror as an axial one: they keep its normal component, and
/// flip the other two.
struct AxialVector {
  int first = 0;  ///< of its three components
  int ends = 0;   ///< bit `2 * axis` for a lower end, and the next for an upper one

  friend bool operator==(const AxialVector&, const AxialVector&) = default;
};

inline constexpr int highest_extrapolation = 5;

/// N for the built-in "extrapolate_N", and 0 for any other name.
int extrapolation_degree(const std::string& name);

/// "outflow", "reflecting", "polar" or "extrapolate_N" for a field; empty for any other name.
BoundaryLauncher built_in_boundary(const std::string& name, const Field& field,
                                   const AxialVector& axial = {});

}  // namespace detail
}  // namespace meshpack
