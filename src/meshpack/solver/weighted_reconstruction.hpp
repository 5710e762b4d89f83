#pragma once

#include <meshpack/exchange/metric.hpp>
#include <meshpack/solver/reconstruction.hpp>

// The methods of Mignone (2014), for cells that differ in width or whose centroid is not their
// middle. Each is made for one cell and axis, and then serves all components.

namespace meshpack::detail {

/// `index[axis]`, which would take the index out of a GPU's registers.
MESHPACK_INLINE int index_along(const Index3& index, int axis) {
  return axis == 0 ? index[0] : axis == 1 ? index[1] : index[2];
}

/// His modified van Leer limiter, equation 37.
class WeightedLinear {
 public:
  template <class Metric>
  MESHPACK_INLINE WeightedLinear(const Metric& metric, int axis, int index) {
    MESHPACK_UNROLL
    for (int side = 0; side < 2; ++side) {
      scale_[side] = metric.entry(axis, column::slope_scale + side, index);
      limit_[side] = metric.entry(axis, column::slope_limit + side, index);
    }
    down_ = metric.entry(axis, column::face_reach, index);
  }

  /// What each face has more than the cell.
  MESHPACK_INLINE FaceValues<Real> changes(Real rise_below, Real rise_above) const {
    const Real rise = limited_rise(rise_below, rise_above);
    return {-down_ * rise, (1 - down_) * rise};
  }

  MESHPACK_INLINE FaceValues<Real> operator()(const Vec<3>& w) const {
    const Real rise = limited_rise(w[1] - w[0], w[2] - w[1]);
    return {mul_add(-down_, rise, w[1]), mul_add(1 - down_, rise, w[1])};
  }

 private:
  static constexpr Real least_product = Kokkos::Experimental::norm_min_v<Real>;

  /// Across the cell.
  MESHPACK_INLINE Real limited_rise(Real rise_below, Real rise_above) const {
    const Real below = scale_[0] * rise_below;
    const Real above = scale_[1] * rise_above;
    const Real product = below * above;
    const Real spread = mul_add(above - below, above - below, (limit_[0] + limit_[1]) * product);
    const Real rise = fast_divide(product, spread) * mul_add(limit_[1], below, limit_[0] * above);
    return product > least_product ? rise : 0;
  }

  Vec<2> scale_;
  Vec<2> limit_;
  Real down_;
};

/// The fourth-order value on a cell's lower face, less that of the cell below.
class WeightedFace {
 public:
  template <class Metric>
  MESHPACK_INLINE WeightedFace(const Metric& metric, int axis, int index) {
    MESHPACK_UNROLL
    for (int n = 0; n < 3; ++n) weights_[n] = metric.entry(axis, column::face_weight + n, index);
  }

  MESHPACK_INLINE Real operator()(Real first, Real below, Real above, Real last) const {
    return mul_add(weights_[0], first - below,
                   mul_add(weights_[1], above - below, weights_[2] * (last - below)));
  }

 private:
  Vec<3> weights_;
};

/// Those faces and his monotone parabola. Extrema are limited as on a uniform mesh.
class WeightedParabolic {
 public:
  template <class Metric>
  MESHPACK_INLINE WeightedParabolic(const Metric& metric, int axis, int index)
      : lower_(metric, axis, index),
        upper_(metric, axis, index + 1),
        ratios_{metric.entry(axis, column::parabola_limit, index),
                metric.entry(axis, column::parabola_limit + 1, index)} {}

  MESHPACK_INLINE FaceValues<Real> operator()(const Vec<5>& w) const {
    const Vec<3> curvatures = PiecewiseParabolic::curvatures(w);
    const auto face = [&](const WeightedFace& weighted, int n) {
      const Real rise = weighted(w[n], w[n + 1], w[n + 2], w[n + 3]);
      const Real flattened =
          PiecewiseParabolic::face(w[n + 1], w[n + 2], curvatures[n], curvatures[n + 1]);
      return rise * (w[n + 2] - w[n + 1] - rise) >= 0 ? w[n + 1] + rise : flattened;
    };
    return PiecewiseParabolic::parabola(w, curvatures, {face(lower_, 0), face(upper_, 1)}, ratios_);
  }

 private:
  WeightedFace lower_;
  WeightedFace upper_;
  FaceValues<Real> ratios_;
};

/// A method as it applies to a cell along an axis.
template <class Metric>
MESHPACK_INLINE PiecewiseConstant weighted(PiecewiseConstant method, const Metric&, int, int) {
  return method;
}
template <class Metric>
MESHPACK_INLINE WeightedLinear weighted(PiecewiseLinear, const Metric& metric, int axis,
                                        int index) {
  return {metric, axis, index};
}
template <class Metric>
MESHPACK_INLINE WeightedParabolic weighted(PiecewiseParabolic, const Metric& metric, int axis,
                                           int index) {
  return {metric, axis, index};
}

/// What a stage reads of the tables, with the method of this radius.
constexpr Columns columns_of_stage(int radius) {
  const Columns of_cells = CurvedMetric::columns_of_cells();
  if (radius == 0) return of_cells;
  if (radius == 2)
    return of_cells.with(2, column::face_weight, 3).with(2, column::parabola_limit, 2);
  return of_cells.with(2, column::slope_scale, 2)
      .with(2, column::slope_limit, 2)
      .with(2, column::face_reach);
}

/// The first of the BuiltInMethods, which have such weights.
using WeightedMethods = MethodList<PiecewiseConstant, PiecewiseLinear, PiecewiseParabolic>;

}  // namespace meshpack::detail
