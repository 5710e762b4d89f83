#pragma once

#include <deque>
#include <functional>
#include <vector>

#include <meshpack/driver/settings.hpp>

namespace meshpack::detail {

/// The parts of a Simulation's step that run its own kernels: its Equations, and the operators
/// that are split off in Strang's way. Every call is collective.
class OwnSchemes {
 public:
  struct Part {
    std::function<void()> run;
    bool only_calms = false;
    const Equations* equations = nullptr;  ///< those that it advances, if it is a super-step
  };
  using Parts = std::vector<Part>;

  /// The declarations and the settings must outlive it.
  OwnSchemes(const Stream& stream, GhostExchange& ghosts, const Declarations& program,
             const Settings& settings, const std::optional<StreamPool>& streams);

  Real longest_step() const;
  /// The laws' stable step, shortened for their terms.
  Real with_terms(Real stable) const;
  /// What a step does before the laws take theirs, and after.
  Parts before_laws(Real time, Real dt);
  Parts after_laws(Real time, Real dt);

 private:
  Real time_scale(const Equations& equations) const;
  Part split_part(std::size_t number, Real time, Real dt);
  void take_split_step(std::size_t number, Real time, Real dt);

  Stream stream_;
  Fields& fields_;
  const Declarations& program_;
  Real cfl_;
  std::deque<MethodOfLines> unsplit_;
  std::map<std::size_t, MethodOfLines> parabolic_;  // by their places among the split operators
};

/// The scratch copies that a program's Equations take.
std::vector<Field> registers_of_equations(const Declarations& program, const Settings& settings);

}  // namespace meshpack::detail
