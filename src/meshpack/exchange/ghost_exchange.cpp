#include <fmt/core.h>

#include <meshpack/exchange/exchanger.hpp>
#include <meshpack/exchange/ghost_exchange.hpp>

namespace meshpack {
namespace {

detail::GhostFill& fill_of(detail::Exchanger& exchanger, const Stream& stream,
                           const detail::GhostTarget& target) {
  return exchanger.ghost_fill(stream, target.pack,
                              {target.reach, target.in_place, target.pack.centering(),
                               detail::Depth::all, target.pack.centering() != Centering::cell});
}

detail::GhostFill& start_fill(detail::Exchanger& exchanger, const Stream& stream,
                              const detail::GhostTarget& target, Real time) {
  detail::GhostFill& fill = fill_of(exchanger, stream, target);
  if (fill.in_flight()) throw Error("a fill of this pack has begun already, and must finish first");
  fill.start(stream, {.value = time});
  return fill;
}

}  // namespace

GhostExchange::GhostExchange(Fields& fields, const ExchangeOptions& options)
    : exchanger_(std::make_unique<detail::Exchanger>(fields, options.device_aware_mpi)) {}

GhostExchange::~GhostExchange() = default;

void GhostExchange::fill(const Stream& stream, const detail::GhostTarget& target, Real time) {
  sync_wait(fill_async(stream, target, time));
}

// A coroutine outlives its caller's temporaries, so it takes copies.
// NOLINTNEXTLINE(performance-unnecessary-value-param)
Task<> GhostExchange::fill_async(Stream stream, detail::GhostTarget target, Real time) {
  detail::GhostFill& steps = start_fill(*exchanger_, stream, target, time);
  co_await exchanger_->post_all();
  co_await steps.finish(stream);
}

void GhostExchange::begin(const Stream& stream, const detail::GhostTarget& target, Real time) {
  start_fill(*exchanger_, stream, target, time).try_post();
}

void GhostExchange::finish(const Stream& stream, const detail::GhostTarget& target) {
  detail::GhostFill& steps = fill_of(*exchanger_, stream, target);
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
  if (carrier.fields().size() != 1 || carrier.variables() != components ||
      carrier.centering() != Centering::cell) {
    throw Error(fmt::format("the carrier of a flux of {0} components must be one cell field of {0}",
                            components));
  }
  sync_wait(exchanger_->flux_round(stream, carrier).run(stream, launcher));
}

Fields& GhostExchange::fields() const { return exchanger_->fields(); }

detail::FieldRules& GhostExchange::rules() { return exchanger_->rules(); }

}  // namespace meshpack
