// Profiles and histograms. One more bin than they show takes what falls outside.
#include <fmt/core.h>

#include <meshpack/analysis/bin_sums.hpp>
#include <meshpack/analysis/bins.hpp>
#include <meshpack/analysis/kinds.hpp>

namespace meshpack::detail {
namespace {

/// Each rule gives a cell's bin, or -1.
struct ByPosition {
  BinEdges edges;
  Coordinates coordinates;
  Vec<3> center;
  Index3 axes;  // 1 on those that count
  bool distance;

  MESHPACK_INLINE int operator()(const BatchCell&, const Vec<3>& x) const {
    if (!distance) return edges.find(axes[0] != 0 ? x[0] : axes[1] != 0 ? x[1] : x[2]);
    Vec<3> from;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) from[axis] = axes[axis] != 0 ? center[axis] : x[axis];
    // A cell's own radius must not be rounded across an edge that it lies on.
    if (coordinates != Coordinates::cartesian && center[0] == 0)
      return edges.find(
          Kokkos::hypot(x[0], coordinates == Coordinates::cylindrical ? x[2] - from[2] : 0));
    const Vec<3> offset = to_cartesian(coordinates, x) - to_cartesian(coordinates, from);
    const Vec<3, double> wide{offset[0], offset[1], offset[2]};
    return edges.find(Kokkos::sqrt(dot(wide, wide)));
  }
};

struct ByValues {
  BinEdges edges[2];
  CellValues values[2];
  bool two;

  MESHPACK_INLINE int operator()(const BatchCell& cell, const Vec<3>&) const {
    const int i = edges[0].find(values[0](cell.row, cell.number));
    const int j = two ? edges[1].find(values[1](cell.row, cell.number)) : 0;
    return i < 0 || j < 0 ? -1 : j * edges[0].bins + i;
  }
};

template <class Rule>
struct WithVolume {
  Rule rule;
  const BlockGeometry* blocks;
  Index3 ghosts;
  int outside;

  MESHPACK_INLINE CellPlace operator()(const BatchCell& cell) const {
    const BlockGeometry& block = blocks[cell.block];
    const int bin = rule(cell, block.center(cell.index + ghosts));
    return {bin < 0 ? outside : bin, block.cell_volume(cell.index + ghosts)};
  }
};

/// Gives a result whose dimensions are set the weight in each bin, and the means of `results`.
template <class Rule>
void fill_bins(Reduced& reduced, CellRows& rows, const Rule& rule, int run_axis,
               const std::vector<OneComponent>& results, const std::optional<Components>& weight) {
  const Mesh& mesh = rows.mesh();
  int shown = 1;
  for (const Reduced::Dimension& dimension : reduced.dimensions)
    shown *= static_cast<int>(dimension.edges.size()) - 1;
  const Binning binning{.bins = shown + 1,
                        .run_axis = run_axis,
                        .place = placing_by(WithVolume<Rule>{rule, rows.geometry(),
                                                             mesh.block_shape().ghosts, shown})};
  std::vector<CellValues> series(results.size() + 1);
  for (std::size_t n = 0; n < results.size(); ++n) series[n] = rows.values(results[n]);
  auto sums = sum_into_bins(rows, binning, series, rows.values(weight_component(weight)));

  reduced.outside = sums.back().back();
  for (std::vector<double>& list : sums) list.pop_back();
  for (std::size_t n = 0; n < results.size(); ++n) {
    divide_by_weight(sums[n], sums.back());
    reduced.values[results[n].name()] = std::move(sums[n]);
  }
  reduced.values["weight"] = std::move(sums.back());
}

/// The slowest that is active, so that the threads of a GPU read side by side.
int run_axis_except(const MeshSpec& spec, std::optional<Axis> binned) {
  for (const Axis axis : {x3, x2, x1}) {
    if (spec.active(axis) && axis != binned) return axis;
  }
  return binned.value_or(x1);
}

const Bins& bins_for(const Histogram& histogram, std::size_t component) {
  return histogram.bins[min(component, histogram.bins.size() - 1)];
}

/// Returns its edges on the device.
Buffer<double> add_dimension(Reduced& reduced, CellRows& rows, const std::string& name,
                             const Bins& bins) {
  Buffer<double> edges;
  rows.mesh().communicator().agree([&] {
    edges = rows.upload(reduced.dimensions.emplace_back(dimension_of(name, bins)).edges);
  });
  return edges;
}

BinEdges edges_in(const Buffer<double>& edges) {
  return {edges.data(), static_cast<int>(edges.size()) - 1};
}

}  // namespace

Demand demand_of(const Profile& profile, const MeshSpec& spec) {
  const std::vector<OneComponent> results = each_component(profile.variables);
  const int bins = bins_of_profile(profile, spec).count.value_or(0);
  return {results, with_weight(results, profile.weight),
          (bins + 1.0) * static_cast<double>(results.size() + 1), fmt::format("{} bins", bins)};
}

Demand demand_of(const Histogram& histogram, const MeshSpec&) {
  const std::vector<OneComponent> binned = each_component(histogram.variables);
  if (binned.empty() || binned.size() > 2) {
    throw InputError(
        fmt::format("a histogram takes one or two components, and not {}", binned.size()));
  }
  if (histogram.bins.empty() || histogram.bins.size() > binned.size())
    throw InputError("a histogram takes one set of bins, or one for each component");
  double bins = 1;
  for (std::size_t n = 0; n < binned.size(); ++n) {
    check_bins(bins_for(histogram, n));
    bins *= bins_for(histogram, n).count.value_or(default_histogram_bins);
  }
  return {{}, with_weight(binned, histogram.weight), bins + 1, fmt::format("{:.0f} bins", bins)};
}

Reduced reduce_to(const Profile& profile, CellRows& rows) {
  const MeshSpec& spec = rows.mesh().spec();
  const std::optional<Axis> axis = profile.axis;
  Reduced reduced{"profile"};
  const Buffer<double> edges =
      add_dimension(reduced, rows, axis ? fmt::format("x{}", *axis + 1) : "radius",
                    bins_of_profile(profile, spec));
  const ByPosition rule{edges_in(edges), spec.coordinates, profile.center,
                        axis ? 1 * *axis : Index3{spec.active(0), spec.active(1), spec.active(2)},
                        !axis};
  fill_bins(reduced, rows, rule, run_axis_except(spec, axis), each_component(profile.variables),
            profile.weight);
  return reduced;
}

Reduced reduce_to(const Histogram& histogram, CellRows& rows) {
  const std::vector<OneComponent> binned = each_component(histogram.variables);
  Reduced reduced{"histogram"};
  ByValues rule{.two = binned.size() == 2};
  Buffer<double> edges[2];
  for (std::size_t n = 0; n < binned.size(); ++n) {
    rule.values[n] = rows.values(binned[n]);
    edges[n] = add_dimension(reduced, rows, binned[n].name(),
                             bins_of_values(bins_for(histogram, n), rows, rule.values[n]));
    rule.edges[n] = edges_in(edges[n]);
  }
  fill_bins(reduced, rows, rule, run_axis_except(rows.mesh().spec(), {}), {}, histogram.weight);
  return reduced;
}

}  // namespace meshpack::detail
