#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include <meshpack/analysis/bins.hpp>
#include <meshpack/analysis/kinds.hpp>

namespace meshpack::detail {

/// Of the values that some bin could hold.
struct RangeOfValues {
  using Reducer = Kokkos::MinMax<double>;

  CellValues values;
  int cells;
  bool log_scale;

  KOKKOS_FUNCTION void operator()(int n, Reducer::value_type& range) const {
    const double value = values(n / cells, n % cells);
    if (!Kokkos::isfinite(value) || (log_scale && value <= 0)) return;
    range.min_val = min(range.min_val, value);
    range.max_val = max(range.max_val, value);
  }
};

void check_bins(const Bins& bins) {
  if (bins.count.value_or(1) < 1) throw InputError("there must be at least one bin");
  for (const std::optional<double>& end : {bins.minimum, bins.maximum}) {
    if (end && (!std::isfinite(*end) || (bins.log_scale && *end <= 0))) {
      throw InputError(
          fmt::format("{} bins cannot end at {}", bins.log_scale ? "logarithmic" : "linear", *end));
    }
  }
  if (bins.minimum && bins.maximum && *bins.minimum >= *bins.maximum) {
    throw InputError(fmt::format("the bins' minimum, {}, must be below their maximum, {}",
                                 *bins.minimum, *bins.maximum));
  }
}

Bins bins_of_profile(const Profile& profile, const MeshSpec& spec) {
  int count = 1;
  double least = 0;
  double greatest = 0;
  if (const std::optional<Axis> axis = profile.axis) {
    if (*axis < x1 || *axis > x3 || !spec.active(*axis))
      throw InputError(fmt::format("the mesh has no cells to bin along x{}", *axis + 1));
    count = spec.cells[*axis];
    least = spec.lower[*axis];
    greatest = spec.upper[*axis];
  } else {
    double finest = std::numeric_limits<double>::max();
    for (int n = 0; n < 3; ++n) {
      if (!std::isfinite(profile.center[n])) throw InputError("a profile's centre must be finite");
      if (!spec.active(n)) continue;
      const double lower = spec.lower[n];
      const double upper = spec.upper[n];
      if (scales(spec.coordinates, 0, n)) continue;  // an angle
      const bool is_radius = n == 0 && spec.coordinates != Coordinates::cartesian;
      count = max(count, spec.cells[n] / (is_radius ? 1 : 2));
      greatest = std::hypot(greatest,
                            is_radius ? upper + std::abs(profile.center[n])
                                      : max(upper - profile.center[n], profile.center[n] - lower));
      const double cell = std::ldexp(1.0 / spec.cells[n], -spec.max_level);
      finest = min(finest, min(spec.position(n, cell) - lower, upper - spec.position(n, 1 - cell)));
    }
    if (profile.bins.log_scale) least = finest / 2;
  }
  const Bins& given = profile.bins;
  const Bins bins{given.count.value_or(count), given.minimum.value_or(least),
                  given.maximum.value_or(greatest), given.log_scale};
  check_bins(bins);
  return bins;
}

Bins bins_of_values(Bins bins, CellRows& rows, const CellValues& values) {
  bins.count = bins.count.value_or(default_histogram_bins);
  if (bins.minimum && bins.maximum) return bins;
  constexpr double largest = std::numeric_limits<double>::max();
  const Communicator& ranks = rows.mesh().communicator();
  const int cells = rows.mesh().block_shape().interior().size();
  double least = largest;
  double greatest = -largest;
  ranks.agree([&] {
    rows.for_each_batch({}, [&](const BlockBatch& batch) {
      RangeOfValues::Reducer::value_type range;
      Kokkos::parallel_reduce(
          "meshpack: find a range",
          Kokkos::RangePolicy<ExecutionSpace>(rows.stream.space(), 0, batch.count * cells),
          RangeOfValues{values, cells, bins.log_scale}, RangeOfValues::Reducer(range));
      least = min(least, range.min_val);
      greatest = max(greatest, range.max_val);
    });
  });
  // The sum gives zero one sign, whichever came first.
  least = ranks.all_reduce(least, Reduction::min) + 0.0;
  greatest = ranks.all_reduce(greatest, Reduction::max) + 0.0;
  if (least > greatest) least = greatest = 1;
  least = bins.minimum.value_or(min(least, bins.maximum.value_or(largest)));
  greatest = bins.maximum.value_or(max(greatest, least));
  const double margin = least < greatest ? 0 : least == 0 ? 0.5 : std::abs(least) / 2;
  bins.minimum = bins.minimum.value_or(max(least - margin, -largest));
  bins.maximum = bins.maximum.value_or(min(greatest + margin, largest));
  return bins;
}

Reduced::Dimension dimension_of(std::string name, const Bins& whole) {
  const double least = whole.minimum.value_or(0);
  const double greatest = whole.maximum.value_or(0);
  const int count = whole.count.value_or(0);
  if (!whole.log_scale) return {std::move(name), even_edges(least, greatest, count)};
  std::vector<double> edges = even_edges(std::log10(least), std::log10(greatest), count);
  for (double& edge : edges) edge = std::clamp(std::pow(10.0, edge), least, greatest);
  edges.front() = least;
  edges.back() = greatest;
  return {std::move(name), std::move(edges), true};
}

}  // namespace meshpack::detail
