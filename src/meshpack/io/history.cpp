#include <algorithm>

#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/io/history.hpp>
#include <meshpack/io/whole_file.hpp>

namespace meshpack {

HistoryFile::HistoryFile(Communicator ranks, std::filesystem::path path,
                         const std::vector<std::string>& columns)
    : ranks_(std::move(ranks)), path_(std::move(path)), columns_(columns.size()) {
  std::string heading = "# meshpack history\n#";
  for (std::size_t n = 0; n < columns.size(); ++n) {
    std::string name = columns[n];
    std::ranges::replace_if(name, [](unsigned char letter) { return letter <= ' '; }, '_');
    heading += fmt::format(" [{}]={}", n + 1, name);
  }
  ranks_.agree([&] {
    if (ranks_.rank() == 0) detail::write_text(path_, heading + "\n");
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

}  // namespace meshpack
