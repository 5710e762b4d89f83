#pragma once

#include <deque>
#include <optional>

#include <meshpack/adapt/remesher.hpp>
#include <meshpack/adapt/sparse_tracker.hpp>
#include <meshpack/driver/outputs.hpp>
#include <meshpack/driver/particle_sets.hpp>
#include <meshpack/driver/progress.hpp>
#include <meshpack/driver/simulation.hpp>
#include <meshpack/driver/stop_request.hpp>
#include <meshpack/solver/solver.hpp>

namespace meshpack::detail {

/// A simulation under way: its mesh, fields and solvers, and the loop over cycles. Collective.
class MainLoop {
 public:
  /// The settings must outlive it. With a checkpoint, the run goes on from there.
  MainLoop(Simulation& simulation, const Settings& settings,
           std::optional<CheckpointReader> checkpoint);
  ~MainLoop() { simulation_.loop_ = nullptr; }
  MainLoop(const MainLoop&) = delete;
  MainLoop& operator=(const MainLoop&) = delete;

  /// Runs to the end, or until it is asked to stop.
  void run(const StopRequest& stop);

  const Clock& clock() const { return clock_; }
  Real time() const { return static_cast<Real>(clock_.time); }
  bool restarted() const { return restarted_; }
  const Stream& stream() const { return stream_; }
  GhostExchange& ghosts() { return ghosts_; }
  ParticleSets& particles() { return particles_; }

 private:
  void set_initial_state();
  void resume(const CheckpointReader& checkpoint);
  void save(SavedState& state);
  void fill_ghosts_for(const Variable& variable);
  void write_due_outputs();
  void end(bool interrupted);
  void take_step();
  Ghosts ghosts_of(const Field& field) const;
  void adapt_mesh();
  void update_sparse_storage();
  Real stable_time_step();
  Real allowed_time_step() const;
  std::vector<double> block_costs();
  bool has_costs() const { return program_.block_cost || particles_.have_costs(); }
  bool finished() const;

  Simulation& simulation_;
  const Declarations& program_;
  const Settings& settings_;
  std::optional<CheckpointReader> checkpoint_;  // until it has been read
  bool restarted_ = checkpoint_.has_value();
  Stream stream_;
  Clock clock_;
  Outputs outputs_;
  Progress progress_;
  Fields fields_;
  GhostExchange ghosts_;
  Remesher remesher_;
  ParticleSets particles_;
  std::optional<SparseTracker> sparse_;
  std::deque<Solver> solvers_;
  std::optional<std::uint64_t> tagged_revision_;  // of the fields, when this state was tagged
};

}  // namespace meshpack::detail
