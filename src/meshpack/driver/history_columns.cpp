#include <algorithm>

#include <meshpack/driver/history_columns.hpp>
#include <meshpack/driver/solvers.hpp>
#include <meshpack/driver/user_kernels.hpp>
#include <meshpack/file/history.hpp>

namespace meshpack::detail {

std::vector<HistoryColumns> history_columns(const Declarations& program) {
  if (!program.history.empty()) return program.history;
  std::vector<HistoryColumns> columns;
  for (const Field& field : program.fields) {
    for (int n = 0; n < field.components() && field.has(Property::conserved); ++n) {
      columns.push_back({{field.component_name(n)}, [=](const Stream& stream, Fields& all) {
                           return integrate<Vec<1>>(stream, all, field, n, Component{});
                         }});
    }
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
