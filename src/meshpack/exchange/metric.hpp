#pragma once

#include <cstdint>

#include <meshpack/exec/fast_math.hpp>
#include <meshpack/field/pack.hpp>

// All that the numerics know of a block's widths, areas and volumes.

namespace meshpack::detail {

/// On a uniform Cartesian mesh they are the same in every cell.
class CartesianMetric {
 public:
  static constexpr bool curved = false;

  MESHPACK_INLINE CartesianMetric(const Pack& pack, int block)
      : inverse_(pack.geometry(block).inverse_spacing) {
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      inverse_[axis] = pack.shape().active(axis) ? inverse_[axis] : 0;
  }

  /// Of a cell; zero along an inactive axis.
  MESHPACK_INLINE Vec<3> inverse_widths(const Index3&) const {
    return {inverse_[0], inverse_[1], inverse_[2]};  // copying it whole keeps g++ from vectorising
  }
  /// Between the centres of neighbours, around a cell's lower face.
  MESHPACK_INLINE Vec<3> inverse_distances(const Index3& index, int) const {
    return inverse_widths(index);
  }

  /// Of `flux(axis, side)`, which goes through the lower face for side 0 and the upper for 1. The
  /// sum is (x1 + x2) + x3, so that swapping the first two changes no bit.
  template <class Flux>
  MESHPACK_INLINE auto divergence(const Index3&, const Flux& flux) const {
    const auto along = [&](int axis) { return inverse_[axis] * (flux(axis, 1) - flux(axis, 0)); };
    return (along(0) + along(1)) + along(2);
  }

 private:
  Vec<3> inverse_;
};

/// Some columns of each of a block's three tables.
struct Columns {
  static_assert(column::count < 64);
  std::uint64_t bits[3];

  /// These and `count` more from `first` on, for the axes up to `last_axis`.
  constexpr Columns with(int last_axis, int first, int count = 1) const {
    Columns more = *this;
    for (int axis = 0; axis <= last_axis; ++axis)
      more.bits[axis] |= ((std::uint64_t{1} << count) - 1) << first;
    return more;
  }
  MESHPACK_INLINE constexpr bool has(int axis, int column) const {
    return (bits[axis] >> column & 1) != 0;
  }
  /// How many of them precede a column.
  MESHPACK_INLINE constexpr int before(int axis, int column) const {
    return Kokkos::popcount(bits[axis] & ((std::uint64_t{1} << column) - 1));
  }
};

class TablesInPlace {
 public:
  MESHPACK_INLINE explicit TablesInPlace(const BlockGeometry& geometry) : geometry_(geometry) {}
  MESHPACK_INLINE TablesInPlace(const Pack& pack, int block) : geometry_(pack.geometry(block)) {}

  MESHPACK_INLINE Real entry(int axis, int column, int index) const {
    return geometry_.entry(Internal{}, axis, column, index);
  }

 private:
  const BlockGeometry& geometry_;
};

/// On any other mesh they come from the block's tables, or from a copy of those.
template <class Tables>
class TabulatedMetric : public Tables {
 public:
  static constexpr bool curved = true;

  using Tables::entry;
  using Tables::Tables;

  /// What the update of a cell reads: all but `inverse_distances`.
  static constexpr Columns columns_of_cells() {
    using namespace column;
    Columns read{};
    for (const int first : {0, int{measure_columns}}) {
      read = read.with(2, first + lower).with(1, first + upper);
      read = read.with(0, first + across).with(1, first + across + 1);
    }
    read = read.with(2, inverse_width).with(0, inverse_scale).with(1, inverse_scale + 1);
    return read.with(0, curvature, 2).with(0, is_cylindrical);
  }

  MESHPACK_INLINE Vec<3> inverse_widths(const Index3& index) const {
    const auto of = [&](int axis) { return entry(axis, column::inverse_width, index[axis]); };
    return times({of(0), of(1), of(2)}, inverse_scales(index, -1));
  }
  MESHPACK_INLINE Vec<3> inverse_distances(const Index3& index, int normal) const {
    const auto of = [&](int axis) {
      return axis == normal ? entry(axis, column::inverse_gap, index[axis])
                            : 2 * entry(axis, column::inverse_span, index[axis]);
    };
    return times({of(0), of(1), of(2)}, inverse_scales(index, normal));
  }

  /// It is exactly zero along an axis whose two faces and fluxes are alike.
  template <class Flux>
  MESHPACK_INLINE auto divergence(const Index3& index, const Flux& flux,
                                  column::Measure measure = column::plain) const {
    const int first = measure * int{column::measure_columns};
    const auto of = [&](int axis, int column) { return entry(axis, first + column, index[axis]); };
    // Nothing grows with x3.
    const Real third =
        of(0, column::across + 1) * (of(1, column::across + 1) * of(2, column::lower));
    auto sum = third * (flux(2, 1) - flux(2, 0));
    MESHPACK_UNROLL
    for (int axis = 1; axis >= 0; --axis) {
      const Real scale = axis == 0 ? 1 : of(0, column::across);
      const Real growth = of(axis, column::upper) - of(axis, column::lower);
      add_scaled(sum, scale * of(axis, column::upper), flux(axis, 1) - flux(axis, 0));
      add_scaled(sum, scale * growth, flux(axis, 0));
    }
    return sum;
  }

  /// The force on a unit of volume along x1 and x2 as the unit vectors turn, given `stress(a, b)`,
  /// the flux of momentum. Its factors are those of the divergence, so a uniform pressure cancels.
  /// The force along φ is part of the angular measure.
  template <class Stress>
  MESHPACK_INLINE Vec<2> turning_force(const Index3& index, const Stress& stress) const {
    const Real round = entry(0, column::curvature, index[0]);
    const Real spherical = entry(0, column::curvature + 1, index[0]);
    const Real cotangent = entry(1, column::upper, index[1]) - entry(1, column::lower, index[1]);
    const Real azimuthal = stress(2, 2);
    return {mul_add(round, stress(1, 1), spherical * azimuthal),
            spherical * mul_add(cotangent, azimuthal, -stress(0, 1))};
  }

 private:
  /// At a cell's centroid, or on its lower face across `normal`.
  MESHPACK_INLINE Vec<3> inverse_scales(const Index3& index, int normal) const {
    const auto factor = [&](int by, int axis) {
      const int first = by == normal ? column::inverse_face_scale : column::inverse_scale;
      return entry(by, first + axis - 1, index[by]);
    };
    return {1, factor(0, 1), factor(0, 2) * factor(1, 2)};
  }

  MESHPACK_INLINE static void add_scaled(Real& sum, Real factor, Real term) {
    sum = mul_add(factor, term, sum);
  }
  template <int N>
  MESHPACK_INLINE static void add_scaled(Vec<N>& sum, Real factor, const Vec<N>& term) {
    MESHPACK_UNROLL
    for (int n = 0; n < N; ++n) add_scaled(sum[n], factor, term[n]);
  }
};

using CurvedMetric = TabulatedMetric<TablesInPlace>;

/// Throws an InputError that names `what`, unless kernels for such meshes serve this one.
void check_meshes(Meshes meshes, const MeshSpec& spec, const std::string& what);

}  // namespace meshpack::detail
