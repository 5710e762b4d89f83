#pragma once

#include <filesystem>
#include <vector>

namespace meshpack {

struct TableRow {
  int line;  ///< in the file, from 1
  std::vector<double> values;
};

/// The rows of a text file of finite numbers, as editors and spreadsheets save one; see
/// docs/deck-syntax.md. Throws an InputError that names the line of a row that has not so many
/// columns of them. There may be no rows. Not collective.
std::vector<TableRow> read_table(const std::filesystem::path& path, int columns);

}  // namespace meshpack
