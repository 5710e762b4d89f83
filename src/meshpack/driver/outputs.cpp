#include <cmath>

#include <fmt/core.h>
#include <unistd.h>

#include <meshpack/driver/outputs.hpp>
#include <meshpack/driver/user_kernels.hpp>
#include <meshpack/io/snapshot.hpp>
#include <meshpack/io/whole_file.hpp>

namespace meshpack::detail {
namespace {

using OutputKind = OutputSettings::Kind;

constexpr std::string_view saved_output_prefix = "meshpack:output:";

void prepare_folder(const std::filesystem::path& folder) {
  std::error_code reason;
  std::filesystem::create_directories(folder, reason);
  if (reason)
    throw InputError(
        fmt::format("cannot create the output folder {}: {}", folder.string(), reason.message()));
  try {
    write_text(WholeFile(folder / fmt::format(".meshpack-{}", getpid())).temporary(), "writable\n");
  } catch (const Error& error) {
    throw InputError(
        fmt::format("the output folder {} takes no files ({})", folder.string(), error.what()));
  }
}

std::vector<HistoryColumns> totals_of_conserved_fields(const std::vector<Field>& fields) {
  std::vector<HistoryColumns> columns;
  for (const Field& field : fields) {
    for (int n = 0; n < field.components() && field.has(Property::conserved); ++n) {
      columns.push_back({{field.component_name(n)}, [=](const Stream& stream, Fields& all) {
                           return integrate<Vec<1>>(stream, all, field, n, Component{});
                         }});
    }
  }
  return columns;
}

}  // namespace

std::string Outputs::Output::saved_name() const {
  return fmt::format("{}{}.{}", saved_output_prefix, settings.id, settings.extension());
}

Outputs::Outputs(Communicator ranks, std::filesystem::path folder, const Settings& settings,
                 const Declarations& program, std::string deck_text,
                 std::function<void(SavedState&)> save_run,
                 std::function<void(const Variable&)> prepare)
    : ranks_(std::move(ranks)),
      folder_(std::move(folder)),
      settings_(settings),
      program_(program),
      deck_text_(std::move(deck_text)),
      save_run_(std::move(save_run)),
      prepare_(std::move(prepare)),
      columns_(program.history.empty() ? totals_of_conserved_fields(program.fields)
                                       : program.history) {
  ranks_.agree([&] {
    try {
      if (ranks_.rank() == 0) prepare_folder(folder_);
    } catch (const InputError& error) {
      if (!settings.outputs.empty() || folder_ != ".") throw;
      fmt::print(stderr, "warning: {}, so a run that is stopped will be lost\n", error.what());
    }
  });
  for (const OutputSettings& output : settings.outputs)
    outputs_.push_back({output, {output.dt, output.dn}});
}

void Outputs::resume(const SavedState& state, const Clock& clock) {
  for (const auto& [name, bytes] : state.all()) {
    if (name.starts_with(saved_output_prefix)) inherited_.set(name, bytes);
  }
  for (Output& output : outputs_) {
    output.schedule.restore(state, output.saved_name(), clock);
    if (!output.is(OutputKind::history)) continue;
    const std::string last_row = output.saved_name() + ":last row";
    if (state.has(last_row)) output.last_row = state.get<std::int64_t>(last_row);
    // A row for this very time that the checkpoint does not know of came later, and comes again.
    const bool has_row = output.last_row == clock.cycle;
    open_history(output, has_row ? clock.time : std::nextafter(clock.time, -1.0));
  }
}

bool Outputs::write_due(const Stream& stream, Fields& fields, const Clock& clock, Group group) {
  bool wrote = false;
  for (Output& output : outputs_) {
    if (output.is(OutputKind::checkpoint) != (group == Group::checkpoints)) continue;
    if (const auto number = output.schedule.take_turn(clock)) {
      write(stream, fields, clock, output, fmt::format("{:05}", *number));
      wrote = true;
    }
  }
  return wrote;
}

std::optional<std::filesystem::path> Outputs::write_final(const Stream& stream, Fields& fields,
                                                          const Clock& clock, bool interrupted) {
  const auto write_all = [&](OutputKind kind) {
    for (Output& output : outputs_) {
      if (output.is(kind)) write(stream, fields, clock, output, "final");
    }
  };
  // A queue allows little time after its signal, so the checkpoint does not wait for the rest.
  write_all(OutputKind::history);
  write_all(OutputKind::checkpoint);
  std::optional<std::filesystem::path> checkpoint;
  for (const Output& output : outputs_) {
    if (output.is(OutputKind::checkpoint)) checkpoint = path_of(output.settings, "final");
  }
  if (interrupted && !checkpoint && MESHPACK_HAS_HDF5) {
    const OutputSettings unasked{.kind = OutputKind::checkpoint, .id = "restart"};
    checkpoint = path_of(unasked, "final");
    write_checkpoint(stream, fields, checkpoint_at(clock, unasked), *checkpoint);
  }
  write_all(OutputKind::snapshot);
  write_all(OutputKind::picture);
  return checkpoint;
}

void Outputs::write(const Stream& stream, Fields& fields, const Clock& clock, Output& output,
                    const std::string& number) {
  const std::filesystem::path path = path_of(output.settings, number);
  switch (output.settings.kind) {
    case OutputKind::snapshot:
      for (const Variable& variable : output.settings.variables) prepare_(variable);
      return write_snapshot(stream, fields,
                            {.variables = output.settings.variables,
                             .particles = particles_,
                             .time = clock.time,
                             .dt = clock.dt,
                             .cycle = clock.cycle,
                             .deck = deck_text_,
                             .parameters = program_.parameters,
                             .single_precision = output.settings.single_precision,
                             .compression_level = output.settings.compression_level,
                             .collective = settings_.exec.collective_output},
                            path);
    case OutputKind::checkpoint:
      return write_checkpoint(stream, fields, checkpoint_at(clock, output.settings), path);
    case OutputKind::picture:
      prepare_(output.settings.picture->variable);
      output.settings.picture->time = clock.time;
      return write_picture(stream, fields, *output.settings.picture, path);
    case OutputKind::history:
      return add_row(stream, fields, clock, output);
  }
}

void Outputs::add_row(const Stream& stream, Fields& fields, const Clock& clock, Output& output) {
  if (std::exchange(output.last_row, clock.cycle) == clock.cycle) return;
  std::vector<double> row{clock.time, clock.dt, static_cast<double>(clock.cycle),
                          static_cast<double>(fields.mesh().total_blocks())};
  for (const HistoryColumns& columns : columns_) {
    const std::vector<Real> values = columns.measure(stream, fields);
    row.insert(row.end(), values.begin(), values.end());
  }
  if (!output.history) open_history(output, std::nullopt);
  output.history->append(row);
}

void Outputs::open_history(Output& output, std::optional<double> resume_at) {
  std::vector<std::string> names{"time", "dt", "cycle", "nbtotal"};
  for (const HistoryColumns& columns : columns_)
    names.insert(names.end(), columns.names.begin(), columns.names.end());
  output.history.emplace(ranks_, path_of(output.settings, ""), names, resume_at);
}

Checkpoint Outputs::checkpoint_at(const Clock& clock, const OutputSettings& settings) {
  Checkpoint checkpoint{.time = clock.time,
                        .dt = clock.dt,
                        .cycle = clock.cycle,
                        .deck = deck_text_,
                        .parameters = program_.parameters,
                        .state = inherited_,
                        .particles = particles_,
                        .compression_level = settings.compression_level,
                        .collective = settings_.exec.collective_output};
  save_run_(checkpoint.state);
  for (const Output& output : outputs_) {
    output.schedule.save(checkpoint.state, output.saved_name());
    if (!output.history) continue;
    output.history->flush();  // a checkpoint must not outlast the rows that it counts on
    checkpoint.state.set(output.saved_name() + ":last row", output.last_row);
  }
  return checkpoint;
}

std::filesystem::path Outputs::path_of(const OutputSettings& settings,
                                       const std::string& number) const {
  return folder_ / fmt::format("{}.{}.{}{}{}", settings_.stem, settings.id, number,
                               number.empty() ? "" : ".", settings.extension());
}

}  // namespace meshpack::detail
