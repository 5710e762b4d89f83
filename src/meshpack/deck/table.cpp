#include <algorithm>
#include <iterator>
#include <sstream>

#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/deck/input_file.hpp>
#include <meshpack/deck/table.hpp>
#include <meshpack/deck/text.hpp>
#include <meshpack/deck/value.hpp>

namespace meshpack {
namespace {

std::vector<std::string> entries_of_row(std::string line) {
  line = line.substr(0, line.find_first_of("#%!"));
  std::ranges::replace_if(line, [](char c) { return c == ',' || c == ';' || c == '"'; }, ' ');
  std::istringstream words(line);
  return {std::istream_iterator<std::string>(words), {}};
}

/// A row whose first entry is mistyped must not pass for one.
bool is_title_row(const std::vector<std::string>& entries) {
  const auto starts_as_number = [](const std::string& entry) {
    const std::size_t first = entry.find_first_not_of("+-.");
    return first != std::string::npos && detail::is_digit(entry[first]);
  };
  return !starts_as_number(entries.front()) && !starts_as_number(entries.back());
}

}  // namespace

std::vector<TableRow> read_table(const std::filesystem::path& path, int columns) {
  const std::string text = detail::decode_text(detail::read_input_file(path, "table"));
  if (detail::looks_binary(text))
    throw InputError(fmt::format("{}: this is no text; save the table as text", path.string()));
  std::vector<TableRow> rows;
  std::istringstream lines(text);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    const std::string place = fmt::format("{}:{}", path.string(), ++number);
    const std::vector<std::string> entries = entries_of_row(line);
    if (entries.empty() || (rows.empty() && is_title_row(entries))) continue;
    if (std::ssize(entries) != columns) {
      const bool splits_numbers = std::ssize(entries) > columns && line.find(',') != line.npos;
      throw InputError(fmt::format("{}: a row needs {} numbers, and '{}' has {}{}", place, columns,
                                   detail::excerpt(detail::trim(line)), entries.size(),
                                   splits_numbers ? "; write decimals with a point" : ""));
    }
    TableRow& row = rows.emplace_back(TableRow{number, {}});
    for (const std::string& entry : entries) {
      try {
        detail::read_deck_value(entry, row.values.emplace_back());
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}: '{}': {}", place, detail::excerpt(entry), error.what()));
      }
    }
  }
  return rows;
}

}  // namespace meshpack
