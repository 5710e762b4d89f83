#include <cmath>

#include <fmt/core.h>
#include <unistd.h>

#include <meshpack/driver/outputs.hpp>
#include <meshpack/driver/user_kernels.hpp>
#include <meshpack/io/whole_file.hpp>

namespace meshpack::detail {
namespace {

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

Outputs::Outputs(Communicator ranks, std::filesystem::path folder,
                 const std::vector<OutputSettings>& outputs, const Declarations& program,
                 const std::string& deck_text)
    : ranks_(std::move(ranks)),
      folder_(std::move(folder)),
      columns_(program.history.empty() ? totals_of_conserved_fields(program.fields)
                                       : program.history) {
  ranks_.agree([&] {
    if (ranks_.rank() == 0 && (!outputs.empty() || folder_ != ".")) prepare_folder(folder_);
  });
  for (const OutputSettings& settings : outputs) {
    Snapshot& contents = outputs_.emplace_back(Output{settings}).settings.contents;
    contents.deck = deck_text;
    contents.parameters = program.parameters;
  }
}

void Outputs::write_due(const Stream& stream, Fields& fields, const Clock& clock) {
  for (Output& output : outputs_) {
    const Real dt = output.settings.dt;
    const Real time =
        clock.time + 1e-9 * dt;  // rounding must not put an output off by a whole step
    if (dt >= 0 ? time < output.next_time : clock.cycle % output.settings.dn != 0) continue;
    if (dt > 0) output.next_time = min(dt * (std::floor(time / dt) + 1), time + dt);
    write(stream, fields, clock, output, fmt::format("{:05}", output.count++));
  }
}

void Outputs::write_final(const Stream& stream, Fields& fields, const Clock& clock) {
  for (Output& output : outputs_) write(stream, fields, clock, output, "final");
}

void Outputs::write(const Stream& stream, Fields& fields, const Clock& clock, Output& output,
                    const std::string& number) {
  const std::string& stem = output.settings.stem;
  if (output.settings.kind == OutputSettings::Kind::snapshot) {
    Snapshot& snapshot = output.settings.contents;
    snapshot.time = clock.time;
    snapshot.dt = clock.dt;
    snapshot.cycle = clock.cycle;
    write_snapshot(stream, fields, snapshot, folder_ / fmt::format("{}.{}.phdf", stem, number));
    return;
  }

  if (std::exchange(output.last_row, clock.cycle) == clock.cycle) return;
  std::vector<std::string> names{"time", "dt", "cycle", "nbtotal"};
  std::vector<double> row{clock.time, clock.dt, static_cast<double>(clock.cycle),
                          static_cast<double>(fields.mesh().total_blocks())};
  for (const HistoryColumns& columns : columns_) {
    const std::vector<Real> values = columns.measure(stream, fields);
    names.insert(names.end(), columns.names.begin(), columns.names.end());
    row.insert(row.end(), values.begin(), values.end());
  }
  if (!output.history) output.history.emplace(ranks_, folder_ / (stem + ".hst"), names);
  output.history->append(row);
}

}  // namespace meshpack::detail
