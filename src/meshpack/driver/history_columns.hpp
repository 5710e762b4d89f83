#pragma once

#include <string>
#include <vector>

#include <meshpack/driver/declarations.hpp>

namespace meshpack::detail {

/// How many columns come first in every history: time, dt, cycle and nbtotal.
inline constexpr int clock_columns = 4;

/// The program's columns, or else the totals of its conserved fields.
std::vector<HistoryColumns> history_columns(const Declarations& program);

/// Of a whole row: the clock's, the program's, and then perhaps those of `repair_names`.
std::vector<std::string> history_names(const Declarations& program, bool with_repairs);

/// The names that a history's heading would have more than once.
std::vector<std::string> repeated_names(std::vector<std::string> names);

}  // namespace meshpack::detail
