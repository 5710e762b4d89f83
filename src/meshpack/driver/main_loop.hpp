#pragma once

#include <optional>

#include <meshpack/adapt/remesher.hpp>
#include <meshpack/adapt/sparse_tracker.hpp>
#include <meshpack/driver/outputs.hpp>
#include <meshpack/driver/own_schemes.hpp>
#include <meshpack/driver/particle_sets.hpp>
#include <meshpack/driver/progress.hpp>
#include <meshpack/driver/simulation.hpp>
#include <meshpack/driver/solvers.hpp>
#include <meshpack/driver/stop_request.hpp>

namespace meshpack::detail {

/// What a run goes on from.
struct Restart {
  std::filesystem::path path;
  CheckpointReader checkpoint;
};

/// A simulation under way: its mesh, fields and solvers, and the loop over cycles. Collective.
class MainLoop {
 public:
  /// The settings, the log and the request must outlive it.
  MainLoop(Simulation& simulation, const Settings& settings, std::optional<Restart> restart,
           FolderAtStart folder, WarningLog& log, StopRequest& stop);
  ~MainLoop() { simulation_.loop_ = nullptr; }
  MainLoop(const MainLoop&) = delete;
  MainLoop& operator=(const MainLoop&) = delete;

  /// Makes or reads the first state.
  void start();
  // These four are as in Run.
  bool step(double until);
  bool finished() const { return phase_ != Phase::running || interruption_ || reached_limit(); }
  void change(const std::function<void()>& action);
  void end();

  bool failed() const { return phase_ == Phase::failed; }
  void ask_to_stop() { stop_.ask(); }
  /// For when a call has thrown on all of `ranks`: writes a checkpoint if there is a good state
  /// that none holds yet. Returns a sentence on that, or nothing.
  std::string rescue(const Communicator& ranks);

  const Clock& clock() const { return clock_; }
  Real time() const { return static_cast<Real>(clock_.time); }
  const Stream& stream() const { return stream_; }
  GhostExchange& ghosts() { return ghosts_; }
  ParticleSets& particles() { return particles_; }

 private:
  /// What the present cycle has still to do. A checkpoint keeps it, so the numbers are fixed.
  enum class Pending : int {
    nothing = 0,
    sparse_storage = 1,
    new_blocks = 2,  ///< repairs and the time step, after a remesh
    adapting = 3,
    time_step = 4,
    no_good_state = 5,  ///< the fields are between two states, or not physical
  };

  enum class Phase { running, busy, failed, ended };

  /// Runs one of the public calls, and says in its errors where the run was.
  void perform(const std::function<void()>& work);
  std::string how_to_go_on(const std::filesystem::path& checkpoint) const;
  void set_initial_state();
  void resume(const Restart& restart);
  void save(SavedState& state);
  void write_due_outputs();
  void announce_output();
  void write_last_outputs();
  void take_step(double until);
  void run_part(const OwnSchemes::Part& part);
  void settle_within_step(bool only_calmed = false);
  void find_next_step(Real stable);
  void run_remesh_hooks(bool new_blocks);
  void finish_cycle();
  void adapt_mesh();
  void take_up_new_blocks();
  void update_sparse_storage();
  bool change_storage(const std::function<bool()>& change);
  bool laws_read_changing_fields() const;
  bool has_magnetized_law() const;
  Real stable_time_step(Repair repairs);
  void refresh();
  void let_program_write(const std::function<void()>& action);
  Real allowed_time_step(Real stable) const;
  std::vector<double> block_costs();
  bool has_costs() const { return program_.block_cost || particles_.have_costs(); }
  bool reached_limit() const;

  Simulation& simulation_;
  const Declarations& program_;
  const Settings& settings_;
  WarningLog& log_;
  StopRequest& stop_;
  Phase phase_ = Phase::running;
  std::optional<Interruption> interruption_;
  std::optional<Restart> restart_;  // until it has been read
  bool advanced_ = false;           // beyond the state that this process began with
  bool stepped_ = false;
  bool announced_ = false;  // whether `before_output` has seen this state
  Pending pending_ = Pending::no_good_state;
  Stream stream_;
  // Given back before the last checkpoint, which must find memory when a remesh has found none.
  DeviceView<char*> spare_device_memory_;
  Kokkos::View<char*, Kokkos::HostSpace> spare_host_memory_;
  Clock clock_;
  Progress progress_;
  Outputs outputs_;
  Fields fields_;
  GhostExchange ghosts_;
  Remesher remesher_;
  ParticleSets particles_;
  std::optional<SparseTracker> sparse_;
  std::optional<Solvers> solvers_;  // these two always, once the fields have been added
  std::optional<OwnSchemes> own_schemes_;
};

}  // namespace meshpack::detail
