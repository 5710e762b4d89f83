#include <algorithm>
#include <charconv>
#include <fstream>
#include <sstream>

#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/file/history.hpp>
#include <meshpack/file/whole_file.hpp>

namespace meshpack {
namespace {

void replace_history(const std::filesystem::path& path, std::string_view text) {
  detail::WholeFile file(path);
  detail::write_text(file.temporary(), text);
  file.commit();
}

/// The length of the whole lines that come before the first row beyond `limit`.
std::size_t length_up_to(std::string_view rows, double limit) {
  std::size_t start = 0;
  for (std::size_t end = rows.find('\n'); end != std::string_view::npos;
       start = end + 1, end = rows.find('\n', start)) {
    double first = limit;  // a comment stays
    std::from_chars(&rows[rows.find_first_not_of(' ', start)], &rows[end], first);
    if (first > limit) break;
  }
  return start;
}

/// Athena++'s reader looks for just this line, right above the names of the columns.
constexpr std::string_view history_title = "# Athena++ history data\n";
/// That of version 1.0, whose files are continued as they are.
constexpr std::string_view earlier_history_title = "# meshpack history\n";

std::string history_heading(const std::vector<std::string>& columns,
                            std::string_view title = history_title) {
  std::string heading = std::string(title) + '#';
  for (std::size_t n = 0; n < columns.size(); ++n)
    heading += fmt::format(" [{}]={}", n + 1, detail::column_heading(columns[n]));
  return heading + '\n';
}

bool starts_with_heading(std::string_view text, const std::vector<std::string>& columns) {
  return text.starts_with(history_heading(columns)) ||
         text.starts_with(history_heading(columns, earlier_history_title));
}

void resume_history(const std::filesystem::path& path, const std::vector<std::string>& columns,
                    double limit) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error(fmt::format("cannot read {}, to continue it", path.string()));
  std::ostringstream buffer;
  buffer << file.rdbuf();
  const std::string text = buffer.str();
  const std::string kept = starts_with_heading(text, columns)
                               ? text.substr(0, length_up_to(text, limit))
                               : history_heading(columns);
  if (kept == text) return;
  int number = 1;
  const auto spare = [&] { return fmt::format("{}.{}", path.string(), number); };
  while (std::filesystem::exists(spare())) ++number;
  replace_history(spare(), text);
  replace_history(path, kept);
}

}  // namespace

std::string detail::column_heading(std::string name) {
  std::ranges::replace_if(name, [](unsigned char letter) { return letter <= ' '; }, '_');
  return name;
}

bool detail::has_columns(const Communicator& ranks, const std::filesystem::path& history,
                         const std::vector<std::string>& columns) {
  static_assert(history_title.size() >= earlier_history_title.size());
  std::string start(history_heading(columns).size(), ' ');
  if (ranks.rank() == 0)
    std::ifstream(history, std::ios::binary).read(start.data(), std::ssize(start));
  return starts_with_heading(ranks.broadcast(start), columns);
}

HistoryFile::HistoryFile(Communicator ranks, std::filesystem::path path,
                         const std::vector<std::string>& columns, std::optional<double> resume_at)
    : ranks_(std::move(ranks)), path_(std::move(path)), columns_(columns.size()) {
  ranks_.agree([&] {
    if (ranks_.rank() != 0) return;
    if (resume_at && std::filesystem::exists(path_)) {
      resume_history(path_, columns, *resume_at);
    } else {
      replace_history(path_, history_heading(columns));
    }
  });
}

void HistoryFile::append(std::span<const double> row) {
  ranks_.agree([&] {
    if (row.size() != columns_)
      throw Error(
          fmt::format("a row of {} needs {} values, not {}", path_.string(), columns_, row.size()));
    std::string line;
    for (const double value : row)
      line += fmt::format("{}{: .16e}", line.empty() ? "" : " ", value);
    if (ranks_.rank() == 0) detail::write_text(path_, line + "\n", detail::WriteMode::append);
  });
}

void HistoryFile::flush() const {
  ranks_.agree([&] {
    if (ranks_.rank() == 0) detail::flush_to_disk(path_);
  });
}

}  // namespace meshpack
