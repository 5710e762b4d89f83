#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <meshpack/file/saved_spacing.hpp>

namespace meshpack::detail {

std::vector<double> spacing_samples(const MeshSpec& spec, int axis) {
  const std::int64_t intervals = std::int64_t{2} * spec.cells[axis];
  std::vector<double> samples(intervals + 1);
  for (std::int64_t n = 0; n <= intervals; ++n)
    samples[n] = spec.spacings[axis](static_cast<double>(n) / static_cast<double>(intervals));
  return samples;
}

double SavedSpacing::operator()(double share) const {
  const auto intervals = static_cast<double>(samples.size() - 1);
  const double below = std::clamp(std::floor(share * intervals), 0.0, intervals - 1);
  const auto n = static_cast<std::size_t>(below);
  return std::lerp(samples[n], samples[n + 1], share * intervals - below);
}

std::string spacing_mismatch(const MeshSpec& spec, const MeshSpec& saved, int axis) {
  const bool has_function = is_spaced_by_function(spec, axis);
  if (has_function != is_spaced_by_function(saved, axis)) {
    return fmt::format("x{} was saved {} a spacing function, and now has {}", axis + 1,
                       has_function ? "without" : "with", has_function ? "one" : "none");
  }
  if (!has_function) return "";
  constexpr double rounding = 1e-6;  // the function may compute in another precision
  const std::vector<double> now = spacing_samples(spec, axis);
  const std::vector<double> then = spacing_samples(saved, axis);
  for (std::size_t n = 0; n < now.size(); ++n) {
    if (std::abs(now[n] - then[n]) <= rounding) continue;
    return fmt::format(
        "x{} was saved with another spacing function, which gave {:.7g} at {:.7g} where this one "
        "gives {:.7g}",
        axis + 1, then[n], static_cast<double>(n) / static_cast<double>(now.size() - 1), now[n]);
  }
  return "";
}

}  // namespace meshpack::detail
