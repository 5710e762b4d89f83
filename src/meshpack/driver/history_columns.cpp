#include <algorithm>

#include <meshpack/driver/history_columns.hpp>
#include <meshpack/driver/solvers.hpp>
#include <meshpack/field/reductions.hpp>
#include <meshpack/file/history.hpp>

namespace meshpack::detail {
namespace {

struct ComponentInCell {
  Pack pack;

  MESHPACK_INLINE Real operator()(const Cell& cell, int component) const {
    return pack.geometry(cell).cell_volume(cell.index) * pack.load_or_zero<1>(cell, component)[0];
  }
};

HistoryColumns totals_of_components(const Field& field) {
  HistoryColumns columns;
  for (int n = 0; n < field.components(); ++n) columns.names.push_back(field.component_name(n));
  columns.measure = [field](const Stream& stream, Fields& all) {
    const Pack pack = all.pack(stream, field);
    std::vector<Real> totals(field.components());
    reduce_groups<Reduction::sum>(stream, "meshpack: history", pack, ComponentInCell{pack}, totals);
    return totals;
  };
  return columns;
}

}  // namespace

std::vector<HistoryColumns> history_columns(const Declarations& program) {
  if (!program.history.empty()) return program.history;
  std::vector<HistoryColumns> columns;
  for (const Field& field : program.fields) {
    if (field.has(Property::conserved)) columns.push_back(totals_of_components(field));
  }
  return columns;
}

std::vector<std::string> history_names(const Declarations& program, bool with_repairs) {
  std::vector<std::string> names{"time", "dt", "cycle", "nbtotal"};
  for (const HistoryColumns& columns : history_columns(program))
    names.insert(names.end(), columns.names.begin(), columns.names.end());
  if (with_repairs) std::ranges::move(repair_names(program), std::back_inserter(names));
  return names;
}

std::vector<std::string> repeated_names(std::vector<std::string> names) {
  std::ranges::transform(names, names.begin(), column_heading);
  std::vector<std::string> repeated;
  for (auto name = names.begin(); name != names.end(); ++name) {
    if (std::count(names.begin(), name, *name) == 1) repeated.push_back(*name);
  }
  return repeated;
}

}  // namespace meshpack::detail
