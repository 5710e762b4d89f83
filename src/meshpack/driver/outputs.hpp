#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include <meshpack/driver/leftovers.hpp>
#include <meshpack/driver/run_folder.hpp>
#include <meshpack/driver/schedule.hpp>
#include <meshpack/driver/settings.hpp>
#include <meshpack/file/background_job.hpp>
#include <meshpack/file/history.hpp>

namespace meshpack::detail {

/// What is known of a run's folder before its set-up.
struct FolderAtStart {
  std::vector<RunFile> files;  ///< on rank 0
  bool expects_a_stop;         ///< and so a checkpoint, whatever the deck asks for
};

/// What outputs need of the rest of the run.
struct OutputSources {
  FolderAtStart at_start;
  std::string deck_text;
  /// Adds to a checkpoint what a restart must find there.
  std::function<void(SavedState&)> save_run;
  /// Runs before each output, but for the last checkpoint of a run that has failed.
  std::function<void()> announce;
  /// Runs before a variable is written.
  std::function<void(const Variable&)> prepare;
  std::function<std::vector<double>()> repair_totals;
  /// Tells the user something.
  std::function<void(const std::string&)> say;
};

/// A run's outputs and when each is due. Every call is collective.
///
/// Just before its first file it moves aside those that an earlier run of its stem has left, so a
/// run that fails before then changes nothing.
///
/// A reduced output takes less time to compute than to reach the disk, so the run goes on while its
/// file is committed. That output's next file, every checkpoint and the run's end wait for it.
class Outputs {
 public:
  /// Throws an InputError if the folder takes no files, or another run is using it.
  Outputs(Communicator ranks, std::filesystem::path folder, const Settings& settings,
          const Declarations& program, OutputSources sources, WarningLog& log);

  /// The sets that snapshots and checkpoints hold from now on.
  void set_particles(std::vector<ParticleSet*> sets) { particles_ = std::move(sets); }

  /// Goes on from a checkpoint, with its numbering and its history files.
  void resume(const std::filesystem::path& checkpoint, const SavedState& state, const Clock& clock);

  /// In a cycle the checkpoints go last, since they record that the results have been written.
  enum class Group { results, checkpoints };
  /// Says whether any was due.
  bool write_due(const Stream& stream, Fields& fields, const Clock& clock, Group group);

  /// Writes every output once more. A run that is `interrupted` gets a checkpoint even if its deck
  /// asks for none. A restart that has not `advanced` writes only the files that do not exist.
  /// Returns the path of a checkpoint of this state, if there is one.
  std::optional<std::filesystem::path> write_final(const Stream& stream, Fields& fields,
                                                   const Clock& clock, bool interrupted,
                                                   bool advanced);
  /// Writes only a `final` checkpoint, and returns its path.
  std::filesystem::path write_last_checkpoint(const Stream& stream, Fields& fields,
                                              const Clock& clock);

 private:
  struct Output {
    OutputSettings settings;
    Schedule schedule;
    std::optional<HistoryFile> history{};
    std::int64_t last_row = -1;  ///< its cycle

    bool is(OutputSettings::Kind kind) const { return settings.kind == kind; }
    std::string saved_name() const;
  };

  void lock_folder();
  void claim_folder();
  void write(const Stream& stream, Fields& fields, const Clock& clock, Output& output,
             const std::string& number);
  void reduce(const Stream& stream, Fields& fields, const Clock& clock, const Analysis& analysis,
              const std::filesystem::path& path, BackgroundJob& commit);
  void finish_commits();
  void add_row(const Stream& stream, Fields& fields, const Clock& clock, Output& output);
  void open_history(Output& output);
  Checkpoint checkpoint_at(const Clock& clock, const OutputSettings& settings);
  std::filesystem::path path_of(const OutputSettings& settings, const std::string& number) const;

  Communicator ranks_;
  std::filesystem::path folder_;
  const Settings& settings_;
  const Declarations& program_;
  OutputSources sources_;
  WarningLog& log_;
  std::vector<HistoryColumns> columns_;
  std::optional<RunFolder> hold_;  // on rank 0
  bool claimed_ = false;
  std::set<std::int64_t> bad_columns_;  // of the history, that have had their warning
  std::vector<ParticleSet*> particles_;
  std::vector<Output> outputs_;
  Output unasked_checkpoint_;
  std::optional<Origin> origin_;
  MemoryPool workspace_;
  std::map<std::string, BackgroundJob> commits_;  // by saved name; they end before `hold_`
};

}  // namespace meshpack::detail
