#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include <meshpack/driver/simulation.hpp>

namespace meshpack {

/// What `run` does, for a host code that takes the steps itself; see docs/driver.md. MPI must have
/// started. It starts Kokkos unless that runs already, and then ends it too. Every call is
/// collective over the ranks, and throws an error on all of them; one that only some ranks have
/// ends the job.
class Run {
 public:
  /// `arguments` are a command line, with the program's name first. It calls `set_up`, builds or
  /// reads the first state, and writes its outputs. Given -h, -c, -m or -n it only prints, and is
  /// then finished and has no simulation.
  Run(const Communicator& ranks, const std::vector<std::string>& arguments,
      const std::function<void(Simulation&)>& set_up);
  /// Writes nothing; see `end`.
  ~Run();
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  /// Takes one cycle, with its remesh and its outputs, and shortens it so as not to pass `until`.
  /// Returns false, and takes none, if it is at `until` or is finished.
  bool step(double until = std::numeric_limits<double>::infinity());
  /// Whether it has reached `tlim` or `nlim`, has been stopped, has failed or has ended.
  bool finished() const;

  /// To look at the state between steps. Ghosts may be filled.
  Simulation& simulation() const;
  /// Runs an action that changes fields between steps, and finds the next time step anew.
  void change(const std::function<void()>& action);

  /// Writes the final outputs, runs `at_end` and prints the closing figures. Before `tlim` and
  /// `nlim` it acts as `Simulation::stop`. After a failure, it only saves the last
  /// good state, if there is one.
  void end();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace meshpack
