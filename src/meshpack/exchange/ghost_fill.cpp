#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <meshpack/exchange/ghost_fill.hpp>
#include <meshpack/field/ghost_watch.hpp>

namespace meshpack::detail {

PackTransfers::PackTransfers(const Stream& stream, Fields& fields, const FieldRules& rules,
                             const Pack& pack, bool across_levels)
    : pack_(pack) {
  if (!across_levels) return;
  bool joinable = false;  // whether the last entry's launches can take more fields
  for (const Field& field : pack.fields()) {
    const bool by_default = rules.has_element_operators(field);
    if (std::exchange(joinable, by_default) && by_default) {
      fields_.back().variables.count += field.components();
      continue;
    }
    const Reach reach = rules.prolongs_widely(field) ? Reach::all : Reach::faces;
    fields_.push_back(
        {field.staggered() ? NeighborhoodPack() : fields.neighborhood(stream, field, reach),
         {pack.variable(field), field.components()},
         field.properties().scalars,
         rules.angular_component(field),
         rules.restriction(field),
         rules.prolongation(field)});
  }
}

void PackTransfers::operator()(const Stream& stream, const TransfersByKind& transfers,
                               Real* buffer) const {
  const Endpoints endpoints{pack_, buffer};
  copy_transfers(stream, transfers[TransferKind::copy], endpoints);
  for (const PerField& field : fields_) {
    const LevelArguments arguments{field.source,          endpoints,     field.variables.first,
                                   field.variables.count, field.scalars, time,
                                   field.angular};
    field.restriction(stream, transfers[TransferKind::restriction], arguments);
    field.prolongation(stream, transfers[TransferKind::prolongation], arguments);
  }
}

GhostFill::GhostFill(const GhostScope& scope, Network& network, const MeshSpec& spec)
    : scope_(scope), shared_(network), direct_(network), prolonged_(network) {
  if (has_poles(spec)) poles_.emplace(AtPoles{Mailbox(network), AxisMeans(network)});
}

void GhostFill::prepare(const Stream& stream, Fields& fields, const FieldRules& rules,
                        const GhostPlan& plan, const Pack& pack) {
  if (pack_.current() && plan_revision_ == plan.revision() && rules_revision_ == rules.revision())
    return;
  const Mesh& mesh = pack.mesh();
  // Ranks in the middle of the domain must refuse a condition too, or they would wait for ever.
  for (int end = 0; end < 6 && scope_.depth != Depth::none; ++end) {
    if (!mesh.spec().active(end / 2) || mesh.spec().periodic(end / 2)) continue;
    const std::string& name = mesh.spec().boundaries[end / 2][end % 2];
    for (const Field& field : pack.fields())
      rules.check_boundary(name, field, mesh.block_shape(), end / 2);
  }
  boundaries_.clear();
  if (poles_) poles_->boundaries.clear();
  for (const GhostPlan::BoundaryPass& pass : plan.boundary_passes()) {
    std::vector<BoundaryLaunch>& launches =
        poles_ && pass.at_poles ? poles_->boundaries : boundaries_;
    for (const Field& field : pack.fields()) {
      launches.push_back(
          {rules.boundary(pass.condition, field), fields.pack(stream, field), pass.patches});
    }
  }
  transfers_ = PackTransfers(stream, fields, rules, pack, mesh.tree(internal).has_interfaces());
  preserving_divergence_ = rules.preserving_divergence(pack);
  Transport::connect(mesh.communicator(),
                     {shared_.transport(), direct_.transport(), prolonged_.transport()}, [&] {
                       shared_.reserve(stream, plan.shared(), variables_per_transfer(pack));
                       direct_.reserve(stream, plan.direct(), variables_per_transfer(pack));
                       prolonged_.reserve(stream, plan.prolonged(), variables_per_transfer(pack));
                     });
  if (poles_) {
    Transport::connect(mesh.communicator(), {poles_->across.transport(), poles_->means.transport()},
                       [&, &poles = *poles_] {
                         poles.across.reserve(stream, plan.across_poles(),
                                              variables_per_transfer(pack));
                         poles.means.reserve(stream, plan.axis(), variables_per_transfer(pack));
                       });
  }
  plan_ = &plan;
  pack_ = pack.partition(0, mesh.blocks());  // which holds on to no set
  plan_revision_ = plan.revision();
  rules_revision_ = rules.revision();
  in_flight_ = false;
}

void GhostFill::start(const Stream& stream, const BoundaryTime& time) {
  const Kokkos::Profiling::ScopedRegion region("meshpack: start a fill");
  for (const GhostWatch* watch : pack_.watches(internal)) watch->note_fill(stream);
  transfers_.time = time;
  in_flight_ = true;
  start_phase(stream, first_mailbox(), scope_.synchronizes ? plan_->shared() : plan_->direct());
  plan_->inner().run(stream, pack_);
  if (scope_.reach == Reach::faces) apply(stream, boundaries_);
}

void GhostFill::start_phase(const Stream& stream, Mailbox& mailbox, const TransferPlan& plan) {
  mailbox.send(stream, std::cref(transfers_));
  transfers_(stream, plan.local(), nullptr);
}

Task<> GhostFill::complete(const Stream& stream) {
  // A rank of fine blocks alone sends in the first phase, and receives nothing.
  co_await direct_.post();
  if (scope_.reach == Reach::all) apply(stream, boundaries_);
  if (poles_) co_await cross_poles(stream, *poles_);
  if (pack_.mesh().tree(internal).has_interfaces()) {
    start_phase(stream, prolonged_, plan_->prolonged());
    co_await prolonged_.finish(stream, pack_);
    for (const VariableRange& faces : preserving_divergence_)
      plan_->refined().preserve_divergence(stream, pack_, faces);
    // Where an interface meets an end of the domain, corner ghosts come from prolonged ones.
    if (scope_.reach == Reach::all) apply(stream, boundaries_);
    if (scope_.reach == Reach::all && poles_) co_await cross_poles(stream, *poles_);
  }
  co_await direct_.close(stream);
  in_flight_ = false;
}

Task<> GhostFill::finish(const Stream& stream) {
  if (scope_.synchronizes) co_await shared_.finish(stream, pack_);
  if (poles_) co_await poles_->means.run(stream, pack_);
  if (scope_.synchronizes) start_phase(stream, direct_, plan_->direct());
  for (int message = 0; message < std::ssize(messages()); ++message)
    co_await receive(stream, message);
  co_await complete(stream);
}

Task<> GhostFill::cross_poles(const Stream& stream, AtPoles& poles) {
  start_phase(stream, poles.across, plan_->across_poles());
  co_await poles.across.finish(stream, pack_);
  apply(stream, poles.boundaries);
}

void GhostFill::apply(const Stream& stream, const std::vector<BoundaryLaunch>& boundaries) const {
  for (const BoundaryLaunch& launch : boundaries)
    launch.launcher(stream, launch.field, launch.patches, transfers_.time);
}

}  // namespace meshpack::detail
