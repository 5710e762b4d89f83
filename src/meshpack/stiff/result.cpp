#include <cmath>

#include <fmt/core.h>

#include <meshpack/stiff/result.hpp>

namespace meshpack {
namespace {

const char* describe_status(StiffStatus status) {
  if (status == StiffStatus::not_finite) return "its unknowns or their rates are NaN or infinite";
  if (status == StiffStatus::too_many_substeps) return "it needs more substeps than are allowed";
  return "its substep has collapsed, as when the solution blows up or leaves the rates' domain";
}

}  // namespace

void detail::check_stiff_step(const Pack& pack, int variables, Real dt,
                              const StiffOptions& options) {
  if (!(std::isfinite(dt) && dt >= 0))
    throw Error(fmt::format("a stiff step cannot have the length {}", dt));
  if (!(options.relative_tolerance > 0 && options.relative_tolerance < 1 &&
        options.absolute_tolerance > 0 && std::isfinite(options.absolute_tolerance) &&
        options.most_substeps > 0)) {
    throw Error(fmt::format(
        "a stiff step needs a relative tolerance between 0 and 1, a positive absolute one and at "
        "least one substep, not {}, {} and {}",
        options.relative_tolerance, options.absolute_tolerance, options.most_substeps));
  }
  for (const Field& field : pack.fields()) {
    if (field.staggered())
      throw Error(fmt::format("a stiff step works on cells, and '{}' has none", field.name()));
    if (variables > 0 && field.has(Property::sparse)) {
      throw Error(
          fmt::format("'{}' is sparse, so a stiff step needs a StiffSource that looks "
                      "where it is allocated",
                      field.name()));
    }
  }
  if (variables > 0 && variables != pack.variables()) {
    throw Error(fmt::format("the stiff system has {} unknowns, but the pack has {} variables",
                            variables, pack.variables()));
  }
}

void StiffResult::check() const {
  const Communicator& ranks = mesh_.communicator();
  detail::StiffTally tally;
  ranks.agree([&] { tally = tally_.get(); });
  const std::int64_t total = ranks.all_reduce(tally.failures, Reduction::sum);
  if (total == 0) return;
  ranks.agree([&] {
    if (tally.failures == 0) return;
    const Box interior = mesh_.block_shape().interior();
    const std::int64_t cell = tally.first / detail::StiffTally::statuses;
    const BlockGeometry block =
        mesh_.geometry(mesh_.first_id() + static_cast<int>(cell / interior.size()));
    throw Error(fmt::format(
        "the stiff source did not converge in {} {} {}: {}", total,
        total == 1 ? "cell," : "cells, the first",
        detail::place_text(block, interior[static_cast<int>(cell % interior.size())]),
        describe_status(static_cast<StiffStatus>(tally.first % detail::StiffTally::statuses))));
  });
}

}  // namespace meshpack
