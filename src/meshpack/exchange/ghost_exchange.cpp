#include <algorithm>

#include <fmt/core.h>

#include <meshpack/exchange/exchanger.hpp>
#include <meshpack/exchange/ghost_exchange.hpp>

namespace meshpack {

GhostExchange::GhostExchange(Fields& fields, const ExchangeOptions& options)
    : exchanger_(std::make_unique<detail::Exchanger>(fields, options)) {}

GhostExchange::~GhostExchange() = default;

void GhostExchange::fill(const Stream& stream, const GhostTarget& target, Real time) {
  sync_wait(fill_async(stream, target, time));
}

// A coroutine outlives its caller's temporaries, so it takes copies.
// NOLINTNEXTLINE(performance-unnecessary-value-param)
Task<> GhostExchange::fill_async(Stream stream, GhostTarget target, Real time) {
  detail::GhostFill& steps = start_fill(stream, target, time);
  co_await exchanger_->post_all();
  co_await steps.finish(stream);
}

void GhostExchange::begin(const Stream& stream, const GhostTarget& target, Real time) {
  start_fill(stream, target, time).try_post();
}

void GhostExchange::finish(const Stream& stream, const GhostTarget& target) {
  detail::GhostFill& steps = fill_of(stream, target);
  if (!steps.in_flight()) throw Error("no fill of this pack has begun");
  sync_wait(exchanger_->post_all());
  sync_wait(steps.finish(stream));
}

void GhostExchange::synchronize(const Stream& stream, const Pack& pack) {
  if (pack.centering() == Centering::cell) return;
  detail::GhostFill& steps =
      exchanger_->ghost_fill(stream, pack, detail::shared_elements(pack.centering()));
  steps.start(stream, {});
  sync_wait(exchanger_->post_all());
  sync_wait(steps.finish(stream));
}

void GhostExchange::run_flux_round(const Stream& stream, const Pack& carrier, int components,
                                   const detail::FluxLauncher& launcher) {
  if (carrier.fields().size() != 1 || carrier.variables() < components ||
      carrier.centering() != Centering::cell) {
    throw Error(
        fmt::format("the carrier of a flux of {0} components must be one cell field of {0} or more",
                    components));
  }
  exchanger_->validity().forget(carrier.fields().front());
  sync_wait(exchanger_->flux_round(stream, carrier).run(stream, launcher));
}

Fields& GhostExchange::fields() const { return exchanger_->fields(); }

detail::FieldRules& GhostExchange::rules() { return exchanger_->rules(); }

detail::GhostFill& GhostExchange::fill_of(const Stream& stream, const GhostTarget& target) {
  const Centering centering = target.pack_.centering();
  const bool may_write =
      !exchanger_->observing || std::ranges::all_of(target.pack_.fields(), [](const Field& field) {
        return field.has(Property::derived);
      });
  return exchanger_->ghost_fill(stream, target.pack_,
                                {target.reach_, target.in_place_, centering, detail::Depth::all,
                                 centering != Centering::cell && may_write});
}

detail::GhostFill& GhostExchange::start_fill(const Stream& stream, const GhostTarget& target,
                                             Real time) {
  detail::GhostFill& steps = fill_of(stream, target);
  if (steps.in_flight())
    throw Error("a fill of this pack has begun already, and must finish first");
  steps.start(stream, {.value = time});
  for (const Field& field : target.pack_.fields()) {
    exchanger_->validity().forget(field);
    if (target.reach_ == Reach::faces && !target.pack_.set(detail::internal))
      exchanger_->validity().note_fill(field, exchanger_->now(time));
  }
  return steps;
}

}  // namespace meshpack
