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

/// The cells of a line that hold something.
struct TableLine {
  int number;
  std::vector<std::string> entries;
  std::vector<int> positions;  // among all its cells
};

/// What programs write in place of a number, in lower case.
bool marks_no_number(std::string_view word) {
  constexpr std::string_view marks[] = {"nan",   "inf",    "infinity", "na",    "n/a",
                                        "null",  "#n/a",   "#div/0!",  "#num!", "#name?",
                                        "#ref!", "#null!", "#value!"};
  return std::ranges::count(marks, word.substr(0, word.find_first_of(" ,;\""))) > 0;
}

/// Without its comment, and with ASCII's minus for the typographic ones.
std::string content_of_table_line(std::string line) {
  if (detail::trim(line).starts_with('%')) return "";  // after a number it would mean per cent
  const std::size_t comment = line.find_first_of("#!");
  if (comment != std::string::npos && !marks_no_number(detail::lower_case(line.substr(comment))))
    line.erase(comment);
  std::string content;
  for (std::string_view rest = line; !rest.empty();) {
    const bool is_minus = rest.starts_with("\u2212") || rest.starts_with("\u2013");
    content += is_minus ? '-' : rest.front();
    rest.remove_prefix(is_minus ? 3 : 1);
  }
  return content;
}

TableLine split_table_line(int number, const std::string& content, char separator) {
  TableLine line{number, {}, {}};
  std::string cell;
  int position = 0;
  bool is_quoted = false;
  for (std::size_t n = 0; n <= content.size(); ++n) {
    if (n < content.size() && (is_quoted || content[n] != separator)) {
      is_quoted = is_quoted != (content[n] == '"');
      if (content[n] != '"') cell += content[n];
      continue;
    }
    const std::string_view entry = detail::trim(cell);
    if (!entry.empty()) {
      line.entries.emplace_back(entry);
      line.positions.push_back(position);
    }
    if (!entry.empty() || separator != ' ') ++position;
    cell.clear();
  }
  return line;
}

/// With no point beside it, a comma may be a decimal one, and separates only if nothing else does.
char separator_of(const std::string& content) {
  if (content.find(';') != std::string::npos) return ';';
  if (content.find(',') != content.npos && content.find('.') != content.npos) return ',';
  const auto has_blank = [](const std::string& entry) { return entry.find(' ') != entry.npos; };
  return std::ranges::any_of(split_table_line(0, content, ',').entries, has_blank) ? ' ' : ',';
}

/// A row with a mistyped or missing number must not pass for a title.
bool is_title_row(const std::vector<std::string>& entries, int columns) {
  const auto may_be_number = [](const std::string& entry) {
    const std::string word = detail::lower_case(entry);
    const std::size_t first = word.find_first_not_of("+-.,'([{");
    return first != std::string::npos &&
           (detail::is_digit(word[first]) || marks_no_number(word.substr(first)));
  };
  const auto numbers = std::ranges::count_if(entries, may_be_number);
  return numbers == 0 ||
         (!may_be_number(entries.front()) && numbers < columns && std::ssize(entries) > columns);
}

/// Whether no entry has a point, and one has a comma that cannot mark thousands as in 1,250.
bool has_decimal_commas(const std::vector<TableLine>& lines) {
  bool found = false;
  for (const TableLine& line : lines) {
    for (const std::string& entry : line.entries) {
      if (entry.find('.') != std::string::npos) return false;
      const std::size_t comma = entry.rfind(',');
      if (comma == std::string::npos) continue;
      const std::string tail = entry.substr(comma + 1);
      found = found || tail.size() != 3 || !std::ranges::all_of(tail, detail::is_digit) ||
              entry.starts_with('0') || entry.starts_with("-0");
    }
  }
  return found;
}

/// The first row sets the separator for all, and the cells that they must fill.
std::vector<TableLine> split_table(const std::string& text, const std::string& name, int columns) {
  std::vector<TableLine> lines;
  std::istringstream stream(text);
  int number = 0;
  char separator = ' ';
  for (std::string whole; std::getline(stream, whole);) {
    const std::string content = content_of_table_line(whole);
    if (lines.empty()) separator = separator_of(content);
    TableLine line = split_table_line(++number, content, separator);
    if (line.entries.empty() || (lines.empty() && is_title_row(line.entries, columns))) continue;
    const auto refuse = [&](const std::string& cause) {
      throw InputError(
          fmt::format("{}:{}: '{}' {}", name, number, detail::excerpt(detail::trim(whole)), cause));
    };
    if (std::ssize(line.entries) != columns) {
      const bool may_split_numbers = std::ssize(line.entries) > columns && separator == ',' &&
                                     content.find('.') == content.npos;
      refuse(fmt::format("is no row of {} numbers: split at {}, it has {}{}", columns,
                         separator == ' ' ? "blanks" : fmt::format("'{}'", separator),
                         line.entries.size(),
                         may_split_numbers ? "; write decimals with a point" : ""));
    }
    if (!lines.empty() && line.positions != lines.front().positions)
      refuse(fmt::format("leaves other cells empty than line {} does", lines.front().number));
    lines.push_back(std::move(line));
  }
  return lines;
}

}  // namespace

std::vector<TableRow> read_table(const std::filesystem::path& path, int columns) {
  const std::string name = path.string();
  const std::string text = detail::decode_text(detail::read_input_file(path, "table"));
  if (detail::looks_binary(text))
    throw InputError(fmt::format("{}: this is no text; save the table as text", name));
  std::vector<TableLine> lines = split_table(text, name, columns);
  const bool decimal_commas = has_decimal_commas(lines);
  std::vector<TableRow> rows;
  for (TableLine& line : lines) {
    TableRow& row = rows.emplace_back(TableRow{line.number, {}});
    for (std::string& entry : line.entries) {
      if (decimal_commas) std::ranges::replace(entry, ',', '.');
      if (entry.find(',') != std::string::npos) {
        throw InputError(
            fmt::format("{}:{}: the comma in '{}' is ambiguous; write decimals with a point "
                        "throughout, and thousands "
                        "with no mark",
                        name, line.number, detail::excerpt(entry)));
      }
      try {
        detail::read_deck_value(entry, row.values.emplace_back());
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}:{}: {}", name, line.number, error.what()));
      }
    }
  }
  return rows;
}

}  // namespace meshpack
