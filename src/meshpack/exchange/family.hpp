#pragma once

#include <meshpack/exchange/level_operators.hpp>
#include <meshpack/exchange/level_transfer.hpp>

// The default operators between a cell and its children, on each kind of mesh.

namespace meshpack::detail {

struct UniformFamily {
  static constexpr bool curved = false;

  UniformFamily() = default;
  MESHPACK_INLINE UniformFamily(const Pack&, const Cell&) {}

  MESHPACK_INLINE Real mean(const Children<Real>& fine) const { return MeanRestriction{}(fine); }
  template <int N>
  MESHPACK_INLINE Children<Vec<N>> linear(const Cross<Vec<N>>& coarse) const {
    return MinmodProlongation{}(coarse);
  }
};

/// A cell of a curved or stretched mesh, whose children differ in size.
class CurvedFamily {
 public:
  static constexpr bool curved = true;

  MESHPACK_INLINE CurvedFamily(const Pack& pack, const Cell& cell)
      : geometry_(pack.geometry(cell)), shape_(pack.shape()), index_(cell.index) {}

  MESHPACK_INLINE Real mean(const Children<Real>& fine,
                            column::Measure measure = column::plain) const {
    Real sum = 0;
    MESHPACK_UNROLL
    for (int child = 0; child < 8; ++child) sum += share(child, measure) * fine[child];
    return sum;
  }

  /// Minmod slopes about the centroid, which conserve.
  template <int N>
  MESHPACK_INLINE Children<Vec<N>> linear(const Cross<Vec<N>>& coarse) const {
    Children<Vec<N>> children;
    MESHPACK_UNROLL
    for (int child = 0; child < 8; ++child) children[child] = coarse.center;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (!shape_.active(axis)) continue;
      const int first = first_child(shape_, axis, index_[axis]);
      const Real below = entry(axis, column::inverse_gap, index_[axis]);
      const Real above = entry(axis, column::inverse_gap, index_[axis] + 1);
      // From shares of the children's gap: far from the origin, differences of centroids would not
      // add up to zero.
      const Real gap = 1 / entry(axis, column::inverse_gap, first + 1);
      const Real volume = entry(axis, column::volume, index_[axis]);
      const Real down = gap * entry(axis, column::volume, first + 1) / volume;
      const Real up = gap - down;
      MESHPACK_UNROLL
      for (int n = 0; n < N; ++n) {
        const Real slope = minmod(below * (coarse.center[n] - coarse.lower[axis][n]),
                                  above * (coarse.upper[axis][n] - coarse.center[n]));
        MESHPACK_UNROLL
        for (int child = 0; child < 8; ++child)
          children[child][n] += slope * ((child >> axis & 1) != 0 ? up : -down);
      }
    }
    return children;
  }

  /// Shifts the children's component `n`, if there is one, to the cell's angular momentum.
  template <int N>
  MESHPACK_INLINE void keep_angular_momentum(Children<Vec<N>>& children, const Vec<N>& center,
                                             int n) const {
    if (n < 0 || n >= N) return;
    Vec<N> unit;
    MESHPACK_UNROLL
    for (int other = 0; other < N; ++other) unit[other] = other == n ? 1 : 0;
    Children<Real> values;
    MESHPACK_UNROLL
    for (int child = 0; child < 8; ++child) values[child] = dot(unit, children[child]);
    const Real shift = (dot(unit, center) - mean(values, column::angular)) /
                       mean({1, 1, 1, 1, 1, 1, 1, 1}, column::angular);
    MESHPACK_UNROLL
    for (int child = 0; child < 8; ++child) children[child] += shift * unit;
  }

 private:
  MESHPACK_INLINE Real entry(int axis, int column, int row) const {
    return geometry_.entry(Internal{}, axis, column, row);
  }

  /// Along an inactive axis, the one child counts twice.
  MESHPACK_INLINE Real share(int child, column::Measure measure) const {
    const int volume = column::volume + measure * int{column::measure_columns};
    Real product = 1;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int row = first_child(shape_, axis, index_[axis]) + (child >> axis & 1);
      product *= shape_.active(axis) ? entry(axis, volume, row) / entry(axis, volume, index_[axis])
                                     : Real(0.5);
    }
    return product;
  }

  const BlockGeometry& geometry_;
  const BlockShape& shape_;
  Index3 index_;
};

}  // namespace meshpack::detail
