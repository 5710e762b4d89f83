#include <algorithm>

#include <meshpack/comm/device_aware.hpp>
#include <meshpack/comm/turn.hpp>
#include <meshpack/exchange/exchanger.hpp>
#include <meshpack/field/field_store.hpp>

namespace meshpack::detail {

void FluxRound::prepare(const Stream& stream, const TransferPlan& plan, const Pack& carrier) {
  if (carrier_.current()) return;
  carrier.mesh().communicator().agree([&] { mailbox_.prepare(stream, plan, carrier.variables()); });
  plan_ = &plan;
  carrier_ = carrier;
}

Task<> FluxRound::run(const Stream& stream, const FluxLauncher& launcher) {
  const Producer produce = [&](const Stream& on, const TransfersByKind& transfers, Real* buffer) {
    launcher(on, transfers[TransferKind::flux], {carrier_, buffer});
  };
  for (const GhostWatch* watch : carrier_.watches(internal)) watch->note_shared_fluxes(stream);
  mailbox_.send(stream, produce);
  produce(stream, plan_->local(), nullptr);
  co_await mailbox_.finish(stream, carrier_);
}

Exchanger::Exchanger(Fields& fields, bool device_aware_mpi)
    : fields_(&fields),
      ranks_(fields.mesh().communicator().duplicate()),
      device_aware_mpi_(device_aware_mpi) {
  if (device_aware_mpi) require_device_aware_mpi(ranks_);
}

void Exchanger::check_owner(const Pack& pack) const {
  if (!pack.comes_from(internal, *fields_))
    throw Error("this pack comes from other Fields than the GhostExchange's");
  if (pack.blocks() != pack.mesh().blocks())
    throw Error("an exchange needs a whole pack, not a partition");
}

void Exchanger::forget_removed_fields() {
  const std::vector<FieldStore::Stored>& present = fields_->store(internal).all();
  const auto lacks_one = [&](const std::vector<Field>& fields) {
    return std::ranges::any_of(fields, [&](const Field& field) {
      return std::ranges::count(present, field, &FieldStore::Stored::field) == 0;
    });
  };
  std::erase_if(fills_, [&](const auto& fill) { return lacks_one(fill.first.first); });
  std::erase_if(flux_rounds_, [&](const auto& round) { return lacks_one(round.first); });
}

GhostFill& Exchanger::ghost_fill(const Stream& stream, const Pack& pack, const GhostScope& scope) {
  check_owner(pack);
  ForMesh<GhostPlan>& ghosts = ghost_plans_[scope];
  if (ghosts.mesh == pack.mesh()) {
    ghosts.plan.make_visible(stream);
  } else {
    ghosts.plan.rebuild(stream, pack.mesh(), scope);
    ghosts.mesh = pack.mesh();
  }
  const std::pair key(pack.fields(), scope);
  auto fill = fills_.find(key);
  if (fill == fills_.end()) {
    forget_removed_fields();
    fill = fills_.emplace(key, GhostFill{scope, new_mailbox(), new_mailbox(), new_mailbox()}).first;
  }
  fill->second.prepare(stream, *fields_, rules_, ghosts.plan, pack);
  return fill->second;
}

FluxRound& Exchanger::flux_round(const Stream& stream, const Pack& carrier) {
  check_owner(carrier);
  if (flux_plan_.mesh == carrier.mesh()) {
    flux_plan_.plan.make_visible(stream);
  } else {
    flux_plan_.plan.rebuild(stream, flux_transfers(carrier.mesh()));
    flux_plan_.mesh = carrier.mesh();
  }
  auto round = flux_rounds_.find(carrier.fields());
  if (round == flux_rounds_.end())
    round = flux_rounds_.emplace(carrier.fields(), FluxRound(new_mailbox())).first;
  round->second.prepare(stream, flux_plan_.plan, carrier);
  return round->second;
}

Task<> Exchanger::post_all() {
  for (auto& entry : fills_) {
    if (entry.second.in_flight()) co_await entry.second.post();
  }
}

Mailbox Exchanger::new_mailbox() {
  constexpr int tags = 32768;  // the least that MPI promises
  const Turn turn(ranks_);     // so that every rank gives a task the same tag
  return {ranks_, mailboxes_++ % tags, device_aware_mpi_};
}

}  // namespace meshpack::detail
