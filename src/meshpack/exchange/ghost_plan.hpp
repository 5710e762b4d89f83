#pragma once

#include <string>
#include <vector>

#include <meshpack/exchange/boundary.hpp>
#include <meshpack/exchange/transfer_plan.hpp>

namespace meshpack::detail {

/// Which ghost cells a fill sets.
struct GhostScope {
  Reach reach;
  bool in_place;  ///< readers use a neighbourhood pack, so same-rank neighbours need no copy

  friend auto operator<=>(const GhostScope&, const GhostScope&) = default;
};

/// All that a fill does on one mesh, whatever the fields.
class GhostPlan {
 public:
  /// The patches on which one condition runs in one launch.
  struct BoundaryPass {
    std::string condition;
    BoundaryPatches patches;
  };

  void rebuild(const Stream& stream, const Mesh& mesh, const GhostScope& scope);
  void make_visible(const Stream& stream) const;

  /// The first phase: copies from the same level, and restrictions from a finer one.
  const TransferPlan& direct() const { return direct_; }
  /// The second phase. Its slopes read the coarse blocks' ghosts, which the first has filled.
  const TransferPlan& prolonged() const { return prolonged_; }
  /// In the order in which they must run.
  const std::vector<BoundaryPass>& boundary_passes() const { return boundary_passes_; }

 private:
  void plan_boundaries(const Stream& stream, const Mesh& mesh, Reach reach);

  TransferPlan direct_;
  TransferPlan prolonged_;
  Table<BoundaryPatch> boundary_patches_{"boundary patches"};
  std::vector<BoundaryPass> boundary_passes_;
};

/// The transfers that take mean fluxes from fine blocks to their coarse neighbours.
TransferList flux_transfers(const Mesh& mesh);

}  // namespace meshpack::detail
