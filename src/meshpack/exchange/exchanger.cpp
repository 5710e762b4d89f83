#include <algorithm>

#include <fmt/core.h>

#include <meshpack/comm/turn.hpp>
#include <meshpack/exchange/exchanger.hpp>
#include <meshpack/field/field_store.hpp>

namespace meshpack::detail {

void FluxRound::prepare(const Stream& stream, const TransferPlan& plan, const Pack& carrier) {
  if (carrier_.current()) return;
  Transport::connect(carrier.mesh().communicator(), {mailbox_.transport()},
                     [&] { mailbox_.reserve(stream, plan, carrier.variables()); });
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

Exchanger::Exchanger(Fields& fields, const ExchangeOptions& options)
    : fields_(&fields),
      network_(fields.mesh().communicator(), options),
      rules_(fields.mesh().spec()) {}

void Exchanger::check_owner(const Pack& pack) const {
  if (!pack.comes_from(internal, *fields_))
    throw Error("this pack comes from other Fields than the GhostExchange's");
  if (!pack.set(internal) && pack.blocks() != pack.mesh().blocks())
    throw Error("an exchange needs a whole pack, not a partition");
}

int Exchanger::number_of(const std::shared_ptr<const SharedSet>& set) {
  constexpr int most_sets = 64;  // each number has plans and buffers of its own
  int vacant = static_cast<int>(sets_.size());
  for (int number = vacant - 1; number >= 0; --number) {
    const SharedSet& known = *sets_[number];
    if (known.mesh != set->mesh) {
      vacant = number;
    } else if (&known == set.get() || known.members == set->members) {
      return number;
    }
  }
  for (int tries = 0; vacant == most_sets; ++tries) {
    if (tries == most_sets)
      throw Error(fmt::format("fills of at most {} sets of blocks can be in flight", most_sets));
    last_replaced_set_ = (last_replaced_set_ + 1) % most_sets;
    const auto uses_it = [&](const auto& fill) {
      return fill.first.second.set == last_replaced_set_ && fill.second.in_flight();
    };
    // A task's fill may have ended on one rank and not on another.
    const std::int64_t busy = std::ranges::any_of(fills_, uses_it);
    if (set->mesh.communicator().all_reduce(busy, Reduction::max) == 0) vacant = last_replaced_set_;
  }
  sets_.resize(std::max<std::size_t>(sets_.size(), vacant + 1));
  sets_[vacant] = set;
  return vacant;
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

GhostFill& Exchanger::ghost_fill(const Stream& stream, const Pack& pack, GhostScope scope,
                                 std::shared_ptr<const SharedSet> set) {
  check_owner(pack);
  const auto is_wide = [&](const Field& field) { return rules_.prolongs_widely(field); };
  if (pack.mesh().tree(internal).has_interfaces() && std::ranges::any_of(pack.fields(), is_wide))
    scope = for_wide_prolongation(scope);
  std::optional<Turn> turn;  // so that every rank gives a task's set the same number
  if (set || pack.set(internal)) {
    turn.emplace(pack.mesh().communicator());
    scope.set = number_of(set ? set : pack.set(internal)->shared(internal));
    set = sets_[scope.set];
  }
  ForMesh<GhostPlan>& ghosts = ghost_plans_[scope];
  if (ghosts.mesh == pack.mesh() && ghosts.set == set) {
    ghosts.plan.make_visible(stream);
  } else {
    ghosts.plan.rebuild(stream, pack.mesh(), scope, set.get(), ghosts.give_up_for(pack.mesh()));
    ghosts.mesh = pack.mesh();
    ghosts.set = set;
  }
  const std::pair key(pack.fields(), scope);
  auto fill = fills_.find(key);
  if (fill == fills_.end()) {
    forget_removed_fields();
    fill = fills_.emplace(key, GhostFill{scope, network_, pack.mesh().spec()}).first;
  }
  fill->second.prepare(stream, *fields_, rules_, ghosts.plan, pack);
  return fill->second;
}

FluxRound& Exchanger::flux_round(const Stream& stream, const Pack& carrier) {
  check_owner(carrier);
  if (carrier.set(internal))
    throw Error("flux correction needs a whole pack, not one on a BlockSet");
  if (flux_plan_.mesh == carrier.mesh()) {
    flux_plan_.plan.make_visible(stream);
  } else {
    plan_fluxes(stream, carrier.mesh(), flux_plan_.give_up_for(carrier.mesh()), flux_plan_.plan);
    flux_plan_.mesh = carrier.mesh();
  }
  auto round = flux_rounds_.find(carrier.fields());
  if (round == flux_rounds_.end())
    round = flux_rounds_.emplace(carrier.fields(), FluxRound(network_)).first;
  round->second.prepare(stream, flux_plan_.plan, carrier);
  return round->second;
}

Task<> Exchanger::post_all() {
  for (auto& entry : fills_) {
    if (entry.second.in_flight()) co_await entry.second.post();
  }
}

}  // namespace meshpack::detail
