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
  for (const GhostPlan::BoundaryPass& pass : plan.boundary_passes()) {
    for (const Field& field : pack.fields()) {
      boundaries_.push_back(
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
  if (scope_.reach == Reach::faces) apply_boundaries(stream);
}

void GhostFill::start_phase(const Stream& stream, Mailbox& mailbox, const TransferPlan& plan) {
  mailbox.send(stream, std::cref(transfers_));
  transfers_(stream, plan.local(), nullptr);
}

Task<> GhostFill::complete(const Stream& stream) {
  // A rank of fine blocks alone sends in the first phase, and receives nothing.
  co_await direct_.post();
  if (scope_.reach == Reach::all) apply_boundaries(stream);
  if (pack_.mesh().tree(internal).has_interfaces()) {
    start_phase(stream, prolonged_, plan_->prolonged());
    co_await prolonged_.finish(stream, pack_);
    for (const VariableRange& faces : preserving_divergence_)
      plan_->refined().preserve_divergence(stream, pack_, faces);
    // Where an interface meets an end of the domain, corner ghosts come from prolonged ones.
    if (scope_.reach == Reach::all) apply_boundaries(stream);
  }
  co_await direct_.close(stream);
  in_flight_ = false;
}

Task<> GhostFill::finish(const Stream& stream) {
  if (scope_.synchronizes) {
    co_await shared_.finish(stream, pack_);
    start_phase(stream, direct_, plan_->direct());
  }
  for (int message = 0; message < std::ssize(messages()); ++message)
    co_await receive(stream, message);
  co_await complete(stream);
}

void GhostFill::apply_boundaries(const Stream& stream) const {
  for (const BoundaryLaunch& launch : boundaries_)
    launch.launcher(stream, launch.field, launch.patches, transfers_.time);
}

}  // namespace meshpack::detail
