#include <algorithm>

#include <meshpack/analysis/reduced_file.hpp>
#include <meshpack/driver/leftovers.hpp>
#include <meshpack/driver/schedule.hpp>

namespace meshpack::detail {
namespace {

bool is_of_output(const RunFile& file, const Settings& settings) {
  return std::ranges::any_of(settings.outputs, [&](const OutputSettings& output) {
    return file.stem_and_id == settings.stem + "." + output.id &&
           file.extension == output.extension();
  });
}

/// A checkpoint from elsewhere goes on with the folder's run if that has a copy of it, or has had
/// all of its checkpoints taken away.
bool is_run_of(const std::vector<RunFile>& files, const Origin& origin) {
  const auto is_copy = [&](const RunFile& file) {
    return file.is_checkpoint() && clock_of_checkpoint(file.path) == origin.clock;
  };
  return std::ranges::none_of(files, &RunFile::is_checkpoint) ||
         std::ranges::any_of(files, is_copy);
}

}  // namespace

std::vector<RunFile> leftovers(std::vector<RunFile> found, const Settings& settings,
                               const std::optional<Origin>& origin) {
  // An id with a dot could be the end of another stem. A file that has changed is the program's
  // own, and any program may end a name in .h5.
  std::erase_if(found, [&](const RunFile& file) {
    if (!file.is_unchanged()) return true;
    if (is_of_output(file, settings)) return false;
    return file.likely_stem() != settings.stem ||
           (file.extension == "h5" && !is_reduced_file(file.path));
  });
  if (!origin) return found;

  const auto is_origin = [&](const RunFile& file) {
    std::error_code unknown;
    return std::filesystem::equivalent(file.path, origin->checkpoint, unknown);
  };
  const auto own = std::ranges::find_if(found, is_origin);
  if (own == found.end() && !is_run_of(found, *origin)) return found;

  const auto is_later_checkpoint = [&](const RunFile& file) {
    return file.is_checkpoint() &&
           clock_of_checkpoint(file.path).value_or(Clock{}).cycle > origin->clock.cycle;
  };
  const bool finals_are_its_own =
      own != found.end() && !own->number && std::ranges::none_of(found, [&](const RunFile& file) {
        return !file.number && is_later_checkpoint(file);
      });
  std::erase_if(found, [&](const RunFile& file) {
    if (file.extension == "hst" || is_origin(file)) return true;  // a history keeps its own copy
    const std::int64_t written = Schedule::saved_count(
        origin->schedules,
        saved_output_name(file.stem_and_id.substr(settings.stem.size() + 1), file.extension));
    if (written == 0 && !is_of_output(file, settings)) return !is_later_checkpoint(file);
    return file.number ? *file.number < written : finals_are_its_own;
  });
  return found;
}

}  // namespace meshpack::detail
