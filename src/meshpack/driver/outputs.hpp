#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include <meshpack/driver/schedule.hpp>
#include <meshpack/driver/settings.hpp>
#include <meshpack/io/checkpoint.hpp>
#include <meshpack/io/history.hpp>

namespace meshpack::detail {

/// A run's outputs and when each is due. Every call is collective.
class Outputs {
 public:
  /// Creates the folder and checks that it takes files; throws an InputError if not. Changes no
  /// file. `save_run` adds to a checkpoint what the rest of the run must find there, and
  /// `prepare` runs before a variable is written.
  Outputs(Communicator ranks, std::filesystem::path folder, const Settings& settings,
          const Declarations& program, std::string deck_text,
          std::function<void(SavedState&)> save_run, std::function<void(const Variable&)> prepare);

  /// The sets that snapshots and checkpoints hold from now on.
  void set_particles(std::vector<ParticleSet*> sets) { particles_ = std::move(sets); }

  /// Goes on from a checkpoint, with its numbering and its history files.
  void resume(const SavedState& state, const Clock& clock);

  /// In a cycle the checkpoints go last, since they record that the results have been written.
  enum class Group { results, checkpoints };
  /// Says whether any was due.
  bool write_due(const Stream& stream, Fields& fields, const Clock& clock, Group group);

  /// Writes every output once more. A run that is `interrupted` gets a checkpoint even if its deck
  /// asks for none. Returns the path of a checkpoint that was written, if any.
  std::optional<std::filesystem::path> write_final(const Stream& stream, Fields& fields,
                                                   const Clock& clock, bool interrupted);

 private:
  struct Output {
    OutputSettings settings;
    Schedule schedule;
    std::optional<HistoryFile> history;
    std::int64_t last_row = -1;  ///< its cycle

    bool is(OutputSettings::Kind kind) const { return settings.kind == kind; }
    std::string saved_name() const;
  };

  void write(const Stream& stream, Fields& fields, const Clock& clock, Output& output,
             const std::string& number);
  void add_row(const Stream& stream, Fields& fields, const Clock& clock, Output& output);
  void open_history(Output& output, std::optional<double> resume_at);
  Checkpoint checkpoint_at(const Clock& clock, const OutputSettings& settings);
  std::filesystem::path path_of(const OutputSettings& settings, const std::string& number) const;

  Communicator ranks_;
  std::filesystem::path folder_;
  const Settings& settings_;
  const Declarations& program_;
  std::string deck_text_;
  std::function<void(SavedState&)> save_run_;
  std::function<void(const Variable&)> prepare_;
  std::vector<HistoryColumns> columns_;
  std::vector<ParticleSet*> particles_;
  std::vector<Output> outputs_;
  SavedState inherited_;  // so that an output keeps its numbering while it is switched off
};

}  // namespace meshpack::detail
