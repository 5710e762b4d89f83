#pragma once

#include <optional>
#include <vector>

#include <meshpack/exchange/field_rules.hpp>
#include <meshpack/exchange/ghost_plan.hpp>
#include <meshpack/exchange/mailbox.hpp>
#include <meshpack/field/fields.hpp>

namespace meshpack::detail {

/// Carries out copies, restrictions and prolongations from the fields of a pack, each by its rules.
class PackTransfers {
 public:
  PackTransfers() = default;
  /// Without `across_levels` it can only copy, and needs no neighbourhood packs.
  PackTransfers(const Stream& stream, Fields& fields, const FieldRules& rules, const Pack& pack,
                bool across_levels);

  /// As a Producer.
  void operator()(const Stream& stream, const TransfersByKind& transfers, Real* buffer) const;

  BoundaryTime time;  ///< of the fields' values

 private:
  struct PerField {
    NeighborhoodPack source;
    VariableRange variables;
    int scalars;
    int angular;
    LevelLauncher restriction;
    LevelLauncher prolongation;
  };

  Pack pack_;
  std::vector<PerField> fields_;
};

/// The steps of filling one pack's ghosts: `start`, `receive` for each message in any order, and
/// `complete`. A fill that synchronizes, or sets the axis, has only `start` and `finish`. Between
/// remeshes they allocate nothing and never wait for the device on one rank.
class GhostFill {
 public:
  /// Collective.
  GhostFill(const GhostScope& scope, Network& network, const MeshSpec& spec);

  /// Gets ready for a pack and a plan, unless it is ready.
  void prepare(const Stream& stream, Fields& fields, const FieldRules& rules, const GhostPlan& plan,
               const Pack& pack);

  /// Starts the first phase's messages and does its local work. With `Reach::faces`, that finishes
  /// the blocks whose neighbours are all on their level and rank, and which touch no pole.
  void start(const Stream& stream, const BoundaryTime& time);
  /// The first phase's incoming messages.
  const std::vector<TransferPlan::Message>& messages() const { return plan_->direct().receives(); }
  bool try_post() { return first_mailbox().try_post(); }
  Task<> post() { return first_mailbox().post(); }
  Task<> receive(const Stream& stream, int message) {
    return direct_.receive(stream, message, pack_);
  }
  /// The rest, on a stream that is ordered after every `receive`.
  Task<> complete(const Stream& stream);
  /// Every `receive`, and `complete`.
  Task<> finish(const Stream& stream);

  Reach reach() const { return scope_.reach; }
  bool in_flight() const { return in_flight_; }

 private:
  struct BoundaryLaunch {
    BoundaryLauncher launcher;
    Pack field;
    BoundaryPatches patches;
  };
  struct AtPoles {
    Mailbox across;
    AxisMeans means;
    std::vector<BoundaryLaunch> boundaries{};
  };

  Mailbox& first_mailbox() { return scope_.synchronizes ? shared_ : direct_; }
  void start_phase(const Stream& stream, Mailbox& mailbox, const TransferPlan& plan);
  void apply(const Stream& stream, const std::vector<BoundaryLaunch>& boundaries) const;
  Task<> cross_poles(const Stream& stream, AtPoles& poles);

  GhostScope scope_;
  Mailbox shared_;
  Mailbox direct_;
  Mailbox prolonged_;
  std::optional<AtPoles> poles_;
  const GhostPlan* plan_ = nullptr;
  int plan_revision_ = -1;
  int rules_revision_ = -1;
  Pack pack_;
  PackTransfers transfers_;
  std::vector<BoundaryLaunch> boundaries_;
  std::vector<VariableRange> preserving_divergence_;
  bool in_flight_ = false;
};

}  // namespace meshpack::detail
