#pragma once

#include <map>
#include <optional>
#include <vector>

#include <meshpack/exchange/flux_correction.hpp>
#include <meshpack/exchange/ghost_fill.hpp>
#include <meshpack/exchange/ghost_validity.hpp>

namespace meshpack::detail {

/// One round that takes mean fluxes from fine blocks into the ghosts of a carrier on coarse ones.
class FluxRound {
 public:
  explicit FluxRound(Network& network) : mailbox_(network) {}

  void prepare(const Stream& stream, const TransferPlan& plan, const Pack& carrier);
  Task<> run(const Stream& stream, const FluxLauncher& launcher);

 private:
  Mailbox mailbox_;
  const TransferPlan* plan_ = nullptr;
  Pack carrier_;
};

/// What a GhostExchange holds: rules, plans built once for each mesh, and buffers that outlive
/// remeshes. The solver and the remesher use it directly. Its calls are collective.
class Exchanger {
 public:
  Exchanger(Fields& fields, const ExchangeOptions& options);

  Fields& fields() const { return *fields_; }
  FieldRules& rules() { return rules_; }
  GhostValidity& validity() { return validity_; }
  FillConditions now(Real time) const { return {time, fields_->revision(), rules_.revision()}; }

  /// While it is set, a fill leaves the shared elements of a run's state as they are. Synchronizing
  /// them can change their last bits, which one who only looks at the state must not do.
  bool observing = false;

  /// These are ready on `stream`, and good until packs go stale or the rules change.
  /// A fill covers the pack's set, or `set` if one is given. It reaches beyond `scope` if a
  /// prolongation needs that.
  GhostFill& ghost_fill(const Stream& stream, const Pack& pack, GhostScope scope,
                        std::shared_ptr<const SharedSet> set = nullptr);
  FluxRound& flux_round(const Stream& stream, const Pack& carrier);

  /// Starts the messages of every fill in flight, so that ranks may finish them in any order.
  Task<> post_all();
  Network& network() { return network_; }

 private:
  template <class Plan>
  struct ForMesh {
    std::optional<Mesh> mesh;
    std::shared_ptr<const SharedSet> set;
    Plan plan;

    /// Makes it the plan of no mesh, in case building it fails, and says whether it can be patched.
    bool give_up_for(const Mesh& next) {
      const std::optional<Mesh> earlier = std::exchange(mesh, std::nullopt);
      return earlier && !set && next.is_patch_of(internal, *earlier);
    }
  };

  void check_owner(const Pack& pack) const;
  void forget_removed_fields();
  /// Sets of the same blocks get the same number, on all ranks.
  int number_of(const std::shared_ptr<const SharedSet>& set);

  Fields* fields_;
  Network network_;
  std::vector<std::shared_ptr<const SharedSet>> sets_;  // by number
  int last_replaced_set_ = 0;
  FieldRules rules_;
  GhostValidity validity_;
  std::map<GhostScope, ForMesh<GhostPlan>> ghost_plans_;
  ForMesh<TransferPlan> flux_plan_;
  std::map<std::pair<std::vector<Field>, GhostScope>, GhostFill> fills_;
  std::map<std::vector<Field>, FluxRound> flux_rounds_;
};

}  // namespace meshpack::detail
