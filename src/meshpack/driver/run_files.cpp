#include <algorithm>
#include <limits>
#include <regex>
#include <set>
#include <sstream>

#include <fmt/core.h>

#include <meshpack/driver/run_files.hpp>

namespace meshpack::detail {
namespace {

/// Their names with the newest first, each before a '/'. Those that cannot be read lead, so that
/// they get their warning.
std::string checkpoints_by_age(const std::filesystem::path& folder) {
  std::vector<std::pair<std::int64_t, std::string>> found;
  std::set<std::string> stems;
  for (const RunFile& file : run_files_in(folder)) {
    if (!file.is_checkpoint()) continue;
    stems.insert(file.likely_stem());
    const std::optional<Clock> clock = clock_of_checkpoint(file.path);
    found.emplace_back(clock ? clock->cycle : std::numeric_limits<std::int64_t>::max(),
                       file.path.filename().string());
  }
  if (stems.size() > 1) {
    throw InputError(
        fmt::format("{} holds checkpoints of several runs, such as '{}' and '{}'; give -r one file",
                    folder.string(), *stems.begin(), *stems.rbegin()));
  }
  std::ranges::sort(found, std::greater());
  std::string names;
  for (const auto& [cycle, name] : found) names += name + '/';
  return names;
}

}  // namespace

bool RunFile::is_unchanged() const {
  std::error_code gone;
  return std::filesystem::last_write_time(path, gone) == written && !gone;
}

std::vector<RunFile> run_files_in(const std::filesystem::path& folder) {
  const std::regex pattern(
      R"((.*\.[^.]*)\.(?:(?:(\d{5,18})|final)\.(phdf|rhdf|png|h5)(?:(?:\.[^.]+)?\.xdmf)?)"
      R"(|(hst)(?:\.\d+)?)(?:\.partial)?)");
  std::vector<RunFile> files;
  std::error_code unknown;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unknown)) {
    const std::string name = entry.path().filename().string();
    std::smatch parts;
    if (entry.is_directory(unknown) || !std::regex_match(name, parts, pattern)) continue;
    files.push_back(
        {entry.path(), parts[1], parts[3].matched ? parts[3] : parts[4],
         parts[2].matched ? std::optional<std::int64_t>(std::stoll(parts[2])) : std::nullopt,
         entry.last_write_time(unknown)});
  }
  std::ranges::sort(files, {}, &RunFile::path);
  return files;
}

std::optional<Clock> clock_of_checkpoint(const std::filesystem::path& path) {
  try {
    const CheckpointReader file(Communicator(), path);
    return Clock{file.contents().time, file.contents().dt, file.contents().cycle};
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::filesystem::path newest_whole_checkpoint(const Communicator& ranks,
                                              const std::filesystem::path& folder,
                                              WarningLog& log) {
  std::string names;
  ranks.agree([&] {
    if (ranks.rank() == 0) names = checkpoints_by_age(folder);
  });
  std::istringstream candidates(ranks.broadcast(names));
  for (std::string name; std::getline(candidates, name, '/');) {
    try {
      CheckpointReader(ranks, folder / name).verify();
      return folder / name;
    } catch (const InputError& error) {
      log.warn(fmt::format("passing over a checkpoint: {}", error.what()));
    }
  }
  throw InputError(fmt::format("there is no whole checkpoint in {}", folder.string()));
}

}  // namespace meshpack::detail
