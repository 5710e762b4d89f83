#pragma once

#include <string>
#include <vector>

#include <meshpack/exchange/axis_elements.hpp>
#include <meshpack/exchange/boundary.hpp>
#include <meshpack/exchange/element_holders.hpp>
#include <meshpack/exchange/element_operators.hpp>
#include <meshpack/exchange/inner_fill.hpp>

namespace meshpack::detail {

/// Which ghost cells a fill sets.
struct GhostScope {
  Reach reach;
  /// Readers use a neighbourhood pack, or InnerBlocks, so same-rank neighbours need no copy.
  bool in_place;
  /// The rest is for staggered fields, whose reach is `all`.
  Centering centering = Centering::cell;
  Depth depth = Depth::all;
  bool synchronizes = false;  ///< whether shared elements first take their owners' values
  int set = -1;               ///< the Exchanger's number for a set of blocks, or all blocks

  /// Whether the faces or edges in the axis at a pole get their means.
  bool sets_axis() const { return synchronizes || depth == Depth::none; }

  friend auto operator<=>(const GhostScope&, const GhostScope&) = default;
};

/// No ghosts, but the elements that blocks share.
inline GhostScope shared_elements(Centering centering) {
  return {Reach::all, false, centering, Depth::none, true};
}

/// Only those in the axis at a pole.
inline GhostScope axis_elements(Centering centering) {
  return {Reach::all, true, centering, Depth::none, false};
}

/// The ghosts of a scope, and all else that a wide prolongation reads around coarse blocks.
inline GhostScope for_wide_prolongation(GhostScope scope) {
  scope.reach = Reach::all;
  if (scope.depth == Depth::one_layer) scope.depth = Depth::all;
  return scope;
}

/// All that a fill does on one mesh, whatever the fields.
class GhostPlan {
 public:
  /// The patches on which one condition runs in one launch.
  struct BoundaryPass {
    std::string condition;
    BoundaryPatches patches;
    bool at_poles;  ///< if so, it is the last, and follows the transfers `across_poles`
  };

  /// With a set, it fills the members, and of the coarser blocks beside them what their slopes
  /// read. With `patches`, it was last built without a set for the mesh of which this is a patch.
  void rebuild(const Stream& stream, const Mesh& mesh, const GhostScope& scope,
               const SharedSet* set, bool patches);
  /// How often it has been built.
  int revision() const { return revision_; }
  void make_visible(const Stream& stream) const;

  /// Before the phases: from the owners of shared elements to their other holders.
  const TransferPlan& shared() const { return shared_; }
  /// The first phase: copies from the same level, and restrictions from a finer one.
  const TransferPlan& direct() const { return direct_; }
  /// The rest of the first phase, in a whole fill of cells on a GPU.
  const InnerFill& inner() const { return inner_; }
  /// The second phase. Its slopes read the coarse blocks' ghosts, which the first has filled.
  const TransferPlan& prolonged() const { return prolonged_; }
  /// The ghosts of a face field that the second phase fills.
  const RefinedBoxes& refined() const { return refined_; }
  /// After the other boundaries, since it copies the ghosts that they and both phases have set.
  const TransferPlan& across_poles() const { return across_poles_; }
  /// After the shared elements.
  const AxisPlan& axis() const { return axis_; }
  /// In the order in which they must run.
  const std::vector<BoundaryPass>& boundary_passes() const { return boundary_passes_; }

 private:
  void plan_boundaries(const Stream& stream, const Mesh& mesh, const GhostScope& scope,
                       const SharedSet* set);
  void plan_poles(const Stream& stream, const Mesh& mesh, const GhostScope& scope,
                  const SharedSet* set);
  void plan_refined_boxes(const Stream& stream, const Mesh& mesh, const SharedSet* set);

  int revision_ = 0;
  ElementSources element_sources_;
  TransferPlan shared_;
  TransferPlan direct_;
  InnerFill inner_;
  TransferPlan prolonged_;
  RefinedBoxes refined_;
  TransferPlan across_poles_;
  AxisPlan axis_;
  Table<BoundaryPatch> boundary_patches_{"boundary patches"};
  std::vector<BoundaryPass> boundary_passes_;
};

/// Plans the transfers that take mean fluxes from fine blocks to their coarse neighbours. `patches`
/// is as for a GhostPlan.
void plan_fluxes(const Stream& stream, const Mesh& mesh, bool patches, TransferPlan& plan);

}  // namespace meshpack::detail
