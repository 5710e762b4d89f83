#include <meshpack/exchange/ghost_fill.hpp>

namespace meshpack::detail {

PackTransfers::PackTransfers(const Stream& stream, Fields& fields, const FieldRules& rules,
                             const Pack& pack, bool across_levels)
    : pack_(pack) {
  if (!across_levels) return;
  for (const Field& field : pack.fields()) {
    fields_.push_back({fields.neighborhood(stream, field), pack.variable(field),
                       rules.restriction(field), rules.prolongation(field)});
  }
}

void PackTransfers::operator()(const Stream& stream, const TransfersByKind& transfers,
                               Real* buffer) const {
  const Endpoints endpoints{pack_, buffer};
  copy_transfers(stream, transfers[TransferKind::copy], endpoints);
  for (const PerField& field : fields_) {
    const LevelArguments arguments{field.source, endpoints, field.first_variable};
    field.restriction(stream, transfers[TransferKind::restriction], arguments);
    field.prolongation(stream, transfers[TransferKind::prolongation], arguments);
  }
}

void GhostFill::prepare(const Stream& stream, Fields& fields, const FieldRules& rules,
                        const GhostPlan& plan, const Pack& pack) {
  if (pack_.current() && rules_revision_ == rules.revision()) return;
  const Mesh& mesh = pack.mesh();
  // Ranks in the middle of the domain must refuse an unknown name too, or they would wait for ever.
  for (int end = 0; end < 6; ++end) {
    if (!mesh.spec().active(end / 2) || mesh.spec().periodic(end / 2)) continue;
    for (const Field& field : pack.fields())
      rules.boundary(mesh.spec().boundaries[end / 2][end % 2], field);
  }
  boundaries_.clear();
  for (const GhostPlan::BoundaryPass& pass : plan.boundary_passes()) {
    for (const Field& field : pack.fields()) {
      boundaries_.push_back(
          {rules.boundary(pass.condition, field), fields.pack(stream, field), pass.patches});
    }
  }
  transfers_ = PackTransfers(stream, fields, rules, pack, mesh.tree().has_interfaces());
  mesh.communicator().agree([&] {
    direct_.prepare(stream, plan.direct(), pack.variables());
    prolonged_.prepare(stream, plan.prolonged(), pack.variables());
  });
  plan_ = &plan;
  pack_ = pack;
  rules_revision_ = rules.revision();
  in_flight_ = false;
}

void GhostFill::start(const Stream& stream, const BoundaryTime& time) {
  time_ = time;
  in_flight_ = true;
  direct_.send(stream, std::cref(transfers_));
  transfers_(stream, plan_->direct().local(), nullptr);
  if (scope_.reach == Reach::faces) apply_boundaries(stream);
}

Task<> GhostFill::complete(const Stream& stream) {
  co_await post();  // a rank of fine blocks alone sends in the first phase, and receives nothing
  if (scope_.reach == Reach::all) apply_boundaries(stream);
  if (pack_.mesh().tree().has_interfaces()) {
    prolonged_.send(stream, std::cref(transfers_));
    transfers_(stream, plan_->prolonged().local(), nullptr);
    co_await prolonged_.finish(stream, pack_);
    // Where an interface meets an end of the domain, corner ghosts come from prolonged ones.
    if (scope_.reach == Reach::all) apply_boundaries(stream);
  }
  co_await direct_.close(stream);
  in_flight_ = false;
}

Task<> GhostFill::finish(const Stream& stream) {
  for (int message = 0; message < std::ssize(messages()); ++message)
    co_await receive(stream, message);
  co_await complete(stream);
}

void GhostFill::apply_boundaries(const Stream& stream) const {
  for (const BoundaryLaunch& launch : boundaries_)
    launch.launcher(stream, launch.field, launch.patches, time_);
}

}  // namespace meshpack::detail
