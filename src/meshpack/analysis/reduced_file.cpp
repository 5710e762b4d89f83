#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <meshpack/analysis/reduced_file.hpp>
#include <meshpack/file/array_file.hpp>
#include <meshpack/file/phdf_file.hpp>

namespace meshpack {
namespace detail {
namespace {

/// It refers to the result's values.
FileContents contents_of_reduced(const Reduced& reduced, double time) {
  FileContents file;
  std::vector<std::string> axes;
  std::vector<std::int32_t> log_scales;
  std::vector<std::int64_t> counts;
  std::int64_t size = 1;
  for (const auto& [name, edges, log_scale] : reduced.dimensions) {
    axes.push_back(name);
    log_scales.push_back(log_scale);
    counts.push_back(max<std::int64_t>(std::ssize(edges) - 1, 0));
    size *= counts.back();
    file.add_list(fmt::format("edges_{}", axes.size()), std::span(edges));
  }
  if (counts.empty() || counts.size() > 2 || size == 0)
    throw Error("a reduced output has one or two dimensions, each with at least two edges");
  counts.pop_back();  // what is left is the shape of a row
  for (const auto& [name, values] : reduced.values) {
    if (std::ssize(values) != size)
      throw Error(fmt::format("'{}' has {} values for {} bins", name, values.size(), size));
    file.add_list(name, std::span(values), counts);
  }
  file.set_attribute("/", "MeshpackFormat", first_meshpack_format);
  file.set_attribute("/", "Kind", reduced.kind);
  file.set_attribute("/", "Time", time);
  file.set_attribute("/", "Axes", axes);
  file.set_attribute("/", "LogScale", log_scales);
  if (reduced.coordinates != Coordinates::cartesian) {
    file.set_attribute("/", "Coordinates",
                       std::string(coordinates_names[static_cast<int>(reduced.coordinates)]));
  }
  if (reduced.outside) file.set_attribute("weight", "outside", *reduced.outside);
  return file;
}

}  // namespace

void warn_of_results_not_finite(const Reduced& reduced, const std::string& where, WarningLog& log) {
  for (const auto& [name, values] : reduced.values) {
    const auto bad = std::ranges::count_if(values, [](double x) { return !std::isfinite(x); });
    if (bad == 0) continue;
    log.warn_once("reduced " + name, fmt::format("{}: '{}' is not finite in {} of its {} values",
                                                 where, name, bad, values.size()));
  }
}

void write_logged(const Communicator& ranks, const Reduced& reduced, double time,
                  const std::filesystem::path& path, WarningLog& log, BackgroundJob* commit) {
  FileContents file;
  ranks.agree([&] {
    if (ranks.rank() == 0) file = contents_of_reduced(reduced, time);
  });
  write_file(ranks, path, file, /*collective=*/false, commit);
  warn_of_results_not_finite(reduced, path.filename().string(), log);
}

bool is_reduced_file(const std::filesystem::path& path) {
  try {
    return !ArrayFile(path).attribute("/", "MeshpackFormat").empty();
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace detail

void write_reduced(const Communicator& ranks, const Reduced& reduced, double time,
                   const std::filesystem::path& path) {
  detail::WarningLog log(ranks);
  detail::write_logged(ranks, reduced, time, path, log);
}

}  // namespace meshpack
