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
  MESHPACK_INLINE WeightedLinear(const CurvedMetric& metric, int axis, int index) {
    MESHPACK_UNROLL
    for (int side = 0; side < 2; ++side) {
      scale_[side] = metric.entry(axis, column::slope_scale + side, index);
      limit_[side] = metric.entry(axis, column::slope_limit + side, index);
    }
    down_ = metric.entry(axis, column::face_reach, index);
  }

  /// What each face has more than the cell.
  MESHPACK_INLINE FaceValues<Real> changes(Real rise_below, Real rise_above) const {
    const Real below = scale_[0] * rise_below;
    const Real above = scale_[1] * rise_above;
    const Real product = below * above;
    const Real spread = mul_add(above - below, above - below, (limit_[0] + limit_[1]) * product);
    const Real quotient = fast_divide(product, spread) * (limit_[1] * below + limit_[0] * above);
    const Real slope = product > least_product ? quotient : 0;
    return {-down_ * slope, (1 - down_) * slope};
  }

  MESHPACK_INLINE FaceValues<Real> operator()(const Vec<3>& w) const {
    const FaceValues<Real> change = changes(w[1] - w[0], w[2] - w[1]);
    return {w[1] + change.lower, w[1] + change.upper};
  }

 private:
  static constexpr Real least_product = Kokkos::Experimental::norm_min_v<Real>;

  Vec<2> scale_;
  Vec<2> limit_;
  Real down_;
};

/// The fourth-order value on a cell's lower face, less that of the cell below.
class WeightedFace {
 public:
  MESHPACK_INLINE WeightedFace(const CurvedMetric& metric, int axis, int index) {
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
  MESHPACK_INLINE WeightedParabolic(const CurvedMetric& metric, int axis, int index)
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
MESHPACK_INLINE PiecewiseConstant weighted(PiecewiseConstant method, const CurvedMetric&, int,
                                           int) {
  return method;
}
MESHPACK_INLINE WeightedLinear weighted(PiecewiseLinear, const CurvedMetric& metric, int axis,
                                        int index) {
  return {metric, axis, index};
}
MESHPACK_INLINE WeightedParabolic weighted(PiecewiseParabolic, const CurvedMetric& metric, int axis,
                                           int index) {
  return {metric, axis, index};
}

/// The first of the BuiltInMethods, which have such weights.
using WeightedMethods = MethodList<PiecewiseConstant, PiecewiseLinear, PiecewiseParabolic>;

}  // namespace meshpack::detail
