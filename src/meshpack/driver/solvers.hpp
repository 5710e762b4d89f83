#pragma once

#include <deque>
#include <string>
#include <vector>

#include <meshpack/driver/settings.hpp>
#include <meshpack/solver/solver.hpp>

namespace meshpack::detail {

/// A Simulation's solvers, one for each evolved field. Every call is collective.
class Solvers {
 public:
  /// The declarations must outlive it.
  Solvers(const Stream& stream, GhostExchange& ghosts, const Declarations& program,
          const Settings& settings, const std::optional<StreamPool>& streams);

  /// Takes the memory that the next step needs.
  void prepare();
  Real stable_time_step(Real time, Repair repairs);
  /// Returns the stable step of the new state.
  Real advance(Real time, Real dt);
  /// Applies the floors of the laws whose fields these equations have advanced.
  void repair(const Equations& advanced, Real time);

  void save(SavedState& state);
  void restore(const SavedState& state);

  /// What floors and flux correction have done since the run began, as `repair_names` lists it.
  std::vector<double> repair_totals();
  /// The same as lines of text; none if they have done nothing.
  std::string repair_summary();

  /// Which of the deck's keys may keep a state physical.
  std::string advice() const;

 private:
  Stream stream_;
  const Declarations& program_;
  std::deque<Solver> solvers_;
};

/// For each evolved field: the cells that were floored, those that were redone at first order, and
/// what floors added to the integral of each component.
std::vector<std::string> repair_names(const Declarations& program);

}  // namespace meshpack::detail
