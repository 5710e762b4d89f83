#pragma once

#include <functional>
#include <string>

#include <meshpack/field/pack.hpp>
#include <meshpack/field/team_loop.hpp>

namespace meshpack {

/// A ghost cell beyond an end of the domain, as a boundary condition sees it.
struct GhostCell {
  Cell cell;     ///< the one to set
  Cell mirror;   ///< its image in the boundary
  Cell nearest;  ///< the last one before the boundary, on the same line
  int axis;      ///< the boundary's normal
  int outward;   ///< -1 at the lower end, 1 at the upper
  Real time;
};

namespace detail {

/// The time that boundary conditions see. One on the device can change between replays of a launch.
struct BoundaryTime {
  Real value = 0;
  const Real* on_device = nullptr;
};

/// Ghost cells of one block beyond one end of the domain, few enough for one team.
struct BoundaryPatch {
  int block;
  int axis;
  int outward;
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
    const Box interior = pack.shape().interior();
    const Index3 normal = 1 * static_cast<Axis>(patch.axis);
    const int last =
        patch.outward < 0 ? dot(interior.lower, normal) : dot(interior.upper, normal) - 1;
    const Real now = time.on_device ? *time.on_device : time.value;
    for_each_index(team, patch.box, [&](const Index3& index) {
      const Cell cell{patch.block, index};
      const int beyond = dot(index, normal) - last;
      condition(pack, GhostCell{cell, cell - (2 * beyond - patch.outward) * normal,
                                cell - beyond * normal, patch.axis, patch.outward, now});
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

/// "outflow" or "reflecting" for a field; empty for any other name.
BoundaryLauncher built_in_boundary(const std::string& name, const Field& field);

}  // namespace detail
}  // namespace meshpack
