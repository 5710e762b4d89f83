#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <unistd.h>

#include <meshpack/analysis/kinds.hpp>
#include <meshpack/analysis/reduced_file.hpp>
#include <meshpack/driver/history_columns.hpp>
#include <meshpack/driver/outputs.hpp>
#include <meshpack/file/logged_writers.hpp>
#include <meshpack/file/value_watch.hpp>
#include <meshpack/picture/logged_writer.hpp>

namespace meshpack::detail {
namespace {

using OutputKind = OutputSettings::Kind;

/// Of the reduced outputs' workspace, from one to the next. Only a GPU is slow to allocate.
constexpr std::size_t most_bytes_kept = device_is_host ? 0 : 512 << 20;

}  // namespace

std::string Outputs::Output::saved_name() const {
  return saved_output_name(settings.id, settings.extension());
}

Outputs::Outputs(Communicator ranks, std::filesystem::path folder, const Settings& settings,
                 const Declarations& program, OutputSources sources, WarningLog& log)
    : ranks_(std::move(ranks)),
      folder_(std::move(folder)),
      settings_(settings),
      program_(program),
      sources_(std::move(sources)),
      log_(log),
      columns_(history_columns(program)),
      unasked_checkpoint_{{.kind = OutputKind::checkpoint, .id = "restart"}, {-1, 1}} {
  try {
    ranks_.agree([&] {
      if (ranks_.rank() == 0) hold_.emplace(folder_, settings.stem);
    });
  } catch (const InputError& error) {
    if (!settings.outputs.empty() || folder_ != ".") throw;
    log_.warn(fmt::format("{}, so a run that is stopped will be lost", error.what()));
  }
  // Runs with no outputs can share a folder, until one of them is stopped.
  if (!settings.outputs.empty() || sources_.at_start.expects_a_stop) lock_folder();
  for (const OutputSettings& output : settings.outputs)
    outputs_.push_back({output, {output.dt, output.dn}});
}

void Outputs::lock_folder() {
  std::int64_t locked = 1;
  ranks_.agree([&] { locked = !hold_ || hold_->lock(); });
  if (ranks_.all_reduce(locked, Reduction::min) != 0) return;
  log_.warn_once("lock", fmt::format("{} takes no locks, so see to it yourself that no other run "
                                     "writes files named '{}' there",
                                     folder_.string(), settings_.stem));
}

void Outputs::resume(const std::filesystem::path& checkpoint, const SavedState& state,
                     const Clock& clock) {
  origin_ = {checkpoint, clock, {}};
  for (const auto& [name, bytes] : state.all()) {
    if (name.starts_with(saved_output_name())) origin_->schedules.set(name, bytes);
  }
  for (Output& output : outputs_) {
    output.schedule.restore(state, output.saved_name(), clock);
    const std::string last_row = output.saved_name() + ":last row";
    if (state.has(last_row)) output.last_row = state.get<std::int64_t>(last_row);
  }
}

void Outputs::claim_folder() {
  if (claimed_) return;
  try {
    lock_folder();
    // Such a run has had no lock until now, so another may have been stopped since it began.
    if (hold_ && settings_.outputs.empty()) {
      std::vector<RunFile>& files = sources_.at_start.files;
      std::erase_if(files, std::mem_fn(&RunFile::is_checkpoint));
      std::ranges::copy_if(run_files_in(folder_), std::back_inserter(files),
                           &RunFile::is_checkpoint);
    }
  } catch (const InputError&) {  // a run with no outputs, beside one that has the lock
    folder_ /= ranks_.broadcast(fmt::format("{}.stopped.{}", settings_.stem, getpid()));
    sources_.at_start.files.clear();
    ranks_.agree([&] {
      if (hold_) hold_.emplace(folder_, settings_.stem);
    });
  }
  ranks_.agree([&] {
    const std::vector<RunFile> files =
        leftovers(std::move(sources_.at_start.files), settings_, origin_);
    if (files.empty() || !hold_) return;
    sources_.say(fmt::format("moved {} of an earlier run to {}",
                             files.size() == 1 ? "a file" : fmt::format("{} files", files.size()),
                             hold_->set_aside(files).lexically_normal().string()));
  });
  for (Output& output : outputs_) {
    if (output.is(OutputKind::history)) open_history(output);
  }
  claimed_ = true;
}

bool Outputs::write_due(const Stream& stream, Fields& fields, const Clock& clock, Group group) {
  bool wrote = false;
  for (Output& output : outputs_) {
    if (output.is(OutputKind::checkpoint) != (group == Group::checkpoints)) continue;
    const Schedule before = output.schedule;
    const auto number = output.schedule.take_turn(clock);
    if (!number) continue;
    try {
      sources_.announce();
      claim_folder();
      write(stream, fields, clock, output, fmt::format("{:05}", *number));
    } catch (...) {
      output.schedule = before;  // so that a restart from here writes it
      throw;
    }
    wrote = true;
  }
  return wrote;
}

std::optional<std::filesystem::path> Outputs::write_final(const Stream& stream, Fields& fields,
                                                          const Clock& clock, bool interrupted,
                                                          bool advanced) {
  const bool keeps_files = origin_ && !advanced;
  std::optional<std::filesystem::path> checkpoint;
  const auto write_one = [&](Output& output) {
    if (!keeps_files) claim_folder();
    const std::filesystem::path path = path_of(output.settings, "final");
    if (keeps_files &&
        ranks_.all_reduce(std::int64_t{ranks_.rank() == 0 && std::filesystem::exists(path)},
                          Reduction::max) != 0) {
      if (output.is(OutputKind::checkpoint) && !checkpoint) checkpoint = origin_->checkpoint;
      return;
    }
    sources_.announce();
    write(stream, fields, clock, output, "final");
    if (output.is(OutputKind::checkpoint)) checkpoint = path;
  };
  const auto write_all = [&](OutputKind kind) {
    for (Output& output : outputs_) {
      if (output.is(kind)) write_one(output);
    }
  };
  // A queue allows little time after its signal, so the checkpoint does not wait for the rest.
  write_all(OutputKind::history);
  write_all(OutputKind::checkpoint);
  if (interrupted && !checkpoint && MESHPACK_HAS_HDF5) write_one(unasked_checkpoint_);
  write_all(OutputKind::snapshot);
  write_all(OutputKind::reduced);
  write_all(OutputKind::picture);
  finish_commits();
  return checkpoint;
}

std::filesystem::path Outputs::write_last_checkpoint(const Stream& stream, Fields& fields,
                                                     const Clock& clock) {
  const auto asked = std::ranges::find_if(
      outputs_, [](const Output& output) { return output.is(OutputKind::checkpoint); });
  Output& output = asked == outputs_.end() ? unasked_checkpoint_ : *asked;
  workspace_ = MemoryPool();
  try {
    finish_commits();
  } catch (const Error& error) {  // no reason to lose the state too
    log_.warn(error.what());
  }
  claim_folder();
  write(stream, fields, clock, output, "final");
  return path_of(output.settings, "final");
}

void Outputs::write(const Stream& stream, Fields& fields, const Clock& clock, Output& output,
                    const std::string& number) {
  const std::filesystem::path path = path_of(output.settings, number);
  switch (output.settings.kind) {
    case OutputKind::snapshot:
      for (const Variable& variable : output.settings.variables) sources_.prepare(variable);
      return write_logged(stream, fields,
                          Snapshot{.variables = output.settings.variables,
                                   .particles = particles_,
                                   .time = clock.time,
                                   .dt = clock.dt,
                                   .cycle = clock.cycle,
                                   .deck = sources_.deck_text,
                                   .parameters = program_.parameters,
                                   .single_precision = output.settings.single_precision,
                                   .compression_level = output.settings.compression_level,
                                   .collective = settings_.exec.collective_output,
                                   .block_fields = output.settings.block_fields,
                                   .xdmf = output.settings.xdmf},
                          path, log_);
    case OutputKind::checkpoint:
      finish_commits();  // it records that those files are written
      return write_logged(stream, fields, checkpoint_at(clock, output.settings), path, log_);
    case OutputKind::picture: {
      Picture& picture = *output.settings.picture;
      sources_.prepare(picture.variable);
      if (picture.weight) sources_.prepare(picture.weight->variable);
      picture.time = clock.time;
      return write_logged(stream, fields, picture, path, log_);
    }
    case OutputKind::reduced:
      return reduce(stream, fields, clock, *output.settings.analysis, path,
                    commits_[output.saved_name()]);
    case OutputKind::history:
      return add_row(stream, fields, clock, output);
  }
}

void Outputs::reduce(const Stream& stream, Fields& fields, const Clock& clock,
                     const Analysis& analysis, const std::filesystem::path& path,
                     BackgroundJob& commit) {
  std::set<Field> prepared;
  for (const OneComponent& input : checked_demand(analysis, fields.mesh().spec()).inputs) {
    if (prepared.insert(input.variable.declaration()).second) sources_.prepare(input.variable);
  }
  const Reduced reduced = analyze(stream, workspace_, fields, analysis);
  if (workspace_.reserved_bytes() > most_bytes_kept) workspace_ = MemoryPool();
  ranks_.agree([&] { commit.wait(); });
  write_logged(ranks_, reduced, clock.time, path, log_, &commit);
}

void Outputs::finish_commits() {
  if (commits_.empty()) return;
  ranks_.agree([&] {
    for (auto& [name, commit] : std::exchange(commits_, {})) commit.wait();
  });
}

void Outputs::add_row(const Stream& stream, Fields& fields, const Clock& clock, Output& output) {
  if (output.history && output.last_row == clock.cycle) return;
  if (!output.history) open_history(output);
  std::vector<double> row{clock.time, clock.dt, static_cast<double>(clock.cycle),
                          static_cast<double>(fields.mesh().total_blocks())};
  for (const HistoryColumns& columns : columns_)
    std::ranges::copy(columns.measure(stream, fields), std::back_inserter(row));
  if (output.settings.repair_columns)
    std::ranges::copy(sources_.repair_totals(), std::back_inserter(row));
  output.history->append(row);
  output.last_row = clock.cycle;

  // The file has rank 0's row. Columns tend to go bad together, and one warning does for those.
  std::int64_t column = 0;
  for (std::int64_t n = std::ssize(row) - 1; n >= clock_columns && ranks_.rank() == 0; --n) {
    if (!std::isfinite(row[n]) && bad_columns_.insert(n).second) column = n;
  }
  column = ranks_.all_reduce(column, Reduction::max);
  if (column == 0) return;
  const std::string where =
      fmt::format("{}, cycle {}", path_of(output.settings, "").filename().string(), clock.cycle);
  log_.warn(fmt::format("{}: the column '{}' is not finite", where,
                        history_names(program_, true)[column]));
  warn_of_values_not_finite(stream, fields, where, log_);
}

void Outputs::open_history(Output& output) {
  std::optional<double> resume_at;
  // A row for that very time that the checkpoint does not know of came later, and comes again.
  if (origin_) {
    const Clock& start = origin_->clock;
    resume_at = output.last_row == start.cycle ? start.time : std::nextafter(start.time, -1.0);
    OutputSettings& settings = output.settings;
    if (settings.repair_columns && !settings.chose_repair_columns &&
        has_columns(ranks_, path_of(settings, ""), history_names(program_, false)))
      settings.repair_columns = false;
  }
  output.history.emplace(ranks_, path_of(output.settings, ""),
                         history_names(program_, output.settings.repair_columns), resume_at);
}

Checkpoint Outputs::checkpoint_at(const Clock& clock, const OutputSettings& settings) {
  Checkpoint checkpoint{.time = clock.time,
                        .dt = clock.dt,
                        .cycle = clock.cycle,
                        .deck = sources_.deck_text,
                        .parameters = program_.parameters,
                        // An output keeps its numbering while it is switched off.
                        .state = origin_ ? origin_->schedules : SavedState(),
                        .particles = particles_,
                        .compression_level = settings.compression_level,
                        .collective = settings_.exec.collective_output};
  sources_.save_run(checkpoint.state);
  for (const Output& output : outputs_) {
    output.schedule.save(checkpoint.state, output.saved_name());
    if (!output.is(OutputKind::history)) continue;
    // A checkpoint must not outlast the rows that it counts on.
    if (output.history) output.history->flush();
    checkpoint.state.set(output.saved_name() + ":last row", output.last_row);
  }
  return checkpoint;
}

std::filesystem::path Outputs::path_of(const OutputSettings& settings,
                                       const std::string& number) const {
  return folder_ / fmt::format("{}.{}.{}{}", settings_.stem, settings.id,
                               settings.kind == OutputKind::history ? "" : number + ".",
                               settings.extension());
}

}  // namespace meshpack::detail
