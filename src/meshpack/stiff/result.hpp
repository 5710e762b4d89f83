#pragma once

#include <cstdint>
#include <utility>

#include <meshpack/algorithm/future.hpp>
#include <meshpack/field/pack.hpp>
#include <meshpack/stiff/options.hpp>

namespace meshpack {
namespace detail {

/// The cells of one rank that failed. Both members are reached by integer atomics alone.
struct StiffTally {
  static constexpr int statuses = 4;

  std::int64_t failures = 0;
  /// The least of `statuses * (block * cells per block + cell) + status`.
  std::int64_t first = INT64_MAX;
};

/// Throws if the arguments of a step make no sense. `variables` is how many of the pack's are
/// unknowns, or 0 if the source finds its own.
void check_stiff_step(const Pack& pack, int variables, Real dt, const StiffOptions& options);

}  // namespace detail

/// How a stiff step went, on its way from the device to the host.
class [[nodiscard]] StiffResult {
 public:
  /// `advance_stiff` makes one.
  StiffResult(Mesh mesh, Future<detail::StiffTally> tally)
      : mesh_(std::move(mesh)), tally_(std::move(tally)) {}

  /// The end of the step, for a task to `co_await`.
  const Event& event() const { return tally_.event(); }
  /// How many of this rank's cells failed. Waits for the step, but not for later work.
  std::int64_t failures() const { return tally_.get().failures; }
  /// If any cell failed, throws on all ranks an Error with the position of the first along the
  /// curve. Collective, and waits like `failures`.
  void check() const;

 private:
  Mesh mesh_;
  Future<detail::StiffTally> tally_;
};

}  // namespace meshpack
