#include <algorithm>
#include <numbers>

#include <meshpack/fluid/scale_factors.hpp>

namespace meshpack::fluid::detail {

/// The radius or θ of the domain.
struct ScalingAxis {
  Real lower;
  Real upper;
  bool wraps;
  bool mirrors_below;
  bool mirrors_above;

  /// Where the state at a coordinate comes from.
  MESHPACK_INLINE Real origin_of(Real x) const {
    if (x < lower) return wraps ? x + (upper - lower) : mirrors_below ? 2 * lower - x : x;
    if (x > upper) return wraps ? x - (upper - lower) : mirrors_above ? 2 * upper - x : x;
    return x;
  }
};

struct SetScaleFactors {
  Pack scales;
  bool at_centroids;
  ScalingAxis radial;
  ScalingAxis polar;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    const BlockGeometry& block = scales.geometry(cell);
    const Vec<3> x = at_centroids ? block.centroid(cell.index) : block.center(cell.index);
    const Real radius = azimuth_of(block) > 0 ? radial.origin_of(x[0]) : 1;
    // An inactive θ is a sheet at its centroid.
    const Real angle =
        scales.shape().active(1) ? polar.origin_of(x[1]) : block.centroid(cell.index)[1];
    scales.store(cell, Vec<2>{radius, azimuth_of(block) == 2 ? radius * Kokkos::sin(angle) : 1});
  }
};

namespace {

ScalingAxis scaling_axis(const MeshSpec& domain, int axis) {
  const auto reflects = [&](int side) { return domain.boundaries[axis][side] == "reflecting"; };
  const bool ends_at_pole = axis == 1 && domain.upper[axis] == std::numbers::pi_v<Real>;
  return {domain.lower[axis], domain.upper[axis], domain.periodic(axis),
          reflects(0) && domain.lower[axis] != 0, reflects(1) && !ends_at_pole};
}

}  // namespace

Field add_scratch(Simulation& sim, const Field& scratch) {
  sim.initialize([&sim, scratch] {
    if (std::ranges::count(sim.fields().all(), scratch) == 0)
      sim.fields().add(sim.stream(), scratch);
  });
  return scratch;
}

ScaleFactors::ScaleFactors(Simulation& sim, const std::string& name, At place)
    : sim_(sim),
      field_(add_scratch(sim, Field(name, {.components = 2, .derived = true}).scratch(name))),
      place_(place) {}

Pack ScaleFactors::pack(const Stream& stream) {
  const Pack scales = sim_.fields().pack(stream, field_);
  if (mesh_ == scales.mesh()) return scales;
  const MeshSpec& domain = sim_.domain();
  for_each_cell(stream, "meshpack: scale factors", scales, scales.padded(),
                SetScaleFactors{scales, place_ == At::centroids, scaling_axis(domain, 0),
                                scaling_axis(domain, 1)});
  stream.wait();  // since any stream may read them
  mesh_ = scales.mesh();
  return scales;
}

}  // namespace meshpack::fluid::detail
